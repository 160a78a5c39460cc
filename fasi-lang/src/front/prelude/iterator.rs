// Iterators. `counted(len, pure, |i| item)` makes one that can be indexed, and becomes a plain `for`
// loop; `pushed(|emit| ...)` makes one that hands its items to whatever consumes it.

fn exclusive_range(start: _, end: _) {
    counted(if start < end { end as u64 - start as u64 } else { 0 }, true, |i| start + cast_like(i, start | 0))
}

fn inclusive_range(start: _, end: _) {
    let len = if start <= end { (end as u64 - start as u64).min(u64::MAX - 1) + 1 } else { 0 };
    counted(len, true, |i| start + cast_like(i, start | 0))
}

fn endless_range(start: _) { counted(u64::MAX, true, |i| start + cast_like(i, start | 0)) }

// What is left of a counted iterator once `taken` items, no more than it has, are gone.
fn after(items: _, taken: _) { counted(length(items) - taken, is_pure(items), |i| at(items, taken + i)) }

// The same for one that must be advanced as it is read.
fn remaining(items: _) { pushed(|emit| while let Some(item) = items.next() { emit(item); }) }

// One of the user's own types, which has `next`.
fn stepped(items: _) {
    pushed(|emit| {
        let mut items = items;
        while let Some(item) = items.next() { emit(item); }
    })
}

fn next_in_range(range: _) {
    let start = range.start;
    let has_more = range.start < range.end;
    range.start += cast_like(has_more, start);
    some_if(has_more, start)
}

// `collect`, `sum` or `product` into an `Option` or a `Result`, which ends at the first failure.
fn until_failure(items: _, consume: _, wrap: _) {
    let mut successes = vec![];
    for item in items { successes.push(item?); }
    wrap(consume(successes.into_iter()))
}

fn at_positions(items: _, keep: _) { pushed(|emit| for (i, item) in items.enumerate() { if keep(i) { emit(item); } }) }

// A `&mut` cannot be carried out of a branch or a loop. So where a counted iterator `lends` them, it is
// the position that is carried, and the item is fetched afterwards.
fn item_if(present: _, items: _, index: _) {
    if lends(items) { some_if(present, at(items, index)) } else if present { Some(at(items, index)) } else { None }
}

fn item_at(items: _, position: _) { item_if(position.is_some(), items, position.unwrap_or(0)) }
fn same(item: _) { item }
fn with_item_type(items: _, typed: _) { if is_counted(items) { counted(length(items), is_pure(items), |i| typed(at(items, i))) } else { items.map(typed) } }
fn positions(items: _) { 0..length(items) }

fn pick(items: _, replaces: _) {
    if lends(items) {
        item_at(items, pick(positions(items).into_iter(), |best, i| replaces(&at(items, best), &at(items, i))))
    } else {
        items.reduce(|best, item| if replaces(&best, &item) { item } else { best })
    }
}

fn pick_by_key(items: _, key: _, replaces: _) {
    if lends(items) {
        item_at(items, pick_by_key(positions(items).into_iter(), |i| key(&at(items, i)), replaces))
    } else {
        pick(items.map(|item| (key(&item), item)), |best, item| replaces(best.0.cmp(&item.0))).map(|best| best.1)
    }
}

impl range {
    fn contains(&self, item: _) { range_contains(self, item) }
    fn is_empty(&self) { !range_contains(self, self.start) }
    fn start(&self) { self.start }
    fn end(&self) { self.end }
}

impl counted {
    fn len(self) { length(self) }
    fn peekable(self) { if is_pure(self) { self } else { self.collect().into_iter() } }
    fn peek(self) { self.next() }
    fn map(self, f: _) { counted(length(self), false, |i| f(at(self, i))) }
    fn copied(self) { counted(length(self), is_pure(self), |i| *at(self, i)) }
    fn cloned(self) { counted(length(self), is_pure(self), |i| at(self, i).clone()) }
    fn enumerate(self) { counted(length(self), is_pure(self), |i| (i, at(self, i))) }
    fn rev(self) { counted(length(self), is_pure(self), |i| at(self, length(self) - 1 - i)) }
    fn take(self, count: usize) { counted(length(self).min(count), is_pure(self), |i| at(self, i)) }
    fn collect(self) { new_vec(length(self), |i| at(self, i)) }

    // Rust runs a closure on the items that are skipped too, and it may have effects.
    fn skip(self, count: usize) {
        if is_pure(self) { after(self, length(self).min(count)) } else { at_positions(self, |i| i >= count) }
    }

    fn step_by(self, step: usize) {
        assert!(step != 0, "`step_by` needs a step above 0");
        if is_pure(self) { counted(length(self).div_ceil(step), true, |i| at(self, i * step)) } else { at_positions(self, |i| i % step == 0) }
    }

    fn cycle(self) {
        counted(if length(self) == 0 { 0 } else { u64::MAX }, is_pure(self), |i| at(self, i % length(self)))
    }

    fn zip(self, other: _) {
        let other = other.into_iter();
        if is_counted(other) {
            counted(length(self).min(length(other)), is_pure(self, other), |i| (at(self, i), at(other, i)))
        } else {
            other.take(length(self)).zip(self).map(|(theirs, mine)| (mine, theirs))
        }
    }
}

impl iterator {
    fn by_ref(self) { self }
    fn fuse(self) { self }
    fn peekable(self) { self.collect().into_iter() }
    fn map(self, f: _) { pushed(|emit| for item in self { emit(f(item)); }) }
    fn copied(self) { self.map(|item| *item) }
    fn cloned(self) { self.map(|item| item.clone()) }
    fn inspect(self, f: _) { self.map(|item| { f(&item); item }) }
    fn filter(self, keep: _) { pushed(|emit| for item in self { if keep(&item) { emit(item); } }) }
    fn filter_map(self, f: _) { pushed(|emit| for item in self { if let Some(kept) = f(item) { emit(kept); } }) }
    fn flat_map(self, f: _) { pushed(|emit| for item in self { for inner in f(item) { emit(inner); } }) }
    fn flatten(self) { self.flat_map(|item| item) }
    fn take_while(self, keep: _) { pushed(|emit| for item in self { if !keep(&item) { break; } emit(item); }) }
    fn map_while(self, f: _) { pushed(|emit| for item in self { let Some(kept) = f(item) else { break }; emit(kept); }) }
    fn skip(self, count: usize) { at_positions(self, |i| i >= count) }
    fn rev(self) { self.collect().into_iter().rev() }
    fn cycle(self) { self.collect().into_iter().cycle() }

    fn step_by(self, step: usize) {
        assert!(step != 0, "`step_by` needs a step above 0");
        at_positions(self, |i| i % step == 0)
    }

    fn chain(self, other: _) {
        pushed(|emit| {
            for item in self { emit(item); }
            for item in other { emit(item); }
        })
    }

    fn enumerate(self) {
        pushed(|emit| {
            let mut count = 0usize;
            for item in self {
                let index = count;
                count += 1;
                emit((index, item));
            }
        })
    }

    // It stops before asking for one item too many.
    fn take(self, count: usize) {
        pushed(|emit| if count > 0 {
            for (index, item) in self.enumerate() {
                emit(item);
                if index + 1 == count { break; }
            }
        })
    }

    fn skip_while(self, skip: _) {
        pushed(|emit| {
            let mut skipping = true;
            for item in self {
                skipping = skipping && skip(&item);
                if !skipping { emit(item); }
            }
        })
    }

    fn scan(self, start: _, f: _) {
        pushed(|emit| {
            let mut state = start;
            for item in self {
                let Some(out) = f(&mut state, item) else { break };
                emit(out);
            }
        })
    }

    fn zip(self, other: _) {
        let other = other.into_iter();
        if is_counted(other) {
            self.enumerate().take_while(|(i, _)| i < length(other)).map(|(i, item)| (item, at(other, i)))
        } else {
            self.zip(other.collect())
        }
    }

    fn for_each(self, f: _) { for item in self { f(item); } }
    fn sum(self) { self.fold(negative_zero(), |total, item| total + item) }
    fn product(self) { self.fold(one(), |total, item| total * item) }
    fn count(self) { self.fold(0usize, |count, _| count + 1) }
    fn last(self) { if lends(self) { self.next_back() } else { self.fold(None, |_, item| Some(item)) } }
    fn next(self) { self.find(|_| true) }
    fn nth(self, position: usize) { self.skip(position).next() }
    fn next_back(self) { self.rev().next() }
    fn is_sorted(self) { self.collect().is_sorted() }
    fn eq(self, other: _) { self.collect() == other.into_iter().collect() }

    fn fold<B, F>(self, start: B, f: _) {
        let mut total = start;
        for item in self { total = f(total, item); }
        total
    }

    fn try_fold(self, start: _, f: _) {
        let mut total = start;
        for item in self { total = f(total, item)?; }
        Some(total)
    }

    fn reduce(self, f: _) {
        self.fold(None, |total, item| Some(match total { Some(total) => f(total, item), None => item }))
    }

    // Of equal items, Rust's `min` keeps the first and its `max` the last.
    fn min_by(self, compare: _) { pick(self, |best, item| compare(best, item).is_gt()) }
    fn max_by(self, compare: _) { pick(self, |best, item| compare(best, item).is_le()) }
    fn min(self) { self.min_by(|a, b| a.cmp(b)) }
    fn max(self) { self.max_by(|a, b| a.cmp(b)) }
    fn min_by_key(self, key: _) { pick_by_key(self, key, |order| order.is_gt()) }
    fn max_by_key(self, key: _) { pick_by_key(self, key, |order| order.is_le()) }

    fn any(self, test: _) {
        for item in self { if test(item) { return true; } }
        false
    }

    fn all(self, test: _) { !self.any(|item| !test(item)) }

    fn find(self, test: _) {
        if lends(self) { item_at(self, self.position(|item| test(&item))) } else { self.find_map(|item| some_if(test(&item), item)) }
    }

    fn position(self, test: _) { self.enumerate().find_map(|(index, item)| some_if(test(item), index)) }
    fn rposition(self, test: _) { self.enumerate().rev().find_map(|(index, item)| some_if(test(item), index)) }
    fn rfind(self, test: _) { self.rev().find(test) }
    fn rfold(self, start: _, f: _) { self.rev().fold(start, f) }

    fn find_map(self, f: _) {
        for item in self { if let Some(found) = f(item) { return Some(found); } }
        None
    }

    fn collect(self) {
        let mut items = vec![];
        for item in self { items.push(item); }
        items
    }

    fn unzip(self) {
        let mut firsts = vec![];
        let mut seconds = vec![];
        for (first, second) in self {
            firsts.push(first);
            seconds.push(second);
        }
        (firsts, seconds)
    }

    fn partition(self, test: _) {
        let mut passed = vec![];
        let mut failed = vec![];
        for item in self { if test(&item) { passed.push(item) } else { failed.push(item) } }
        (passed, failed)
    }
}
