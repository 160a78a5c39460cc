//! The objective, its test case, and calls of helpers and closures.

use super::Generator;
use super::fold::fold;
use super::scope::Scope;
use super::types::{I32, Ty};

/// The length of `x`.
pub const DIMS: usize = 4;
/// The length of `data`.
pub const DATA_LEN: usize = 5;
/// How many statements follow the objective's first variables.
const TOP_STATEMENTS: u32 = 4;
/// After this many statements inside one of those, no more blocks are opened.
const NESTED_STATEMENTS: u32 = 6;

impl Generator {
    pub fn objective(&mut self) -> String {
        let real = self.real.clone();
        // An `f32` holds only 24 bits exactly.
        let result = format!("((hash ^ (hash >> 24)) & 0xff_ffff) as {real}");
        self.allow_jump(format!("return {result}"));
        let mut body: String = (0..4).map(|_| self.declaration()).collect();
        // Each gets its own allowance, or the first would often take it all.
        for _ in 0..TOP_STATEMENTS {
            self.statements_left = NESTED_STATEMENTS;
            body += &self.statement();
        }
        body += &self.fold_from(0);
        format!("pub fn cost(x: &[{real}], data: &[{I32}]) -> {real} {{\nlet mut hash = 1u32;\n{body}{result}\n}}\n")
    }

    pub fn case(&mut self) -> String {
        let data: Vec<_> = (0..DATA_LEN).map(|_| self.literal(&I32)).collect();
        let bounds: [_; DIMS] =
            ["-1.0..=1.0", "0.0..=9.0", "-300.0..=300.0", self.word("-7e4..=7e4 -5e9..=5e9 -2e19..=2e19")];
        let bounds = bounds.join(", ");
        let data = data.join(", ");
        format!("fasi_testing::case! {{\nbounds: [{bounds}],\ndata: {{ data: &[{data}] }},\nexact: true,\n}}\n")
    }

    /// Writes a helper that changes a place through `&mut`, and calls it.
    pub fn helper_call(&mut self) -> Option<String> {
        let target = self.place(|place| place.is_mutable)?;
        let name = self.fresh("helper");
        let ty = self.copy_type(1);
        let (argument, is_uniform) = self.maybe_uniform(|this| this.expr(&ty, 1));
        let body = self.scoped(|this| {
            this.scope = Scope { nesting: this.scope.nesting, ..Scope::default() };
            this.declare("argument", &ty, false, is_uniform);
            this.declare("(*target)", &target.ty, true, target.is_uniform);
            this.callee_body()
        });
        let parameters = format!("x: &[{}], data: &[{I32}], argument: {ty}, target: &mut {}", self.real, target.ty);
        self.items += &format!("fn {name}({parameters}) -> u32 {{\nlet mut hash = 2u32;\n{body}}}\n");
        Some(format!("hash ^= {name}(x, data, {argument}, &mut {});\n", target.text))
    }

    /// Defines a closure that changes what it captures, and calls it twice, once in a branch.
    pub fn closure_calls(&mut self) -> String {
        let name = self.fresh("closure");
        let ty = self.copy_type(1);
        // These come first because the closure borrows what they read.
        let first = self.expr(&ty, 1);
        let second = self.expr(&ty, 1);
        let condition = self.condition();
        let (parameter, body) = self.scoped(|this| (this.bind(&ty, false), this.callee_body()));
        let inputs = self.fresh("inputs");
        let output = self.fresh("output");
        format!(
            "let {inputs} = ({first}, {second}, {condition});\n\
             let mut {name} = |{parameter}: {ty}| -> u32 {{\n{body}}};\n\
             let {output} = {name}({inputs}.0) ^ if {inputs}.2 {{ {name}({inputs}.1) >> 1 }} else {{ 0 }};\n{}",
            fold(&output, &Ty::Int("u32"))
        )
    }

    fn callee_body(&mut self) -> String {
        self.scope.jumps.clear();
        self.allow_jump("return hash".to_owned());
        format!("{}hash\n", self.block())
    }
}
