//! The instructions for each expression.

use super::registers::{bits, immediate, typed};
use super::statements::Printer;
use fasi_lang::ir::{BinaryOp, CompareOp, Expr, Input, Launch, Scalar, Type, UnaryOp, Value};

/// The last instruction of an expression, less its destination.
type Instruction = (String, String);

impl Printer<'_> {
    pub fn expression(&mut self, value: Value, expr: Expr) {
        let ty = self.ty(value);
        let (opcode, operands) = match expr {
            Expr::Unary(op, a) => self.unary(op, a),
            Expr::Binary(op, a, b) => self.binary(op, a, b),
            Expr::Compare(op, a, b) => self.compare(op, a, b),
            Expr::Fma(a, b, c) => (format!("fma.rn.{}", typed(ty)), self.operands(&[a, b, c])),
            Expr::Select(condition, a, b) if ty == Type::Bool => {
                let [condition, a, b] = [condition, a, b].map(|value| self.register(value));
                let first = self.temporary(ty, "and.pred", format!("{condition}, {a}"));
                let negated = self.temporary(ty, "not.pred", condition);
                let second = self.temporary(ty, "and.pred", format!("{negated}, {b}"));
                ("or.pred".to_owned(), format!("{first}, {second}"))
            }
            Expr::Select(condition, a, b) => (format!("selp.{}", typed(ty)), self.operands(&[a, b, condition])),
            Expr::Cast(a) => self.cast(a, ty),
            Expr::Bitcast(a) => (format!("mov.{}", bits(ty)), self.register(a).to_string()),
            Expr::Math(math, ..) => {
                let arguments: Vec<String> =
                    expr.operands().map(|argument| self.register(argument).to_string()).collect();
                (format!("mov.{}", typed(ty)), self.call(math, ty, &arguments).to_string())
            }
            Expr::Get(var) => (format!("mov.{}", typed(ty)), self.var(var).to_string()),
            Expr::Input(Input::Launch(launch)) => self.input(launch, ty),
            Expr::Input(_) | Expr::Load(..) | Expr::Len(_) | Expr::Lanes(_) => unreachable!("linking removes these"),
        };
        if let Expr::Cast(narrow) = expr
            && (self.ty(narrow), ty) == (Type::U32, Type::U64)
        {
            let narrow = self.register(narrow);
            self.narrow.insert(value, narrow);
        }
        let result = self.target(value);
        self.line(format_args!("{opcode} {result}, {operands}"));
    }

    fn operands(&mut self, values: &[Value]) -> String {
        values.iter().map(|value| self.operand(*value)).collect::<Vec<_>>().join(", ")
    }

    fn input(&mut self, launch: Launch, ty: Type) -> Instruction {
        let special = |register: &str| ("mov.u32".to_owned(), register.to_owned());
        match launch {
            Launch::Thread => special("%tid.x"),
            Launch::Group => special("%ctaid.x"),
            Launch::GroupSize => special("%ntid.x"),
            Launch::Argument(position) => {
                let place = format!("[{}]", self.program.arguments[position as usize].name);
                match ty {
                    Type::Bool => {
                        ("setp.ne.u32".to_owned(), format!("{}, 0", self.temporary(Type::U32, "ld.param.u32", place)))
                    }
                    _ => (format!("ld.param.{}", typed(ty)), place),
                }
            }
            Launch::HasShuffles => unreachable!("linking removes it"),
        }
    }

    fn unary(&mut self, op: UnaryOp, a: Value) -> Instruction {
        let ty = self.ty(a);
        let a = self.register(a);
        let round = |mode: &str| format!("cvt.{mode}.{0}.{0}", typed(ty));
        let opcode = match op {
            UnaryOp::Neg if ty.is_float() => format!("neg.{}", typed(ty)),
            UnaryOp::Neg => format!("neg.s{}", 8 * ty.bytes()),
            UnaryOp::Not => format!("not.{}", bits(ty)),
            UnaryOp::Abs => format!("abs.{}", typed(ty)),
            UnaryOp::Sqrt => format!("sqrt.rn.{}", typed(ty)),
            UnaryOp::Floor => round("rmi"),
            UnaryOp::Ceil => round("rpi"),
            UnaryOp::Trunc => round("rzi"),
            UnaryOp::RoundTiesEven => round("rni"),
            UnaryOp::CountOnes => format!("popc.{}", bits(ty)),
            UnaryOp::LeadingZeros => format!("clz.{}", bits(ty)),
        };
        if matches!(op, UnaryOp::CountOnes | UnaryOp::LeadingZeros) && ty.is_wide() {
            return ("cvt.u64.u32".to_owned(), self.temporary(Type::U32, opcode, a).to_string());
        }
        (opcode, a.to_string())
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Instruction {
        let ty = self.ty(a);
        let arithmetic = |name: &str| format!("{name}{}.{}", if ty.is_float() { ".rn" } else { "" }, typed(ty));
        let opcode = match op {
            BinaryOp::Add => arithmetic("add"),
            BinaryOp::Sub => arithmetic("sub"),
            BinaryOp::Mul => arithmetic(if ty.is_float() { "mul" } else { "mul.lo" }),
            BinaryOp::Div => arithmetic("div"),
            BinaryOp::Rem => arithmetic("rem"),
            BinaryOp::And => format!("and.{}", bits(ty)),
            BinaryOp::Or => format!("or.{}", bits(ty)),
            BinaryOp::Xor => format!("xor.{}", bits(ty)),
            BinaryOp::Shl => format!("shl.{}", bits(ty)),
            BinaryOp::Shr => arithmetic("shr"),
            // PTX takes the sign first.
            BinaryOp::CopySign => return (format!("copysign.{}", typed(ty)), self.operands(&[b, a])),
        };
        // A distance is always 32 bits.
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr)
            && self.ty(b).is_wide()
            && self.routine.kernel[b].constant.is_none()
        {
            let a = self.operand(a);
            let b = self.register(b);
            return (opcode, format!("{a}, {}", self.temporary(Type::U32, "cvt.u32.u64", b)));
        }
        (opcode, self.operands(&[a, b]))
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Instruction {
        let ty = self.ty(a);
        if ty == Type::Bool {
            let mut a = self.register(a);
            let b = self.register(b);
            if op != CompareOp::Ne {
                a = self.temporary(ty, "not.pred", a);
            }
            let name = match op {
                CompareOp::Eq | CompareOp::Ne => "xor",
                CompareOp::Lt => "and",
                CompareOp::Le => "or",
            };
            return (format!("{name}.pred"), format!("{a}, {b}"));
        }
        let name = match op {
            CompareOp::Eq => "eq",
            // NaN differs from everything.
            CompareOp::Ne if ty.is_float() => "neu",
            CompareOp::Ne => "ne",
            CompareOp::Lt => "lt",
            CompareOp::Le => "le",
        };
        (format!("setp.{name}.{}", typed(ty)), self.operands(&[a, b]))
    }

    fn cast(&mut self, a: Value, to: Type) -> Instruction {
        let from = self.ty(a);
        let a = self.register(a);
        let convert = |rounding: &str| format!("cvt{rounding}.{}.{}", typed(to), typed(from));
        let opcode = match (from.is_float(), to.is_float()) {
            _ if from == to => format!("mov.{}", typed(to)),
            _ if from == Type::Bool => {
                let [one, zero] = [1u32, 0].map(|number| immediate(Scalar::from(number).cast(to)));
                return (format!("selp.{}", typed(to)), format!("{one}, {zero}, {a}"));
            }
            (true, false) => {
                // It saturates as Rust does, but some pairs of types turn NaN into the least integer.
                let converted = self.temporary(to, convert(".rzi"), a);
                let is_nan = self.temporary(Type::Bool, format!("setp.nan.{}", typed(from)), format!("{a}, {a}"));
                return (format!("selp.{}", typed(to)), format!("0, {converted}, {is_nan}"));
            }
            (true, true) if to.is_wide() => convert(""),
            (_, true) => convert(".rn"),
            (false, false) if from.is_wide() == to.is_wide() => format!("mov.{}", bits(to)),
            (false, false) => convert(""),
        };
        (opcode, a.to_string())
    }
}
