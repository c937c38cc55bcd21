//! Just enough HTTP/1.1 to post GraphQL. A full client would cost more than the server under test.

use std::io::Write;
use std::net::SocketAddr;

use anyhow::{Context, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
}

pub async fn dial(address: SocketAddr) -> anyhow::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

impl Connection {
    pub async fn open(address: SocketAddr) -> anyhow::Result<Self> {
        Ok(Self { stream: dial(address).await?, buffer: Vec::with_capacity(16 * 1024) })
    }

    /// Returns the body of the reply.
    pub async fn post(&mut self, token: &[u8], body: &[u8]) -> anyhow::Result<&[u8]> {
        self.buffer.clear();
        self.buffer.extend(b"POST /graphql HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ");
        self.buffer.extend(token);
        write!(self.buffer, "\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n", body.len())?;
        self.buffer.extend(body);
        self.stream.write_all(&self.buffer).await?;

        self.buffer.clear();
        let head_length = loop {
            self.read_more().await?;
            if let Some(end) = self.buffer.windows(4).position(|window| window == b"\r\n\r\n") {
                break end + 4;
            }
        };
        let length = head_length + content_length(&self.buffer[..head_length])?;
        while self.buffer.len() < length {
            self.read_more().await?;
        }
        Ok(&self.buffer[head_length..])
    }

    async fn read_more(&mut self) -> anyhow::Result<()> {
        ensure!(self.stream.read_buf(&mut self.buffer).await? > 0, "the server closed the connection");
        Ok(())
    }
}

fn content_length(head: &[u8]) -> anyhow::Result<usize> {
    let value = str::from_utf8(head)?.lines().find_map(|line| line.strip_prefix("content-length: "));
    Ok(value.context("a reply has no content-length")?.parse()?)
}

/// A list of errors comes before or after the data, so the two ends tell without parsing.
pub fn is_success(reply: &[u8]) -> bool {
    reply.starts_with(br#"{"data":{"#) && reply.ends_with(b"}}")
}
