//! What the interpreter sees of an objective's loops and `Vec`s, which the code alone does not tell.

use crate::design::{Design, Form};
use crate::lane::Flushing;
use fasi_lang::Arithmetic;
use fasi_lang::ir::{Array, Expr, Scalar, Site, Stmt, Type, Value};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// The FPGA's arithmetic, watched for one evaluation.
pub struct Observer<'a> {
    capacities: Option<&'a BTreeMap<Array, u64>>,
    /// The first `Vec` to outgrow its room.
    pub outgrown: Cell<Option<Site>>,
    /// How often each loop ran, and its steps in all.
    loops: RefCell<BTreeMap<u32, (u64, u64)>>,
}

/// The steps of each loop that has been seen to run: its mean at the point where that is highest, since a tile waits for its slowest.
#[derive(Default)]
pub struct LoopSteps(BTreeMap<u32, f64>);

impl<'a> Observer<'a> {
    pub fn new(design: &'a Design) -> Self {
        let capacities = match &design.form {
            Form::Folded { code, .. } => Some(&code.map_particle.capacities),
            Form::Pipelined(_) => None,
        };
        Observer { capacities, outgrown: Cell::default(), loops: RefCell::default() }
    }
}

impl Arithmetic for Observer<'_> {
    fn eval(&self, expr: Expr, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar {
        Flushing.eval(expr, ty, operand)
    }

    fn observe(&self, stmt: &Stmt, amount: u64) {
        match *stmt {
            Stmt::Reserve { array, site, .. }
                if self.capacities.and_then(|all| all.get(&array)).is_some_and(|room| amount > *room) =>
            {
                self.outgrown.set(self.outgrown.get().or(Some(site)));
            }
            Stmt::For { site, .. } | Stmt::Loop { site, .. } => {
                let mut loops = self.loops.borrow_mut();
                let (runs, steps) = loops.entry(site.0).or_default();
                *runs += 1;
                *steps += amount;
            }
            _ => {}
        }
    }
}

impl LoopSteps {
    pub fn include(&mut self, observer: Observer<'_>) {
        for (site, (runs, steps)) in observer.loops.into_inner() {
            let longest = self.0.entry(site).or_default();
            *longest = longest.max(steps as f64 / runs as f64);
        }
    }

    pub fn of(&self, site: Site) -> Option<f64> {
        self.0.get(&site.0).copied()
    }
}
