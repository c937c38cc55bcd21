//! The descriptions of arguments that mean the same on every field that has them.

use async_graphql::registry::{MetaType, Registry};

fn meaning(field: &str, argument: &str) -> Option<&'static str> {
    Some(match argument {
        "first" => "How many to give, from the start: 10 if omitted, and at most 1,000.",
        "last" => "How many to give, from the end. Not together with `first`.",
        "after" => "Only what comes after this cursor.",
        "before" => "Only what comes before this cursor.",
        "board" => "The board's id.",
        "scope" => {
            "The window, period, segment, stage or league group. Omitted: the first window, now, all users, overall."
        }
        "id" if field.to_ascii_lowercase().ends_with("board") => "The board's id.",
        "id" if field.ends_with("Token") => "The token's id.",
        "id" if field.contains("Webhook") => "The webhook's id.",
        "id" if field.ends_with("Delivery") => "The delivery's id.",
        "id" | "userId" => "The user's id.",
        "userIds" => "Up to 1,000. Those who have no entry are left out.",
        "ids" => "The ids of up to 1,000 events.",
        "refs" => "The last writes under these refs. With `ids`, up to 1,000.",
        "min" => "The lowest score to include.",
        "max" => "The highest score to include.",
        "radius" => "How many entries to give on each side, at most 100.",
        "score" => "A number, or a string for one of more than 15 digits.",
        "by" => "The amount to add.",
        "name" => "What to show, in up to 255 characters.",
        "user" => "What to set.",
        "hidden" => "False shows the user again.",
        "search" => "The start of a name or of one of its words, or a whole id.",
        "options" => "The user, tiebreaks, metadata, time, ref, segments and stage.",
        "idempotencyKey" if matches!(field, "endPeriod" | "claimPrize") => {
            "Makes a retry safe: for seven days, the same key changes nothing and gives the first answer."
        }
        "idempotencyKey" => {
            "Makes a retry safe: for seven days, the same key writes nothing and gives the first scores."
        }
        "changes" => "Up to 1,000.",
        "settings" => "What to set.",
        "grant" => "What the token may do.",
        _ => return None,
    })
}

/// Fills in the descriptions that the resolvers leave out.
pub fn describe_arguments(registry: &mut Registry) {
    for root in ["Query", "Mutation", "Subscription"] {
        let Some(MetaType::Object { fields, .. }) = registry.types.get_mut(root) else { continue };
        for (name, field) in fields {
            for argument in field.args.values_mut().filter(|argument| argument.description.is_none()) {
                argument.description = meaning(name, &argument.name).map(String::from);
            }
        }
    }
}
