//! Edits to credentials, and how long each has to be kept.
//!
//! Players' tokens have no rows, so a signing key's expiry stands for those of all that it signed. It is
//! raised in the commit that makes a token, and read here under the same lane, so a revocation that
//! outlasts every key outlasts every token made before it.

use super::Draft;
use crate::model::access::token::{Credential, StoredCredential};
use crate::model::board::lane::Lane;
use crate::model::error::Result;
use crate::model::time::Time;
use crate::store::Sql;

pub struct CredentialEdit {
    credential: Credential,
    expires: Time,
    /// It ends players' tokens, so it is kept at least as long as any signing key.
    outlasts_keys: bool,
}

impl Draft<'_> {
    pub fn put_credential(&mut self, id: String, credential: Credential, expires: Time) {
        self.edit_credential(id, CredentialEdit { credential, expires, outlasts_keys: false });
    }

    /// Keeps it until `expires`, or until all players' tokens so far have expired if that is later.
    pub fn put_player_revocation(&mut self, id: String, credential: Credential, expires: Time) {
        self.edit_credential(id, CredentialEdit { credential, expires, outlasts_keys: true });
    }

    fn edit_credential(&mut self, id: String, mut edit: CredentialEdit) {
        assert!(self.lanes.contains(Lane::CATALOG), "credentials are edited in the catalog's lane");
        self.tentative.effects.edits_catalog = true;
        if let Some(earlier) = self.credentials.get(&id) {
            edit.expires = edit.expires.max(earlier.expires);
        }
        self.credentials.insert(id, edit);
    }

    pub(super) async fn store_credentials(&mut self, sql: &Sql<'_>) -> Result<()> {
        if self.credentials.is_empty() {
            return Ok(());
        }
        // From SQL, because this node's catalog may not have the latest commits yet.
        let stored = sql.last_key_expiry().await?;
        let new_keys =
            self.credentials.values().filter(|edit| matches!(edit.credential, Credential::PublicKey(_)));
        let last_key_expires = new_keys.map(|key| key.expires).fold(stored, Time::max);

        for (id, edit) in std::mem::take(&mut self.credentials) {
            let expires = if edit.outlasts_keys { edit.expires.max(last_key_expires) } else { edit.expires };
            let edited = self.next_seq();
            self.writes.put_credential(StoredCredential { id, credential: edit.credential, expires }, edited);
        }
        Ok(())
    }
}
