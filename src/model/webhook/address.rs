//! Which addresses a webhook may call: public ones, and those that the operator lists.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;
use url::{Host, Url};

use crate::model::access::source::parse_network;
use crate::model::error::{Error, Result, error, require};

/// From IANA's registries of special-purpose addresses, with multicast and the reserved range.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
    ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1";
/// Azure gives its platform's own endpoint a public address.
const PLATFORM_ENDPOINT: Ipv4Addr = Ipv4Addr::new(168, 63, 129, 16);
/// A NAT64 gateway passes these on to the IPv4 address in their last four bytes.
const NAT64_PREFIX: u128 = 0x64_ff9b << 96;

/// The IPv4 address that an IPv6 one stands for, if it does.
fn destination(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(wide) if wide.to_bits() >> 32 == NAT64_PREFIX >> 32 => {
            Ipv4Addr::from_bits(wide.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}

fn is_public(address: IpAddr) -> bool {
    static NETWORKS: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
        NOT_PUBLIC.split_whitespace().map(|network| network.parse().expect("a network")).collect()
    });
    address != PLATFORM_ENDPOINT && !NETWORKS.iter().any(|network| network.contains(&address))
}

/// What `RANKWIRE_WEBHOOK_HOSTS` lists.
#[derive(Debug, Default)]
pub struct AllowedHosts {
    names: Vec<String>,
    networks: Vec<IpNet>,
}

impl AllowedHosts {
    /// Fails with the first item that is no host name, address or network.
    pub fn parse(items: &[String]) -> Result<Self, &str> {
        let mut allowed = Self::default();
        for item in items.iter().map(|item| item.trim()).filter(|item| !item.is_empty()) {
            if let Some(network) = parse_network(item) {
                allowed.networks.push(network);
            } else if let (Ok(Host::Domain(name)), false) = (Host::parse(item), item.contains('*')) {
                allowed.names.push(name);
            } else {
                return Err(item);
            }
        }
        Ok(allowed)
    }

    /// For an address that `host` has resolved to.
    pub fn check(&self, host: &str, address: IpAddr) -> Result<()> {
        let address = destination(address);
        let is_listed = self.names.iter().any(|name| name == host)
            || self.networks.iter().any(|network| network.contains(&address));
        require!(
            is_listed || is_public(address),
            BadUserInput,
            "The webhook's host is at {address}, which is not a public address. To allow it, list the host or its \
             network in the server's RANKWIRE_WEBHOOK_HOSTS."
        );
        Ok(())
    }

    /// Checks a host that is given as an address. A name is checked whenever it is resolved.
    pub fn parse_url(&self, text: &str) -> Result<Url> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(not_a_url)?;
        match url.host().ok_or_else(not_a_url)? {
            Host::Domain(_) => {}
            Host::Ipv4(address) => self.check("", address.into())?,
            Host::Ipv6(address) => self.check("", address.into())?,
        }
        Ok(url)
    }
}

fn not_a_url() -> Error {
    error!(BadUserInput, "The webhook's url is not an http or https URL, such as https://example.com/hooks.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(listed: &[&str], host: &str, address: &str) -> bool {
        let listed = Vec::from_iter(listed.iter().map(|item| item.to_string()));
        AllowedHosts::parse(&listed).unwrap().check(host, address.parse().unwrap()).is_ok()
    }

    #[test]
    fn only_public_addresses_pass_by_default() {
        let refused = "0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.31.255.255 \
            192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::a00:1 \
            64:ff9b:1::1 2001::1 2002:a00:1:: fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        for address in refused.split_whitespace() {
            assert!(!allows(&[], "example.com", address), "{address}");
        }
        let public =
            "1.1.1.1 100.128.0.1 172.32.0.1 223.255.255.1 ::ffff:8.8.8.8 64:ff9b::808:808 2606:4700::1111";
        for address in public.split_whitespace() {
            assert!(allows(&[], "example.com", address), "{address}");
        }
    }

    #[test]
    fn a_listed_name_address_or_network_passes_and_its_neighbours_do_not() {
        let listed = ["Payroll.internal", " 10.2.0.0/16", "::1"];
        assert!(allows(&listed, "payroll.internal", "10.9.9.9"));
        assert!(allows(&listed, "other", "10.2.3.4") && allows(&listed, "other", "::ffff:10.2.3.4"));
        assert!(allows(&listed, "", "::1"));
        assert!(!allows(&listed, "x.payroll.internal", "10.9.9.9") && !allows(&listed, "other", "10.3.0.1"));
        for item in ["http://payroll", "payroll:80", "*.internal", "10.0.0.0/33"] {
            assert_eq!(AllowedHosts::parse(&[item.to_owned()]).unwrap_err(), item);
        }
    }

    #[test]
    fn no_spelling_of_an_address_gets_past_the_check() {
        let urls = "http://127.1 http://2130706433 http://0x7f.0.0.1 http://0177.0.0.1 http://[::ffff:7f00:1] \
            http://example.com@10.0.0.1 ftp://example.com file:///etc/passwd example.com";
        for url in urls.split_whitespace() {
            assert!(AllowedHosts::default().parse_url(url).is_err(), "{url}");
        }
        assert!(AllowedHosts::default().parse_url("https://example.com/hooks?a=1").is_ok());
    }
}
