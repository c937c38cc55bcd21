//! Stands in for the `webpki-roots` crate. sqlx adds a URL's authorities to this list and has no way to
//! leave the list out. With Mozilla's in it, `verify-ca` would accept the certificate of any web site.

pub const TLS_SERVER_ROOTS: &[rustls_pki_types::TrustAnchor<'static>] = &[];
