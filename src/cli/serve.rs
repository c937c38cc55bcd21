use std::io::{IsTerminal, Write};

use anyhow::{Context, Result};
use tracing_subscriber::EnvFilter;

use crate::settings::ADMIN_KEY_FILE;
use crate::{Server, Settings};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    logging: Logging,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Logging {
    /// What to log to standard error, such as `debug` or `warn,rankwire=info`
    #[arg(long, env = "RANKWIRE_LOG", default_value = "warn,rankwire=info", value_name = "FILTER")]
    log: String,

    /// How to write the log
    #[arg(long, env = "RANKWIRE_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: LogFormat,
}

impl Logging {
    pub fn start(&self) -> Result<()> {
        // At its most verbose, the websocket library prints messages, and with them tokens. The SQL pool
        // prints each try to connect during a failover, which the store reports once a second.
        let silenced = "tungstenite=off,tokio_tungstenite=off,sqlx_core::pool=off";
        let filter = EnvFilter::try_new(format!("{},{silenced}", self.log));
        let filter =
            filter.ok().context("RANKWIRE_LOG is not a filter such as `info` or `warn,rankwire=debug`")?;
        let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        match self.log_format {
            LogFormat::Text => logger.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => logger.json().flatten_event(true).init(),
        }
        Ok(())
    }
}

/// Resolves on Ctrl-C or SIGTERM. It listens from the call on, not from the first poll.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let mut signals = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = signals.0.recv() => {}
            _ = signals.1.recv() => {}
        }
    })
}

pub async fn run(Args { settings, logging }: Args) -> Result<()> {
    logging.start()?;
    // Each socket is an open file, and the usual soft limit is 1,024.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let key = match settings.admin_key.as_deref().is_some_and(|key| !key.trim().is_empty()) {
        true => "$RANKWIRE_ADMIN_KEY".into(),
        false => format!("$(cat '{}')", settings.data_dir.join(ADMIN_KEY_FILE).display()),
    };
    let server = Server::start(settings).await?;
    let stop = stop_signal()?;

    let (url, [database, index]) = (format!("http://{}", server.address()), server.stores());
    let _ = writeln!(
        std::io::stdout(),
        "Rankwire {} is serving {url}\n\n  \
         Database  {database}\n  \
         Index     {index}\n  \
         API       {url}/graphql\n  \
         Console   {url}/\n  \
         GraphiQL  {url}/graphiql\n\n\
         Both pages ask for the admin key. This prints a link to the console that has it filled in:\n\n  \
         echo \"{url}/#token={key}\"\n",
        env!("CARGO_PKG_VERSION"),
    );
    tracing::info!(address = %server.address(), database, index, "started");
    stop.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(())
}
