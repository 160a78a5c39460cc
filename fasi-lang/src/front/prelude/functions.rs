// The free functions of `std`, by their module or type.

impl mem {
    fn drop(_: _) {}
    fn take(place: _) { std::mem::replace(place, default_like(place)) }

    fn replace(place: _, new: _) {
        let old = *place;
        *place = new;
        old
    }

    fn swap(a: _, b: _) { *b = std::mem::replace(a, *b); }
}

impl cmp {
    fn min<T>(a: T, b: _) { a.min(b) }
    fn max<T>(a: T, b: _) { a.max(b) }
    fn min_by(a: _, b: _, compare: _) { if compare(&a, &b).is_gt() { b } else { a } }
    fn max_by(a: _, b: _, compare: _) { if compare(&a, &b).is_gt() { a } else { b } }
}

impl hint {
    fn black_box(value: _) { value }
}

impl array {
    fn from_fn<T, const N: usize, F>(make: _) -> [T; N] { new_array(N, make) }
}

impl Vec {
    fn new() { vec![] }
    fn with_capacity(_: usize) { vec![] }
    fn from(items: _) { items.to_vec() }
    fn from_iter(items: _) { items.into_iter().collect() }
}

impl VecDeque {
    fn new() { vec![] }
    fn with_capacity(_: usize) { vec![] }
    fn from(items: _) { items.to_vec() }
}

impl String {
    fn new() { "" }
    fn from(text: _) { text }
}

impl Default {
    fn default() { zero() }
}

impl iter {
    fn once<T>(item: T) { counted(1, true, |_| item) }
    fn repeat<T>(item: T) { counted(u64::MAX, true, |_| item) }
    fn repeat_n(item: _, count: usize) { counted(count, true, |_| item) }
    fn repeat_with(make: _) { counted(u64::MAX, false, |_| make()) }
    fn zip(a: _, b: _) { a.into_iter().zip(b) }
    fn from_fn(next: _) { pushed(|emit| while let Some(item) = next() { emit(item); }) }

    fn successors(first: _, following: _) {
        pushed(|emit| {
            let mut next = first;
            while let Some(item) = next {
                next = following(&item);
                emit(item);
            }
        })
    }
}

fn stream(seed: _, iteration: _, member: _) { Rng::stream(seed, iteration, member) }
fn ok(value: _) { Ok(value) }

fn put_objectives(out: _, values: _) {
    for i in 0..values.len() {
        out[i] = values[i];
    }
}

fn put_list(out: _, values: _) {
    for i in 0..values.len().min(out.len().saturating_sub(1)) {
        out[i + 1] = values[i];
    }
    out[0] = values.len() as _;
}

fn put_squares(out: _, residuals: _) { out[0] = residuals.iter().map(|residual| residual * residual).sum(); }

fn put_constrained(out: _, (value, constraints): _) {
    out[0] = value;
    for i in 0..constraints.len() {
        out[i + 1] = constraints[i];
    }
}

fn put_constrained_objectives(out: _, (values, constraints): _) {
    for i in 0..values.len() {
        out[i] = values[i];
    }
    for i in 0..constraints.len() {
        out[i + values.len()] = constraints[i];
    }
}

fn put_with_equalities(out: _, (value, constraints, equalities): _) {
    put_objectives_with_equalities(out, ([value], constraints, equalities));
}

fn put_objectives_with_equalities(out: _, (values, constraints, equalities): _) {
    for i in 0..values.len() {
        out[i] = values[i];
    }
    for i in 0..constraints.len() {
        out[i + values.len()] = constraints[i];
    }
    for i in 0..equalities.len() {
        out[i + values.len() + constraints.len()] = equalities[i];
    }
}
