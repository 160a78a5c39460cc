// Sums over members, in the one order that every platform keeps: neighbouring leaves first, and then pairwise.
//
// Threads leave their terms in group memory, a row for each sum. One thread then adds each run of up to 32. A spare
// element follows each run, so that neighbouring threads use different banks.

/// The one term that leaves every sum as it is.
const NOTHING: Real = -0.0;

/// The elements that a row of so many terms takes.
fn pitch(columns: usize) -> usize {
    if columns == 1 { 1 } else { columns + columns.div_ceil(32) }
}

/// Where a term lies in its row.
fn padded(column: usize) -> usize {
    column + column / 32
}

/// Adds up to eight terms. Linking drops those that do not exist, if it fixes their number.
fn sum_of_eight(first: usize, count: usize, term: &impl Fn(usize) -> Real) -> Real {
    let leaf = |next: usize| if first + next < count { term(first + next) } else { NOTHING };
    ((leaf(0) + leaf(1)) + (leaf(2) + leaf(3))) + ((leaf(4) + leaf(5)) + (leaf(6) + leaf(7)))
}

/// Adds up to 32 neighbouring terms.
fn sum_of_run(terms: Memory<Real>, start: usize, count: usize) -> Real {
    let term = |index: usize| terms.get(start + index);
    let eight = |first: usize| sum_of_eight(first, count, &term);
    (eight(0) + eight(8)) + (eight(16) + eight(24))
}

/// Adds each run of each row, and has one thread call `take` with the row, the run's place in it and its sum.
fn sum_runs(terms: Memory<Real>, rows: usize, columns: usize, take: impl Fn(usize, usize, Real)) {
    let runs = columns.div_ceil(32);
    let len = columns.min(32);
    among_threads(rows * runs, |job| take(job / runs, job % runs, sum_of_run(terms, job * pitch(len), len)));
}

/// Adds any number of terms, eight at a time so that their loads overlap.
fn sum_of_many(count: usize, term: impl Fn(usize) -> Real) -> Real {
    if count <= 8 {
        return sum_of_eight(0, count, &term);
    }
    let (mut left_siblings, mut total) = ([NOTHING; 24], NOTHING);
    for eight in 0..count / 8 {
        total = sum_of_eight(0, 8, &|next: usize| term(8 * eight + next));
        let mut level = 0;
        while eight >> level & 1 == 1 {
            total = left_siblings[level] + total;
            level += 1;
        }
        left_siblings[level] = total;
    }
    total
}

fn mean_of(total: Real) -> Real {
    // The specified order fills the last run of 128 with +0, which shows if every term is -0.
    (total + if POPULATION % 128 == 0 { NOTHING } else { 0.0 }) / POPULATION as Real
}
