//! Where a request comes from, for the limits by address.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use ipnet::IpNet;

/// Loopback, and the networks that the internet does not route.
const PRIVATE: &str = "127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 169.254.0.0/16 100.64.0.0/10 ::1/128 fc00::/7 fe80::/10";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A caller with a writer's or an admin's token, from wherever.
    Backend,
    /// For IPv6, the first 64 bits, since one device may use any address among those.
    Client(IpAddr),
    /// A proxy that does not say for whom it speaks, so that this may be everyone.
    Proxy(IpAddr),
}

/// The peers whose `X-Forwarded-For` is believed.
pub struct Proxies(Vec<IpNet>);

impl Proxies {
    /// Those on private networks, and these. Fails with the first item that is no address or network.
    pub fn parse<'a>(named: impl Iterator<Item = &'a str>) -> Result<Self, &'a str> {
        let network = |item: &'a str| parse_network(item).ok_or(item);
        PRIVATE.split(' ').chain(named).map(network).collect::<Result<_, _>>().map(Self)
    }

    /// `forwarded` has the items of `X-Forwarded-For`. Each proxy adds its own peer at the end, and what comes before
    /// the last stranger is that stranger's invention.
    pub fn source<'a>(&self, peer: IpAddr, forwarded: impl DoubleEndedIterator<Item = &'a str>) -> Source {
        let hops = std::iter::once(peer).chain(forwarded.rev().map_while(parse_hop));
        let is_proxy = |address: &IpAddr| self.0.iter().any(|network| network.contains(address));
        match hops.map(|address| address.to_canonical()).find(|address| !is_proxy(address)) {
            Some(IpAddr::V6(address)) => {
                Source::Client(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into())
            }
            Some(address) => Source::Client(address),
            None => Source::Proxy(peer),
        }
    }
}

/// An address is a network of one.
pub fn parse_network(text: &str) -> Option<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()
}

/// Some proxies add the port.
fn parse_hop(text: &str) -> Option<IpAddr> {
    let text = text.trim();
    let with_port = || text.parse::<SocketAddr>().map(|address| address.ip());
    text.trim_matches(['[', ']']).parse().or_else(|_| with_port()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(peer: &str, forwarded: &str) -> Source {
        Proxies::parse(["198.51.100.0/24"].into_iter())
            .unwrap()
            .source(peer.parse().unwrap(), forwarded.split(','))
    }

    fn client(address: &str) -> Source {
        Source::Client(address.parse().unwrap())
    }

    #[test]
    fn the_last_address_that_is_no_proxy_counts() {
        assert_eq!(source("203.0.113.1", "192.0.2.9"), client("203.0.113.1"));
        assert_eq!(
            source("127.0.0.1", "192.0.2.9, 203.0.113.1, 198.51.100.7, 10.0.0.2"),
            client("203.0.113.1")
        );
        assert_eq!(source("198.51.100.7", "203.0.113.1:4711"), client("203.0.113.1"));
        assert_eq!(source("::ffff:10.0.0.2", "::ffff:203.0.113.1"), client("203.0.113.1"));
    }

    #[test]
    fn ipv6_counts_by_prefix() {
        for spelling in ["2001:db8:1:2::1", "[2001:db8:1:2:ffff::9]", "[2001:db8:1:2::3]:443"] {
            assert_eq!(source("::1", spelling), client("2001:db8:1:2::"));
        }
    }

    #[test]
    fn a_proxy_may_name_nobody() {
        for forwarded in ["", "192.168.0.4", "203.0.113.1, unknown"] {
            assert_eq!(source("10.0.0.2", forwarded), Source::Proxy("10.0.0.2".parse().unwrap()));
        }
    }
}
