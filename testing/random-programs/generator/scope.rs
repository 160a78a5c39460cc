//! What the code being written may name and do.

use super::Generator;
use super::types::Ty;

/// A variable, or a part of one.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Ty,
    pub is_mutable: bool,
    /// Only given values that do not read the candidate, though it may be given them in a branch that does.
    pub is_uniform: bool,
}

/// A `break`, `continue` or `return`.
#[derive(Clone)]
pub struct Jump {
    pub text: String,
    /// How many variables are still in scope where it lands.
    pub variables_kept: usize,
}

/// The names and permissions at one point of a program.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Place>,
    /// Those that are legal here, outermost first.
    pub jumps: Vec<Jump>,
    /// How many blocks are open, counting those of callers.
    pub nesting: u32,
    /// Expressions must leave the candidate alone, so that the compiler's scalar paths are used too.
    pub is_uniform: bool,
    /// Expressions must have no effects, because something may be borrowed.
    pub is_pure: bool,
}

impl Generator {
    /// Undoes whatever `write` does to the scope.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    pub fn purely<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.scope.is_pure = true;
            write(this)
        })
    }

    /// Writes something that half the time does not read the candidate, and says whether that is so.
    pub fn maybe_uniform<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        self.scoped(|this| {
            this.scope.is_uniform |= this.one_in(2);
            (write(this), this.scope.is_uniform)
        })
    }

    pub fn declare(&mut self, text: &str, ty: &Ty, is_mutable: bool, is_uniform: bool) {
        self.scope.variables.push(Place { text: text.to_owned(), ty: ty.clone(), is_mutable, is_uniform });
    }

    /// Allows a jump that leaves the scope of every variable declared from now on.
    pub fn allow_jump(&mut self, text: String) {
        self.scope.jumps.push(Jump { text, variables_kept: self.scope.variables.len() });
    }

    /// Declares a new immutable variable.
    pub fn bind(&mut self, ty: &Ty, is_uniform: bool) -> String {
        let name = self.fresh("b");
        self.declare(&name, ty, false, is_uniform);
        name
    }

    pub fn variable(&mut self, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let usable = self.scope.variables.iter().filter(|place| place.is_uniform || !self.scope.is_uniform);
        self.try_pick(&usable.filter(|place| fits(place)).cloned().collect::<Vec<_>>())
    }

    /// A variable, or a field or array item at any depth.
    pub fn place(&mut self, fits: impl Fn(&Place) -> bool) -> Option<Place> {
        let variable = self.variable(|variable| parts(variable).iter().any(&fits))?;
        let mut place = self.pick(&parts(&variable).into_iter().filter(fits).collect::<Vec<_>>());
        for _ in 0..place.text.matches(INDEX).count() {
            let index = self.scoped(|this| {
                this.scope.variables.retain(|other| other.text != variable.text);
                this.scope.is_uniform |= place.is_uniform && !this.one_in(4);
                this.count(64)
            });
            place.text = place.text.replacen(INDEX, &index, 1);
        }
        Some(place)
    }
}

/// Stands for an index until a part has been chosen.
const INDEX: &str = "#";

fn parts(whole: &Place) -> Vec<Place> {
    let mut steps: Vec<_> = whole.ty.fields().into_iter().map(|(name, ty)| (format!(".{name}"), ty)).collect();
    if let Ty::Array(item, len) = &whole.ty {
        steps.push((format!("[{INDEX} % {len}]"), item));
    }
    let inner = steps
        .into_iter()
        .flat_map(|(step, ty)| parts(&Place { text: format!("{}{step}", whole.text), ty: ty.clone(), ..*whole }));
    inner.chain([whole.clone()]).collect()
}
