// The methods of arrays, slices and `Vec`. `item` and `part` index without a check, and give the
// same kind of reference as they are given.

fn items_by_value(items: _) { counted(length(items), true, |i| *item(&items, i)) }
fn items(whole: _) { counted(length(whole), true, |i| item(whole, i)) }

fn item_within(whole: _, index: usize) {
    if has_items(whole) { some_if(index < length(whole), item(whole, index)) } else { None }
}

fn part_within(whole: _, range: _) {
    let (from, to) = range_ends(range, length(whole));
    let fits = (from <= to) & (to <= length(whole));
    some_if(fits, part(whole, from, if fits { to } else { from }))
}

// `len` items from `start`, as a reference to an array.
fn window(whole: _, start: _, len: _) { as_array(part(whole, start, start + len), len) }

fn chunks(whole: _, size: usize, exact: _) {
    assert!(size != 0, "chunks need a size above 0");
    let len = length(whole);
    if exact {
        counted(len / size, true, |i| part(whole, i * size, i * size + size), part(whole, len - len % size, len))
    } else {
        counted(len.div_ceil(size), true, |i| part(whole, i * size, i * size + size.min(len - i * size)))
    }
}

fn split_at(whole: _, middle: usize) {
    assert!(middle <= length(whole), "`split_at` is past the end of the slice");
    (part(whole, 0, middle), part(whole, middle, length(whole)))
}

impl slice {
    fn len(&self) { length(self) }
    fn is_empty(&self) { length(self) == 0 }
    fn as_slice(&self) { part(self, 0, length(self)) }
    fn as_ref(&self) { self.as_slice() }
    fn as_mut_slice(&mut self) { part(self, 0, length(self)) }
    fn iter(&self) { items(self) }
    fn iter_mut(&mut self) { items(self) }
    fn get(&self, index: _) { if is_range(index) { part_within(self, index) } else { item_within(self, index) } }
    fn get_mut(&mut self, index: _) { if is_range(index) { part_within(self, index) } else { item_within(self, index) } }
    fn get_unchecked(&self, index: _) { &self[index] }
    fn get_unchecked_mut(&mut self, index: _) { &mut self[index] }
    fn rchunks(&self, size: usize) { self.chunks(size).enumerate().map(|(i, chunk)| &self[length(self) - i * size - chunk.len()..length(self) - i * size]) }
    fn swap_with_slice(&mut self, other: _) { for (i, item) in self.iter_mut().enumerate() { std::mem::swap(item, &mut other[i]); } }
    fn first(&self) { item_within(self, 0) }
    fn first_mut(&mut self) { item_within(self, 0) }
    fn last(&self) { item_within(self, length(self) - 1) }
    fn last_mut(&mut self) { item_within(self, length(self) - 1) }
    fn chunks(&self, size: _) { chunks(self, size, false) }
    fn chunks_mut(&mut self, size: _) { chunks(self, size, false) }
    fn chunks_exact(&self, size: _) { chunks(self, size, true) }
    fn chunks_exact_mut(&mut self, size: _) { chunks(self, size, true) }
    fn split_at(&self, middle: _) { split_at(self, middle) }
    fn split_at_mut(&mut self, middle: _) { split_at(self, middle) }
    fn split_first(&self) { some_if(length(self) > 0, (item(self, 0), part(self, 1, length(self).max(1)))) }
    fn split_last(&self) { some_if(length(self) > 0, (item(self, length(self) - 1), part(self, 0, length(self).max(1) - 1))) }

    fn split_first_mut(&mut self) { some_if(length(self) > 0, (item(self, 0), part(self, 1, length(self).max(1)))) }
    fn split_at_checked(&self, middle: usize) { some_if(middle <= length(self), split_at(self, middle.min(length(self)))) }
    fn as_chunks<const N: usize>(&self) { (&new_vec(length(self) / N, |i| *window(self, i * N, N)), part(self, length(self) / N * N, length(self))) }
    fn array_windows<const N: usize>(&self) { counted((length(self) + 1).saturating_sub(N), true, |i| window(self, i, N)) }
    fn first_chunk<const N: usize>(&self) { some_if(N <= length(self), window(self, 0, N)) }
    fn last_chunk<const N: usize>(&self) { some_if(N <= length(self), window(self, length(self) - N, N)) }
    fn split_first_chunk<const N: usize>(&self) { self.split_at_checked(N).map(|(head, rest)| (window(head, 0, N), rest)) }
    fn as_flattened(&self) { &self.concat() }
    fn each_ref(&self) { new_array(length(self), |i| item(self, i)) }

    fn windows(&self, size: usize) {
        assert!(size != 0, "`windows` needs a size above 0");
        counted((length(self) + 1).saturating_sub(size), true, |i| part(self, i, i + size))
    }

    fn to_vec(&self) { self.iter().cloned().collect() }
    fn concat(&self) { self.iter().flatten().cloned().collect() }
    fn repeat(&self, times: usize) { self.iter().cycle().take(length(self) * times).cloned().collect() }
    fn map(self, f: _) { new_array(length(self), |i| f(*item(&self, i))) }
    fn contains(&self, wanted: _) { self.iter().any(|item| item == wanted) }
    fn eq(&self, other: _) { length(self) == length(other) && self.iter().zip(other).all(|(a, b)| a == b) }
    fn is_sorted(&self) { self.windows(2).all(|pair| pair[0] <= pair[1]) }

    fn partial_cmp(&self, other: _) {
        let common = self.iter().zip(other).fold(tie(), |so_far, (a, b)| break_tie(so_far, a, b));
        break_tie(common, length(self), length(other))
    }

    fn try_into(&self) {
        let len = inferred_length();
        result_if(len == length(self), *as_array(self, len))
    }

    fn partition_point(&self, is_before: _) {
        let mut low = 0usize;
        let mut high = length(self);
        while low < high {
            let middle = low + (high - low) / 2;
            if is_before(item(self, middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }

    // Of equal items this finds the last, as Rust's does today; Rust promises only one of them.
    fn binary_search_by(&self, compare: _) {
        let end = self.partition_point(|item| compare(item).is_le());
        if end > 0 && compare(item(self, end - 1)).is_eq() { Ok(end - 1) } else { Err(end) }
    }

    fn binary_search(&self, wanted: _) { self.binary_search_by(|item| item.cmp(wanted)) }

    fn fill(&mut self, value: _) { for item in self { *item = value.clone(); } }
    fn fill_with(&mut self, make: _) { for item in self { *item = make(); } }
    fn swap(&mut self, a: _, b: _) { std::mem::swap(&mut self[a], &mut self[b]) }
    fn clone_from_slice(&mut self, source: _) { self.copy_from_slice(source) }
    fn clone_from(&mut self, source: _) { *self = source.clone(); }

    fn copy_from_slice(&mut self, source: _) {
        assert!(length(self) == length(source), "`copy_from_slice` needs slices of equal length");
        for (to, from) in self.iter_mut().zip(source) { *to = *from; }
    }

    fn copy_within(&mut self, source: _, to: usize) {
        let moved = self[source].to_vec();
        self[to..to + moved.len()].copy_from_slice(&moved);
    }

    fn reverse(&mut self) {
        for i in 0..length(self) / 2 { std::mem::swap(item(self, i), item(self, length(self) - 1 - i)); }
    }

    fn rotate_left(&mut self, count: usize) {
        self[..count].reverse();
        self[count..].reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, count: usize) { self.rotate_left(length(self) - count) }

    fn sort(&mut self) { self.sort_by(|a, b| a.cmp(b)) }
    fn sort_by_key(&mut self, key: _) { self.sort_by(|a, b| key(a).cmp(&key(b))) }
    fn sort_unstable(&mut self) { self.sort() }
    fn sort_unstable_by(&mut self, compare: _) { self.sort_by(compare) }
    fn sort_unstable_by_key(&mut self, key: _) { self.sort_by_key(key) }

    // Rust leaves the order on each side open, so a full sort is one of the answers that it allows.
    fn select_nth_unstable(&mut self, index: _) { self.select_nth_unstable_by(index, |a, b| a.cmp(b)) }

    fn select_nth_unstable_by(&mut self, index: usize, compare: _) {
        self.sort_by(compare);
        (part(self, 0, index), &mut self[index], part(self, index + 1, length(self)))
    }

    // Batcher's merge exchange: the pairs it compares do not depend on the items, so all lanes sort
    // in step. Breaking ties by the original position makes it stable.
    fn sort_by(&mut self, compare: _) {
        let len = length(self);
        let mut origins = new_vec(len, |i| i as u32);
        let rounds = usize::BITS - (len.max(1) - 1).leading_zeros();
        for round in (0..rounds).rev() {
            let stride = 1usize << round;
            for pass in 0..rounds - round {
                let (gap, side) = if pass == 0 { (stride, 0) } else { ((1usize << (rounds - pass)) - stride, stride) };
                for low in (0..len - gap).filter(|low| low & stride == side) {
                    let high = low + gap;
                    let order = compare(&*item(self, low), &*item(self, high));
                    if order.is_gt() | (order.is_eq() & (*item(&origins, low) > *item(&origins, high))) {
                        std::mem::swap(item(self, low), item(self, high));
                        std::mem::swap(item(&mut origins, low), item(&mut origins, high));
                    }
                }
            }
        }
    }

    fn push(&mut self, value: _) { push(self, value) }
    fn push_back(&mut self, value: _) { push(self, value) }
    fn push_front(&mut self, value: _) { self.insert(0, value) }
    fn pop_back(&mut self) { self.pop() }
    fn pop_front(&mut self) { if self.is_empty() { None } else { Some(self.remove(0)) } }
    fn front(&self) { self.first() }
    fn back(&self) { self.last() }
    fn resize_with(&mut self, len: usize, make: _) { self.extend((length(self)..len).map(|_| make())); shorten(self, len); }
    fn clear(&mut self) { shorten(self, 0) }
    fn truncate(&mut self, len: usize) { shorten(self, len.min(length(self))) }
    fn reserve(&mut self, _: usize) {}
    fn extend(&mut self, more: _) { for value in more { push(self, value.clone()); } }
    fn extend_from_slice(&mut self, more: _) { self.extend(more) }

    fn append(&mut self, other: _) {
        self.extend(other.iter());
        other.clear();
    }

    fn resize(&mut self, len: usize, value: _) {
        for _ in length(self)..len { push(self, value.clone()); }
        shorten(self, len);
    }

    fn pop(&mut self) {
        let last = self.last().cloned();
        shorten(self, length(self).max(1) - 1);
        last
    }

    fn insert(&mut self, index: usize, value: _) {
        push(self, value);
        self[index..].rotate_right(1);
    }

    fn remove(&mut self, index: usize) {
        self[index..].rotate_left(1);
        self.pop().unwrap()
    }

    fn swap_remove(&mut self, index: usize) {
        self.swap(index, length(self) - 1);
        self.pop().unwrap()
    }

    fn split_off(&mut self, middle: usize) { self.drain(middle..).collect() }

    fn drain(&mut self, range: _) {
        let (from, to) = range_ends(range, length(self));
        let taken = self[from..to].to_vec();
        self[from..].rotate_left(to - from);
        shorten(self, length(self) - (to - from));
        taken.into_iter()
    }

    fn dedup(&mut self) { *self = (0..length(self)).filter(|&i| i == 0 || self[i] != self[i - 1]).map(|i| self[i].clone()).collect(); }
    fn retain(&mut self, keep: _) { *self = self.iter().filter(|item| keep(*item)).cloned().collect(); }
}
