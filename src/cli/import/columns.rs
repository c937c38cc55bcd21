//! Finds which column holds what.

use anyhow::{bail, ensure};
use indexmap::{IndexMap, IndexSet};

use super::options::Options;
use super::record::list;
use crate::cli::client::board::Board;
use crate::cli::spreadsheet::{
    self, ACHIEVED_AT, AT, ATTRIBUTE_PREFIX, NAME, PRIZE, RANK, REF, SCORE, STAGE, STAGE_COUNT,
    TIEBREAK_PREFIX, USER_ID, same_header,
};

/// Bounds the memory for JSON objects that each have other keys.
const REMEMBERED_HEADERS: usize = 1_000;

/// The position of each field under one set of headers.
#[derive(Default)]
pub struct Columns {
    pub headers: Vec<String>,
    pub user_id: Option<usize>,
    pub score: Option<usize>,
    pub name: Option<usize>,
    pub at: Option<usize>,
    pub reference: Option<usize>,
    pub stage: Option<usize>,
    pub tiebreaks: Vec<usize>,
    pub attributes: Vec<(String, usize)>,
    /// One for each `--where`.
    pub conditions: Vec<Option<usize>>,
}

#[derive(PartialEq)]
enum Role {
    UserId,
    Score,
    Name,
    At,
    Ref,
    Stage,
    Tiebreak,
    Attribute(String),
    Condition,
}

/// Something to look for among the headers.
struct Field {
    role: Role,
    /// The first of these that a record has is its column. Messages name the last.
    headers: Vec<String>,
    /// Advice on a field that the source must have, until a record has it.
    if_missing: Option<String>,
}

impl Field {
    fn find(&mut self, headers: &[String]) -> anyhow::Result<Option<usize>> {
        for wanted in self.headers.iter().filter(|wanted| !wanted.is_empty()) {
            let is_match = if headers.contains(wanted) { str::eq } else { same_header };
            let matches: Vec<_> = (0..headers.len()).filter(|&at| is_match(&headers[at], wanted)).collect();
            ensure!(matches.len() < 2, "{} columns are headed {wanted:?}. Rename all but one", matches.len());
            if let Some(&position) = matches.first() {
                self.if_missing = None;
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}

/// Whether an export has this header for what the server works out. JSON gives a prize one for each of its keys.
fn follows_from_scores(header: &str) -> bool {
    header == RANK || header.split('.').next() == Some(PRIZE)
}

pub struct Finder {
    fields: Vec<Field>,
    /// The source's headers, and whether each was ever read.
    seen: IndexMap<String, bool>,
}

impl Finder {
    pub fn new(
        board: &Board,
        options: &Options,
        needs_tiebreaks: bool,
        needs_stages: bool,
    ) -> anyhow::Result<Self> {
        let tiebreakers: Vec<&str> = board.tiebreakers.iter().map(|column| column.name.as_str()).collect();
        let attributes: IndexSet<&str> =
            board.segment_by.iter().chain(&options.attribute).map(String::as_str).collect();
        let attributes = Vec::from_iter(attributes);
        let taken = spreadsheet::stage_headers(board.stages.is_some());
        let (tiebreak_headers, attribute_headers) =
            spreadsheet::extra_headers(&tiebreakers, &attributes, taken);

        let mut names = vec![USER_ID, SCORE, NAME, AT, REF];
        names.extend(board.stages.is_some().then_some(STAGE));
        names.extend(tiebreak_headers.iter().chain(&attribute_headers).map(String::as_str));
        for (mapped, _) in &options.column {
            ensure!(
                names.iter().any(|name| same_header(name, mapped)),
                "--column: {mapped:?} is none of {}. For a user attribute, add --attribute",
                names.join(", ")
            );
        }

        // A field is under the header that `--column` gives it, or else under one of its usual ones.
        let field = |role: Role, name: &str, usual: &[&str], is_required: bool| {
            let given = options.header_of(name);
            let headers = if given.is_some() { given.as_slice() } else { usual };
            let is_required = is_required || given.is_some_and(|header| !header.is_empty());
            let if_missing = is_required.then(|| format!("Name the right one with --column {name}=HEADER"));
            Field { role, headers: headers.iter().map(|header| header.to_string()).collect(), if_missing }
        };
        // An exported trending score has faded already. Dated back, it would fade twice.
        let times: &[&str] = if board.exports_trending() { &[AT] } else { &[AT, ACHIEVED_AT] };
        let mut fields = vec![
            field(Role::UserId, USER_ID, &[USER_ID], true),
            field(Role::Score, SCORE, &[SCORE], true),
            field(Role::Name, NAME, &[NAME], false),
            field(Role::At, AT, times, false),
        ];
        // Only when asked for: a column that is headed "ref" may as well hold the referee.
        if !tiebreak_headers.iter().chain(&attribute_headers).any(|header| same_header(header, REF)) {
            fields.push(field(Role::Ref, REF, &[], false));
        }
        // On other boards, such a column is more likely a deal's stage in a sales pipeline.
        if board.stages.is_some() {
            let mut stage = field(Role::Stage, STAGE, &[STAGE], needs_stages);
            if let Some(advice) = stage.if_missing.as_mut().filter(|_| needs_stages) {
                *advice =
                    format!("The board has stages. {advice}, or give the stage of all rows with --stage");
            }
            fields.push(stage);
        }
        for (name, header) in tiebreakers.iter().zip(&tiebreak_headers) {
            let in_full = format!("{TIEBREAK_PREFIX}{name}");
            fields.push(field(Role::Tiebreak, header, &[&in_full, header], needs_tiebreaks));
        }
        for (name, header) in attributes.iter().zip(&attribute_headers) {
            let in_full = format!("{ATTRIBUTE_PREFIX}{name}");
            let is_asked_for = options.attribute.iter().any(|asked| asked == name);
            fields.push(field(Role::Attribute(name.to_string()), header, &[&in_full, header], is_asked_for));
        }
        for condition in &options.conditions {
            let if_missing = Some("Check the --where".into());
            fields.push(Field { role: Role::Condition, headers: vec![condition.header.clone()], if_missing });
        }
        Ok(Self { fields, seen: IndexMap::new() })
    }

    pub fn find(&mut self, headers: &[String]) -> anyhow::Result<Columns> {
        let mut columns = Columns { headers: headers.to_vec(), ..Columns::default() };
        let mut imported = Vec::new();
        for field in &mut self.fields {
            let position = field.find(headers)?;
            match &field.role {
                Role::UserId => columns.user_id = position,
                Role::Score => columns.score = position,
                Role::Name => columns.name = position,
                Role::At => columns.at = position,
                Role::Ref => columns.reference = position,
                Role::Stage => columns.stage = position,
                Role::Tiebreak => columns.tiebreaks.extend(position),
                Role::Attribute(name) => columns.attributes.extend(position.map(|at| (name.clone(), at))),
                Role::Condition => columns.conditions.push(position),
            }
            imported.extend(position.filter(|_| field.role != Role::Condition));
        }
        for (position, header) in headers.iter().enumerate() {
            if let Some(name) = header.strip_prefix(ATTRIBUTE_PREFIX)
                && !self
                    .fields
                    .iter()
                    .any(|field| matches!(&field.role, Role::Attribute(known) if known == name))
                && !imported.contains(&position)
            {
                imported.push(position);
                columns.attributes.push((name.to_owned(), position));
            }
            if !header.is_empty() && self.seen.len() < REMEMBERED_HEADERS {
                let is_used = imported.contains(&position) || columns.conditions.contains(&Some(position));
                *self.seen.entry(header.clone()).or_default() |= is_used;
            }
        }
        Ok(columns)
    }

    pub fn wants_refs(&self) -> bool {
        self.fields
            .iter()
            .any(|field| field.role == Role::Ref && field.headers.iter().any(|header| !header.is_empty()))
    }

    /// Call after the last record, since a JSON key may be in only some of them.
    pub fn finish(&self) -> anyhow::Result<()> {
        // No record could be read, and the planner says why.
        if self.seen.is_empty() {
            return Ok(());
        }
        for field in &self.fields {
            if let (Some(advice), Some(header)) = (&field.if_missing, field.headers.last()) {
                bail!("no column is headed {header:?}: the file has {}. {advice}", list(self.seen.keys()));
            }
        }
        let has_stages = self.fields.iter().any(|field| field.role == Role::Stage);
        if !has_stages && self.seen.get(STAGE_COUNT) == Some(&false) {
            eprintln!(
                "Note: this is an overall ranking. Each score is imported as one result, without its stages."
            );
        }
        let unused = self.seen.iter().filter(|(header, is_used)| !**is_used && !follows_from_scores(header));
        let unused = list(unused.map(|(header, _)| header));
        if !unused.is_empty() {
            eprintln!("Note: not importing {unused}. --column and --attribute bring a column in.");
        }
        Ok(())
    }
}
