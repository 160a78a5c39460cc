//! What the checker reports.

use std::fmt;

/// The kind of fault that a [`Finding`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// The code is outside the subset of C++ that the checker reads, so nothing can be said for it.
    Unreadable,
    /// A pragma, an option or a value is unknown, deprecated or missing.
    PragmaSpelling,
    /// A pragma stands where it has no effect, or not the intended one.
    PragmaPlacement,
    /// A pragma names a variable that is not in scope, or that it cannot apply to.
    PragmaTarget,
    /// An argument of the top function has no interface, or a wrong one.
    Interface,
    /// An array is partitioned into more banks than Vitis allows.
    TooManyBanks,
    /// A loop has no label, or a label is used twice in a function.
    LoopLabel,
    /// Vitis cannot build the construct, or would not compute what a processor does.
    Unsynthesizable,
    /// A loop that must be unrolled has no constant bounds.
    VariableBound,
    /// A pipeline accesses a bank more often than its ports allow.
    MemoryPorts,
    /// A value is needed by a later pass of a pipeline before it is ready.
    CarriedDependence,
    /// A `dependence` pragma promises more than the code keeps.
    FalsePromise,
}

/// One fault in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule that is broken.
    pub rule: Rule,
    /// The file's name, as it was given.
    pub file: String,
    /// The line, from 1, or 0 for the file as a whole.
    pub line: u32,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {} [{:?}]", self.file, self.line, self.message, self.rule)
    }
}

impl std::error::Error for Finding {}

/// The result of a step that cannot go on after a fault.
pub(crate) type Checked<T> = Result<T, Finding>;

/// A line of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At<'a> {
    pub file: &'a str,
    pub line: u32,
}

impl At<'_> {
    pub fn finding(self, rule: Rule, message: impl Into<String>) -> Finding {
        Finding { rule, file: self.file.to_owned(), line: self.line, message: message.into() }
    }

    pub fn unreadable<T>(self, message: impl Into<String>) -> Checked<T> {
        Err(self.finding(Rule::Unreadable, message))
    }
}

/// What a sound kernel holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The label and the II of each pipelined loop, in the order that the top function first reaches them.
    pub pipelined: Vec<(String, u64)>,
}
