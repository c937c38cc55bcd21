//! What the operator lets players put in their own profiles.

use super::avatar::{AvatarHost, check_player_avatar};
use crate::model::error::{Result, require};
use crate::model::user::blocked_words::BlockedWords;
use crate::model::user::{User, UserPatch};

#[derive(Debug, Default)]
pub struct ProfileRules {
    pub avatar_hosts: Vec<AvatarHost>,
    pub attributes: Vec<String>,
    pub blocked_words: BlockedWords,
}

impl ProfileRules {
    /// For a patch that makes `after` of `before`. A player may keep the name and the avatar that they have.
    pub fn check(&self, patch: &UserPatch, before: Option<&User>, after: &User) -> Result<()> {
        for (name, _) in &patch.attributes {
            require!(
                self.attributes.contains(name),
                Forbidden,
                "A player can't set the attribute {name:?}. Set attributes from your backend, or list this one in \
                 RANKWIRE_PLAYER_ATTRIBUTES."
            );
        }
        let keeps_name = before.is_some_and(|before| before.name == after.name);
        require!(
            keeps_name || !self.blocked_words.blocks(&after.name),
            BadUserInput,
            "The name has a word in it that is not allowed. Choose another."
        );
        let old_metadata = before.and_then(|before| before.metadata.as_deref());
        check_player_avatar(&self.avatar_hosts, old_metadata, after.metadata.as_deref())
    }
}
