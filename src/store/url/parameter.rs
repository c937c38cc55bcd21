//! One setting of a connection, from the URL or from where libpq would look next.

/// libpq's variables that bear on security, each with the parameter that it stands for.
const LIBPQ_VARIABLES: &[(&str, &str)] = &[
    ("PGCHANNELBINDING", "channelbinding"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGREQUIREAUTH", "requireauth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMAXPROTOCOLVERSION", "sslmaxprotocolversion"),
    ("PGSSLMINPROTOCOLVERSION", "sslminprotocolversion"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLSNI", "sslsni"),
];

#[derive(Clone)]
pub struct Parameter {
    /// As the operator wrote it, for messages.
    pub name: String,
    /// May be a secret, so it goes into no message.
    pub value: String,
}

impl Parameter {
    /// The same for `ssl-mode`, `sslMode` and `PGSSLMODE`.
    pub fn key(&self) -> String {
        match LIBPQ_VARIABLES.iter().find(|(variable, _)| *variable == self.name) {
            Some((_, key)) => (*key).to_owned(),
            None => plain_spelling(&self.name),
        }
    }

    /// The value, for one that is a word: the same for `verify-ca` and `VERIFY_CA`.
    pub fn word(&self) -> String {
        plain_spelling(&self.value)
    }
}

fn plain_spelling(text: &str) -> String {
    text.to_ascii_lowercase().replace(['-', '_', ' '], "")
}

/// Adds the variables for which the URL has no parameter. They come first, so that the URL has the last word.
pub fn with_libpq_environment(in_url: Vec<Parameter>) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for (variable, key) in LIBPQ_VARIABLES {
        let is_overridden = in_url.iter().any(|parameter| parameter.key() == *key);
        if !is_overridden && let Ok(value) = std::env::var(variable) {
            parameters.push(Parameter { name: (*variable).to_owned(), value });
        }
    }
    parameters.extend(in_url);
    parameters
}

/// The file that libpq trusts when `sslrootcert` is not given, if it exists.
pub fn libpq_default_authorities() -> Option<Parameter> {
    let path = std::env::home_dir()?.join(".postgresql/root.crt");
    let value = path.to_str()?.to_owned();
    path.exists().then(|| Parameter { name: "~/.postgresql/root.crt".to_owned(), value })
}
