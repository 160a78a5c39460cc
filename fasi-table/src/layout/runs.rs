//! Runs: records of one width that follow each other, with no text between them.

use crate::cell::Kind;
use crate::grid::{Grid, Record, Role};
use crate::options::TableOptions;

/// The indices of a run's records. Blank lines, rules and comments may lie between them.
pub(super) type Run = Vec<u32>;

struct OpenRun<'a> {
    run: Run,
    filled: usize,
    room: usize,
    first: Record<'a>,
    last: Record<'a>,
    /// The last record that has a value.
    pattern: Record<'a>,
    /// The line above the first, if it could be a header.
    header: Option<Record<'a>>,
}

impl<'a> OpenRun<'a> {
    fn new(record: Record<'a>) -> Self {
        let is_header = |above: &Record| !above.has_value() && above.filled() == record.filled();
        Self {
            run: vec![record.index as u32],
            filled: record.filled(),
            room: record.room(),
            first: record,
            last: record,
            pattern: record,
            header: record.above().filter(is_header),
        }
    }

    fn fits(&self, record: Record) -> bool {
        self.filled.max(record.filled()) <= self.room.min(record.room())
    }

    fn push(&mut self, record: Record<'a>) {
        self.run.push(record.index as u32);
        self.filled = self.filled.max(record.filled());
        self.room = self.room.min(record.room());
        self.last = record;
        if record.has_value() {
            self.pattern = record;
        }
    }

    /// Whether a record with no value is still a row, in which every value is missing or damaged.
    fn has_place_for(&self, record: Record) -> bool {
        let is_word_for_value = |(usual, kind): (Kind, Kind)| usual.is_value() && kind == Kind::Word;
        if !self.pattern.kinds().zip(record.kinds()).any(is_word_for_value) {
            return true;
        }
        // Where half the columns hold words anyway, `b,pending` is more like a row than like a header.
        let is_wordy = 2 * self.pattern.count_values() <= self.pattern.count_filled();
        let is_established = self.header.is_some() || self.last.index >= self.first.index + 2;
        let is_header_again = self.header.is_some_and(|header| header.texts().eq(record.texts()));
        let gains_values = |below: Record| below.count_values() > self.pattern.count_values() && is_all_values(below);
        // So is a line that repeats a name from the row above.
        let mut pairs = self.last.cells().zip(record.cells());
        let repeats_name = pairs.any(|(above, own)| own.kind == Kind::Word && own.text == above.text);
        (is_wordy || repeats_name)
            && (is_established || self.filled > 3)
            && self.last.touches(record)
            && record.count_filled() >= self.pattern.count_filled()
            && !is_header_again
            && !self.pattern.is_setting()
            && !record.below().is_some_and(gains_values)
    }
}

fn is_all_values(record: Record) -> bool {
    record.count_values() == record.count_filled()
}

/// The runs that begin with a record that has a value.
pub(super) fn find(grid: &Grid, options: &TableOptions) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut open: Option<OpenRun> = None;
    for record in grid.iter() {
        if options.is_header(record.line()) {
            runs.extend(open.take().map(|open| open.run));
            continue;
        }
        let has_value = match record.role() {
            Role::Blank | Role::Rule | Role::Comment => continue,
            Role::Marked if !record.has_value() => continue,
            Role::Marked if record.is_marked_word() && open.as_ref().is_some_and(|open| !open.fits(record)) => continue,
            Role::Kept => true,
            Role::Marked | Role::Content => record.has_value(),
        };
        match &mut open {
            Some(open) if open.fits(record) && (has_value || open.has_place_for(record)) => open.push(record),
            _ => {
                runs.extend(open.map(|open| open.run));
                open = has_value.then(|| OpenRun::new(record));
            }
        }
    }
    runs.extend(open.map(|open| open.run));
    runs
}
