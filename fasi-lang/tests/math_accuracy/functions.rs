//! The functions under test, each with its references and its worst known input.

use fasi_lang::math::*;

/// A multi-precision binary float.
pub type Big = dashu_float::FBig<dashu_float::round::mode::HalfEven, 2>;

/// A function of two arguments; those of one ignore the second.
pub struct Function {
    pub name: &'static str,
    pub single: fn(f32, f32) -> f32,
    pub double: fn(f64, f64) -> f64,
    /// The reference for `single`, and for the special cases of `double`.
    pub std: fn(f64, f64) -> f64,
    /// The reference for `double`.
    pub precise: fn(&Big, &Big) -> Big,
    pub hardest_f32: (f32, f32),
    pub hardest_f64: (f64, f64),
}

impl Function {
    pub fn is_binary(&self) -> bool {
        matches!(self.name, "pow" | "atan2" | "hypot")
    }
}

macro_rules! unary {
    ($name:ident, $single:ident, $double:ident, $precise:expr, $hard32:expr, $hard64:expr) => {
        Function {
            name: stringify!($name),
            single: |x, _| $single(x),
            double: |x, _| $double(x),
            std: |x, _| x.$name(),
            precise: |x, _| ($precise as fn(&Big) -> Big)(x),
            hardest_f32: ($hard32, 0.0),
            hardest_f64: ($hard64, 0.0),
        }
    };
}

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    unary!(sin, sin_f32, sin_f64, Big::sin, 463.40918, 38427490.224993855),
    unary!(cos, cos_f32, cos_f64, Big::cos, 4373.042, 1649073.694992797),
    unary!(tan, tan_f32, tan_f64, Big::tan, 2.3597362, -1051.6576979099407),
    unary!(asin, asin_f32, asin_f64, Big::asin, 0.53395313, 0.5075175991697939),
    unary!(acos, acos_f32, acos_f64, Big::acos, 0.5981994, 0.5534396219136188),
    unary!(atan, atan_f32, atan_f64, Big::atan, 0.51109296, -0.5070406323497255),
    unary!(sinh, sinh_f32, sinh_f64, Big::sinh, 8.666749, 18.372635194472604),
    unary!(cosh, cosh_f32, cosh_f64, Big::cosh, 1.7333363, -18.37060491240278),
    unary!(tanh, tanh_f32, tanh_f64, Big::tanh, 0.7602705, 0.7689639109734477),
    unary!(asinh, asinh_f32, asinh_f64, Big::asinh, 1430.8416, -1.1260527978074484),
    unary!(acosh, acosh_f32, acosh_f64, Big::acosh, 1434.0276, 1.5257303696173325),
    unary!(atanh, atanh_f32, atanh_f64, Big::atanh, 0.7612769, 0.45065600144939216),
    unary!(exp, exp_f32, exp_f64, Big::exp, 48.86541, 0.3599697554581756),
    unary!(exp2, exp2_f32, exp2_f64, |x| Big::from(2).powf(x), -126.46336, 0.5154542918374339),
    unary!(exp_m1, exp_m1_f32, exp_m1_f64, Big::exp_m1, 17.12004, 0.3496573966262516),
    unary!(ln, ln_f32, ln_f64, Big::ln, 0.69769645, 2.713879638637611),
    unary!(log2, log2_f32, log2_f64, Big::log2, 1.3929616, 0.7029563931922284),
    unary!(log10, log10_f32, log10_f64, Big::log10, 1.3243859, 1.3281021046766115),
    unary!(ln_1p, ln_1p_f32, ln_1p_f64, Big::ln_1p, 2840.746, 1.656508765396469),
    unary!(cbrt, cbrt_f32, cbrt_f64, |x| x.nth_root(3), 0.11770916, -2.9414951903430064),
    Function {
        name: "pow", single: pow_f32, double: pow_f64, std: f64::powf, precise: Big::powf,
        hardest_f32: (1.4035403, -259.2279),
        hardest_f64: (0.7012417487439653, 1996.9688103984001),
    },
    Function {
        name: "atan2", single: atan2_f32, double: atan2_f64, std: f64::atan2, precise: Big::atan2,
        hardest_f32: (-4.1202426, 16.349352),
        hardest_f64: (364228941.7751137, 722861215.6464326),
    },
    Function {
        name: "hypot", single: hypot_f32, double: hypot_f64, std: f64::hypot, precise: Big::hypot,
        hardest_f32: (0.2589318, -0.2593006),
        hardest_f64: (-3.0022317690205863e-8, -3.1035039116493324e-8),
    },
];
