//! The maths library as functions that a program can call.

use super::legalise::legalise;
use super::{Function, Routine};
use crate::ir::builder::rewrite;
use crate::ir::{Expr, Home, Kernel, MathFn, Stmt, Type, Var, walk};
use serde::{Deserialize, Serialize};

/// The IR of every function of [`crate::math`].
#[derive(Serialize, Deserialize)]
pub struct Maths(Vec<(MathFn, Type, Kernel)>);

impl Maths {
    /// Translates the library.
    #[cfg(feature = "front")]
    pub fn translate() -> syn::Result<Maths> {
        let source = crate::front::Source::maths();
        let translate = |(math, ty): (MathFn, Type)| Ok((math, ty, source.translate_math(math, ty)?));
        let all = MathFn::ALL.iter().flat_map(|math| [(*math, Type::F32), (*math, Type::F64)]);
        all.map(translate).collect::<syn::Result<_>>().map(Maths)
    }

    /// The form in which a build script embeds it in a crate. It is not a stored format.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("writing to memory cannot fail")
    }

    /// Undoes [`Maths::encode`].
    pub fn decode(bytes: &[u8]) -> Option<Maths> {
        postcard::from_bytes(bytes).ok()
    }

    /// The functions that a kernel calls, directly or not, each before its callers.
    pub(super) fn called_by(&self, kernel: &Kernel) -> Vec<Function> {
        let mut functions = Vec::new();
        self.collect(kernel, &mut functions);
        functions
    }

    fn collect(&self, kernel: &Kernel, functions: &mut Vec<Function>) {
        walk(&kernel.body, &mut |stmt| {
            if let Stmt::Let(value, Expr::Math(math, ..)) = *stmt
                && !functions.iter().any(|known| (known.math, known.ty) == (math, kernel[value].ty))
            {
                let function = self.function(math, kernel[value].ty);
                self.collect(&function.routine.kernel, functions);
                functions.push(function);
            }
        });
    }

    fn function(&self, math: MathFn, ty: Type) -> Function {
        let (.., kernel) = self.0.iter().find(|known| (known.0, known.1) == (math, ty)).expect("the library is whole");
        let mut routine = Routine { name: math.symbol(ty), kernel: kernel.clone(), memories: Vec::new() };
        legalise(&mut routine, None);
        // Only now, since the passes would take variables that nothing else touches for dead.
        let mut parameters: Vec<Var> = (0..=math.arity()).map(|_| routine.kernel.new_var(ty)).collect();
        rewrite(&mut routine.kernel, |builder, mut stmt| {
            let var = stmt.array_mut().and_then(|array| match builder.kernel[*array].home {
                Home::Member(buffer) => Some(parameters[buffer]),
                _ => None,
            });
            builder.out.push(match (stmt, var) {
                (Stmt::Let(value, _), Some(var)) => Stmt::Let(value, Expr::Get(var)),
                (Stmt::Store { value, .. }, Some(var)) => Stmt::Set(var, value),
                (stmt, _) => stmt,
            });
        });
        routine.verify_linked_after("making a function of the maths");
        let result = parameters.pop().expect("there is one more than the arity");
        Function { math, ty, routine, parameters, result }
    }
}
