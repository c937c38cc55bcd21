//! Database URLs. sqlx drops the parameters that it doesn't know, logs their values, and checks less
//! than its TLS parameters ask for. So they are read here, and sqlx gets only those that it handles well.

mod certificates;
mod parameter;
mod tls;

use anyhow::Result;
use sqlx::ConnectOptions;
use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use self::parameter::Parameter;
use self::tls::{Mode, Wishes};

const POSTGRES_PARAMETERS: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "statement-cache-capacity",
    "user",
];
const MYSQL_PARAMETERS: &[&str] = &[
    "charset",
    "collation",
    "socket",
    "statement-cache-capacity",
    "time-zone",
    "timezone",
    "tls-sni-servername",
];

/// Hosted services add these for other clients' pools and time-outs. Spelled as `Parameter::key` gives them.
const FOR_OTHER_CLIENTS: &[&str] = &[
    "connectionlimit",
    "connecttimeout",
    "pgbouncer",
    "pooltimeout",
    "sockettimeout",
    "statementcachesize",
    "supa",
];

pub fn postgres(url: &str) -> Result<PgConnectOptions> {
    let is_for_sqlx = |name: &str| POSTGRES_PARAMETERS.contains(&name) || name.starts_with("options[");
    let (url, parameters) = split(url, is_for_sqlx)?;
    let mut options = PgConnectOptions::from_url(&url)?;
    let mut wishes = read(parameter::with_libpq_environment(parameters))?;

    // PostgreSQL has no TLS on a Unix socket, so libpq passes over these parameters there.
    if options.get_socket().is_some() || options.get_host().starts_with('/') {
        return Ok(options.ssl_mode(PgSslMode::Disable));
    }
    wishes.fall_back_on_authorities(parameter::libpq_default_authorities());
    let tls = wishes.resolve()?;

    if let Some(authorities) = tls.authorities {
        options = options.ssl_root_cert_from_pem(authorities);
    }
    if let Some(identity) = tls.identity {
        options =
            options.ssl_client_cert_from_pem(identity.certificate).ssl_client_key_from_pem(identity.key);
    }
    Ok(options.ssl_mode(match tls.mode {
        Mode::Off => PgSslMode::Disable,
        Mode::IfOffered => PgSslMode::Prefer,
        Mode::Encrypt => PgSslMode::Require,
        Mode::CheckAuthority => PgSslMode::VerifyCa,
        Mode::CheckName => PgSslMode::VerifyFull,
    }))
}

pub fn mysql(url: &str) -> Result<MySqlConnectOptions> {
    let (url, parameters) = split(url, |name| MYSQL_PARAMETERS.contains(&name))?;
    let tls = read(parameters)?.resolve()?;
    let mut options = MySqlConnectOptions::from_url(&url)?.ssl_mode(match tls.mode {
        Mode::Off => MySqlSslMode::Disabled,
        Mode::IfOffered => MySqlSslMode::Preferred,
        Mode::Encrypt => MySqlSslMode::Required,
        Mode::CheckAuthority => MySqlSslMode::VerifyCa,
        Mode::CheckName => MySqlSslMode::VerifyIdentity,
    });
    if let Some(authorities) = tls.authorities {
        options = options.ssl_ca_from_pem(authorities);
    }
    if let Some(identity) = tls.identity {
        options =
            options.ssl_client_cert_from_pem(identity.certificate).ssl_client_key_from_pem(identity.key);
    }
    Ok(options)
}

/// Gives the URL with only the parameters that are for sqlx, and the other parameters.
fn split(url: &str, is_for_sqlx: impl Fn(&str) -> bool) -> Result<(Url, Vec<Parameter>)> {
    let mut url = Url::parse(url)?;
    let (for_sqlx, others): (Vec<_>, Vec<_>) =
        url.query_pairs().into_owned().partition(|(name, _)| is_for_sqlx(name));
    url.query_pairs_mut().clear().extend_pairs(for_sqlx);
    Ok((url, others.into_iter().map(|(name, value)| Parameter { name, value }).collect()))
}

fn read(parameters: Vec<Parameter>) -> Result<Wishes> {
    let mut wishes = Wishes::default();
    for parameter in parameters {
        let key = parameter.key();
        let changes_nothing =
            FOR_OTHER_CLIENTS.contains(&key.as_str()) || key == "schema" && parameter.value == "public";
        if !changes_nothing && !wishes.take(&parameter)? && !parameter.value.is_empty() {
            tracing::warn!(parameter = parameter.name, "a parameter of the database URL has no effect");
        }
    }
    Ok(wishes)
}
