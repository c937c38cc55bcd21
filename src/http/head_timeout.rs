//! Cuts off a client that has begun a request and is slow to finish its line and headers.
//!
//! hyper has one time-out for that and for the idle time before it. Idle connections have to last for minutes,
//! so hyper's is set to the long one, and the short one is kept here.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::Sleep;

/// A new connection starts here, so one that never asks anything gets only the short time.
const READING_HEAD: u8 = 0;
const ANSWERING: u8 = 1;
const IDLE: u8 = 2;

/// Where a connection is in its round of requests. The stream sees only bytes, so the service tells it.
#[derive(Default)]
pub struct Phase(AtomicU8);

impl Phase {
    pub fn head_arrived(&self) {
        self.0.store(ANSWERING, Relaxed);
    }

    pub fn answered(&self) {
        self.0.store(IDLE, Relaxed);
    }
}

pub struct HeadTimeout {
    stream: TcpStream,
    phase: Arc<Phase>,
    limit: Duration,
    /// Set only once a head keeps us waiting. Most come in one piece, and need no timer.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl HeadTimeout {
    pub fn new(stream: TcpStream, phase: Arc<Phase>, limit: Duration) -> Self {
        Self { stream, phase, limit, deadline: None }
    }
}

impl AsyncRead for HeadTimeout {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { stream, phase, limit, deadline } = self.get_mut();
        let read = Pin::new(stream).poll_read(context, buffer);
        match phase.0.load(Relaxed) {
            READING_HEAD if read.is_pending() => {
                let deadline = deadline.get_or_insert_with(|| Box::pin(tokio::time::sleep(*limit)));
                return deadline.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()));
            }
            READING_HEAD => {}
            IDLE if read.is_ready() => {
                phase.0.store(READING_HEAD, Relaxed);
                *deadline = None;
            }
            _ => *deadline = None,
        }
        read
    }
}

impl AsyncWrite for HeadTimeout {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
