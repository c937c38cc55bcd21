//! Progress on standard error, drawn only on a terminal.

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that clears itself when dropped.
pub fn bar(activity: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>9} {wide_bar} {percent:>3}%, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_prefix(activity).with_finish(ProgressFinish::AndClear)
}

/// For work of unknown length. It clears itself when dropped.
pub fn spinner(activity: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(activity).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    spinner
}

/// "1 row", "2,500 rows".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
