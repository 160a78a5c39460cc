//! Prints a masked kernel as Rust over `fasi_core::simd`: varying values are 16 lanes wide, and
//! uniform ones are plain scalars.

use fasi_lang::ir::{
    Array, BinaryOp, CompareOp, Expr, Home, Input, LaneOp, MathFn, Scalar, Stmt, Type, UnaryOp, Value, walk,
};
use fasi_lang::passes::Masked;
use proc_macro2::TokenStream;
use std::collections::HashMap;
use std::fmt::Write;

/// With more calls than this, none is inlined: the build would be slow, and the gain is small.
const MOST_INLINED_CALLS: usize = 4;

/// The body of `fn(simd, block) -> Outcome`, which runs the kernel on each tile of a block.
pub fn block_function(masked: &Masked) -> TokenStream {
    let mut printer = Printer::new(masked, false);
    let (mut per_tile, mut fields, mut names, mut slices) = <(String, String, String, String)>::default();
    let buffers = masked
        .kernel
        .arrays
        .iter()
        .filter_map(|info| if let Home::Member(buffer) = info.home { Some(buffer + 1) } else { None });
    let buffers: String = (0..buffers.max().unwrap_or(0)).map(|buffer| format!("m{buffer},")).collect();
    printer.line(format!("let (isa, inputs, count) = (block.isa, block.inputs, block.count); let [{buffers} ..] = block.members else {{ unreachable!() }};"));
    for (number, info) in masked.kernel.arrays.iter().enumerate() {
        let ty = info.ty.name();
        match info.home {
            Home::Member(buffer) => {
                printer.line(format!("let (all{number}, width{number}) = (&mut *m{buffer}.tiles, m{buffer}.width);"));
                _ = write!(per_tile, "let a{number} = &mut all{number}[tile * width{number}..][..width{number}];");
            }
            Home::Data(column) => printer.line(format!("let a{number} = block.data[{column}].as_slice::<{ty}>();")),
            Home::Scratch => {
                let item =
                    if masked.varying.array(Array(number as u32)) { format!("Tile<{ty}>") } else { ty.to_owned() };
                _ = write!(fields, "s{number}: ::std::vec::Vec<{item}>,");
                _ = write!(names, "s{number},");
                // Through the `Vec`, each access would have to read its address and length again.
                _ = write!(slices, "let mut a{number} = &mut s{number}[..];");
            }
            Home::Table(_) => {}
        }
    }
    if !fields.is_empty() {
        printer.line(format!(
            "#[derive(Default)] struct Arrays {{ {fields} }} let Arrays {{ {names} }} = block.scratch.get(); {slices}"
        ));
    }
    printer.line(format!("for tile in 0..count.div_ceil(LANES) {{ let first = tile * LANES; {per_tile}"));
    printer.kernel();
    printer.line("} Outcome::Ok(())");
    printer.finish()
}

/// The body of a maths function of `m0` and perhaps `m1`.
pub fn value_function(masked: &Masked, ty: Type) -> TokenStream {
    let mut printer = Printer::new(masked, true);
    printer.line(format!("let (first, count) = (0, LANES); let mut result = {}::splat(simd, 0.0);", lanes_type(ty)));
    printer.kernel();
    printer.line("result");
    printer.finish()
}

pub fn lanes_type(ty: Type) -> String {
    if ty == Type::Bool { "Mask".to_owned() } else { format!("{ty:?}") }
}

fn literal(Scalar { ty, bits }: Scalar) -> String {
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F32 | Type::F64 => format!("{}::from_bits({bits:#x})", ty.name()),
        _ => format!("({bits}u64 as {})", ty.name()),
    }
}

fn snake_case(op: impl std::fmt::Debug) -> String {
    let words = format!("{op:?}")
        .chars()
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
        .collect::<String>();
    words[1..].replace("copy_sign", "copysign")
}

struct Printer<'a> {
    masked: &'a Masked,
    /// Member buffers are the arguments and the result of a function.
    by_value: bool,
    inlines_maths: bool,
    /// The operands of each `<` between floats.
    orderings: HashMap<Value, (Value, Value)>,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(masked: &'a Masked, by_value: bool) -> Self {
        let mut calls = 0;
        let mut orderings = HashMap::new();
        walk(&masked.kernel.body, &mut |stmt| match *stmt {
            Stmt::Let(_, Expr::Math(..)) => calls += 1,
            Stmt::Let(value, Expr::Compare(CompareOp::Lt, a, b)) if masked.kernel[a].ty.is_float() => {
                orderings.insert(value, (a, b));
            }
            _ => {}
        });
        Printer { masked, by_value, inlines_maths: calls <= MOST_INLINED_CALLS, orderings, text: String::new() }
    }

    fn finish(self) -> TokenStream {
        self.text.parse().expect("the printer balances its brackets")
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    fn kernel(&mut self) {
        let Masked { kernel, varying } = self.masked;
        for (number, info) in kernel.arrays.iter().enumerate() {
            if let Home::Table(elements) = &info.home {
                let elements: String =
                    elements.iter().map(|bits| literal(Scalar { ty: info.ty, bits: *bits }) + ",").collect();
                self.line(format!("let a{number}: &[{}] = const {{ &[{elements}] }};", info.ty.name()));
            }
        }
        for (number, ty) in kernel.vars.iter().enumerate() {
            let zero = literal(Scalar::zero(*ty));
            let is_varying = varying.var(fasi_lang::ir::Var(number as u32));
            self.line(format!(
                "let mut r{number} = {};",
                if is_varying { format!("{}::splat(simd, {zero})", lanes_type(*ty)) } else { zero }
            ));
        }
        self.block(&kernel.body);
    }

    fn name(&self, value: Value) -> String {
        self.masked.kernel.constant(value).map_or_else(|| format!("v{}", value.0), literal)
    }

    fn varies(&self, value: Value) -> bool {
        self.masked.varying.value(value)
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let operands: Vec<String> = stmt.operands().into_iter().map(|value| self.name(value)).collect();
            let head = self.head(stmt, &operands);
            self.line(head);
            for (arm, nested) in stmt.blocks().enumerate() {
                self.line(if arm == 0 { "{" } else { "else {" });
                self.block(nested);
                self.line("}");
            }
        }
    }

    /// A statement up to its first nested block.
    fn head(&self, stmt: &Stmt, operands: &[String]) -> String {
        let a = operands.first().map_or("", String::as_str);
        match *stmt {
            Stmt::Let(value, expr) if self.varies(value) => {
                format!("let v{} = {};", value.0, self.varying(value, expr, operands))
            }
            Stmt::Let(value, expr) => format!(
                "let v{}: {} = {};",
                value.0,
                self.masked.kernel[value].ty.name(),
                self.uniform(value, expr, operands)
            ),
            Stmt::Set(var, _) => format!("r{} = {a};", var.0),
            Stmt::Store { array, index, mask, .. } => {
                let value = &operands[1];
                let lanes = operands.get(2);
                let target = format!("a{}", array.0);
                let all = "Mask::splat(simd, true)".to_owned();
                match (self.masked.varying.array(array), self.varies(index), mask) {
                    _ if self.by_value && self.masked.kernel[array].home != Home::Scratch => match lanes {
                        Some(lanes) => format!("result = {value}.where_else({lanes}, result);"),
                        None => format!("result = {value};"),
                    },
                    (false, ..) => format!("write({target}, {a}, {value});"),
                    (true, false, None) => format!("{value}.write_row({target}, {a});"),
                    (true, false, Some(_)) => format!("{value}.blend_row({target}, {a}, {});", operands[2]),
                    (true, true, _) => format!("{value}.scatter({target}, {a}, {});", lanes.unwrap_or(&all)),
                }
            }
            Stmt::Reserve { array, site, .. } => {
                format!(
                    "match reserved(s{0}, {a}) {{ Some(all) => a{0} = all, None => return trap({1}, first, 1) }}",
                    array.0, site.0
                )
            }
            Stmt::Check { holds, site } if self.varies(holds) => {
                format!("if {a}.not().any() {{ return trap({}, first, {a}.not().to_bitmask()); }}", site.0)
            }
            Stmt::Check { site, .. } => format!("if !{a} {{ return trap({}, first, 0); }}", site.0),
            Stmt::If { .. } => format!("if {a}"),
            Stmt::For { counter, .. } => format!("for v{} in 0..{a}", counter.0),
            Stmt::Loop { .. } => "loop".to_owned(),
            Stmt::Block { label, .. } => format!("'b{}:", label.0),
            Stmt::Break(label) => format!("break 'b{};", label.0),
            Stmt::Effect { .. } => unreachable!("only devices run group code"),
        }
    }

    fn varying(&self, value: Value, expr: Expr, operands: &[String]) -> String {
        let kernel = &self.masked.kernel;
        let ty = lanes_type(kernel[value].ty);
        let [a, b, c] = three(operands);
        match expr {
            Expr::Unary(op, _) => format!("{a}.{}()", snake_case(op)),
            Expr::Binary(op, ..) => format!("{a}.{}({b})", snake_case(op)),
            Expr::Compare(op, ..) => format!("{a}.is_{}({b})", snake_case(op)),
            Expr::Fma(..) => format!("{a}.mul_add({b}, {c})"),
            Expr::Select(test, x, y) if self.orderings.get(&test) == Some(&(x, y)) => format!("{b}.if_less_than({c})"),
            Expr::Select(test, x, y) if self.orderings.get(&test) == Some(&(y, x)) => {
                format!("{b}.if_greater_than({c})")
            }
            Expr::Select(..) => format!("{b}.where_else({a}, {c})"),
            Expr::Cast(_) => format!("Cast::<{ty}<S>>::cast({a})"),
            Expr::Bitcast(_) => format!("{ty}::from_bits({a}.to_bits())"),
            Expr::Math(function, ..) => self.math(function, kernel[value].ty, operands),
            Expr::Get(var) => format!("r{}", var.0),
            Expr::Load(array, index) => {
                match (&kernel[array].home, self.masked.varying.array(array), self.varies(index)) {
                    (Home::Member(buffer), ..) if self.by_value => format!("m{buffer}"),
                    (_, true, false) => format!("{ty}::read_row(simd, a{}, {a})", array.0),
                    (_, true, true) => format!("{ty}::gather_rows(a{}, {a})", array.0),
                    _ => format!("{ty}::gather(a{}, {a})", array.0),
                }
            }
            Expr::Input(_) => "U32::counting_from(simd, inputs.member + first as u32)".to_owned(),
            Expr::Lanes(LaneOp::Occupied) => "Mask::first(simd, count - first)".to_owned(),
            Expr::Lanes(_) | Expr::Len(_) => format!("{ty}::splat(simd, {a})"),
        }
    }

    fn math(&self, function: MathFn, ty: Type, operands: &[String]) -> String {
        let symbol = function.symbol(ty);
        let x = &operands[0];
        let y = &operands[operands.len() - 1];
        match function {
            _ if function.is_cold() => format!("{x}.per_lane(scalar::{symbol})"),
            MathFn::Sin | MathFn::Cos | MathFn::Exp | MathFn::Ln if self.inlines_maths => {
                format!("inlined::{symbol}(simd, {x})")
            }
            _ => format!("{x}.call(isa, compiled::{symbol}, {y})"),
        }
    }

    fn uniform(&self, value: Value, expr: Expr, operands: &[String]) -> String {
        let ty = self.masked.kernel[value].ty;
        let [a, b, c] = three(operands);
        let name = ty.name();
        match expr {
            Expr::Unary(UnaryOp::Not, _) => format!("!{a}"),
            Expr::Unary(UnaryOp::Neg, _) if ty.is_float() => format!("-{a}"),
            Expr::Unary(UnaryOp::Neg, _) => format!("{a}.wrapping_neg()"),
            Expr::Unary(op, _) => format!("{a}.{}() as {name}", snake_case(op)),
            Expr::Binary(op, ..) => match (op, ty.is_float()) {
                (BinaryOp::And, _) => format!("{a} & {b}"),
                (BinaryOp::Or, _) => format!("{a} | {b}"),
                (BinaryOp::Xor, _) => format!("{a} ^ {b}"),
                (BinaryOp::CopySign, _) => format!("{a}.copysign({b})"),
                (_, true) => format!("::core::ops::{op:?}::{}({a}, {b})", snake_case(op)),
                (BinaryOp::Div | BinaryOp::Rem, _) => {
                    format!("if {b} == 0 {{ 0 }} else {{ {a}.wrapping_{}({b}) }}", snake_case(op))
                }
                (BinaryOp::Shl | BinaryOp::Shr, _) => format!("{a}.wrapping_{}({b} as u32)", snake_case(op)),
                _ => format!("{a}.wrapping_{}({b})", snake_case(op)),
            },
            Expr::Compare(op, ..) => {
                let sign = match op {
                    CompareOp::Eq => "==",
                    CompareOp::Ne => "!=",
                    CompareOp::Lt => "<",
                    CompareOp::Le => "<=",
                };
                format!("{a} {sign} {b}")
            }
            Expr::Fma(..) => format!("{a}.mul_add({b}, {c})"),
            Expr::Select(..) => format!("if {a} {{ {b} }} else {{ {c} }}"),
            Expr::Cast(from) if self.masked.kernel[from].ty == Type::Bool => format!("{a} as u32 as {name}"),
            Expr::Cast(_) => format!("{a} as {name}"),
            Expr::Bitcast(_) => format!("{name}::from_word({a}.to_word())"),
            // Lanes are the quicker way even to one result: the scalar code is built without FMA.
            Expr::Math(function, ..) => {
                let splats: Vec<_> =
                    operands.iter().map(|operand| format!("{}::splat(simd, {operand})", lanes_type(ty))).collect();
                format!("{}.to_tile().0[0]", self.math(function, ty, &splats))
            }
            Expr::Get(var) => format!("r{}", var.0),
            Expr::Load(array, _) => format!("read(a{}, {a})", array.0),
            Expr::Len(array) => format!("a{}.len() as u64", array.0),
            Expr::Input(Input::Member) => unreachable!("the member varies"),
            Expr::Input(input) => format!("inputs.{}", snake_case(input)),
            Expr::Lanes(LaneOp::Any(_)) => format!("{a}.any()"),
            Expr::Lanes(_) => format!("{a}.largest()"),
        }
    }
}

fn three(operands: &[String]) -> [&str; 3] {
    std::array::from_fn(|position| operands.get(position).map_or("", String::as_str))
}
