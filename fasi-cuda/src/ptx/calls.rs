//! Calls of the maths library. `ptxas` inlines none, and a call costs registers and time.

use super::registers::Register;
use super::statements::Printer;
use fasi_lang::group::Space;
use fasi_lang::ir::{MathFn, Type};
use fasi_lang::passes::size;

/// A longer function is inlined only into another, so that a call never needs a stack.
const LONGEST_INLINED: usize = 150;

impl Printer<'_> {
    /// Gives the register that holds the result.
    pub fn call(&mut self, math: MathFn, ty: Type, arguments: &[String]) -> Register {
        let function = self.program.functions.iter().find(|function| (function.math, function.ty) == (math, ty));
        let (function, routine) =
            function.map(|function| (function, &function.routine)).expect("linking gathers what is called");
        let is_worthwhile = !self.is_entry || (!math.is_cold() && size(&routine.kernel.body) <= LONGEST_INLINED);
        let has_arrays = routine.memories.iter().any(|memory| matches!(memory.space, Space::Private(_)));
        if has_arrays || !is_worthwhile {
            let result = self.registers.take(ty);
            self.line(format!("call ({result}), {}, ({})", routine.name, arguments.join(", ")));
            self.called.insert(&routine.name);
            return result;
        }
        self.bare(format_args!("// {}", routine.name));
        self.within(routine, |this| {
            this.start(
                &function.parameters.iter().copied().zip(arguments.iter().map(String::as_str)).collect::<Vec<_>>(),
            );
            this.block(&routine.kernel.body);
            this.var(function.result)
        })
    }
}
