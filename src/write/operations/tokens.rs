//! Making and revoking tokens.

use std::sync::Arc;

use crate::auth::{SECRET_PREFIX, random_text};
use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::{Caller, cutoff_id};
use crate::model::access::token::{Credential, Issued, Rights, Role, Token};
use crate::model::board::lane::{Lane, Lanes};
use crate::model::digest::digest;
use crate::model::error::{Result, require};
use crate::model::limits::{at_most, check_id, check_name};
use crate::model::time::{DAY, Micros};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::Draft;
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
    /// Of the secret. A player's token is signed instead.
    digest: Option<[u8; 32]>,
    /// The id and public half of the key that will sign it, if other nodes don't know that key yet.
    new_key: Option<(String, Vec<u8>)>,
}

impl Operation for CreateToken {
    type Output = Token;
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Token> {
        let Grant { rights, label, expires_in } = &self.grant;
        let (prefix, lifetime) =
            if self.digest.is_some() { ("token_", None) } else { (PLAYER_ID_PREFIX, Some(DAY)) };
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
        if let Some(digest) = self.digest {
            draft.put_credential(
                token.id.clone(),
                Credential::Token { token: Box::new(token.clone()), digest },
            );
        } else if let Some((id, key)) = self.new_key.clone() {
            draft.put_credential(id, Credential::PublicKey(key));
        }
        Ok(token)
    }
}

enum Revoke {
    Token(String),
    Player(String),
}

impl Operation for Revoke {
    type Output = ();
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        match self {
            Self::Token(id) => draft.put_credential(id.clone(), Credential::Revoked),
            Self::Player(user_id) => draft.cut_off_player(user_id),
        }
        Ok(())
    }
}

impl Draft<'_> {
    pub(super) fn cut_off_player(&mut self, user_id: &str) {
        let cutoff = Credential::Cutoff { seq: self.next_seq(), time: self.now };
        self.put_credential(cutoff_id(user_id), cutoff);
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
        let is_new_key = secret.is_none() && !self.catalog.credentials().knows(&signer.key_id);
        let new_key = is_new_key.then(|| (signer.key_id.clone(), signer.public_key()));
        let token = self
            .submit(CreateToken { maker: maker.clone(), grant, digest: secret.as_ref().map(digest), new_key })
            .await?;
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
        let exists = {
            let credentials = self.catalog.credentials();
            let of_player =
                id.strip_prefix(PLAYER_ID_PREFIX).is_some_and(|seq| i64::from_str_radix(seq, 16).is_ok());
            credentials.tokens.contains_key(&id) || (of_player && !credentials.others.contains_key(&id))
        };
        if exists {
            self.submit(Revoke::Token(id)).await?;
        }
        Ok(exists)
    }

    pub async fn revoke_player_tokens(&self, caller: &Caller, user_id: String) -> Result<bool> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The user id", &user_id)?;
        self.submit(Revoke::Player(user_id)).await.map(|()| true)
    }
}
