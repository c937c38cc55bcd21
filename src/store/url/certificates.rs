//! Reads certificates and keys at start, so that a wrong file is reported by its parameter's name.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::parameter::Parameter;

/// A client's certificate and its key, in PEM.
pub struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

impl Identity {
    pub fn read(certificate: &Parameter, key: &Parameter) -> Result<Self> {
        let identity = Self { certificate: contents(certificate)?, key: contents(key)? };
        ensure!(
            CertificateDer::from_pem_slice(&identity.certificate).is_ok(),
            "{} holds no certificate in PEM",
            certificate.name
        );
        ensure!(
            !String::from_utf8_lossy(&identity.key).contains("ENCRYPTED"),
            "{} is encrypted, and sslpassword is not supported. Decrypt the key with `openssl pkey`",
            key.name
        );
        ensure!(PrivateKeyDer::from_pem_slice(&identity.key).is_ok(), "{} holds no key in PEM", key.name);
        Ok(identity)
    }
}

/// The value is a path, or the PEM itself, which suits hosts that have variables and no files.
fn contents(parameter: &Parameter) -> Result<Vec<u8>> {
    if parameter.value.trim_start().starts_with("-----BEGIN") {
        return Ok(parameter.value.clone().into_bytes());
    }
    std::fs::read(&parameter.value).with_context(|| format!("can't read the file of {}", parameter.name))
}

pub fn authorities_in(file: &Parameter) -> Result<Vec<u8>> {
    // Cargo leaves `[patch]` out of a packaged crate, and with it the empty list in `no-roots`.
    ensure!(
        webpki_roots::TLS_SERVER_ROOTS.is_empty(),
        "this build can't trust {} alone. Install Rankwire from its repository, or name the file in \
         SSL_CERT_FILE instead",
        file.name
    );
    let pem = usable_as_pem(CertificateDer::pem_slice_iter(&contents(file)?).flatten());
    ensure!(!pem.is_empty(), "{} holds no certificate in PEM", file.name);
    Ok(pem)
}

/// Those of the system, or of the file that `SSL_CERT_FILE` names.
pub fn system_authorities() -> Vec<u8> {
    usable_as_pem(rustls_native_certs::load_native_certs().certs)
}

/// sqlx refuses a whole list for one certificate that it can't parse, and old bundles have some.
fn usable_as_pem(certificates: impl IntoIterator<Item = CertificateDer<'static>>) -> Vec<u8> {
    let mut pem = String::new();
    for certificate in certificates {
        if RootCertStore::empty().add(certificate.clone()).is_ok() {
            let encoded = STANDARD.encode(&certificate);
            pem += &format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n");
        }
    }
    pem.into_bytes()
}
