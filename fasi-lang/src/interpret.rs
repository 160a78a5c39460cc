//! The reference interpreter: one member at a time, as plainly as possible. It defines the IR.

use crate::Column;
use crate::ir::{Expr, Home, Input, Kernel, Label, SCRATCH_LIMIT, Scalar, Site, Stmt, Type, Value};
use serde::{Deserialize, Serialize};

/// The values of a kernel's [`Input`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// The run's seed.
    pub seed: u64,
    /// The iteration.
    pub iteration: u64,
    /// The most steps that one loop may take in one evaluation.
    pub step_cap: u64,
    /// The member's place in the swarm; where several run together, that of the first.
    pub member: u32,
}

impl Inputs {
    /// One of the inputs.
    pub fn get(&self, input: Input) -> Scalar {
        match input {
            Input::Seed => self.seed.into(),
            Input::Iteration => self.iteration.into(),
            Input::StepCap => self.step_cap.into(),
            Input::Member => self.member.into(),
            Input::Launch(_) => unreachable!("only devices run group code"),
        }
    }
}

/// Runs a kernel for one member. `rows` holds the bits of its row in each member buffer.
pub fn interpret(kernel: &Kernel, inputs: Inputs, rows: &mut [Vec<u64>], data: &[Column]) -> Result<(), Site> {
    interpret_with(&Ieee, kernel, inputs, rows, data)
}

/// What the operations on numbers mean, where hardware has a profile of its own.
pub trait Arithmetic {
    /// The result of an expression that depends on its operands alone.
    fn eval(&self, expr: Expr, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar;

    /// Is told of each loop as it ends, with its steps, and of each `Reserve`, with its length.
    fn observe(&self, _stmt: &Stmt, _amount: u64) {}
}

/// The arithmetic of Rust.
pub struct Ieee;

impl Arithmetic for Ieee {
    #[inline]
    fn eval(&self, expr: Expr, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar {
        expr.eval(ty, |value| Some(operand(value))).expect("lane operations belong to masked kernels")
    }
}

/// As [`interpret`], with any arithmetic.
pub fn interpret_with(
    arithmetic: &impl Arithmetic,
    kernel: &Kernel,
    inputs: Inputs,
    rows: &mut [Vec<u64>],
    data: &[Column],
) -> Result<(), Site> {
    let mut machine = Machine {
        arithmetic,
        kernel,
        inputs,
        rows,
        data,
        values: kernel.values.iter().map(|info| info.constant.unwrap_or(0)).collect(),
        vars: vec![0; kernel.vars.len()],
        scratch: vec![Vec::new(); kernel.arrays.len()],
    };
    match machine.run(&kernel.body) {
        Err(Jump::Trap(site)) => Err(site),
        _ => Ok(()),
    }
}

enum Jump {
    Break(Label),
    Trap(Site),
}

struct Machine<'a, A> {
    arithmetic: &'a A,
    kernel: &'a Kernel,
    inputs: Inputs,
    rows: &'a mut [Vec<u64>],
    data: &'a [Column],
    values: Vec<u64>,
    vars: Vec<u64>,
    scratch: Vec<Vec<u64>>,
}

impl<A: Arithmetic> Machine<'_, A> {
    fn bits(&self, value: Value) -> u64 {
        self.values[value.index()]
    }

    fn run(&mut self, block: &[Stmt]) -> Result<(), Jump> {
        block.iter().try_for_each(|stmt| self.step(stmt))
    }

    fn repeat(&mut self, stmt: &Stmt, counter: Option<Value>, most: u64, body: &[Stmt]) -> Result<(), Jump> {
        let mut steps = 0;
        let mut outcome = Ok(());
        while steps < most && outcome.is_ok() {
            counter.inspect(|counter| self.values[counter.index()] = steps);
            outcome = self.run(body);
            steps += 1;
        }
        self.arithmetic.observe(stmt, steps);
        outcome
    }

    fn step(&mut self, stmt: &Stmt) -> Result<(), Jump> {
        match *stmt {
            Stmt::Let(value, expr) => self.values[value.index()] = self.eval(value, expr),
            Stmt::Set(var, value) => self.vars[var.index()] = self.bits(value),
            Stmt::Store { array, index, value, mask } => {
                let enabled = mask.is_none_or(|mask| self.bits(mask) != 0);
                let index = self.bits(index);
                let bits = self.bits(value);
                let elements = match self.kernel[array].home {
                    Home::Member(buffer) => &mut self.rows[buffer],
                    _ => &mut self.scratch[array.index()],
                };
                if enabled && index < elements.len() as u64 {
                    elements[index as usize] = bits;
                }
            }
            Stmt::Reserve { array, len, site } => {
                let len = self.bits(len);
                self.arithmetic.observe(stmt, len);
                if len > SCRATCH_LIMIT {
                    return Err(Jump::Trap(site));
                }
                let elements = &mut self.scratch[array.index()];
                elements.resize(elements.len().max(len as usize), 0);
            }
            Stmt::Check { holds, site } if self.bits(holds) == 0 => return Err(Jump::Trap(site)),
            Stmt::Check { .. } => {}
            Stmt::If { condition, ref then, ref otherwise } => {
                self.run(if self.bits(condition) != 0 { then } else { otherwise })?;
            }
            Stmt::For { counter, count, ref body, .. } => self.repeat(stmt, Some(counter), self.bits(count), body)?,
            Stmt::Loop { ref body, .. } => self.repeat(stmt, None, u64::MAX, body)?,
            Stmt::Block { label, ref body } => match self.run(body) {
                Err(Jump::Break(target)) if target == label => {}
                other => other?,
            },
            Stmt::Break(label) => return Err(Jump::Break(label)),
            Stmt::Effect { .. } => unreachable!("only devices run group code"),
        }
        Ok(())
    }

    fn eval(&self, value: Value, expr: Expr) -> u64 {
        match expr {
            Expr::Get(var) => self.vars[var.index()],
            Expr::Input(input) => self.inputs.get(input).bits,
            Expr::Load(array, index) => {
                let index = self.bits(index);
                let elements = match &self.kernel[array].home {
                    Home::Data(column) => return self.data[*column].get(index).bits,
                    Home::Member(buffer) => &self.rows[*buffer],
                    Home::Table(bits) => bits,
                    Home::Scratch => &self.scratch[array.index()],
                };
                if index < elements.len() as u64 { elements[index as usize] } else { 0 }
            }
            Expr::Len(array) => match self.kernel[array].home {
                Home::Member(buffer) => self.rows[buffer].len() as u64,
                Home::Data(column) => self.data[column].len() as u64,
                _ => unreachable!("only the caller's arrays have a length"),
            },
            _ => {
                let operand = |operand: Value| Scalar { ty: self.kernel[operand].ty, bits: self.bits(operand) };
                self.arithmetic.eval(expr, self.kernel[value].ty, operand).bits
            }
        }
    }
}
