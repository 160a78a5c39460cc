// `Option`, `Result` and `Ordering`. The `?` operator relies on the failure being the first variant.

enum Option<T> {
    #[default]
    None,
    Some(T),
}

enum Result<T, E> {
    Err(E),
    Ok(T),
}

enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

enum FpCategory {
    Nan,
    Infinite,
    Zero,
    Subnormal,
    Normal,
}

struct Reverse<T>(T);

impl Reverse {
    fn partial_cmp(&self, other: _) { other.0.partial_cmp(&self.0) }
}

impl Option {
    fn is_some(&self) { matches!(self, Some(_)) }
    fn is_none(&self) { !self.is_some() }
    fn is_some_and(self, test: _) { self.map_or(false, test) }
    fn is_none_or(self, test: _) { self.map_or(true, test) }
    fn unwrap(self) { self.expect("called `unwrap` on `None`") }

    fn expect(self, message: _) {
        let Some(value) = self else { panic!(message) };
        value
    }

    fn unwrap_or(self, default: _) { match self { Some(value) => value, None => default } }
    fn unwrap_or_else(self, default: _) { match self { Some(value) => value, None => default() } }
    fn unwrap_or_default(self) { self.unwrap_or(default_like(payload(&self))) }
    fn ok_or_else(self, error: _) { match self { Some(value) => Ok(value), None => Err(error()) } }
    fn as_mut(&mut self) { some_if(self.is_some(), payload(self)) }
    fn xor(self, other: _) { if self.is_some() == other.is_some() { None } else { self.or(other) } }
    fn map(self, f: _) { Some(f(self?)) }
    fn map_or(self, default: _, f: _) { match self { Some(value) => f(value), None => default } }
    fn map_or_else(self, default: _, f: _) { match self { Some(value) => f(value), None => default() } }
    fn and_then(self, f: _) { f(self?) }
    fn and(self, other: _) { if self.is_some() { other } else { None } }
    fn or(self, other: _) { if self.is_some() { self } else { other } }
    fn or_else(self, other: _) { if self.is_some() { self } else { other() } }
    fn filter(self, keep: _) { self.and_then(|value| some_if(keep(&value), value)) }
    fn zip(self, other: _) { Some((self?, other?)) }
    fn flatten(self) { self? }
    fn copied(self) { self.map(|value| *value) }
    fn cloned(self) { self.map(|value| value.clone()) }
    fn ok_or(self, error: _) { match self { Some(value) => Ok(value), None => Err(error) } }
    fn take(&mut self) { std::mem::replace(self, None) }
    fn replace(&mut self, value: _) { std::mem::replace(self, Some(value)) }
    fn iter(&self) { pushed(|emit| if let Some(value) = self { emit(value); }) }

    fn as_ref(&self) { some_if(self.is_some(), payload(self)) }

    fn partial_cmp(&self, other: _) {
        match (self, other) { (Some(a), Some(b)) => a.partial_cmp(b), _ => self.is_some().partial_cmp(other.is_some()) }
    }

    fn get_or_insert(&mut self, value: _) { self.get_or_insert_with(|| value) }

    fn get_or_insert_with(&mut self, make: _) {
        if self.is_none() {
            *self = Some(make());
        }
        let Some(value) = self else { unreachable!() };
        value
    }
}

impl Result {
    fn ok(self) { match self { Ok(value) => Some(value), Err(_) => None } }
    fn is_ok(&self) { matches!(self, Ok(_)) }
    fn is_err(&self) { !self.is_ok() }
    fn unwrap(self) { self.expect("called `unwrap` on an `Err`") }

    fn expect(self, message: _) {
        let Ok(value) = self else { panic!(message) };
        value
    }

    fn unwrap_or(self, default: _) { self.ok().unwrap_or(default) }
    fn unwrap_or_else(self, default: _) { match self { Ok(value) => value, Err(error) => default(error) } }
    fn unwrap_or_default(self) { self.ok().unwrap_or_default() }
    fn map(self, f: _) { Ok(f(self?)) }
    fn map_err(self, f: _) { match self { Ok(value) => Ok(value), Err(error) => Err(f(error)) } }
    fn err(self) { match self { Ok(_) => None, Err(error) => Some(error) } }
    fn iter(&self) { pushed(|emit| if let Ok(value) = self { emit(value); }) }
    fn map_or(self, default: _, f: _) { self.ok().map_or(default, f) }
    fn and_then(self, f: _) { f(self?) }
}

impl Ordering {
    fn is_lt(self) { self == Ordering::Less }
    fn is_eq(self) { self == Ordering::Equal }
    fn is_gt(self) { self == Ordering::Greater }
    fn is_ge(self) { !self.is_lt() }
    fn is_ne(self) { !self.is_eq() }
    fn is_le(self) { !self.is_gt() }
    fn reverse(self) { if self.is_lt() { Ordering::Greater } else if self.is_gt() { Ordering::Less } else { self } }
    fn then(self, other: _) { if self.is_eq() { other } else { self } }
    fn then_with(self, other: _) { if self.is_eq() { other() } else { self } }
}

// What a type has unless it defines its own: those of the operators' traits, and of a derived `Ord`.
impl any {
    fn add(self, other: _) { self + other }
    fn sub(self, other: _) { self - other }
    fn mul(self, other: _) { self * other }
    fn div(self, other: _) { self / other }
    fn rem(self, other: _) { self % other }
    fn neg(self) { -self }
    fn eq(&self, other: _) { self == other }
    fn ne(&self, other: _) { self != other }
    fn lt(&self, other: _) { self < other }
    fn le(&self, other: _) { self <= other }
    fn gt(&self, other: _) { self > other }
    fn ge(&self, other: _) { self >= other }
    fn partial_cmp(&self, other: _) { derived_order(self, other) }
    fn cmp(&self, other: _) { self.partial_cmp(other).unwrap() }
    fn min(self, other: _) { if other < self { other } else { self } }
    fn max(self, other: _) { if other < self { self } else { other } }
}

fn some(value: _) { Some(value) }
fn is_less(a: _, b: _) { a.partial_cmp(&b) == Some(Ordering::Less) }
fn is_at_most(a: _, b: _) { a.partial_cmp(&b).is_some_and(|order| order.is_le()) }
fn tie() { Some(Ordering::Equal) }
fn break_tie(so_far: _, a: _, b: _) { if so_far == tie() { a.partial_cmp(&b) } else { so_far } }
