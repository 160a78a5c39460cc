//! Blocks, and the statements that declare and change variables.

use super::Generator;
use super::fold::fold;
use super::scope::Place;
use super::types::Ty;

/// Loops are short, so this also bounds the running time.
const DEEPEST_NESTING: u32 = 4;

impl Generator {
    /// A few statements, without braces.
    pub fn block(&mut self) -> String {
        self.scoped(|this| {
            this.scope.nesting += 1;
            let outer = this.scope.variables.len();
            let statements: String = (0..=this.below(3)).map(|_| this.statement()).collect();
            statements + &this.fold_from(outer)
        })
    }

    /// Folds in every variable in scope but the first `skipped`.
    pub fn fold_from(&self, skipped: usize) -> String {
        self.scope.variables.iter().skip(skipped).map(|variable| fold(&variable.text, &variable.ty)).collect()
    }

    pub fn statement(&mut self) -> String {
        self.statements_left = self.statements_left.saturating_sub(1);
        let may_nest = self.statements_left > 0 && self.scope.nesting < DEEPEST_NESTING;
        let chosen = match self.below(if may_nest { 24 } else { 11 }) {
            0..=4 => self.assignment(),
            5 | 6 => self.sequence_change(),
            7 => None,
            // An early exit near the top would leave most of the program untested.
            8..=10 if self.scope.nesting > 0 => Some(self.conditional_jump()),
            8..=10 => self.assignment(),
            11..=15 => Some(self.branch()),
            16..=21 => Some(self.repetition()),
            22 => self.helper_call(),
            _ => Some(self.closure_calls()),
        };
        chosen.unwrap_or_else(|| self.declaration())
    }

    pub fn declaration(&mut self) -> String {
        let name = self.fresh("v");
        let ty = self.variable_type();
        let (value, is_uniform) = self.maybe_uniform(|this| this.expr(&ty, 2));
        let is_mutable = !self.one_in(6);
        self.declare(&name, &ty, is_mutable, is_uniform);
        format!("let {}{name}: {ty} = {value};\n", if is_mutable { "mut " } else { "" })
    }

    fn value_for(&mut self, place: &Place, ty: &Ty) -> String {
        self.scoped(|this| {
            this.scope.is_uniform = place.is_uniform;
            this.expr(ty, 2)
        })
    }

    fn assignment(&mut self) -> Option<String> {
        let place = self.place(|place| place.is_mutable)?;
        let operator = match place.ty {
            Ty::Int(_) => self.word("= += += -= *= ^= |= >>="),
            Ty::Float(_) => self.word("= += += -= *= /="),
            Ty::Bool => self.word("= ^= &= |="),
            _ => "=",
        };
        Some(format!("{} {operator} {};\n", place.text, self.value_for(&place, &place.ty)))
    }

    fn sequence_change(&mut self) -> Option<String> {
        let sequence = self.variable(|place| place.is_mutable && place.ty.item().is_some())?;
        let name = &sequence.text;
        let item = sequence.ty.item()?;
        let value = self.purely(|this| this.value_for(&sequence, item));
        let index = self.count(5);
        let other = self.count(5);
        let if_filled = |change: String| format!("if !{name}.is_empty() {{\nlet len = {name}.len();\n{change};\n}}\n");
        Some(match self.below(if let Ty::Vec(_) = sequence.ty { 16 } else { 6 }) {
            0 => if_filled(format!("{name}.swap({index} % len, {other} % len)")),
            1 => if_filled(format!("{name}.rotate_left({index} % len)")),
            2 => if_filled(format!("let value = {value};\n{name}[{index} % len..].fill(value)")),
            3 if matches!(item, Ty::Int(_)) => format!("{name}.sort();\n"),
            3 => format!("{name}.reverse();\n"),
            4 | 5 => if_filled(format!("{name}[{index} % len] = {value}")),
            6 | 7 => format!("if let Some(item) = {name}.pop() {{\n{}}}\n", fold("item", item)),
            8 => format!("{name}.truncate({index});\n"),
            9 => format!("{name}.resize({index}, {value});\n"),
            10 => if_filled(format!("{name}.{}({index} % len)", self.word("remove swap_remove"))),
            11 => if_filled(format!("{name}.insert({index} % len, {value})")),
            _ => format!("{name}.push({value});\n"),
        })
    }
}
