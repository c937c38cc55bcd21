//! Players' tokens carry their own grant, so they need no row each: `rwp.<key id>.<grant>.<signature>`.
//! Each node signs with a key of its own that it never writes down, and stores only the public half.

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::random_text;
use crate::model::access::token::Token;

const PREFIX: &str = "rwp.";

pub struct Signer {
    /// Starts with `key_`, by which the store finds keys among the credentials.
    pub key_id: String,
    key: Ed25519KeyPair,
}

impl Signer {
    pub fn generate() -> anyhow::Result<Self> {
        Ok(Self { key_id: format!("key_{}", random_text::<9>()), key: Ed25519KeyPair::generate()? })
    }

    pub fn public_key(&self) -> Vec<u8> {
        self.key.public_key().as_ref().to_vec()
    }

    pub fn sign(&self, token: &Token) -> String {
        let grant = URL_SAFE_NO_PAD.encode(serde_json::to_vec(token).unwrap_or_default());
        let signature = URL_SAFE_NO_PAD.encode(self.key.sign(grant.as_bytes()));
        format!("{PREFIX}{}.{grant}.{signature}", self.key_id)
    }
}

pub struct Signed<'a> {
    pub key_id: &'a str,
    grant: &'a str,
    signature: &'a str,
}

impl<'a> Signed<'a> {
    pub fn parse(secret: &'a str) -> Option<Self> {
        let (key_id, rest) = secret.strip_prefix(PREFIX)?.split_once('.')?;
        let (grant, signature) = rest.split_once('.')?;
        Some(Self { key_id, grant, signature })
    }

    pub fn verify(&self, public_key: &[u8]) -> Option<Token> {
        let signature = URL_SAFE_NO_PAD.decode(self.signature).ok()?;
        UnparsedPublicKey::new(&ED25519, public_key).verify(self.grant.as_bytes(), &signature).ok()?;
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(self.grant).ok()?).ok()
    }
}
