//! A message as a sentence for a Slack channel.

use super::message::{Listed, Message, PeriodFinal, Person, RankChange, TopChanged};

/// A sentence names this many users at most.
const MOST_NAMED: usize = 5;

/// Slack links what looks like an address, and may take `@here` for a mention. A zero-width space stops both.
fn inert(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '@' | '#' | '.' | ':' => safe.extend([letter, '\u{200B}']),
            _ => safe.push(letter),
        }
    }
    safe
}

fn name(user: Option<&Person>) -> String {
    user.map_or("An erased user".into(), |user| inert(&user.name))
}

fn first_few(phrases: impl ExactSizeIterator<Item = String>) -> String {
    let more = phrases.len().saturating_sub(MOST_NAMED);
    let list = Vec::from_iter(phrases.take(MOST_NAMED)).join(", ");
    if more > 0 { format!("{list}, and {more} more") } else { list }
}

fn final_sentence(PeriodFinal { board, window, entries, .. }: &PeriodFinal) -> String {
    let ranking = format!("{} ({})", inert(board), inert(window));
    if entries.is_empty() {
        return format!("{ranking} is final, with no entries.");
    }
    let place = |listed: &Listed| {
        format!("{}. {} with {}", listed.rank, name(listed.user.as_ref()), listed.exact_score)
    };
    format!("{ranking} is final: {}.", first_few(entries.iter().take(MOST_NAMED).map(place)))
}

fn top_sentence(TopChanged { board, window, changes, .. }: &TopChanged) -> String {
    let ranking = format!("{} ({})", inert(board), inert(window));
    if changes.is_empty() {
        return format!("{ranking} has begun a new period.");
    }
    let phrase = |RankChange { user, rank, previous_rank }: &RankChange| {
        let name = name(user.as_ref());
        match (rank, previous_rank) {
            (Some(1), _) => format!("{name} takes the lead"),
            (Some(rank), Some(previous)) if rank < previous => format!("{name} rises to {rank}"),
            (Some(rank), Some(_)) => format!("{name} falls to {rank}"),
            (Some(rank), None) => format!("{name} enters at {rank}"),
            (None, Some(1)) => format!("{name} no longer leads"),
            (None, _) => format!("{name} drops out"),
        }
    };
    format!("{ranking}: {}.", first_few(changes.iter().map(phrase)))
}

impl Message {
    pub fn slack_body(&self) -> String {
        let text = match self {
            Self::PeriodFinal(message) => final_sentence(message),
            Self::TopChanged(message) => top_sentence(message),
            Self::Test(message) => {
                format!("This is a test message from the board {}.", inert(&message.board))
            }
        };
        serde_json::json!({ "text": text }).to_string()
    }
}
