//! From the order of a period's entries to each group's ranks and outcomes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{League, LeagueGroup, Seat, Zone};
use crate::model::board::Ties;
use crate::model::ranking::Place;

/// Who leaves a group's tier, by their seats' positions. It names no user, so it can be kept for ever.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupOutcome {
    pub promoted: Vec<u16>,
    pub relegated: Vec<u16>,
}

impl GroupOutcome {
    pub fn zone(&self, seat: Seat) -> Option<Zone> {
        let zones = [(&self.promoted, Zone::Promotion), (&self.relegated, Zone::Relegation)];
        zones.into_iter().find(|(positions, _)| positions.contains(&seat.position)).map(|(_, zone)| zone)
    }
}

/// What an entry has come to in its group.
#[derive(Clone, Copy)]
pub struct Finish {
    pub group: LeagueGroup,
    pub rank: u32,
    pub zone: Option<Zone>,
    /// Its number among the tier's prizes.
    pub prize: Option<u16>,
}

#[derive(Default)]
pub struct Settlement {
    /// One for each entry. `None` if it has no seat.
    pub finishes: Vec<Option<Finish>>,
    pub outcomes: BTreeMap<LeagueGroup, GroupOutcome>,
}

impl League {
    /// Takes all the ranked entries of some groups: the place of each among them all, and its seat.
    pub fn settle(&self, ties: Ties, overall: &[Place], seats: &[Option<Seat>]) -> Settlement {
        let mut seated =
            Vec::from_iter((0..).zip(seats).filter_map(|(entry, seat)| seat.map(|seat| (entry, seat))));
        seated.sort_unstable_by_key(|(entry, seat): &(usize, Seat)| (seat.group, overall[*entry].position));

        let mut settlement = Settlement { finishes: vec![None; seats.len()], outcomes: BTreeMap::new() };
        for members in seated.chunk_by(|(_, left), (_, right)| left.group == right.group) {
            let (group, count) = (members[0].1.group, members.len() as u32);
            let (outcome, mut place) = (settlement.outcomes.entry(group).or_default(), Place::default());
            for (number, (entry, seat)) in members.iter().enumerate() {
                if let Some((above, _)) = members[..number].last() {
                    place = place.next(overall[*above].better == overall[*entry].better);
                }
                let zone = self.zone(group.tier, ties, place, count);
                match zone {
                    Some(Zone::Promotion) => outcome.promoted.push(seat.position),
                    Some(Zone::Relegation) => outcome.relegated.push(seat.position),
                    None => {}
                }
                let prize = self.prize_number(group.tier, ties, place, count).map(|number| number as u16);
                settlement.finishes[*entry] = Some(Finish { group, rank: place.rank(ties), zone, prize });
            }
        }
        settlement
    }
}
