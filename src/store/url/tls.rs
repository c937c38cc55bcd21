//! What the TLS parameters ask for. Each client library spells them its own way, and hosted services hand
//! out URLs for all of them, so both databases take every spelling.

use anyhow::{Result, bail, ensure};

use super::certificates::{self, Identity};
use super::parameter::Parameter;

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mode {
    Off,
    IfOffered,
    Encrypt,
    CheckAuthority,
    /// Checks the authority too.
    CheckName,
}

pub struct Tls {
    pub mode: Mode,
    /// In PEM: the only ones to trust. `None` in a mode that checks nothing.
    pub authorities: Option<Vec<u8>>,
    pub identity: Option<Identity>,
}

/// The least that one parameter will accept.
struct Demand {
    mode: Mode,
    by: String,
}

#[derive(Default)]
pub struct Wishes {
    /// What `sslmode` says. Other parameters can only raise it.
    mode: Option<Mode>,
    strongest_demand: Option<Demand>,
    /// `None` means the system's.
    authorities: Option<Parameter>,
    certificate: Option<Parameter>,
    key: Option<Parameter>,
    /// The URL is Prisma's, in which `sslcert` names the server's authority.
    is_prisma: bool,
}

impl Wishes {
    /// False if the parameter is not about security. Fails for one that is, and that can't be honoured.
    pub fn take(&mut self, parameter: &Parameter) -> Result<bool> {
        let name = &parameter.name;
        match (parameter.key().as_str(), parameter.word().as_str()) {
            // To libpq, an empty value is no value.
            (_, "") if parameter.value.is_empty() && name != "ssl" => {}

            ("sslmode", "disable" | "disabled") => self.mode = Some(Mode::Off),
            ("sslmode", "allow" | "prefer" | "preferred") => self.mode = Some(Mode::IfOffered),
            ("sslmode", "require" | "required" | "noverify") => self.mode = Some(Mode::Encrypt),
            ("sslmode", "verifyca") => self.mode = Some(Mode::CheckAuthority),
            ("sslmode", "verifyfull" | "verifyidentity") => self.mode = Some(Mode::CheckName),
            ("sslmode", _) => bail!("{name} must be disable, prefer, require, verify-ca or verify-full"),

            ("sslrootcert" | "sslca", "system") => {
                self.authorities = None;
                self.demand(Mode::CheckName, parameter);
            }
            ("sslrootcert" | "sslca", _) => self.authorities = Some(parameter.clone()),
            ("sslcert", _) => self.certificate = Some(parameter.clone()),
            ("sslkey", _) => self.key = Some(parameter.clone()),
            // It matters only to an encrypted key, which is refused when it is read.
            ("sslpassword", _) => {}

            ("ssl" | "usessl" | "requiressl", "true" | "1" | "")
            | ("ssl", r#"{"rejectunauthorized":false}"#)
            | ("tls", "skipverify")
            | ("sslnegotiation", "direct") => self.demand(Mode::Encrypt, parameter),
            ("verifyservercertificate" | "sslverifycert", "true" | "1") => {
                self.demand(Mode::CheckAuthority, parameter);
            }
            ("tls" | "sslverifyservercert" | "sslverifyidentity", "true" | "1")
            | ("ssl", r#"{"rejectunauthorized":true}"#) => self.demand(Mode::CheckName, parameter),
            ("sslaccept", "strict") => {
                self.is_prisma = true;
                self.demand(Mode::CheckName, parameter);
            }
            // sqlx has no channel binding. Its purpose is to rule out a man in the middle, as this check does.
            ("channelbinding", "require") => self.demand(Mode::CheckName, parameter),

            // These ask for no more than a connection gives anyway.
            ("ssl" | "usessl" | "requiressl" | "tls", "false" | "0" | "preferred")
            | (
                "verifyservercertificate" | "sslverifycert" | "sslverifyservercert" | "sslverifyidentity",
                "false" | "0",
            )
            | ("sslaccept", "acceptinvalidcerts")
            | ("channelbinding" | "gssencmode", "disable" | "prefer")
            | ("sslminprotocolversion", "tlsv1" | "tlsv1.1" | "tlsv1.2")
            | ("sslmaxprotocolversion", "tlsv1.3")
            | ("tlsversion" | "tlsversions" | "enabledtlsprotocols", "tlsv1.2,tlsv1.3")
            | ("sslnegotiation", "postgres")
            | ("sslcertmode", "allow")
            | ("sslsni", "1")
            | ("sslcompression", _) => {}

            (key, _) if is_about_security(key) => {
                bail!("Rankwire can't do what {name} asks, and won't connect with less. Change or remove it")
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn demand(&mut self, mode: Mode, parameter: &Parameter) {
        if self.strongest_demand.as_ref().is_none_or(|demand| demand.mode < mode) {
            self.strongest_demand = Some(Demand { mode, by: parameter.name.clone() });
        }
    }

    fn strongest_mode(&self) -> Mode {
        let mode = self.mode.unwrap_or(Mode::IfOffered);
        match &self.strongest_demand {
            Some(demand) if demand.mode > mode => demand.mode,
            _ => mode,
        }
    }

    /// Uses this file in the modes that would otherwise have no authority to check against.
    pub fn fall_back_on_authorities(&mut self, file: Option<Parameter>) {
        if self.authorities.is_none() && matches!(self.strongest_mode(), Mode::Encrypt | Mode::CheckAuthority)
        {
            self.authorities = file;
        }
    }

    /// Settles on a mode, and reads the files.
    pub fn resolve(mut self) -> Result<Tls> {
        if self.mode == Some(Mode::Off) {
            if let Some(demand) = self.strongest_demand {
                bail!("{} needs TLS, which sslmode turns off", demand.by);
            }
            return Ok(Tls { mode: Mode::Off, authorities: None, identity: None });
        }
        if self.is_prisma && self.key.is_none() && self.authorities.is_none() {
            self.authorities = self.certificate.take();
        }

        let asked = self.strongest_mode();
        let (mode, authorities) = match &self.authorities {
            Some(file) if asked == Mode::CheckName => (asked, Some(certificates::authorities_in(file)?)),
            Some(file) => (Mode::CheckAuthority, Some(certificates::authorities_in(file)?)),
            // Anyone can get a certificate from a public authority, so only its name proves anything.
            None if asked >= Mode::CheckAuthority => {
                (Mode::CheckName, Some(certificates::system_authorities()))
            }
            None => (asked, None),
        };

        ensure!(
            self.certificate.is_some() == self.key.is_some(),
            "sslcert and sslkey must be given together"
        );
        let identity =
            self.certificate.zip(self.key).map(|(certificate, key)| Identity::read(&certificate, &key));
        Ok(Tls { mode, authorities, identity: identity.transpose()? })
    }
}

fn is_about_security(key: &str) -> bool {
    // A service file may hold any other parameter.
    const NAMES: &[&str] = &["channelbinding", "gssencmode", "requireauth", "requirepeer", "service"];
    const PARTS: &[&str] = &["ssl", "tls", "cert", "truststore", "keystore"];
    NAMES.contains(&key) || PARTS.iter().any(|part| key.contains(part))
}
