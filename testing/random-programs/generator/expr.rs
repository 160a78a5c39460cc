//! Expressions of any type. Each is bracketed where needed, so it can be an operand or a receiver.

use super::Generator;
use super::function::{DATA_LEN, DIMS};
use super::types::{I32, Ty, USIZE};

impl Generator {
    /// An expression with operators at most `depth` deep.
    pub fn expr(&mut self, ty: &Ty, depth: u32) -> String {
        if depth == 0 || matches!(ty, Ty::Vec(_)) {
            return self.leaf(ty);
        }
        let below = depth - 1;
        let special = match self.below(16) {
            0 => Some(self.leaf(ty)),
            1 => Some(format!("(if {} {{ {} }} else {{ {} }})", self.condition(), self.expr(ty, below), self.leaf(ty))),
            2 => Some(format!("{}.unwrap_or({})", self.option(ty, below), self.leaf(ty))),
            3 => self.with_effect(ty, below),
            4 if depth > 1 => self.reduction(ty),
            _ => None,
        };
        special.unwrap_or_else(|| match ty {
            Ty::Bool => self.boolean(below),
            Ty::Int(_) => self.integer(ty, below),
            Ty::Float(bits) => self.float(*bits, below),
            _ => self.construct(ty, below),
        })
    }

    /// A test for a branch, which may or may not depend on the candidate.
    pub fn condition(&mut self) -> String {
        self.maybe_uniform(|this| if this.one_in(3) { this.boolean(1) } else { this.coin() }).0
    }

    /// A `usize` below `limit`, which may or may not depend on the candidate.
    pub fn count(&mut self, limit: usize) -> String {
        if self.one_in(5) {
            return format!("{}usize", self.below(limit));
        }
        let (number, _) = self.maybe_uniform(|this| match this.variable(|place| matches!(place.ty, Ty::Int(_))) {
            Some(variable) if !this.one_in(3) => variable.text,
            _ => this.input(&USIZE),
        });
        format!("({number} as usize % {limit})")
    }

    /// Unlike most random comparisons, this one often goes both ways.
    fn coin(&mut self) -> String {
        let sides = 2 + self.below(3);
        format!("({} {} 0)", self.count(sides), self.word("== !="))
    }

    pub fn leaf(&mut self, ty: &Ty) -> String {
        if !self.one_in(4)
            && let Some(place) = self.place(|place| place.ty == *ty)
        {
            return if let Ty::Vec(_) = ty { format!("{}.clone()", place.text) } else { place.text };
        }
        match ty {
            Ty::Bool => self.coin(),
            _ if !ty.is_number() => self.construct(ty, 0),
            _ if self.one_in(3) => self.literal(ty),
            _ => match self.variable(|place| place.ty.is_number()) {
                Some(variable) if self.one_in(2) => format!("({} as {ty})", variable.text),
                _ => self.input(ty),
            },
        }
    }

    /// A number from the candidate or the data.
    fn input(&mut self, ty: &Ty) -> String {
        if self.scope.is_uniform {
            return format!("(data[{}] as {ty})", self.below(DATA_LEN));
        }
        let coordinate = format!("x[{}]", self.below(DIMS));
        match self.below(6) {
            0 => format!("(data[x[1] as usize % {DATA_LEN}] as {ty})"),
            1 => format!("({coordinate} as {ty})"),
            _ if matches!(ty, Ty::Float(_)) => format!("({coordinate} as {ty})"),
            2 => format!("(x[2] as {I32} as {ty})"),
            _ => format!("(({coordinate}.to_bits() >> 1) as {ty})"),
        }
    }

    fn construct(&mut self, ty: &Ty, depth: u32) -> String {
        match ty {
            Ty::Array(item, len) => match self.below(3) {
                0 => format!("[{}; {len}]", self.expr(item, depth)),
                1 => {
                    format!("({{ let array: {ty} = std::array::from_fn({}); array }})", self.closure(&USIZE, "", item))
                }
                _ => format!("[{}]", (0..*len).map(|_| self.leaf(item)).collect::<Vec<_>>().join(", ")),
            },
            Ty::Pair(fields) => format!("({}, {})", self.expr(&fields[0], depth), self.expr(&fields[1], depth)),
            Ty::Struct(name, fields) => {
                format!("({name} {{ right: {}, left: {} }})", self.expr(&fields[1], depth), self.leaf(&fields[0]))
            }
            Ty::Option(payload) => self.option(payload, depth),
            Ty::Vec(item) => match self.below(3) {
                0 => format!("Vec::<{item}>::new()"),
                1 => format!("vec![{}; {}]", self.leaf(item), self.count(5)),
                _ => format!("{}.collect::<Vec<{item}>>()", self.iterator_of(item)),
            },
            Ty::Bool | Ty::Int(_) | Ty::Float(_) => self.leaf(ty),
        }
    }

    pub fn option(&mut self, payload: &Ty, depth: u32) -> String {
        let sequence = self.variable(|place| place.ty.item() == Some(payload));
        match (self.below(9), sequence) {
            (0 | 1, Some(sequence)) => format!("{}.get({}).copied()", sequence.text, self.count(5)),
            (2, Some(vec)) if vec.is_mutable && !self.scope.is_pure && matches!(vec.ty, Ty::Vec(_)) => {
                format!("{}.pop()", vec.text)
            }
            (3, _) => format!("None::<{payload}>"),
            (4, _) => format!("Some({})", self.expr(payload, depth)),
            (5 | 6, _) if matches!(payload, Ty::Int(_)) => {
                let a = self.expr(payload, depth);
                let b = self.expr(payload, depth);
                format!("{a}.checked_{}({b})", self.word("add sub mul div rem"))
            }
            (7, _) if depth > 0 => self.search(payload),
            _ => format!("{}.then_some({})", self.coin(), self.expr(payload, depth)),
        }
    }

    fn boolean(&mut self, depth: u32) -> String {
        match self.below(8) {
            0..=2 => {
                let second = self.with_effect(&Ty::Bool, depth).unwrap_or_else(|| self.expr(&Ty::Bool, depth));
                format!("({} {} {second})", self.expr(&Ty::Bool, depth), self.word("&& || && || & | ^ =="))
            }
            3 => format!("(!{})", self.expr(&Ty::Bool, depth)),
            4 => {
                let ty = self.float_type();
                format!("{}.is_{}()", self.expr(&ty, depth), self.word("nan finite infinite normal subnormal"))
            }
            _ => {
                let ty = self.number_type();
                format!("({} {} {})", self.expr(&ty, depth), self.word("< <= > >= == !="), self.expr(&ty, depth))
            }
        }
    }

    /// A block that runs a statement before giving its value, so that order of evaluation matters.
    fn with_effect(&mut self, ty: &Ty, depth: u32) -> Option<String> {
        (!self.scope.is_pure && self.statements_left > 0).then(|| {
            let effect = self.scoped(|this| {
                this.scope.is_uniform = false;
                this.scope.nesting += 1;
                this.statement()
            });
            format!("({{\n{effect}{}\n}})", self.expr(ty, depth))
        })
    }

    /// A closure without effects. `pattern` is `&` if it is passed a reference.
    pub fn closure(&mut self, parameter: &Ty, pattern: &str, result: &Ty) -> String {
        self.purely(|this| {
            // With few other names in scope, the parameter is likely to be used.
            let keep = this.below(3);
            this.scope.variables.drain(..this.scope.variables.len().saturating_sub(keep));
            let name = this.bind(parameter, this.scope.is_uniform);
            format!("|{pattern}{name}| {}", this.expr(result, 1))
        })
    }
}
