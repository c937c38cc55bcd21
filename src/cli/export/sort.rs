//! Sorts any number of records in bounded memory: sorted runs go to temporary files, and are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Lines, Seek, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

const RUN_BYTES: usize = 16 << 20;

/// A key, and a record as JSON.
type Keyed = (String, String);

pub struct Sorter {
    run_bytes: usize,
    pending: Vec<Keyed>,
    pending_bytes: usize,
    runs: Vec<Lines<BufReader<File>>>,
}

impl Default for Sorter {
    fn default() -> Self {
        Self { run_bytes: RUN_BYTES, pending: Vec::new(), pending_bytes: 0, runs: Vec::new() }
    }
}

impl Sorter {
    pub fn push(&mut self, key: &str, record: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_string(record)?;
        self.pending_bytes += key.len() + json.len();
        self.pending.push((key.to_owned(), json));
        if self.pending_bytes >= self.run_bytes { self.spill() } else { Ok(()) }
    }

    /// Visits the keys and records, in order of the keys.
    pub fn drain<T: DeserializeOwned>(
        mut self,
        mut visit: impl FnMut(&str, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.spill()?;
        let mut heads = BinaryHeap::new();
        for (index, run) in self.runs.iter_mut().enumerate() {
            heads.extend(next(run)?.map(|head| Reverse((head, index))));
        }
        while let Some(Reverse(((key, json), index))) = heads.pop() {
            visit(&key, serde_json::from_str(&json)?)?;
            heads.extend(next(&mut self.runs[index])?.map(|head| Reverse((head, index))));
        }
        Ok(())
    }

    /// Writes a run, with a line for each key and one for its record.
    fn spill(&mut self) -> io::Result<()> {
        self.pending.sort_unstable();
        let mut writer = BufWriter::new(tempfile::tempfile()?);
        for (key, json) in self.pending.drain(..) {
            writeln!(writer, "{}\n{json}", serde_json::to_string(&key)?)?;
        }
        let mut file = writer.into_inner()?;
        file.rewind()?;
        self.runs.push(BufReader::new(file).lines());
        self.pending_bytes = 0;
        Ok(())
    }
}

fn next(run: &mut Lines<BufReader<File>>) -> io::Result<Option<Keyed>> {
    let Some((key, json)) = run.next().zip(run.next()) else { return Ok(None) };
    Ok(Some((serde_json::from_str(&key?)?, json?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn many_runs_merge_into_one_order(mut keys in proptest::collection::vec("[a-c\n\"é]{0,4}", 0..60)) {
            let mut sorter = Sorter { run_bytes: 64, ..Sorter::default() };
            keys.iter().try_for_each(|key| sorter.push(key, key)).unwrap();
            let mut sorted: Vec<String> = Vec::new();
            sorter.drain(|_, key| {
                sorted.push(key);
                Ok(())
            }).unwrap();
            keys.sort();
            assert_eq!(sorted, keys);
        }
    }
}
