//! The bytes that the index keeps for one member of a ranking.
//!
//! ```text
//! brief:   key | id length (1) | label length (2) | id | label
//! details: achieved at (8) | four lengths (2 each) | entry metadata | user metadata | attributes | segments
//! ```
//!
//! The brief part is what gets sorted, and serves most pages alone. The label is a user's name, or a
//! segment's number of members. `index/lua/common.lua` reads the brief part's lengths too.

use crate::model::Seq;
use crate::model::board::Board;
use crate::model::ranking::key::Layout;
use crate::model::scoring::entry::Entry;
use crate::model::time::Time;
use crate::model::user::User;

const BRIEF_LENGTHS: usize = 3;
const DETAILS_HEAD: usize = 8 + 4 * 2;

/// The sum of a segment's scores.
#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    pub sum: i128,
    pub members: i64,
    pub reached: Seq,
}

fn push_body(row: &mut Vec<u8>, id: &str, label: &str, achieved_at: Time, texts: [&str; 4]) {
    row.push(id.len() as u8);
    row.extend_from_slice(&(label.len() as u16).to_be_bytes());
    row.extend_from_slice(id.as_bytes());
    row.extend_from_slice(label.as_bytes());
    row.extend_from_slice(&achieved_at.to_be_bytes());
    texts.iter().for_each(|text| row.extend_from_slice(&(text.len() as u16).to_be_bytes()));
    texts.iter().for_each(|text| row.extend_from_slice(text.as_bytes()));
}

pub fn entry_row(board: &Board, layout: Layout, user: &User, entry: &Entry) -> Vec<u8> {
    let mut row = Vec::with_capacity(96);
    let time = board.order_time(entry.reached, entry.achieved_at);
    layout.push_key(&mut row, entry.score, &entry.tiebreaks, time, entry.reached);
    let texts = [
        entry.metadata.as_deref().unwrap_or(""),
        user.metadata.as_deref().unwrap_or(""),
        &attributes_text(user),
        &segments_text(board, entry),
    ];
    push_body(&mut row, &user.id, &user.name, entry.achieved_at, texts);
    row
}

pub fn total_row(layout: Layout, value: &str, total: &Total) -> Vec<u8> {
    let mut row = Vec::with_capacity(64);
    layout.push_key(&mut row, total.sum, &[], 0, total.reached);
    push_body(&mut row, value, &total.members.to_string(), 0, [""; 4]);
    row
}

/// Names and values in turn, each ended by NUL, which none of them can hold.
pub fn attributes_text(user: &User) -> String {
    user.attributes.iter().flat_map(|(name, value)| [name, "\0", value, "\0"]).collect()
}

/// A value for each attribute that the board is segmented by, each ended by NUL. An empty one stands for none.
fn segments_text(board: &Board, entry: &Entry) -> String {
    let values = entry.segments.iter().take(board.segment_by.len());
    values.flat_map(|value| [value.as_deref().unwrap_or_default(), "\0"]).collect()
}

#[derive(Clone, Copy, Default)]
pub struct Details<'a> {
    pub achieved_at: Time,
    pub metadata: &'a [u8],
    pub user_metadata: &'a [u8],
    pub attributes: &'a [u8],
    pub segments: &'a [u8],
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
        let mut details = Details::default();
        if with_details {
            let head = rest.split_off(..DETAILS_HEAD)?;
            details = Details {
                achieved_at: Time::from_be_bytes(*head.first_chunk()?),
                metadata: rest.split_off(..length(head, 8)?)?,
                user_metadata: rest.split_off(..length(head, 10)?)?,
                attributes: rest.split_off(..length(head, 12)?)?,
                segments: rest.split_off(..length(head, 14)?)?,
            };
        }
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
