//! What the prelude cannot say in Rust: single IR operations, questions about types, and storage.

use super::draft::Literal;
use super::infer::{Class, Prim, Reliance};
use super::lower::{Flow, Lowerer};
use super::read::{Through, payload_of};
use super::value::{Iter, Kind, Place, Seq, Val};
use crate::ir::{BinaryOp, CompareOp, Expr, MathFn, Type, UnaryOp, Value};
use std::rc::Rc;

/// The function that a name such as `exp` or `exp_f64` stands for.
pub fn math_named(name: &str) -> Option<MathFn> {
    let bare = [Type::F32, Type::F64].iter().find_map(|ty| name.strip_suffix(ty.name())?.strip_suffix('_'));
    MathFn::ALL.iter().copied().find(|math| math.name() == bare.unwrap_or(name))
}

impl<'a> Lowerer<'a> {
    pub fn intrinsic(&mut self, name: &str, arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        if let Some(value) = self.group_intrinsic(name, &arguments)? {
            return Ok(value);
        }
        let iter = |iter| Ok(Val::Iter(Rc::new(iter)));
        match (name, arguments.as_slice()) {
            ("counted", [len, pure, at, remainder @ ..]) => {
                let len = self.position(len.clone())?;
                let pure = self.number(pure.clone())?;
                iter(Iter::Counted {
                    len,
                    at: at.clone(),
                    pure: self.draft.fold(pure) == Some(1),
                    remainder: remainder.first().cloned(),
                })
            }
            ("pushed", [run]) => iter(Iter::Pushed { run: run.clone() }),
            ("is_counted" | "is_pure", iterators) => {
                let qualifies = |value: &Val<'a>| matches!(value, Val::Iter(iter) if matches!(**iter, Iter::Counted { pure, .. } if pure || name == "is_counted"));
                Ok(Val::Num(self.draft.truth(iterators.iter().all(qualifies))))
            }
            ("length", [Val::Iter(iter)]) | ("at", [Val::Iter(iter), _]) => match &**iter {
                Iter::Counted { len, .. } if name == "length" => Ok(Val::Num(*len)),
                Iter::Counted { at, .. } => self.call(at.clone(), vec![arguments[1].clone()]),
                Iter::Pushed { .. } => self.refuse("this iterator's length is not known in advance; use `count`"),
            },
            ("length", [seq]) => Ok(Val::Num(self.sequence(seq.clone())?.len)),
            ("item" | "part", [whole, bounds @ ..]) => self.unchecked(whole, bounds),
            ("has_items", [seq]) => {
                self.sequence(seq.clone()).map(|seq| Val::Num(self.draft.truth(seq.item.filled().is_some())))
            }
            ("lends", [iterator]) => {
                let lends = matches!(iterator, Val::Iter(iter) if matches!(**iter, Iter::Counted { pure: true, .. }))
                    && self.probe_item(iterator.clone())?.is_some_and(|item| item.holds_unique());
                Ok(Val::Num(self.draft.truth(lends)))
            }
            ("is_number" | "is_scalar", [value]) => {
                let qualifies = match self.referent(value.clone())? {
                    Val::Record(Kind::Struct(def), _) => name == "is_scalar" && def.item.ident == "Complex",
                    other => matches!(other, Val::Num(_) | Val::Outer(..)),
                };
                Ok(Val::Num(self.draft.truth(qualifies)))
            }
            ("is_range", [value]) => {
                Ok(Val::Num(self.draft.truth(matches!(value, Val::Record(Kind::Range { .. }, _)))))
            }
            ("range_ends", [Val::Record(Kind::Range { inclusive }, ends), len]) => {
                let len = self.position(len.clone())?;
                self.range_ends(ends, *inclusive, len).map(|ends| Val::tuple(ends.map(Val::Num).into()))
            }
            ("range_contains", [range, item]) => self.range_contains(range.clone(), item).map(Val::Num),
            ("some_if" | "result_if", [condition, payload]) => {
                let success = self.call_helper(if name == "some_if" { "some" } else { "ok" }, vec![payload.clone()])?;
                let Val::Variant(mut some) = success else { unreachable!("both helpers make an enum") };
                some.payloads[0] = Some(if name == "some_if" { Val::unit() } else { Val::tuple(vec![Val::unit()]) });
                let condition = self.number(condition.clone())?;
                let ty = self.draft.ty(some.tag);
                let none = self.draft.integer(0, Prim::U32);
                some.tag = self.draft.define(ty, Expr::Select(condition, some.tag, none));
                Ok(Val::Variant(some))
            }
            ("derived_order", [a, b]) => self.derived_order(a.clone(), b.clone()),
            ("push", [vec, item]) => self.push(vec.clone(), item.clone()).map(|()| Val::unit()),
            ("shorten", [vec, len]) => {
                self.position(len.clone()).and_then(|len| self.shorten(vec.clone(), len)).map(|()| Val::unit())
            }
            ("inferred_length", []) => Ok(Val::Num(self.draft.open_length(Some(self.span)))),
            ("new_vec" | "new_array", [len, make]) => {
                let len = self.position(len.clone())?;
                self.build_sequence(len, name == "new_array", |this, index| {
                    this.call(make.clone(), vec![Val::Num(index)])
                })
                .map(Val::Seq)
            }
            ("as_array", [whole, len]) => {
                let seq = self.sequence(whole.clone())?;
                let len = self.position(len.clone())?;
                Ok(Val::Seq(Seq { len, fixed: true, ..seq }).shared())
            }
            ("default_like", [value]) => self.referent(value.clone()).and_then(|value| self.default_like(value)),
            ("payload", [option]) => {
                let (place, through) = self.follow_all(Place::Named(option.clone()), Through::Value)?;
                // If it can never be `Some`, this is never looked at.
                let Some(fields) = payload_of(place, 1) else {
                    return self.numeric_intrinsic("zero", &[]).map(Val::Num);
                };
                self.field(fields, &0.into()).and_then(|payload| self.borrow(payload, through))
            }
            _ => {
                let numbers = arguments.into_iter().map(|argument| self.number(argument)).collect::<Flow<Vec<_>>>()?;
                self.numeric_intrinsic(name, &numbers).map(Val::Num)
            }
        }
    }

    /// A reference to an item or a run of items, of the same kind as the one to the whole.
    fn unchecked(&mut self, whole: &Val<'a>, bounds: &[Val<'a>]) -> Flow<Val<'a>> {
        let through = if matches!(whole, Val::Unique(_)) { Through::Unique } else { Through::Shared };
        let seq = self.sequence(whole.clone())?;
        let from = self.position(bounds[0].clone())?;
        let place = match bounds.get(1) {
            Some(to) => self.position(to.clone()).map(|to| self.slice(&seq, from, to))?,
            None => Place::Cell(self.item(&seq, from)),
        };
        self.borrow(place, through)
    }

    fn range_contains(&mut self, range: Val<'a>, item: &Val<'a>) -> Flow<Value> {
        let Val::Record(Kind::Range { inclusive }, ends) = self.referent(range)? else {
            unreachable!("only ranges call this")
        };
        let mut inside = self.draft.truth(true);
        let upper = if inclusive { CompareOp::Le } else { CompareOp::Lt };
        for (end, op, a, b) in [(&ends[0], CompareOp::Le, &ends[0], item), (&ends[1], upper, item, &ends[1])] {
            if let Val::Num(_) = end {
                let holds = self.compare(op, a.clone(), b.clone())?;
                inside = self.draft.op(BinaryOp::And, inside, holds);
            }
        }
        Ok(inside)
    }

    /// The type of a number, which a method call needs settled, as it does in Rust.
    fn settled(&mut self, number: Value) -> Flow<Prim> {
        self.draft
            .class(number)
            .only()
            .map_or_else(|| self.fail("cannot tell the type of this number; write it on the `let`"), Ok)
    }

    fn numeric_intrinsic(&mut self, name: &str, numbers: &[Value]) -> Flow<Value> {
        let unary = |this: &mut Self, op, class, x: Value| {
            this.require(x, class).map(|x| this.draft.define(this.draft.ty(x), Expr::Unary(op, x)))
        };
        let unsigned = |prim: Prim| {
            [Prim::U8, Prim::U16, Prim::U32, Prim::U64]
                .into_iter()
                .find(|other| other.bits() == prim.bits())
                .unwrap_or(prim)
        };
        Ok(match (name, numbers) {
            ("zero", []) => self.draft.integer(0, Class::NUMBER),
            ("one", []) => self.draft.integer(1, Class::NUMBER),
            // Rust starts a sum of floats from this, the one number that adding leaves alone.
            ("negative_zero", []) => self.draft.literal(Literal::Float(-0.0, -0.0), Class::NUMBER),
            ("abs", &[x]) => unary(self, UnaryOp::Abs, Class::FLOAT, x)?,
            ("sqrt", &[x]) => {
                self.rely_on(x, Reliance::Rounding);
                unary(self, UnaryOp::Sqrt, Class::FLOAT, x)?
            }
            ("floor", &[x]) => unary(self, UnaryOp::Floor, Class::FLOAT, x)?,
            ("ceil", &[x]) => unary(self, UnaryOp::Ceil, Class::FLOAT, x)?,
            ("trunc", &[x]) => unary(self, UnaryOp::Trunc, Class::FLOAT, x)?,
            ("round_ties_even", &[x]) => unary(self, UnaryOp::RoundTiesEven, Class::FLOAT, x)?,
            ("count_ones", &[x]) => unary(self, UnaryOp::CountOnes, Class::INTEGER, x)?,
            ("leading_zeros", &[x]) => unary(self, UnaryOp::LeadingZeros, Class::INTEGER, x)?,
            ("copysign", &[x, sign]) => self
                .arithmetic(BinaryOp::CopySign, Val::Num(x), Val::Num(sign))
                .and_then(|result| self.number(result))?,
            ("fma", &[a, b, c]) => self.float_operation(numbers, Expr::Fma(a, b, c))?,
            // The coefficients come lowest first.
            ("polynomial", &[x, ref lower @ .., highest]) => lower
                .iter()
                .try_rfold(highest, |sum, &next| self.float_operation(&[x, sum, next], Expr::Fma(sum, x, next)))?,
            ("is_float", &[x]) => {
                let class = self.draft.class(x);
                self.rely_on(x, Reliance::Rounding);
                // With nothing else known yet, a float is by far the likelier; a later use says if not.
                self.require(x, if class.overlaps(Class::FLOAT) { Class::FLOAT } else { Class::BITS })?;
                self.draft.truth(class.overlaps(Class::FLOAT))
            }
            ("wrapping", &[x]) => {
                self.rely_on(x, Reliance::Width);
                self.require(x, Class::INTEGER)?
            }
            ("same_type", &[like, x]) => self.same_type(like, x).map(|()| x)?,
            ("is_two", &[x]) => self.draft.truth(matches!(self.draft.literals.get(&x), Some(Literal::Float(_, 2.0)))),
            ("is_constant", &[x]) => self.draft.truth(self.draft.fold(x).is_some()),
            ("constant_power", &[base, exponent]) => {
                self.constant_power(base, self.draft.fold(exponent).unwrap_or(0).unsigned_abs())?
            }
            ("MIN" | "MAX" | "BITS" | "MIN_POSITIVE", &[x]) => {
                let prim = self.settled(x)?;
                self.limit_constant(prim, name)
                    .map_or_else(|| self.fail(format!("`{}` does not have this method", prim.name())), Ok)?
            }
            ("cast_like", &[x, like]) => self.cast(x, self.draft.ty(like))?,
            ("converted", &[x]) => {
                let inferred = self.draft.types.foreign(Class::NUMBER);
                self.cast(x, inferred)?
            }
            ("unsigned", &[x]) => self.settled(x).map(|prim| self.draft.define_as(unsigned(prim), Expr::Cast(x)))?,
            ("to_bits", &[x]) => {
                self.require(x, Class::FLOAT)?;
                self.settled(x).map(|prim| self.draft.define_as(unsigned(prim), Expr::Bitcast(x)))?
            }
            ("from_bits_like", &[bits, like]) => {
                let prim = self.require(like, Class::FLOAT).and_then(|like| self.settled(like))?;
                self.require(bits, unsigned(prim))?;
                self.draft.define_as(prim, Expr::Bitcast(bits))
            }
            _ => {
                // Only a wrong argument to one of the prelude's methods gets an intrinsic this far.
                let Some(math) = math_named(name).filter(|math| math.arity() == numbers.len()) else {
                    return self.fail("an argument of this call has the wrong type");
                };
                self.float_operation(numbers, Expr::Math(math, numbers[0], numbers.get(1).copied()))?
            }
        })
    }

    fn float_operation(&mut self, operands: &[Value], expr: Expr) -> Flow<Value> {
        let first = self.require(operands[0], Class::FLOAT)?;
        operands.iter().try_for_each(|operand| self.same_type(first, *operand))?;
        self.rely_on(first, Reliance::Rounding);
        Ok(self.draft.define(self.draft.ty(first), expr))
    }

    /// By repeated squaring, in the same order as the prelude's loop for other exponents.
    fn constant_power(&mut self, mut base: Value, mut exponent: u128) -> Flow<Value> {
        let mut power = self.draft.integer(1, Class::NUMBER);
        self.same_type(base, power)?;
        self.rely_on(base, Reliance::Rounding);
        while exponent > 0 {
            if exponent & 1 == 1 {
                power = self.draft.op(BinaryOp::Mul, power, base);
            }
            base = self.draft.op(BinaryOp::Mul, base, base);
            exponent >>= 1;
        }
        Ok(power)
    }
}
