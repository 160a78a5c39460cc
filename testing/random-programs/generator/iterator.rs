//! Iterator chains, and the expressions that consume them.

use super::Generator;
use super::types::{I32, Ty, USIZE};

impl Generator {
    /// A short iterator and the type of its items. It borrows only immutable variables.
    pub fn iterator(&mut self) -> (String, Ty) {
        let (mut chain, mut item) = self.source();
        if self.one_in(4) {
            chain += ".rev()";
        }
        self.purely(|this| {
            this.scope.variables.retain(|variable| !variable.is_mutable);
            for _ in 0..this.below(3) {
                chain += &this.adaptor(&mut item);
            }
        });
        (chain, item)
    }

    pub fn iterator_of(&mut self, wanted: &Ty) -> String {
        let (chain, item) = self.iterator();
        if item == *wanted { chain } else { format!("{chain}.map({})", self.closure(&item, "", wanted)) }
    }

    fn source(&mut self) -> (String, Ty) {
        match (self.below(8), self.variable(|place| place.ty.item().is_some())) {
            (0..=2, Some(sequence)) => {
                let item = sequence.ty.item().expect("it was chosen for its items").clone();
                (format!("{}.clone().into_iter().take(6)", sequence.text), item)
            }
            (0 | 3, _) if !self.scope.is_uniform => ("x.iter().copied()".to_owned(), self.real.clone()),
            (4, _) => (format!("data[{}..].iter().copied()", self.count(4)), I32),
            (5, _) => {
                let ty = self.integer_type();
                (format!("({} as {ty}..={} as {ty})", self.count(3), self.count(5)), ty)
            }
            _ => (format!("(0..{})", self.count(6)), USIZE),
        }
    }

    fn adaptor(&mut self, item: &mut Ty) -> String {
        let before = item.clone();
        match self.below(9) {
            0..=2 => {
                format!(".{}({})", self.word("filter take_while skip_while"), self.closure(item, "&", &Ty::Bool))
            }
            3 => format!(".{}({})", self.word("skip take"), self.count(4)),
            4 => format!(".step_by(1 + {})", self.count(3)),
            5 => {
                *item = Ty::Pair(Box::new([USIZE, before]));
                ".enumerate()".to_owned()
            }
            6 => {
                let (other, other_item) = self.source();
                *item = Ty::Pair(Box::new([before, other_item]));
                format!(".zip({other})")
            }
            7 => format!(".chain([{}])", self.leaf(item)),
            _ => {
                *item = self.number_type();
                let result = Ty::Option(Box::new(item.clone()));
                format!(".{}({})", self.word("filter_map map_while"), self.closure(&before, "", &result))
            }
        }
    }

    /// A number or `bool` made from a whole chain.
    pub fn reduction(&mut self, ty: &Ty) -> Option<String> {
        if *ty != Ty::Bool && !ty.is_number() {
            return None;
        }
        if ty.is_number() && self.one_in(3) {
            return Some(format!("{}.{}::<{ty}>()", self.iterator_of(ty), self.word("sum product")));
        }
        let (mut chain, item) = self.iterator();
        if !self.scope.is_pure && self.one_in(2) {
            // This shows how many items were pulled, and so whether the consumer stopped in time.
            chain += ".inspect(|_| hash = mix(hash, 1))";
        }
        Some(match self.below(3) {
            _ if *ty == Ty::Bool => format!("{chain}.{}({})", self.word("any all"), self.closure(&item, "", ty)),
            0 => format!("({chain}.position({}).unwrap_or(9) as {ty})", self.closure(&item, "", &Ty::Bool)),
            _ => self.purely(|this| {
                let start = this.leaf(ty);
                let is_uniform = this.scope.is_uniform;
                let total = this.bind(ty, is_uniform);
                let next = this.bind(&item, is_uniform);
                format!("{chain}.fold({start}, |{total}, {next}| {total} + {})", this.expr(ty, 1))
            }),
        })
    }

    /// An `Option` of one item of a chain.
    pub fn search(&mut self, item: &Ty) -> String {
        let chain = self.iterator_of(item);
        match self.below(4) {
            0 => format!("{chain}.last()"),
            1 => format!("{chain}.nth({})", self.count(4)),
            2 => format!("{chain}.find({})", self.closure(item, "&", &Ty::Bool)),
            _ => format!("{chain}.{}_by_key({})", self.word("min max"), self.closure(item, "&", &I32)),
        }
    }
}
