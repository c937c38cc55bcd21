//! Joins a module of `web/` and those that it imports into one script, without comments or needless spaces.
//!
//! This works on text. So those modules import plain names, on one line; their top-level names differ; and they have
//! no `/*` inside a string, and no prose in a template that is nested or spans lines. A browser test checks that
//! their strings come through unchanged.

use anyhow::{Context, Result};
use url::Url;

use super::pages::web_file;

const NOTICE: &str = "// Rankwire. MIT OR Apache-2.0.";

/// For a plain `<script>` element.
pub fn classic_script(entry: &str) -> Result<String> {
    let mut bundle = Bundle::default();
    bundle.add(entry, Exports::Dropped)?;
    Ok(format!("{NOTICE}\n(() => {{\n\"use strict\";\n{}}})();\n", bundle.code))
}

/// A module that exports what `entry` does.
pub fn module(entry: &str) -> Result<String> {
    let mut bundle = Bundle::default();
    bundle.add(entry, Exports::Kept)?;
    Ok(format!("{NOTICE}\n{}", bundle.code))
}

#[derive(Clone, Copy)]
enum Exports {
    Kept,
    Dropped,
}

#[derive(Default)]
struct Bundle {
    added: Vec<String>,
    code: String,
}

impl Bundle {
    /// Adds a module after those that it imports.
    fn add(&mut self, path: &str, exports: Exports) -> Result<()> {
        if self.added.iter().any(|added| added == path) {
            return Ok(());
        }
        self.added.push(path.to_owned());
        let source = web_file(path)?;
        let code: String =
            source.split("/*").map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code)).collect();
        for line in code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if line.starts_with("import ") {
                self.add(&imported_path(path, line)?, Exports::Dropped)?;
                continue;
            }
            self.code.push_str(&squeeze(match exports {
                Exports::Kept => line,
                Exports::Dropped => line.strip_prefix("export ").unwrap_or(line),
            }));
            if !self.code.ends_with(['{', '(', ',', ';']) {
                self.code.push('\n');
            }
        }
        Ok(())
    }
}

fn imported_path(importer: &str, line: &str) -> Result<String> {
    let relative = line.split('\'').nth(1).with_context(|| format!("web/{importer}: can't follow {line}"))?;
    let url = Url::parse(&format!("web:/{importer}"))?.join(relative)?;
    Ok(url.path()[1..].to_owned())
}

/// Drops the spaces beside punctuation, except between quotes.
fn squeeze(line: &str) -> String {
    const PUNCTUATION: [char; 8] = ['{', '}', ';', ',', '=', '?', '|', '&'];
    let mut squeezed = String::new();
    let mut open_quote = None;
    for (index, letter) in line.char_indices() {
        if open_quote == Some(letter) {
            open_quote = None;
        } else if open_quote.is_none() && matches!(letter, '\'' | '"' | '`') {
            open_quote = Some(letter);
        }
        let is_needless = letter == ' '
            && open_quote.is_none()
            && (squeezed.ends_with(PUNCTUATION)
                || squeezed.ends_with(':')
                || line[index + 1..].starts_with(PUNCTUATION));
        if !is_needless {
            squeezed.push(letter);
        }
    }
    squeezed
}
