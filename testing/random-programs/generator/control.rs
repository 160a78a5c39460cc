//! Branches, loops and jumps.

use super::Generator;
use super::fold::fold;
use super::scope::Jump;
use super::types::{Ty, USIZE};

impl Generator {
    pub fn conditional_jump(&mut self) -> String {
        format!("if {} {{\n{}}}\n", self.condition(), self.jump())
    }

    /// A jump skips the folds at the ends of the blocks that it leaves, so it makes its own.
    fn jump(&mut self) -> String {
        // The later of two picks favours the inner loops over `return`.
        let count = self.scope.jumps.len();
        let chosen = self.below(count).max(self.below(count));
        let Jump { text, variables_kept } = &self.scope.jumps[chosen];
        format!("{}{text};\n", self.fold_from(*variables_kept))
    }

    /// A block in braces, which sometimes ends with a jump.
    fn arm(&mut self) -> String {
        let block = self.block();
        let jump = if self.scope.jumps.len() > 1 && self.one_in(4) { self.jump() } else { String::new() };
        format!("{{\n{block}{jump}}}")
    }

    pub fn branch(&mut self) -> String {
        self.scoped(|this| match this.below(8) {
            0 | 1 => format!("if {} {}\n", this.condition(), this.arm()),
            2..=4 => format!("if {} {} else {}\n", this.condition(), this.arm(), this.arm()),
            5 => {
                let subject = this.count(6);
                let guard = this.purely(Self::condition);
                let first = this.arm();
                let second = this.arm();
                let rest = this.arm();
                format!("match {subject} {{\n0 | 4 => {first}\n1..=3 if {guard} => {second}\n_ => {rest}\n}}\n")
            }
            6 => {
                let ty = this.copy_type(1);
                let (option, is_uniform) = this.maybe_uniform(|this| this.expr(&Ty::Option(Box::new(ty.clone())), 2));
                let otherwise = this.arm();
                format!("if let Some({}) = {option} {} else {otherwise}\n", this.bind(&ty, is_uniform), this.arm())
            }
            _ => {
                let label = this.fresh("'block");
                this.allow_jump(format!("break {label}"));
                format!("{label}: {{\n{}{}{}}}\n", this.block(), this.conditional_jump(), this.block())
            }
        })
    }

    pub fn repetition(&mut self) -> String {
        let label = self.fresh("'loop");
        self.scoped(|this| {
            let (head, prologue) = match this.below(8) {
                0..=2 => this.counted_loop(&label),
                3 => this.loop_in_place(&label).unwrap_or_else(|| this.for_loop(&label)),
                _ => this.for_loop(&label),
            };
            this.allow_jump(format!("break {label}"));
            this.allow_jump(format!("continue {label}"));
            format!("{head} {{\n{prologue}{}}}\n", this.block())
        })
    }

    /// The head of a `for` loop, and the start of its body.
    fn for_loop(&mut self, label: &str) -> (String, String) {
        let ((chain, item), is_uniform) = self.maybe_uniform(Self::iterator);
        let name = self.bind(&item, is_uniform);
        let prologue = if self.one_in(2) { fold(&name, &item) } else { String::new() };
        (format!("{label}: for {name} in {chain}"), prologue)
    }

    /// A loop that changes the items of a sequence, which its body must then leave alone.
    fn loop_in_place(&mut self, label: &str) -> Option<(String, String)> {
        let sequence = self.variable(|place| place.is_mutable && place.ty.item().is_some())?;
        let name = self.fresh("slot");
        self.scope.variables.retain(|variable| variable.text != sequence.text);
        self.declare(&format!("(*{name})"), sequence.ty.item()?, true, sequence.is_uniform);
        Some((format!("{label}: for {name} in {}.iter_mut().take(6)", sequence.text), String::new()))
    }

    /// A `while` or `loop`. Its counter rises before any `continue`, and the body cannot assign to it.
    fn counted_loop(&mut self, label: &str) -> (String, String) {
        let counter = self.bind(&USIZE, true);
        let start = format!("let mut {counter} = 0usize;\n{label}:");
        let limit = self.count(6);
        let step = format!("{counter} += 1;\n");
        match self.below(3) {
            0 => (format!("{start} while {counter} < {limit}"), step),
            1 => (format!("{start} while {counter} < 5 && {}", self.purely(Self::condition)), step),
            _ => (format!("{start} loop"), format!("{step}if {counter} > {limit} {{ break; }}\n")),
        }
    }
}
