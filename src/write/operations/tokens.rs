//! Making and revoking tokens.

use std::sync::Arc;

use crate::auth::{SECRET_PREFIX, random_text};
use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::{Caller, cutoff_id};
use crate::model::access::token::{Credential, Issued, LONGEST_SIGN_IN, Rights, Role, Token, forget_after};
use crate::model::board::lane::{Lane, Lanes};
use crate::model::digest::digest;
use crate::model::error::{Result, require};
use crate::model::limits::{at_most, check_id, check_name};
use crate::model::time::{DAY, Micros, Time};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

const PLAYER_ID_PREFIX: &str = "player_";
/// A player's token holds its grant, and has to fit in a header that proxies pass.
const PLAYER_GRANT_BYTES: usize = 4_096;

pub struct Grant {
    pub rights: Rights,
    pub label: Option<String>,
    pub expires_in: Option<Micros>,
}

struct CreateToken {
    maker: Arc<Caller>,
    grant: Grant,
    proof: Proof,
}

/// How nodes will recognise a token.
enum Proof {
    /// By this digest of its secret.
    Secret([u8; 32]),
    /// A player's token, by this node's key.
    Signature {
        key_id: String,
        public_key: Vec<u8>,
        /// The key is stored until then at least. `None` if it may not be stored at all.
        key_expires: Option<Time>,
    },
}

impl Operation for CreateToken {
    type Output = Token;
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Token> {
        let Grant { rights, label, expires_in } = &self.grant;
        let (prefix, lifetime) = match self.proof {
            Proof::Secret(_) => ("token_", None),
            Proof::Signature { .. } => (PLAYER_ID_PREFIX, Some(DAY)),
        };
        let expires_at = expires_in.or(lifetime).map(|lifetime| draft.now + lifetime);
        let seq = draft.next_seq();
        let token = Token {
            // These sort by age.
            id: format!("{prefix}{seq:x}"),
            rights: rights.clone(),
            label: label.clone(),
            expires_at: expires_at.into_iter().chain(self.maker.expires_at()).min(),
            maker: self.maker.token_id(),
            issued: Issued::Here(seq),
        };
        let expires = forget_after(token.expires_at);
        match &self.proof {
            Proof::Secret(digest) => {
                let credential = Credential::Token { token: Box::new(token.clone()), digest: *digest };
                draft.put_credential(token.id.clone(), credential, expires);
            }
            Proof::Signature { key_id, public_key, key_expires } => {
                if key_expires.is_none_or(|stored| stored < expires) {
                    draft.put_credential(key_id.clone(), Credential::PublicKey(public_key.clone()), expires);
                }
            }
        }
        Ok(token)
    }
}

enum Revoke {
    Token { id: String, expires_at: Option<Time> },
    PlayerToken(String),
    Player(String),
}

impl Operation for Revoke {
    type Output = ();
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        if let Self::Player(user_id) = self {
            needs.changed_users.insert(user_id);
        }
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        match self {
            // Kept as long as the token would have been: a node that was cut off must still find it.
            Self::Token { id, expires_at } => {
                draft.put_credential(id.clone(), Credential::Revoked, forget_after(*expires_at));
            }
            Self::PlayerToken(id) => {
                draft.put_player_revocation(id.clone(), Credential::Revoked, forget_after(Some(draft.now)));
            }
            Self::Player(user_id) => {
                // A guest's token would work again once the cutoff is forgotten.
                if let Some(guest) = draft.find_user(user_id).filter(|user| user.status.is_guest) {
                    draft.change_status(&guest, |status| status.is_guest = false)?;
                }
                draft.cut_off_player(user_id);
            }
        }
        Ok(())
    }
}

impl Draft<'_> {
    pub(super) fn cut_off_player(&mut self, user_id: &str) {
        let cutoff = Credential::Cutoff { seq: self.next_seq(), time: self.now };
        // Also without a sign-in provider, since another node may have one, or this one get one later.
        let expires = forget_after(Some(self.now + LONGEST_SIGN_IN));
        self.put_player_revocation(cutoff_id(user_id), cutoff, expires);
    }
}

impl Writer {
    /// Gives the token and its secret.
    pub async fn create_token(&self, maker: &Arc<Caller>, mut grant: Grant) -> Result<(Token, String)> {
        self.auth.authorize(maker, Action::CreateToken(&grant.rights)).await?;
        grant.rights.check_grant()?;
        grant.label.iter().try_for_each(|label| check_name("The label", label))?;
        let secret = (grant.rights.role != Some(Role::Player))
            .then(|| format!("{SECRET_PREFIX}{}", random_text::<30>()));
        if secret.is_none() {
            grant.rights.maker_boards.clone_from(&maker.rights.boards);
            let size = serde_json::to_vec(&grant.rights).map_or(0, |json| json.len());
            at_most(
                "The size in bytes of a player's boards and segments, with the maker's boards,",
                size,
                PLAYER_GRANT_BYTES,
            )?;
        }
        let signer = &self.auth.signer;
        let proof = match &secret {
            Some(secret) => Proof::Secret(digest(secret)),
            None => Proof::Signature {
                key_id: signer.key_id.clone(),
                public_key: signer.public_key(),
                key_expires: self.catalog.credentials().expiry(&signer.key_id),
            },
        };
        let token = self.submit(CreateToken { maker: maker.clone(), grant, proof }).await?;
        let secret = secret.unwrap_or_else(|| signer.sign(&token));
        Ok((token, secret))
    }

    /// False if there is no such token, or it was revoked before. Players' tokens have no row, so any
    /// id of their form counts as one.
    pub async fn revoke_token(&self, caller: &Caller, id: String) -> Result<bool> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The token id", &id)?;
        require!(
            !id.starts_with(SECRET_PREFIX),
            BadUserInput,
            "That is a token's secret. Give its id, which `viewer` shows."
        );
        self.catalog.refresh_promptly().await?;
        let revocation = {
            let credentials = self.catalog.credentials();
            let of_player =
                id.strip_prefix(PLAYER_ID_PREFIX).is_some_and(|seq| i64::from_str_radix(seq, 16).is_ok());
            match credentials.tokens.get(&id) {
                Some(holder) => Revoke::Token { id, expires_at: holder.expires_at() },
                None if of_player && !credentials.knows(&id) => Revoke::PlayerToken(id),
                None => return Ok(false),
            }
        };
        self.submit(revocation).await.map(|()| true)
    }

    pub async fn revoke_player_tokens(&self, caller: &Caller, user_id: String) -> Result<bool> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The user id", &user_id)?;
        self.submit(Revoke::Player(user_id)).await.map(|()| true)
    }
}
