//! Turns records into rows. Every source comes through here, so all are read and checked alike.

use anyhow::Context;
use jiff::tz::TimeZone;

use super::attribute;
use super::columns::{Columns, Finder};
use super::date::Dates;
use super::number::Numbers;
use super::options::Options;
use super::plan::{Operator, Plan, Planner, Row, Rules};
use super::record::{Cell, Record, about, is_export, label, quote};
use super::slips::{self, Spellings};
use super::stage::{self, StageReader};
use crate::cli::client::board::Board;
use crate::cli::progress::count;
use crate::cli::spreadsheet::{REF, SCORE, STAGE, USER_ID};
use crate::model::board::Transfers;
use crate::model::user::UserPatch;
use crate::model::user::attributes::Values;

pub struct RowReader<'a> {
    pub board: &'a Board,
    pub options: &'a Options,
    planner: Planner<'a>,
    finder: Finder,
    /// For the headers of the latest record.
    columns: Columns,
    numbers: Numbers,
    dates: Dates,
    spellings: Spellings,
    /// `None` on a board without stages.
    stages: Option<StageReader<'a>>,
    /// How many records `--where` has left out.
    left_out: u64,
}

impl<'a> RowReader<'a> {
    pub fn new(
        board: &'a Board,
        options: &'a Options,
        rules: Rules,
        stage: Option<&'a str>,
        unit: &'static str,
    ) -> anyhow::Result<Self> {
        let zone = options.time_zone.as_ref().unwrap_or(&board.time_zone);
        let zone = TimeZone::get(zone).ok().with_context(|| format!("{zone:?} is not an IANA time zone"))?;
        let mut finder = Finder::new(board, options, rules.operator != Operator::Increment, stage.is_none())?;
        Ok(Self {
            board,
            options,
            planner: Planner::new(board, rules, unit)?,
            columns: finder.find(&[])?,
            finder,
            numbers: Numbers::new(options.decimal_mark, board.format()),
            dates: Dates::new(options.date_order, zone),
            spellings: Spellings::default(),
            stages: StageReader::new(board, stage),
            left_out: 0,
        })
    }

    /// Takes the source's next record, or the reason why it could not be read.
    pub fn add(&mut self, line: u64, record: Result<Record, String>) -> anyhow::Result<()> {
        let record = match record {
            Ok(record) => record,
            Err(problem) => return self.planner.add(line, Err(problem)),
        };
        if record.headers != self.columns.headers {
            self.columns = self.finder.find(&record.headers)?;
            if self.stages.is_some() && self.columns.stage.is_none() && !self.options.verbatim {
                stage::check_not_overall_export(&record.headers)?;
            }
        }
        let mut conditions = self.options.conditions.iter().zip(&self.columns.conditions);
        if !conditions.all(|(condition, column)| condition.accepts(column.map(|at| &record.cells[at]))) {
            self.left_out += 1;
            return Ok(());
        }
        let row = self.read(record, line);
        self.planner.add(line, row)
    }

    /// Whether the source must be read again, because a later value has shown how to read an earlier one.
    pub fn starts_over(&mut self) -> anyhow::Result<bool> {
        let numbers_changed = self.numbers.has_learnt_more();
        let dates_changed = self.dates.has_learnt_more();
        if numbers_changed || dates_changed {
            self.planner = Planner::new(self.board, self.planner.rules, self.planner.plan.unit)?;
            self.left_out = 0;
        }
        Ok(numbers_changed || dates_changed)
    }

    /// Also says what was left out or assumed.
    pub fn finish(self) -> anyhow::Result<Plan> {
        self.finder.finish()?;
        if self.left_out > 0 {
            eprintln!("Note: --where leaves out {}.", count(self.left_out, "row"));
        }
        if let Some(time) = &self.numbers.short_time {
            eprintln!(
                "Note: times such as {time} are read as minutes and seconds. For hours, write {time}:00."
            );
        }
        if self.dates.has_used_zone && self.options.time_zone.is_none() {
            eprintln!(
                "Note: times without an offset are read in the board's zone, {}. --time-zone sets another.",
                self.board.time_zone
            );
        }
        self.planner.finish()
    }

    fn read(&mut self, record: Record, line: u64) -> Result<Row, String> {
        let columns = &self.columns;
        let is_exact = self.options.is_exact(&record.headers);
        let id_column = columns.user_id.ok_or_else(|| format!("{USER_ID} is missing"))?;
        let score_column = columns.score.ok_or_else(|| format!("{SCORE} is missing"))?;

        let user_id = parse(&record, id_column, |cell| Ok(cell.text.clone()))?;
        let name_column = columns.name.filter(|column| !record.cells[*column].text.is_empty());
        let name = name_column.map(|column| parse(&record, column, |cell| Ok(label(&cell.text, is_exact))));
        let name = name.transpose()?.flatten();
        if !self.options.verbatim {
            parse(&record, id_column, |_| slips::check_not_reformatted(&user_id, is_exact))?;
            if name.is_none() || columns.name == columns.user_id {
                parse(&record, id_column, |_| slips::check_not_total(&user_id, "user"))?;
            }
        }

        let mut number =
            |field: usize, column: usize| parse(&record, column, |cell| self.numbers.read(field, cell));
        let score = number(0, score_column)?;
        let tiebreaks = (1..).zip(&columns.tiebreaks);
        let tiebreaks = tiebreaks.map(|(field, column)| number(field, *column)).collect::<Result<_, _>>()?;
        let at = columns
            .at
            .map(|column| parse(&record, column, |cell| self.dates.read(&cell.text)))
            .transpose()?;

        let read_ref = |cell: &Cell| {
            let is_sound = if self.options.verbatim {
                Ok(())
            } else {
                slips::check_not_reformatted(&cell.text, is_exact)
            };
            is_sound.map(|()| cell.text.clone())
        };
        let reference = columns.reference.map(|column| parse(&record, column, read_ref)).transpose()?;
        if reference.is_none() && self.finder.wants_refs() {
            return Err(format!("{REF} is missing"));
        }

        let stage = self.read_stage(&record, line)?;
        let attributes = self.read_attributes(&record, line)?;
        let user = UserPatch {
            default_name: name.is_none().then(|| user_id.clone()),
            name,
            metadata: record.user_metadata.map(|metadata| Some(metadata.to_string())),
            attributes,
            name_locked: None,
        };
        let metadata = record.metadata.map(|metadata| metadata.to_string());
        Ok(Row { user_id, user, score, tiebreaks, at, metadata, reference, stage, segments: Vec::new() })
    }

    fn read_stage(&mut self, record: &Record, line: u64) -> Result<Option<String>, String> {
        let Some(stages) = &mut self.stages else { return Ok(None) };
        let (is_exact, unit) = (self.options.is_exact(&record.headers), self.planner.plan.unit);
        let is_given =
            |column: &usize| stages.of_all_rows.is_none() || !record.cells[*column].text.is_empty();
        let stage = match self.columns.stage.filter(is_given) {
            Some(column) => parse(record, column, |cell| stages.read(&cell.text, is_exact, unit, line))?,
            None => stages.of_all_rows.ok_or_else(|| format!("{STAGE} is missing"))?.to_owned(),
        };
        Ok(Some(stage))
    }

    /// Those that the record gives a value.
    fn read_attributes(&mut self, record: &Record, line: u64) -> Result<Vec<(String, Values)>, String> {
        let is_exact = self.options.is_exact(&record.headers);
        let may_hold_totals =
            self.board.transfers == Transfers::Stay && is_export(&record.headers) && !self.options.verbatim;
        let unit = self.planner.plan.unit;

        let mut attributes = Vec::new();
        for (name, column) in &self.columns.attributes {
            let (header, cell) = (&record.headers[*column], &record.cells[*column]);
            let about_cell = |cause: String| about(header, &cell.text, &cause);
            let values = attribute::values(cell, is_exact).map_err(about_cell)?;
            if may_hold_totals && self.board.segment_by.contains(name) {
                slips::check_not_spread_total(&values).map_err(about_cell)?;
            }
            if !is_exact {
                for value in values.iter() {
                    self.spellings
                        .check(name, value, unit, line)
                        .map_err(|cause| about(header, value, &cause))?;
                }
            }
            if !values.is_empty() {
                attributes.push((name.clone(), values));
            }
        }
        Ok(attributes)
    }
}

/// Reads a cell that must hold one value, and puts its header and value in front of any error.
fn parse<T>(
    record: &Record,
    column: usize,
    read: impl FnOnce(&Cell) -> Result<T, String>,
) -> Result<T, String> {
    let (header, cell) = (&record.headers[column], &record.cells[column]);
    if cell.text.is_empty() {
        let texts: Vec<&str> = record.cells.iter().map(|cell| cell.text.as_str()).collect();
        return Err(format!("{header} is empty in {}", quote(&texts.join(", "))));
    }
    if cell.is_list {
        return Err(about(header, &cell.text, "is a list, which only an attribute can be"));
    }
    read(cell).map_err(|cause| about(header, &cell.text, &cause))
}
