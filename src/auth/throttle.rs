//! Limits what one address may do without a backend's token. Each node counts for itself.

use std::collections::hash_map::Entry;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;

use crate::model::access::source::Source;
use crate::model::error::{Error, Result};

/// An address may read this many seconds' rows at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).unwrap();

#[derive(Clone, Copy)]
pub struct AddressLimits {
    pub guests_per_hour: NonZeroU32,
    pub sockets: NonZeroU32,
    pub rows_per_second: NonZeroU32,
}

pub struct Throttle {
    limits: AddressLimits,
    sign_ins: DefaultKeyedRateLimiter<IpAddr>,
    rows: DefaultKeyedRateLimiter<IpAddr>,
    sockets: Mutex<HashMap<IpAddr, u32>>,
}

/// Counts an open socket against its address, until it is dropped.
pub struct SocketPermit(Option<(Arc<Throttle>, IpAddr)>);

impl AddressLimits {
    fn rows_at_once(self) -> NonZeroU32 {
        self.rows_per_second.saturating_mul(BURST_SECONDS)
    }
}

impl Throttle {
    pub fn new(limits: AddressLimits) -> Arc<Self> {
        Arc::new(Self {
            limits,
            sign_ins: RateLimiter::keyed(Quota::per_hour(limits.guests_per_hour)),
            rows: RateLimiter::keyed(
                Quota::per_second(limits.rows_per_second).allow_burst(limits.rows_at_once()),
            ),
            sockets: Mutex::default(),
        })
    }

    pub fn charge_sign_in(&self, source: Source) -> Result<()> {
        let (Source::Client(address) | Source::Proxy(address)) = source else { return Ok(()) };
        self.sign_ins.check_key(&address).map_err(|refusal| {
            let rule = format!("One address may sign in {} guests an hour.", self.limits.guests_per_hour);
            Error::rate_limited(rule, refusal.wait_time_from(self.sign_ins.clock().now()))
        })
    }

    pub fn charge_rows(&self, source: Source, rows: usize) -> Result<()> {
        let Source::Client(address) = source else { return Ok(()) };
        // A request is charged twice, for itself and for its rows. Both have to fit into one burst, and into the wait.
        let most = self.limits.rows_at_once().get() / 2;
        let Some(rows) = NonZeroU32::new(most.min(rows as u32)) else { return Ok(()) };
        self.rows.check_key_n(&address, rows).map_err(Error::internal)?.map_err(|refusal| {
            let rule = format!("One address may ask for {} rows a second.", self.limits.rows_per_second);
            Error::rate_limited(
                rule,
                refusal.wait_time_from(self.rows.clock().now()) + Duration::from_secs(1),
            )
        })
    }

    /// `None` if the address has as many as it may.
    pub fn admit_socket(self: &Arc<Self>, source: Source) -> Option<SocketPermit> {
        let Source::Client(address) = source else { return Some(SocketPermit(None)) };
        let mut sockets = self.sockets.lock();
        let open = sockets.entry(address).or_default();
        (*open < self.limits.sockets.get()).then(|| {
            *open += 1;
            SocketPermit(Some((self.clone(), address)))
        })
    }

    /// Forgets the addresses that have their whole allowance again.
    pub fn forget_idle(&self) {
        for limiter in [&self.sign_ins, &self.rows] {
            limiter.retain_recent();
            limiter.shrink_to_fit();
        }
    }
}

impl Drop for SocketPermit {
    fn drop(&mut self) {
        let Some((throttle, address)) = &self.0 else { return };
        if let Entry::Occupied(mut open) = throttle.sockets.lock().entry(*address) {
            *open.get_mut() -= 1;
            if *open.get() == 0 {
                open.remove();
            }
        }
    }
}
