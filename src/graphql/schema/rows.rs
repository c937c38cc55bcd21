//! Pages of a ranking, and the users on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_graphql::ID;

use super::render::{List, Output, Raw, Render, output_types, rendered};
use super::scalars::{DateTime, Json, Score};
use crate::model::access::Action;
use crate::model::access::token::Rights;
use crate::model::league::Zone;
use crate::model::ranking::row::attributes_text;
use crate::model::user::status::Status;
use crate::model::{board::schedule, ranking, user};
use crate::read::{Page, Ranked};

pub struct EntryConnection(pub Page);
pub struct SegmentConnection(pub Page);
/// A page of one row.
pub struct Entry(pub Page);
#[derive(Clone)]
pub struct User(pub Arc<user::User>);
#[derive(Clone, Copy)]
pub struct Period(pub schedule::Period);
pub struct Segment(pub ranking::Segment);

#[derive(Clone)]
pub struct PageInfo {
    pub more: (bool, bool),
    pub start_cursor: Option<String>,
    pub end_cursor: Option<String>,
}

struct EntryEdge<'a>(Ranked<'a>, String);
struct SegmentEdge<'a>(Ranked<'a>, String);
#[derive(Clone, Copy)]
struct SegmentEntry<'a>(Ranked<'a>);
struct Attribute<'a>(&'a str, Vec<&'a str>);

/// A user, from a row or from SQL.
struct Profile<'a> {
    id: &'a str,
    name: &'a str,
    metadata: &'a [u8],
    attributes: &'a [u8],
    hidden: bool,
    /// A ranking's rows don't have it.
    status: Option<&'a Status>,
}

impl<'a> Profile<'a> {
    fn of_row(Ranked { row, .. }: &Ranked<'a>) -> Self {
        Self {
            id: row.id,
            name: row.label,
            metadata: row.details.user_metadata,
            attributes: row.details.attributes,
            hidden: false,
            status: None,
        }
    }

    fn status_for(&self, rights: &Rights) -> Option<&'a Status> {
        self.status.filter(|_| rights.may(Action::ReadUser(self.id)))
    }

    fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut parts = str::from_utf8(self.attributes).unwrap_or_default().split_terminator('\0');
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
            attributes.entry(name).or_default().push(value);
        }
        attributes.into_iter().map(|(name, values)| Attribute(name, values))
    }
}

fn with_cursors(page: &Page) -> impl Iterator<Item = (Ranked<'_>, String)> {
    let cursor = page.cursor_maker();
    page.rows().map(move |ranked| (ranked, cursor(&ranked)))
}

fn page_info(page: &Page) -> PageInfo {
    let start_cursor = with_cursors(page).next().map(|(_, cursor)| cursor);
    PageInfo { more: page.has_more(), start_cursor, end_cursor: page.end_cursor() }
}

rendered! {
    /// A user's place in a ranking.
    Entry from Ranked<'_> => |entry, rights| {
        /// 1 is best.
        rank: "Int!" [shared, brief] = entry.rank(),
        /// In a trending window, as of now.
        score: "Score!" [shared, brief] = entry.score(),
        /// The score as text, for clients whose numbers hold only 15 digits.
        exactScore: "String!" [shared, brief] = entry.score().to_string(),
        /// One for each tiebreaker of the board.
        tiebreaks: "[Score!]!" [shared, brief] = List(entry.tiebreaks()),
        /// 100 * (entries ranked better + 1) / entries: 2.5 reads 'top 2.5%'.
        topPercent: "Float!" [shared, brief] = entry.top_percent(),
        /// Whose entry it is.
        user: "User!" [shared, brief] = Profile::of_row(&entry),
        /// From the write that set this score. Shown to all who can read the entry.
        metadata: "JSON" [shared] = Raw(entry.row.details.metadata),
        /// When the write that reached this result happened.
        achievedAt: "DateTime!" [shared] = DateTime(entry.row.details.achieved_at),
        /// How many stages the user has a result in. Null on a board without stages, and within a stage.
        stageCount: "Int" [shared] = Raw(entry.row.details.stage_count),
        /// What this place wins, as things stand. Null within a segment or a stage. In a league, only a group has prizes.
        prize: "JSON" [shared, brief] = Raw(entry.prize().unwrap_or_default().as_bytes()),
        /// Within a league group, where this place leads as things stand.
        zone: "Zone" [shared, brief] = entry.zone(),
        /// The rank in the last snapshot of this period. Null if the user was not in it, and within a segment, a stage
        /// or a league group.
        previousRank: "Int" [shared, brief, snapshot] = entry.previous_rank(),
        /// Entries of one ranking sort by this, as plain text, best first.
        sortKey: "String!" [shared, brief] = hex::encode(entry.row.key),
        /// The segments that this entry counts in, which for an ended period may not be the user's present ones.
        /// In the overall ranking of a STAY board, up to 64 that it was earned in. As private as `User.attributes`.
        segments: "[Segment!]" = rights.may(Action::ReadUser(entry.row.id)).then(|| List(entry.segments().map(Segment))),
    }

    /// A page of entries. One consistent snapshot.
    EntryConnection from &EntryConnection => |EntryConnection(page), _| {
        /// The entries on this page.
        nodes: "[Entry!]!" [shared, brief, rows] = List(page.rows()),
        /// The same, each with its cursor.
        edges: "[EntryEdge!]!" [shared, brief, rows] = List(with_cursors(page).map(|(entry, cursor)| EntryEdge(entry, cursor))),
        /// How to get the neighbouring pages.
        pageInfo: "PageInfo!" [shared, brief] = &page_info(page),
        /// How many entries match, on all pages.
        totalCount: "Int!" [shared, brief] = page.total,
        /// Null in a window that never resets.
        period: "Period" [shared, brief] = page.view.period.map(Period).as_ref(),
        /// Within a league group, its tier. Null until the user has a group.
        tier: "String" [shared, brief] = page.view.league_group().and_then(|(league, group)| Some(league.tier(group.tier)?.name.as_str())),
        /// The names of its entries' `tiebreaks`. In a final ranking they may no longer be the board's.
        tiebreakers: "[String!]!" [shared, brief] = List(page.view.board().tiebreakers.iter().map(|column| column.name.as_str())),
        /// A final ranking's ranks, scores, segments and prizes never change. A write whose time lies in it is
        /// PERIOD_FINAL, whole, unless it repeats a key or a ref with nothing new. Voiding, removing, hiding and new
        /// rules change the other rankings and leave it alone. Users who were hidden then are not in it. One who is
        /// erased later keeps their place, with no name, id or metadata of theirs.
        isFinal: "Boolean!" [shared, brief] = page.view.ranking.slot.is_final(),
    }

    /// An entry with its cursor.
    EntryEdge from EntryEdge<'_> => |EntryEdge(entry, cursor), _| {
        /// The entry.
        node: "Entry!" [shared, brief] = entry,
        /// Its place, for `after` or `before`.
        cursor: "String!" [shared, brief] = cursor.as_str(),
    }

    /// A segment's place among the others.
    SegmentEntry from SegmentEntry<'_> => |SegmentEntry(segment), _| {
        /// 1 is best.
        rank: "Int!" [shared, brief] = segment.rank(),
        /// The attribute's value that its members share.
        value: "String!" [shared, brief] = segment.row.id,
        /// The sum of its members' scores, or their average.
        score: "Score!" [shared, brief] = segment.score(),
        /// The score as text, for clients whose numbers hold only 15 digits.
        exactScore: "String!" [shared, brief] = segment.score().to_string(),
        /// How many entries count in it.
        memberCount: "Int!" [shared, brief] = Raw(segment.row.label.as_bytes()),
    }

    /// A page of segments. One consistent snapshot.
    SegmentConnection from &SegmentConnection => |SegmentConnection(page), _| {
        /// The segments on this page.
        nodes: "[SegmentEntry!]!" [shared, brief, rows] = List(page.rows().map(SegmentEntry)),
        /// The same, each with its cursor.
        edges: "[SegmentEdge!]!" [shared, brief, rows] = List(with_cursors(page).map(|(segment, cursor)| SegmentEdge(segment, cursor))),
        /// How to get the next page.
        pageInfo: "PageInfo!" [shared, brief] = &page_info(page),
        /// How many segments there are, on all pages.
        totalCount: "Int!" [shared, brief] = page.total,
        /// Null in a window that never resets.
        period: "Period" [shared, brief] = page.view.period.map(Period).as_ref(),
        /// As for entries.
        isFinal: "Boolean!" [shared, brief] = page.view.ranking.slot.is_final(),
    }

    /// A segment with its cursor.
    SegmentEdge from SegmentEdge<'_> => |SegmentEdge(segment, cursor), _| {
        /// The segment.
        node: "SegmentEntry!" [shared, brief] = SegmentEntry(segment),
        /// Its place, for `after`.
        cursor: "String!" [shared, brief] = cursor.as_str(),
    }

    /// Whoever or whatever is ranked: a player, a salesperson, a product. Users are shared by all boards.
    User from Profile<'_> => |user, rights| {
        /// Opaque, and compared byte for byte.
        id: "ID!" [shared, brief] = user.id,
        /// What to show. Names may repeat.
        name: "String!" [shared, brief] = user.name,
        /// Shown to all who can read an entry of this user: an avatar, a product picture.
        metadata: "JSON" [shared] = Raw(user.metadata),
        /// Null unless the caller is an admin, a writer or this user.
        attributes: "[Attribute!]" = rights.may(Action::ReadUser(user.id)).then(|| List(user.attributes())),
        /// Null unless the caller is an admin or a writer.
        hidden: "Boolean" [shared, brief] = rights.may(Action::SeeHidden).then_some(user.hidden),
        /// Null unless the caller is an admin or a writer, and in a ranking.
        banned: "Boolean" [shared, brief] = user.status.filter(|_| rights.may(Action::SeeHidden)).map(|status| status.banned),
        /// Null unless the caller is an admin, a writer or this user, and in a ranking.
        nameLocked: "Boolean" [brief] = user.status_for(rights).map(|status| status.name_locked),
        /// Whether they came by `signInGuest`. Null where `nameLocked` is.
        isGuest: "Boolean" [brief] = user.status_for(rights).map(|status| status.is_guest),
    }

    /// Something about a user that boards can rank by, such as their region.
    Attribute from Attribute<'_> => |Attribute(name, values), _| {
        /// As in a board's `segmentBy`.
        name: "String!" [shared, brief] = name,
        /// The user's segment.
        value: "String!" [shared, brief] = values[0],
        /// All of them. `value` is the first.
        values: "[String!]!" [shared, brief] = List(values.iter().copied()),
    }

    /// The users who share one value of an attribute.
    Segment from &Segment => |Segment(segment), _| {
        /// Such as `region`.
        attribute: "String!" = segment.attribute.as_str(),
        /// Such as `east`.
        value: "String!" = segment.value.as_str(),
    }

    /// The time between two resets of a window.
    Period from &Period => |Period(period), _| {
        /// Its first instant. A manual window's first season starts in the year 1900.
        startsAt: "DateTime!" [shared, brief] = DateTime(period.start),
        /// The first instant of the next period. For a season that has not ended, it is in the year 9999.
        endsAt: "DateTime!" [shared, brief] = DateTime(period.end),
    }

    /// Where a page lies in its list.
    PageInfo from &PageInfo => |info, _| {
        /// Whether `after: endCursor` would give more.
        hasNextPage: "Boolean!" [shared, brief] = info.more.1,
        /// Whether there is more before this page.
        hasPreviousPage: "Boolean!" [shared, brief] = info.more.0,
        /// Null on an empty page.
        startCursor: "String" [shared, brief] = info.start_cursor.as_deref(),
        /// Null on an empty page.
        endCursor: "String" [shared, brief] = info.end_cursor.as_deref(),
    }
}

impl Render for &Entry {
    fn render(self, selection: &async_graphql::parser::types::SelectionSet, out: &mut Output) {
        self.0.rows().next().render(selection, out);
    }
}

impl Render for Segment {
    fn render(self, selection: &async_graphql::parser::types::SelectionSet, out: &mut Output) {
        (&self).render(selection, out);
    }
}

impl Render for &User {
    fn render(self, selection: &async_graphql::parser::types::SelectionSet, out: &mut Output) {
        let user::User { id, name, metadata, hidden, status, .. } = &*self.0;
        let (metadata, attributes) =
            (metadata.as_deref().unwrap_or_default().as_bytes(), attributes_text(&self.0));
        Profile {
            id,
            name,
            metadata,
            attributes: attributes.as_bytes(),
            hidden: *hidden,
            status: Some(status),
        }
        .render(selection, out);
    }
}

output_types!(Entry, EntryConnection, SegmentConnection, User, Segment, Period, PageInfo; using Score, DateTime, Json, ID, Zone);
