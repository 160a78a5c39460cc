//! Takes results as runs end, stores them, and passes them on in order.

use super::journal::Journal;
use super::record;
use super::run::Entry;
use crate::backend::Results;
use crate::outcome::{Error, Solution, Stop};
use crate::real::Real;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

type Outcome<T> = Result<Solution<T>, Error>;
type Recipient<'e, T> = dyn FnMut(usize, Outcome<T>) -> ControlFlow<()> + Send + 'e;

/// Holds each result back until those before it have been given.
pub(super) struct Delivery<'e, T> {
    recipient: &'e mut Recipient<'e, T>,
    waiting: BTreeMap<usize, Outcome<T>>,
    next: usize,
    is_declined: bool,
}

impl<'e, T> Delivery<'e, T> {
    pub fn new(recipient: &'e mut Recipient<'e, T>) -> Self {
        Delivery { recipient, waiting: BTreeMap::new(), next: 0, is_declined: false }
    }

    pub fn take(&mut self, index: usize, outcome: Outcome<T>) {
        self.waiting.insert(index, outcome);
        while let Some(outcome) = self.waiting.remove(&self.next) {
            self.give(self.next, outcome);
        }
    }

    /// Passes over the runs that will never end.
    fn give_the_rest(&mut self) {
        while let Some((index, outcome)) = self.waiting.pop_first() {
            self.give(index, outcome);
        }
    }

    fn give(&mut self, index: usize, outcome: Outcome<T>) {
        self.next = index + 1;
        self.is_declined = self.is_declined || (self.recipient)(index, outcome).is_break();
    }
}

/// The [`Results`] of one wave.
pub(super) struct Collector<'c, 'a, 'e, T: Real> {
    wave: &'c [Entry<'a, T>],

    interrupt: Option<&'c AtomicBool>,
    has_journal: bool,
    is_over: AtomicBool,
    outlets: Mutex<Outlets<'c, 'e, T>>,
}

struct Outlets<'c, 'e, T> {
    delivery: &'c mut Delivery<'e, T>,
    /// Or why it can take no more.
    journal: Result<Option<&'c mut Journal>, Error>,
}

impl<'c, 'a, 'e, T: Real> Collector<'c, 'a, 'e, T> {
    pub fn new(
        wave: &'c [Entry<'a, T>],

        delivery: &'c mut Delivery<'e, T>,
        journal: Option<&'c mut Journal>,
        interrupt: Option<&'c AtomicBool>,
    ) -> Self {
        Collector {
            wave,
            interrupt,
            has_journal: journal.is_some(),
            is_over: delivery.is_declined.into(),
            outlets: Mutex::new(Outlets { delivery, journal: Ok(journal) }),
        }
    }

    /// Gives what is still held back, and fails if the checkpoint could not be written.
    pub fn close(self) -> Result<(), Error> {
        let Outlets { delivery, journal } = self.outlets.into_inner().unwrap_or_else(PoisonError::into_inner);
        delivery.give_the_rest();
        journal.map(drop)
    }
}

impl<T: Real> Results<T> for Collector<'_, '_, '_, T> {
    fn wants_more(&self) -> bool {
        !self.is_over.load(Ordering::Relaxed) && !self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    fn take(&self, place: usize, outcome: Outcome<T>) {
        let entry = &self.wave[place];
        // A run that failed or was cut short is tried again when the batch goes on.
        let finished = outcome.as_ref().ok().filter(|found| self.has_journal && found.stop != Stop::Interrupted);
        let record = finished.map(|found| record::of(entry, found));
        let outlets = &mut *self.outlets.lock().unwrap_or_else(PoisonError::into_inner);
        // It is stored first, so that whatever has been seen outlasts a kill.
        if let (Ok(Some(journal)), Some(record)) = (&mut outlets.journal, record)
            && let Err(error) = journal.append(&record)
        {
            outlets.journal = Err(error);
        }
        outlets.delivery.take(entry.index, outcome);
        self.is_over.store(outlets.delivery.is_declined || outlets.journal.is_err(), Ordering::Relaxed);
    }

    fn number(&self, place: usize) -> usize {
        self.wave[place].index + 1
    }
}
