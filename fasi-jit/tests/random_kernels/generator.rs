//! Writes random kernels straight in the IR, so that every operation meets every type, shared and varying.

use fasi_lang::ir::*;
use fasi_lang::random::Rng;

/// The member buffers, which the kernel may both read and write.
pub const BUFFERS: [Array; 2] = [Array(0), Array(1)];
pub const WIDTH: usize = 6;
pub const NUMBERS: [Type; 6] = [Type::I32, Type::U32, Type::F32, Type::I64, Type::U64, Type::F64];
/// Longer than a stretch of terms.
pub const DATA_LEN: usize = 19;
const SCRATCH_LEN: u64 = 5;

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.below(items.len() as u32) as usize]
}

/// Mostly small numbers, and those at which some cast or operation changes its ways.
pub fn number(rng: &mut Rng, ty: Type) -> Scalar {
    let sign = pick(rng, &[1.0, -1.0]);
    let edge =
        sign * pick(rng, &[0.0, 0.5, 1.0, 32.0, 64.0, 2f64.powi(31), 2f64.powi(32), 2f64.powi(63), 2f64.powi(64)]);
    let word = u64::from(rng.u32()) << 32 | u64::from(rng.u32());
    let fitted = |bits: u64| Scalar { ty, bits: if ty.is_wide() { bits } else { bits & 0xffff_ffff } };
    match rng.below(8) {
        _ if ty == Type::Bool => (sign > 0.0).into(),
        0 => fitted(word),
        1 => Scalar::from(edge).cast(ty),
        2 => fitted(Scalar::from(edge).cast(ty).bits.wrapping_add(pick(rng, &[1, u64::MAX]))),
        3 => Scalar::from(sign * pick(rng, &[f64::INFINITY, f64::NAN, 1e-310, 1e-40, 1e30, 700.0])).cast(ty),
        _ => Scalar::from(sign * 7.0 * rng.f64()).cast(ty),
    }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    kernel: Kernel,
    real: Type,
    /// The types that it computes in. With none of 64 bits, the lanes are narrow.
    types: Vec<Type>,
    out: Vec<Stmt>,
    values: Vec<Value>,
    vars: Vec<Var>,
    labels: Vec<Label>,
    /// Every result is mixed into it.
    checksum: Var,
    depth: u32,
}

/// It reads a data column of each of [`NUMBERS`].
pub fn kernel(rng: &mut Rng, real: Type) -> Kernel {
    let mut kernel = Kernel::default();
    let is_narrow = real == Type::F32 && rng.below(3) > 0;
    kernel.arrays.extend((0..BUFFERS.len()).map(|buffer| ArrayInfo { ty: real, home: Home::Member(buffer) }));
    let types = NUMBERS[..if is_narrow { 3 } else { 6 }].to_vec();
    for (column, ty) in types.iter().copied().enumerate() {
        let table = Home::Table((0..3).map(|_| number(rng, ty).bits).collect());
        kernel.arrays.push(ArrayInfo { ty, home: pick(rng, &[&Home::Data(column), &table, &Home::Scratch]).clone() });
    }
    let checksum = kernel.new_var(Type::U32);
    let (out, values, vars, labels) = Default::default();
    let mut generator = Generator { rng, kernel, real, types, out, values, vars, labels, checksum, depth: 0 };
    generator.fill_scratch();
    generator.vars = (0..4)
        .map(|_| generator.any_type())
        .collect::<Vec<_>>()
        .into_iter()
        .map(|ty| generator.kernel.new_var(ty))
        .collect();
    // As in source, a variable keeps its content only within the block that declares it. These are declared by a read of their zero.
    for var in generator.vars.clone() {
        let zero = generator.define(generator.kernel[var], Expr::Get(var));
        generator.observe(zero);
    }
    generator.statements(40);
    generator.store_checksum();
    Kernel { body: generator.out, ..generator.kernel }
}

impl Generator<'_> {
    fn any_type(&mut self) -> Type {
        if self.rng.below(7) == 0 { Type::Bool } else { pick(self.rng, &self.types) }
    }

    fn define(&mut self, ty: Type, expr: Expr) -> Value {
        self.kernel.define(&mut self.out, ty, expr)
    }

    fn constant(&mut self, number: impl Into<Scalar>) -> Value {
        self.kernel.new_constant(number.into())
    }

    fn site(&mut self) -> Site {
        self.kernel.sites.push(SiteInfo {
            file: None,
            line: self.kernel.sites.len() as u32,
            column: 1,
            fault: Fault::Index,
        });
        Site(self.kernel.sites.len() as u32 - 1)
    }

    fn value(&mut self, ty: Type) -> Value {
        let known = Vec::from_iter(self.values.iter().copied().filter(|value| self.kernel[*value].ty == ty));
        if known.is_empty() || self.rng.below(5) == 0 {
            let number = number(self.rng, ty);
            return self.constant(number);
        }
        pick(self.rng, &known)
    }

    /// The bits of a NaN are not defined, so they must not show.
    fn without_nan(&mut self, value: Value) -> Value {
        let ty = self.kernel[value].ty;
        let is_a_number = self.define(Type::Bool, Expr::Compare(CompareOp::Eq, value, value));
        let mark = self.constant(Scalar::from(77).cast(ty));
        self.define(ty, Expr::Select(is_a_number, value, mark))
    }

    fn below(&mut self, limit: u64) -> Value {
        let operands = [self.value(Type::U64), self.constant(limit)];
        self.define(Type::U64, Expr::Binary(BinaryOp::Rem, operands[0], operands[1]))
    }

    /// Some are past the end. A scratch array may be longer than was reserved, so for one they are far past it.
    fn element(&mut self) -> (Array, Value) {
        let array = Array(self.rng.below(self.kernel.arrays.len() as u32));
        let index = match self.kernel[array].home {
            _ if self.rng.below(12) == 0 => {
                let far = pick(self.rng, &[1 << 23, 1 << 57, u64::MAX]);
                self.constant(far)
            }
            Home::Scratch => self.below(SCRATCH_LEN),
            _ if self.rng.below(4) == 0 => self.value(Type::U64),
            _ if self.rng.below(3) == 0 => {
                use BinaryOp::*;
                let expr = Expr::Binary(
                    pick(self.rng, &[Add, Sub, Mul, Div, Rem, And, Shl, Shr]),
                    self.below(5),
                    self.below(4),
                );
                self.define(Type::U64, expr)
            }
            _ => self.below(WIDTH as u64 + 1),
        };
        (array, index)
    }

    fn fill_scratch(&mut self) {
        for array in (0..self.kernel.arrays.len() as u32).map(Array) {
            if self.kernel[array].home == Home::Scratch {
                let (len, site) = (self.constant(SCRATCH_LEN), self.site());
                let (counter, value) = (self.kernel.new_value(Type::U64), self.value(self.kernel[array].ty));
                let body = vec![Stmt::Store { array, index: counter, value, mask: None }];
                self.out.extend([Stmt::Reserve { array, len, site }, Stmt::For { counter, count: len, body, site }]);
            }
        }
    }

    fn expression(&mut self, ty: Type) -> Expr {
        use {BinaryOp::*, UnaryOp::*};
        let [a, b, c] = [(); 3].map(|()| self.value(ty));
        let other = if self.rng.below(8) == 0 { Type::U64 } else { self.any_type() };
        let [x, y] = [(); 2].map(|()| self.value(other));
        match (self.rng.below(10), ty) {
            (0, Type::F32 | Type::F64) if self.rng.below(2) == 0 => {
                let [lower, upper] = pick(self.rng, &[[a, b], [b, a]]);
                Expr::Select(self.define(Type::Bool, Expr::Compare(CompareOp::Lt, lower, upper)), a, b)
            }
            (0, _) => Expr::Select(self.value(Type::Bool), a, b),
            (1, Type::Bool) => Expr::Unary(Not, a),
            (2..=3, Type::Bool) => Expr::Binary(pick(self.rng, &[And, Or, Xor]), a, b),
            (_, Type::Bool) => {
                Expr::Compare(pick(self.rng, &[CompareOp::Eq, CompareOp::Ne, CompareOp::Lt, CompareOp::Le]), x, y)
            }
            (1, _) if other != Type::Bool && other.is_wide() == ty.is_wide() => Expr::Bitcast(self.without_nan(x)),
            (1..=3, _) => Expr::Cast(x),
            (4, Type::F32 | Type::F64) => {
                Expr::Unary(pick(self.rng, &[Neg, Abs, Sqrt, Floor, Ceil, Trunc, RoundTiesEven]), a)
            }
            (5, Type::F32 | Type::F64) => Expr::Fma(a, b, c),
            (6, Type::F32 | Type::F64) if self.rng.below(3) == 0 => {
                let functions = Vec::from_iter(MathFn::ALL.iter().copied().filter(|function| !function.is_cold()));
                let function = pick(self.rng, &functions);
                Expr::Math(function, a, (function.arity() == 2).then_some(b))
            }
            (6, Type::F32 | Type::F64) => Expr::Binary(CopySign, a, self.without_nan(b)),
            (_, Type::F32 | Type::F64) => Expr::Binary(pick(self.rng, &[Add, Sub, Mul, Div]), a, b),
            (4, _) => Expr::Unary(pick(self.rng, &[Neg, Not, CountOnes, LeadingZeros]), a),
            _ => Expr::Binary(pick(self.rng, &[Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr]), a, b),
        }
    }

    fn compute(&mut self) {
        let (ty, expr) = match self.rng.below(12) {
            0 | 1 => {
                let (array, index) = self.element();
                (self.kernel[array].ty, Expr::Load(array, index))
            }
            2 => (self.real, Expr::Load(BUFFERS[0], self.below(WIDTH as u64))),
            3 | 4 => {
                let var = pick(self.rng, &self.vars);
                (self.kernel[var], Expr::Get(var))
            }
            5 if self.rng.below(2) == 0 => {
                let given =
                    [Input::Seed, Input::Iteration, Input::StepCap].map(|input| (Type::U64, Expr::Input(input)));
                let others = [(Type::U32, Expr::Input(Input::Member)), (Type::U64, Expr::Len(BUFFERS[1]))];
                pick(self.rng, &[&given[..], &others].concat())
            }
            _ => {
                let ty = self.any_type();
                (ty, self.expression(ty))
            }
        };
        let value = self.define(ty, expr);
        self.values.push(value);
    }

    fn observe(&mut self, value: Value) {
        let ty = self.kernel[value].ty;
        let expr = if ty == Type::Bool { Expr::Cast(value) } else { Expr::Bitcast(self.without_nan(value)) };
        let mut bits = self.define(ty.unsigned(), expr);
        if ty.is_wide() {
            let distance = self.constant(31u64);
            let upper = self.define(Type::U64, Expr::Binary(BinaryOp::Shr, bits, distance));
            let folded = self.define(Type::U64, Expr::Binary(BinaryOp::Add, bits, upper));
            bits = self.define(Type::U32, Expr::Cast(folded));
        }
        let (sum, factor) = (self.define(Type::U32, Expr::Get(self.checksum)), self.constant(0x9e37_79b1_u32));
        let scaled = self.define(Type::U32, Expr::Binary(BinaryOp::Mul, sum, factor));
        let sum = self.define(Type::U32, Expr::Binary(BinaryOp::Add, scaled, bits));
        self.out.push(Stmt::Set(self.checksum, sum));
    }

    /// In two halves, so that an `f32` holds each exactly.
    fn store_checksum(&mut self) {
        let sum = self.define(Type::U32, Expr::Get(self.checksum));
        for (index, (op, bits)) in [(BinaryOp::Shr, 16u32), (BinaryOp::And, 0xffff)].into_iter().enumerate() {
            let (index, bits) = (self.constant(index as u64), self.constant(bits));
            let half = self.define(Type::U32, Expr::Binary(op, sum, bits));
            let value = self.define(self.real, Expr::Cast(half));
            self.out.push(Stmt::Store { array: BUFFERS[1], index, value, mask: None });
        }
    }

    /// Its values are observed at its end, so that many are alive at once.
    fn statements(&mut self, most: u32) {
        let (values, vars) = (self.values.len(), self.vars.len());
        (0..=self.rng.below(most)).for_each(|_| self.statement());
        for value in self.values.split_off(values) {
            if self.rng.below(3) > 0 {
                self.observe(value);
            }
        }
        self.vars.truncate(vars);
    }

    fn block(&mut self, may_break: bool) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.out);
        self.depth += 1;
        self.statements(12);
        self.depth -= 1;
        if may_break && !self.labels.is_empty() && self.rng.below(3) == 0 {
            self.out.push(Stmt::Break(pick(self.rng, &self.labels)));
        }
        std::mem::replace(&mut self.out, outer)
    }

    fn statement(&mut self) {
        let stmt = match self.rng.below(if self.depth < 3 { 31 } else { 25 }) {
            0..=17 => return self.compute(),
            18 => {
                let ty = self.any_type();
                let var = self.kernel.new_var(ty);
                self.vars.push(var);
                Stmt::Set(var, self.value(ty))
            }
            19..=21 => {
                let var = pick(self.rng, &self.vars);
                Stmt::Set(var, self.value(self.kernel[var]))
            }
            24 if self.rng.below(12) == 0 => Stmt::Check { holds: self.value(Type::Bool), site: self.site() },
            22..=24 => match self.element() {
                (array, index) if matches!(self.kernel[array].home, Home::Member(_) | Home::Scratch) => {
                    Stmt::Store { array, index, value: self.value(self.kernel[array].ty), mask: None }
                }
                _ => return,
            },
            25 | 26 => {
                let (condition, then) = (self.value(Type::Bool), self.block(true));
                Stmt::If {
                    condition,
                    then,
                    otherwise: if self.rng.below(2) == 0 { self.block(true) } else { Vec::new() },
                }
            }
            27 => {
                let (count, counter) = (self.below(4), self.kernel.new_value(Type::U64));
                self.values.push(counter);
                let body = self.block(false);
                self.values.pop();
                Stmt::For { counter, count, body, site: self.site() }
            }
            30 if self.depth == 0 => self.loop_of_terms(),
            choice => {
                let label = self.kernel.new_label();
                self.labels.push(label);
                let body = if choice == 28 { self.block(true) } else { self.open_loop(label) };
                self.labels.pop();
                Stmt::Block { label, body }
            }
        };
        self.out.push(stmt);
    }

    /// A long loop, with chains of operations on the data that it reads. It may run past the end of the data.
    fn loop_of_terms(&mut self) -> Stmt {
        let (count, counter) = (self.below(DATA_LEN as u64 + 3), self.kernel.new_value(Type::U64));
        let count = if self.rng.below(2) == 0 { count } else { self.constant(DATA_LEN as u64) };
        let outer = std::mem::take(&mut self.out);
        // With nothing else in sight, all that is computed at first is a term.
        let hidden = std::mem::replace(&mut self.values, vec![counter]);
        for _ in 0..2 {
            let array = Array(self.rng.below(self.kernel.arrays.len() as u32));
            if self.kernel[array].home != Home::Scratch {
                let element = self.define(self.kernel[array].ty, Expr::Load(array, counter));
                self.values.push(element);
            }
        }
        let mut chain = self.define(self.real, Expr::Cast(self.values[self.values.len() - 1]));
        for function in [MathFn::Sin, MathFn::Exp] {
            chain = self.define(self.real, Expr::Math(function, chain, None));
            self.values.push(chain);
        }
        for _ in 0..self.rng.below(8) {
            let ty = self.any_type();
            let expr = self.expression(ty);
            let term = self.define(ty, expr);
            self.values.push(term);
        }
        [chain, self.values[self.values.len() - 1]].into_iter().for_each(|term| self.observe(term));
        self.values.extend(&hidden);
        self.depth += 2;
        self.statements(4);
        self.depth -= 2;
        self.values = hidden;
        Stmt::For { counter, count, body: std::mem::replace(&mut self.out, outer), site: self.site() }
    }

    /// A loop that leaves by this label after at most three steps.
    fn open_loop(&mut self, label: Label) -> Vec<Stmt> {
        let steps = self.kernel.new_var(Type::U32);
        let [zero, one, three] = [0u32, 1, 3].map(|number| self.constant(number));
        let mut body = self.block(false);
        let before = self.kernel.define(&mut body, Type::U32, Expr::Get(steps));
        let after = self.kernel.define(&mut body, Type::U32, Expr::Binary(BinaryOp::Add, before, one));
        let condition = self.kernel.define(&mut body, Type::Bool, Expr::Compare(CompareOp::Lt, after, three));
        body.extend([
            Stmt::Set(steps, after),
            Stmt::If { condition, then: Vec::new(), otherwise: vec![Stmt::Break(label)] },
        ]);
        vec![Stmt::Set(steps, zero), Stmt::Loop { body, site: self.site() }]
    }
}
