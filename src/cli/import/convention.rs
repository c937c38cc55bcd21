//! Which of two ways of writing a file follows: decimal point or comma, day or month first.

/// What a value means under each of the two ways, where it means anything.
pub type Readings<T> = [Option<T>; 2];

/// Taken from a flag, or learnt from the values that can be read in only one way.
#[derive(Default)]
pub struct Convention {
    given: Option<usize>,
    seen: [bool; 2],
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

    pub fn learn<T>(&mut self, readings: &Readings<T>) {
        match readings {
            [Some(_), None] => self.seen[0] = true,
            [None, Some(_)] => self.seen[1] = true,
            _ => {}
        }
    }

    pub fn choose<T: PartialEq>(&self, mut readings: Readings<T>) -> Result<T, Doubt<T>> {
        if let (Some(way), true) = (self.given, readings.iter().any(Option::is_some)) {
            return readings[way].take().ok_or(Doubt::Contrary);
        }
        match (readings, self.seen) {
            ([None, None], _) => Err(Doubt::Unreadable),
            ([Some(only), None] | [None, Some(only)], _) => Ok(only),
            ([Some(first), _], [true, false]) => Ok(first),
            ([_, Some(second)], [false, true]) => Ok(second),
            ([Some(first), Some(second)], _) if first == second => Ok(first),
            ([Some(first), Some(second)], _) => Err(Doubt::Ambiguous(first, second)),
        }
    }
}
