//! Arithmetic, methods and casts, kept clear of panics and of bits that Rust leaves open.

use super::Generator;
use super::types::{Ty, U32};

impl Generator {
    /// A small number, or one at an edge of some type.
    pub fn literal(&mut self, ty: &Ty) -> String {
        match (ty, self.below(6)) {
            (Ty::Float(_), 0) => format!("{ty}::{}", self.word("NAN INFINITY NEG_INFINITY MAX MIN_POSITIVE EPSILON")),
            (Ty::Float(_), 1) => {
                let edge = self.word("1e-40 255.5 32768.0 8388607.5 2147483648.0 4294967296.0 9223372036854775808.0");
                format!("({}{edge}{ty})", self.pick(&["", "-"]))
            }
            (Ty::Float(_), _) => format!("({}{ty})", self.word("0.0 -0.0 1.0 -1.0 2.0 0.5 -2.5 0.1 3.0 100.0")),
            (_, 0) => format!("{ty}::{}", self.word("MIN MAX")),
            (_, 1) => format!("({:#x}{:08x}u64 as {ty})", self.rng.u32(), self.rng.u32()),
            (_, 2) if ty.is_signed_integer() => format!("(-{}{ty})", self.word("1 1 2 7 64")),
            _ => format!("{}{ty}", self.word("0 1 1 2 3 4 7 8 31 32 100")),
        }
    }

    pub fn integer(&mut self, ty: &Ty, depth: u32) -> String {
        let form = self.below(16);
        if form < 3 {
            return self.cast(ty, depth);
        }
        let a = self.expr(ty, depth);
        match form {
            3..=6 => format!("({a} {} {})", self.word("+ - * & | ^"), self.expr(ty, depth)),
            7 | 8 => {
                let distance = self.integer_type();
                format!("({a} {} {})", self.word("<< >>"), self.expr(&distance, depth))
            }
            9 | 10 => self.division(&a, ty, depth),
            11 | 12 => {
                let method = self.word(
                    "min max midpoint abs_diff wrapping_add wrapping_sub wrapping_mul \
                     saturating_add saturating_sub saturating_mul",
                );
                format!("({a}.{method}({}) as {ty})", self.expr(ty, depth))
            }
            13 => {
                let method = self.word("rotate_left rotate_right wrapping_shl wrapping_shr wrapping_pow");
                format!("{a}.{method}({})", self.expr(&U32, depth))
            }
            14 if ty.is_signed_integer() => match self.below(3) {
                0 => format!("(-{a})"),
                _ => format!("({a}.{}() as {ty})", self.word("wrapping_abs signum unsigned_abs is_negative")),
            },
            14 => format!("(({a} | 1).{}() as {ty})", self.word("isqrt ilog2 is_power_of_two")),
            _ if self.one_in(4) => format!("(!{a})"),
            _ => {
                let method = self.word("count_ones count_zeros leading_zeros trailing_zeros wrapping_neg");
                format!("({a}.{method}() as {ty})")
            }
        }
    }

    fn division(&mut self, dividend: &str, ty: &Ty, depth: u32) -> String {
        let method = self.word("div_euclid rem_euclid");
        let operator = self.word("/ %");
        match self.below(4) {
            0 => format!("({dividend} {operator} {})", self.word("1 2 3 7 8 10 64 127")),
            // Setting one bit and clearing another rules out 0 and -1.
            1 => format!("({dividend} {operator} (({} | 2) & !4))", self.expr(ty, depth)),
            2 => format!("{dividend}.{method}(({} | 1) & !2)", self.expr(ty, depth)),
            // Lanes that skip this division must not trap in it.
            _ => format!(
                "(match ({dividend}, {}) {{ (n, d) if d > 0 => n {operator} d, (n, _) => n }})",
                self.expr(ty, depth)
            ),
        }
    }

    pub fn float(&mut self, bits: u32, depth: u32) -> String {
        let ty = &Ty::Float(bits);
        let form = self.below(18);
        if form < 3 {
            return self.cast(ty, depth);
        }
        let a = self.expr(ty, depth);
        match form {
            3..=9 => format!("({a} {} {})", self.word("+ + - - * * / / %"), self.expr(ty, depth)),
            10..=12 => {
                let method = self.word("abs sqrt floor ceil trunc round round_ties_even fract recip signum next_up");
                format!("{a}.{method}()")
            }
            13 => format!("{a}.mul_add({}, {})", self.expr(ty, depth), self.leaf(ty)),
            // Adding zero hides which of two zeros was chosen.
            14 => format!("({a}.{}({}) + 0.0)", self.word("min max"), self.expr(ty, depth)),
            15 => format!("{a}.copysign(tame_{ty}({}))", self.expr(ty, depth)),
            16 => format!("(-{a})"),
            _ if self.one_in(2) => format!("{a}.clamp(-2.5, 100.0)"),
            _ => format!(
                "tame_{ty}({ty}::from_bits(tame_{ty}({a}).to_bits().rotate_left({})))",
                self.count(64) + " as u32"
            ),
        }
    }

    fn cast(&mut self, to: &Ty, depth: u32) -> String {
        let from = match self.below(7) {
            0 if matches!(to, Ty::Int(_)) => Ty::Bool,
            0..=3 => self.float_type(),
            _ => self.integer_type(),
        };
        format!("({} as {to})", self.expr(&from, depth))
    }
}
