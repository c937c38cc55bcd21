//! A TCP proxy between a node and one of its stores, which loses what it is told to lose.

use std::sync::Arc;

use parking_lot::Mutex;
use reqwest::Url;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::BACKGROUND;

pub struct Proxy {
    faults: Arc<Mutex<Faults>>,
    acceptor: JoinHandle<()>,
}

#[derive(Default)]
struct Faults {
    /// Cancelled while the link is cut.
    link: CancellationToken,
    /// What a connection must send, in this order, to lose its next reply.
    triggers: Vec<&'static str>,
}

impl Proxy {
    /// Stands in for the server at `url`, and points `url` at itself.
    pub fn intercept(url: &mut Option<String>) -> Self {
        let mut proxied: Url = url.as_ref().expect("only a store on the network has a link").parse().unwrap();
        let upstream =
            format!("{}:{}", proxied.host_str().unwrap(), proxied.port().expect("a URL with a port"));
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        proxied.set_host(Some("127.0.0.1")).unwrap();
        proxied.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        // The proxy has to read what passes.
        match proxied.scheme() {
            "redis" => {}
            "mysql" => proxied.set_query(Some("ssl-mode=disabled")),
            _ => proxied.set_query(Some("sslmode=disable")),
        }
        *url = Some(proxied.to_string());
        let faults = Arc::<Mutex<Faults>>::default();
        let acceptor = BACKGROUND.spawn(accept(listener, upstream, faults.clone()));
        Self { faults, acceptor }
    }

    /// Closes every connection, and each new one until `mend`.
    pub fn cut(&self) {
        self.faults.lock().link.cancel();
    }

    pub fn mend(&self) {
        self.faults.lock().link = CancellationToken::new();
    }

    /// Once: the server gets the last of these, and its connection closes in place of the reply.
    pub fn lose_the_reply_after(&self, triggers: &[&'static str]) {
        self.faults.lock().triggers = triggers.to_vec();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.acceptor.abort();
        self.cut();
    }
}

async fn accept(listener: std::net::TcpListener, upstream: String, faults: Arc<Mutex<Faults>>) {
    let listener = TcpListener::from_std(listener).unwrap();
    while let Ok((client, _)) = listener.accept().await {
        let link = faults.lock().link.clone();
        tokio::spawn(link.run_until_cancelled_owned(relay(client, upstream.clone(), faults.clone())));
    }
}

async fn relay(mut client: TcpStream, upstream: String, faults: Arc<Mutex<Faults>>) -> std::io::Result<()> {
    let mut server = TcpStream::connect(upstream).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut reply) = (vec![0; 65_536], vec![0; 65_536]);
    let (mut triggers_seen, mut doomed) = (0, false);
    loop {
        tokio::select! {
            length = client.read(&mut request) => {
                let bytes = &request[..length?];
                if bytes.is_empty() {
                    return Ok(());
                }
                doomed |= faults.lock().springs(bytes, &mut triggers_seen);
                server.write_all(bytes).await?;
            }
            length = server.read(&mut reply) => {
                let bytes = &reply[..length?];
                if bytes.is_empty() || doomed {
                    return Ok(());
                }
                client.write_all(bytes).await?;
            }
        }
    }
}

impl Faults {
    fn springs(&mut self, bytes: &[u8], seen: &mut usize) -> bool {
        let Some(trigger) = self.triggers.get(*seen) else { return false };
        *seen += usize::from(String::from_utf8_lossy(bytes).contains(trigger));
        let sprung = *seen == self.triggers.len();
        if sprung {
            self.triggers.clear();
        }
        sprung
    }
}
