//! The macro that gives an objective of the corpus its checks.

/// Defines `show(visitor)`, `check(platform)` and `check_gradients(adapt)` for the file's `model::cost`.
#[macro_export]
macro_rules! case {
    (bounds: $bounds:expr, data: { $($name:ident: $value:expr),* $(,)? }, exact: $exact:expr, $(stochastic: $stochastic:tt,)?) => {
        fn case() -> $crate::case::Case {
            $crate::case::Case { name: module_path!(), bounds: $bounds.into_iter().collect(), exact: $exact }
        }

        /// Shows the objective to a visitor, with its data.
        pub fn show(visitor: &mut impl $crate::case::Visitor) {
            visitor.visit(&case(), model::cost::objective($($value),*));
        }

        /// Compares the derivatives of the kernel, as `adapt` leaves it.
        pub fn check_gradients(adapt: fn(&mut $crate::Kernel)) -> $crate::gradients::Tally {
            case().check_gradients(&model::cost::objective($($value),*), adapt)
        }

        /// Panics unless the platform agrees with the untouched function.
        pub fn check(platform: &$crate::AnyPlatform) {
            case().check(platform, &model::cost::objective($($value),*), |x, _rng| {
                #[allow(clippy::useless_conversion, reason = "the candidate may be an array")]
                model::cost(x.try_into().expect("the bounds fit the candidate"), $($value,)* $({ let _ = $stochastic; _rng })?)
            });
        }
    };
}
