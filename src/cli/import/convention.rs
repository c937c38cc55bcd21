//! Which of two ways of writing a file follows: decimal point or comma, day or month first.

/// What a value means under each of the two ways, where it means anything.
pub type Readings<T> = [Option<T>; 2];

/// Taken from a flag, or learnt from the values that can be read in only one way.
#[derive(Default)]
pub struct Convention {
    given: Option<usize>,
    seen: [bool; 2],
    /// What had been seen when the first value with two meanings was read.
    seen_at_first_doubt: Option<[bool; 2]>,
}

pub enum Doubt<T> {
    Unreadable,
    /// Readable, but not in the way that was given.
    Contrary,
    Ambiguous(T, T),
}

impl Convention {
    pub fn new(given: Option<usize>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn is_given(&self) -> bool {
        self.given.is_some()
    }

    /// Whether a value with two meanings was read before all was learnt. Asking starts a new reading.
    pub fn has_learnt_more(&mut self) -> bool {
        self.seen_at_first_doubt.take().is_some_and(|seen| seen != self.seen)
    }

    pub fn choose<T: PartialEq>(&mut self, mut readings: Readings<T>) -> Result<T, Doubt<T>> {
        if let (Some(way), true) = (self.given, readings.iter().any(Option::is_some)) {
            return readings[way].take().ok_or(Doubt::Contrary);
        }
        match readings {
            [Some(first), Some(second)] if first == second => Ok(first),
            [Some(first), Some(second)] => {
                self.seen_at_first_doubt.get_or_insert(self.seen);
                match self.seen {
                    [true, false] => Ok(first),
                    [false, true] => Ok(second),
                    _ => Err(Doubt::Ambiguous(first, second)),
                }
            }
            [first, second] => {
                self.seen[0] |= first.is_some();
                self.seen[1] |= second.is_some();
                first.or(second).ok_or(Doubt::Unreadable)
            }
        }
    }
}
