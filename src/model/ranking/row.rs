//! The bytes that the index keeps for one member of a ranking.
//!
//! ```text
//! brief:   key | id length (1) | label length (2) | id | label
//! details: a bit for each field that follows (1) | those fields, each with its length (2)
//! ```
//!
//! The brief part is what gets sorted, and serves most pages alone. The label is a user's name, or a
//! segment's number of members. `index/redis/lua/common.lua` reads the brief part's lengths too. The fields
//! are those of [`Details`]; `achieved_at` is left out if it is the time in the key.

use crate::model::board::Board;
use crate::model::limits;
use crate::model::ranking::Measure;
use crate::model::ranking::key::Layout;
use crate::model::ranking::total::Total;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::Time;
use crate::model::user::User;

const BRIEF_LENGTHS: usize = 3;
const FIELDS: usize = 6;

fn push_body(row: &mut Vec<u8>, id: &str, label: &str, fields: [&[u8]; FIELDS]) {
    row.push(id.len() as u8);
    row.extend_from_slice(&(label.len() as u16).to_be_bytes());
    row.extend_from_slice(id.as_bytes());
    row.extend_from_slice(label.as_bytes());
    let present = row.len();
    row.push(0);
    for (number, field) in fields.iter().enumerate().filter(|(_, field)| !field.is_empty()) {
        row[present] |= 1 << number;
        row.extend_from_slice(&(field.len() as u16).to_be_bytes());
        row.extend_from_slice(field);
    }
}

pub fn push_entry_key(out: &mut Vec<u8>, board: &Board, layout: Layout, entry: &Entry) {
    let time = board.order_time(entry.reached, entry.achieved_at);
    layout.push_key(out, entry.score, &entry.tiebreaks, time, entry.reached);
}

pub fn entry_row(board: &Board, slot: Slot, layout: Layout, user: &User, entry: &Entry) -> Vec<u8> {
    let mut row = Vec::with_capacity(96);
    push_entry_key(&mut row, board, layout, entry);
    let (achieved_at, attributes, segments) =
        (entry.achieved_at.to_be_bytes(), attributes_text(user), segments_text(entry));
    let stage_count = board.overall_rules(slot).map(|_| entry.count.to_string()).unwrap_or_default();
    let fields = [
        if Layout::time(&row) == entry.achieved_at { &[] } else { &achieved_at[..] },
        entry.metadata.as_deref().unwrap_or("").as_bytes(),
        user.metadata.as_deref().unwrap_or("").as_bytes(),
        attributes.as_bytes(),
        segments.as_bytes(),
        stage_count.as_bytes(),
    ];
    push_body(&mut row, &user.id, &user.name, fields);
    row
}

pub fn total_row(layout: Layout, measure: Measure, value: &str, total: &Total) -> Vec<u8> {
    let mut row = Vec::with_capacity(64);
    layout.push_key(&mut row, measure.of(total.sum, total.members), &[], total.reached.0, total.reached.1);
    push_body(&mut row, value, &total.members.to_string(), [&[]; FIELDS]);
    row
}

/// For each value, its attribute's name and itself. Both end with NUL, which neither can hold.
pub fn attributes_text(user: &User) -> String {
    user.attribute_values().flat_map(|(name, value)| [name, "\0", value, "\0"]).collect()
}

/// For each segment, its attribute's number as one digit, its value and NUL. Only the whole of many shares
/// can have more than are listed.
fn segments_text(entry: &Entry) -> String {
    entry
        .segments
        .iter()
        .take(limits::SEGMENTS)
        .map(|(attribute, value)| format!("{attribute}{value}\0"))
        .collect()
}

#[derive(Clone, Copy, Default)]
pub struct Details<'a> {
    pub achieved_at: Time,
    pub metadata: &'a [u8],
    pub user_metadata: &'a [u8],
    pub attributes: &'a [u8],
    segments: &'a [u8],
    /// In decimal digits.
    pub stage_count: &'a [u8],
}

impl<'a> Details<'a> {
    /// Reads them off the start of `rest`.
    fn parse(key: &[u8], rest: &mut &'a [u8]) -> Option<Self> {
        let present = *rest.split_off_first()?;
        let mut fields = [&[][..]; FIELDS];
        for (_, field) in fields.iter_mut().enumerate().filter(|(number, _)| present & (1 << number) != 0) {
            *field = &rest.split_off(..2 + length(rest, 0)?)?[2..];
        }
        let [achieved_at, metadata, user_metadata, attributes, segments, stage_count] = fields;
        let achieved_at = achieved_at.try_into().map_or_else(|_| Layout::time(key), Time::from_be_bytes);
        Some(Self { achieved_at, metadata, user_metadata, attributes, segments, stage_count })
    }

    /// Each with its attribute's number.
    pub fn segments(self) -> impl Iterator<Item = (usize, &'a str)> {
        let segments = str::from_utf8(self.segments).unwrap_or_default().split_terminator('\0');
        segments.filter_map(|text| Some((text.get(..1)?.parse().ok()?, text.get(1..)?)))
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub key: &'a [u8],
    pub id: &'a str,
    pub label: &'a str,
    /// Empty if the row was read without them.
    pub details: Details<'a>,
    pub bytes: &'a [u8],
}

fn length(bytes: &[u8], at: usize) -> Option<usize> {
    Some(usize::from(u16::from_be_bytes([*bytes.get(at)?, *bytes.get(at + 1)?])))
}

pub fn brief_len(bytes: &[u8], key_len: usize) -> Option<usize> {
    Some(key_len + BRIEF_LENGTHS + usize::from(*bytes.get(key_len)?) + length(bytes, key_len + 1)?)
}

impl<'a> Row<'a> {
    /// Reads the row at the start of `bytes`.
    pub fn parse(bytes: &'a [u8], key_len: usize, with_details: bool) -> Option<Self> {
        let (brief, mut rest) = bytes.split_at_checked(brief_len(bytes, key_len)?)?;
        let (id, label) = brief[key_len + BRIEF_LENGTHS..].split_at(usize::from(brief[key_len]));
        let details =
            if with_details { Details::parse(&brief[..key_len], &mut rest)? } else { Details::default() };
        let (id, label) = (str::from_utf8(id).ok()?, str::from_utf8(label).ok()?);
        Some(Self { key: &brief[..key_len], id, label, details, bytes: &bytes[..bytes.len() - rest.len()] })
    }

    /// Reads rows that were joined end to end.
    pub fn parse_all(mut bytes: &'a [u8], key_len: usize, with_details: bool) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let row = Self::parse(bytes, key_len, with_details)?;
            bytes = &bytes[row.bytes.len()..];
            Some(row)
        })
    }
}
