//! Finds the loops in which a thread may be waiting for another, which must then be given a turn.

use std::collections::HashSet;

use super::builder::Draft;
use crate::memory::AccessKind;
use crate::program::Action;

/// Turns the branches that close such loops into retries.
pub fn mark(code: &mut [Draft], labels: &[usize]) {
    // The polls around which no loop has closed yet. Only the innermost loop waits.
    let mut polls = Vec::new();
    for end in 0..code.len() {
        match code[end].action {
            Action::Access(ref access) if access.kind == AccessKind::Load && access.semantics.observes => {
                polls.push(end);
            }
            Action::Branch(label) if labels[label] <= end => {
                let outside = polls.partition_point(|&poll| poll < labels[label]);
                if outside < polls.len() || only_repeats(&code[labels[label]..=end]) {
                    code[end].action = Action::Retry(label);
                }
                polls.truncate(outside);
            }
            _ => {}
        }
    }
}

/// Whether a loop stores nothing and hands no register on to its next round, so that only memory can end it.
fn only_repeats(body: &[Draft]) -> bool {
    let mut written = HashSet::new();
    let mut inherited = HashSet::new();
    body.iter().all(|draft| {
        let reads = draft.reads.iter().copied().chain(draft.guard.map(|guard| guard.predicate));
        inherited.extend(reads.filter(|read| !written.contains(read)));
        written.extend(draft.writes.iter().copied());
        let stores = matches!(&draft.action, Action::Access(access) if access.kind == AccessKind::Store);
        !stores && !draft.writes.iter().any(|write| inherited.contains(write))
    })
}
