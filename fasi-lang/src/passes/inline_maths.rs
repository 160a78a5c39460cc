//! Replaces calls of the maths library with the functions' own code.

use super::size;
use crate::ir::builder::{Builder, absorb, rewrite, rewrite_block};
use crate::ir::{Expr, Home, Kernel, MathFn, Stmt, Type, Value};

/// Inlines every call but those of the cold functions, or stops once that has added more than `most` statements.
///
/// `library` gives a function's kernel, whose member buffers are its arguments and then its result.
pub fn inline_maths(kernel: &mut Kernel, library: fn(MathFn, Type) -> &'static Kernel, most: usize) {
    let mut added = 0;
    loop {
        let before = added;
        rewrite(kernel, |builder, stmt| match stmt {
            Stmt::Let(value, expr @ Expr::Math(function, ..)) if !function.is_cold() && added <= most => {
                let callee = library(function, builder.ty(value));
                added += size(&callee.body);
                inline(builder, callee, &Vec::from_iter(expr.operands()), value);
            }
            _ => builder.out.push(stmt),
        });
        // A function may call another.
        if added == before {
            return kernel.verify_after("`inline_maths`");
        }
    }
}

fn inline(builder: &mut Builder<'_>, callee: &Kernel, arguments: &[Value], value: Value) {
    let first_array = builder.kernel.arrays.len();
    let mut body = absorb(builder.kernel, callee);
    let result = builder.kernel.new_var(builder.ty(value));
    rewrite_block(builder.kernel, &mut body, |builder, mut stmt| {
        let buffer = stmt.array_mut().and_then(|array| match builder.kernel[*array].home {
            Home::Member(buffer) => Some(buffer),
            _ => None,
        });
        match (stmt, buffer) {
            (Stmt::Let(parameter, _), Some(position)) => builder.alias(parameter, arguments[position]),
            (Stmt::Store { value, .. }, Some(_)) => builder.out.push(Stmt::Set(result, value)),
            // The library's indices are always within its tables.
            (Stmt::Check { .. }, _) => {}
            (stmt, _) => builder.out.push(stmt),
        }
    });
    // Its buffers are not the caller's, and nothing names them any more.
    for array in builder.kernel.arrays[first_array..].iter_mut().filter(|array| matches!(array.home, Home::Member(_))) {
        array.home = Home::Table(Vec::new());
    }
    builder.out.append(&mut body);
    builder.out.push(Stmt::Let(value, Expr::Get(result)));
}
