//! Checks an objective that comes from elsewhere. What passes reaches no memory but its own on any platform.

use super::verify::{Verdict, ensure};
use super::{Expr, Home, Input, Kernel, Stmt, Type};
use crate::Column;
use serde::{Deserialize, Deserializer};
use std::cell::Cell;

/// The candidate and the result.
const MEMBER_BUFFERS: usize = 2;
const MOST_DEPTH: usize = 200;

/// Decodes a block, unless it is nested so deeply that the stack might run out.
pub(super) fn nested<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Stmt>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let block = if depth < MOST_DEPTH {
        Vec::deserialize(deserializer)
    } else {
        Err(serde::de::Error::custom("blocks are nested too deeply"))
    };
    DEPTH.set(depth);
    block
}

impl Kernel {
    /// Says what is wrong, if this is not well-typed lane code for candidates of type `real` and this data.
    pub fn verify(&self, real: Type, data: &[Column]) -> Verdict {
        ensure(data.iter().all(Column::is_sound), "a column of data is malformed")?;
        ensure(self.labels < 1 << 24, "it has too many labels")?;
        for array in &self.arrays {
            let is_given = match array.home {
                Home::Member(buffer) => buffer < MEMBER_BUFFERS && array.ty == real,
                Home::Data(column) => data.get(column).is_some_and(|column| column.ty() == array.ty),
                Home::Table(_) | Home::Scratch => true,
            };
            ensure(is_given, "an array does not match what it stands for")?;
        }
        self.verify_structure()
            .and_then(|()| self.verify_each(|stmt| self.allow_in_objective(stmt)))
            .map_err(|malformed| malformed.rule)
    }

    /// Refuses what is well formed, but is only for the compiler's own use.
    fn allow_in_objective(&self, stmt: &Stmt) -> Verdict {
        match *stmt {
            Stmt::Store { array, .. } if self[array].home == Home::Member(0) => Err("it writes to what is not its own"),
            Stmt::Effect { .. } | Stmt::Let(_, Expr::Input(Input::Launch(_)) | Expr::Lanes(_)) => {
                Err("it has group code, or operations across lanes")
            }
            Stmt::Let(_, Expr::Math(function, ..)) if function.is_cold() => Err("it calls a rare path of the maths"),
            Stmt::Let(value, Expr::Bitcast(_)) if self[value].ty == Type::Bool => Err("it takes the bits of a `bool`"),
            _ => Ok(()),
        }
    }
}
