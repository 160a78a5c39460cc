//! Turns a draft into plain IR, now that every type is known.

use super::draft::{Draft, Literal};
use super::infer::Prim;
use crate::ir::{BinaryOp, CompareOp, Expr, Kernel, MathFn, Scalar, Site, Stmt, Type, Value, walk_mut};
use std::collections::HashMap;

impl Draft {
    pub fn finish(mut self) -> syn::Result<Kernel> {
        self.check_literals()?;
        let prims: Vec<Prim> = self.value_types.iter().map(|ty| self.types.resolve(*ty)).collect();
        let mut kernel = std::mem::take(&mut self.kernel);
        for (number, (info, prim)) in kernel.values.iter_mut().zip(&prims).enumerate() {
            let value = Value(number as u32);
            info.ty = prim.held_as();
            info.constant = match self.literals.get(&value) {
                Some(Literal::Float(single, _)) if info.ty == Type::F32 => Some(Scalar::from(*single).bits),
                Some(Literal::Float(_, double)) => Some(Scalar::from(*double).cast(info.ty).bits),
                Some(Literal::Integer(number)) => Some(integer(*number, info.ty).bits),
                // The length of an array that nothing ever fills.
                None => self.open_lengths.contains_key(&value).then_some(0),
            };
        }
        for (var, ty) in kernel.vars.iter_mut().zip(&self.var_types) {
            *var = self.types.resolve(*ty).held_as();
        }
        for (array, ty) in kernel.arrays.iter_mut().zip(&self.array_types) {
            array.ty = self.types.resolve(*ty).stored_as();
        }
        let mut body: Vec<Stmt> =
            [&mut self.captures, &mut self.constants, &mut self.block].into_iter().flat_map(std::mem::take).collect();
        let mut unknown_length = None;
        walk_mut(&mut body, &mut |block| {
            for mut stmt in std::mem::take(block) {
                stmt.map_operands(|value| self.found(value));
                let blamed = stmt.operands().into_iter().find_map(|value| *self.open_lengths.get(&value)?);
                unknown_length = unknown_length.or(blamed);
                Legaliser { kernel: &mut kernel, prims: &prims, divisions: &self.divisions, out: block }.stmt(stmt);
            }
        });
        if let Some(span) = unknown_length {
            return Err(syn::Error::new(
                span,
                "cannot tell the length of this array; write its type, as in `let a: [f64; 3] = ...`",
            ));
        }
        kernel.body = body;
        Ok(kernel)
    }

    fn check_literals(&self) -> syn::Result<()> {
        for (value, span) in &self.written {
            let prim = self.types.resolve(self.ty(*value));
            if let (Some(number), Some((least, greatest))) = (self.fold(*value), prim.range())
                && number > greatest.max(-least)
            {
                return Err(syn::Error::new(
                    *span,
                    format!("this literal does not fit `{}`; give it a wider type", prim.name()),
                ));
            }
        }
        Ok(())
    }
}

fn integer(number: i128, ty: Type) -> Scalar {
    match ty {
        Type::Bool => (number != 0).into(),
        _ => Scalar::from(number as i64).cast(ty),
    }
}

/// Spells out what the IR has no operation for: narrow integers, arrays of `bool`, float `%`, and
/// the panic of integer division.
struct Legaliser<'a> {
    kernel: &'a mut Kernel,
    prims: &'a [Prim],
    divisions: &'a HashMap<Value, Site>,
    out: &'a mut Vec<Stmt>,
}

impl Legaliser<'_> {
    fn define(&mut self, ty: Type, expr: Expr) -> Value {
        self.kernel.define(self.out, ty, expr)
    }

    fn constant(&mut self, number: i128, ty: Type) -> Value {
        self.kernel.new_constant(integer(number, ty))
    }

    fn differs(&mut self, value: Value, number: i128) -> Expr {
        Expr::Compare(CompareOp::Ne, value, self.constant(number, self.kernel[value].ty))
    }

    fn stmt(&mut self, stmt: Stmt) {
        let stmt = match stmt {
            Stmt::Let(value, expr) => Stmt::Let(value, self.expr(value, expr)),
            Stmt::Store { array, index, value, mask } if self.kernel[value].ty == Type::Bool => {
                Stmt::Store { array, index, value: self.define(Type::U32, Expr::Cast(value)), mask }
            }
            other => other,
        };
        self.out.push(stmt);
    }

    fn expr(&mut self, value: Value, expr: Expr) -> Expr {
        let prim = self.prims[value.index()];
        let ty = prim.held_as();
        if let (Some(site), Expr::Binary(_, a, b), Some((least, _))) = (self.divisions.get(&value), expr, prim.range())
        {
            self.check_division(a, b, least, *site);
        }
        match expr {
            Expr::Load(..) if ty == Type::Bool => {
                let stored = self.define(Type::U32, expr);
                self.differs(stored, 0)
            }
            Expr::Binary(BinaryOp::Rem, a, b) if ty.is_float() => Expr::Math(MathFn::Fmod, a, Some(b)),
            _ if prim.bits() >= 32 => expr,
            Expr::Cast(a) if self.kernel[a].ty.is_float() => self.saturate(expr, prim),
            Expr::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, b) => {
                let modulus = self.constant((prim.bits() - 1).into(), ty);
                let distance = self.define(ty, Expr::Binary(BinaryOp::And, b, modulus));
                self.wrap(Expr::Binary(op, a, distance), prim)
            }
            Expr::Binary(..) | Expr::Unary(..) | Expr::Cast(_) => self.wrap(expr, prim),
            _ => expr,
        }
    }

    fn check_division(&mut self, a: Value, b: Value, least: i128, site: Site) {
        let [nonzero, not_least, not_minus_one] = [(b, 0), (a, least), (b, -1)].map(|(value, number)| {
            let test = self.differs(value, number);
            self.define(Type::Bool, test)
        });
        self.out.push(Stmt::Check { holds: nonzero, site });
        if least < 0 {
            let holds = self.define(Type::Bool, Expr::Binary(BinaryOp::Or, not_least, not_minus_one));
            self.out.push(Stmt::Check { holds, site });
        }
    }

    /// Keeps the low bits, extended as the type's sign says.
    fn wrap(&mut self, expr: Expr, prim: Prim) -> Expr {
        let ty = prim.held_as();
        let wide = self.define(ty, expr);
        let spare = self.constant((32 - prim.bits()).into(), ty);
        Expr::Binary(BinaryOp::Shr, self.define(ty, Expr::Binary(BinaryOp::Shl, wide, spare)), spare)
    }

    fn saturate(&mut self, cast: Expr, prim: Prim) -> Expr {
        let ty = prim.held_as();
        let (least, greatest) = prim.range().unwrap_or_default();
        let wide = self.define(ty, cast);
        let least = self.constant(least, ty);
        let greatest = self.constant(greatest, ty);
        let below = self.define(Type::Bool, Expr::Compare(CompareOp::Lt, wide, least));
        let above = self.define(Type::Bool, Expr::Compare(CompareOp::Lt, greatest, wide));
        Expr::Select(above, greatest, self.define(ty, Expr::Select(below, least, wide)))
    }
}
