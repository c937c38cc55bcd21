//! Names for values that must not be stored or compared as they are.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest as _, Sha256};

pub type Digest = [u8; 32];

pub fn digest(bytes: impl AsRef<[u8]>) -> Digest {
    Sha256::digest(bytes).into()
}

/// A short name for a value, from which the value can't be read.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    URL_SAFE_NO_PAD.encode(&digest(serde_json::to_vec(value).unwrap_or_default())[..18])
}
