//! Makes all that follows from the list of algorithms.

use super::BuiltIn;
use super::definition::Method;
use crate::outcome::Error;
use crate::real::Real;
use crate::sealed::Sealed;

/// An algorithm with its settings. It is sealed; [`algorithm`](crate::algorithm) makes one of your own.
pub trait Algorithm: Sealed {
    /// Checks the settings, and says what is to be run.
    #[doc(hidden)]
    fn method<T: Real>(&self) -> Result<Method<T>, Error>;

    /// Itself, if every FASI has it.
    #[doc(hidden)]
    fn built_in(&self) -> Option<BuiltIn>;
}

/// A built-in algorithm as the command line names it.
#[derive(Clone, Copy)]
pub struct Preset {
    /// Its name.
    pub name: &'static str,
    /// Other names for it.
    pub aliases: &'static [&'static str],
    /// The algorithm, with the settings that its name implies.
    pub algorithm: BuiltIn,
}

/// Declares each algorithm's module, exports its types, and makes it an [`Algorithm`] and a variant of `BuiltIn`.
macro_rules! register {
    ($($module:ident: $algorithm:ident $(, $other:ident)*;)*) => {
        $(mod $module;)*

        /// Every algorithm, with the types of its settings.
        pub mod exports {
            $(pub use super::$module::{$algorithm $(, $other)*};)*
        }

        /// An algorithm that every FASI has, with its settings.
        #[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
        #[allow(missing_docs, reason = "each variant is named after its algorithm")]
        pub enum BuiltIn {
            $($algorithm($module::$algorithm)),*
        }

        const _: () = {
            use $crate::outcome::Error;
            use $crate::real::Real;
            use $crate::sealed::Sealed;
            use definition::Definition;

            impl BuiltIn {
                /// Every algorithm in every form that has a name.
                pub fn presets() -> Vec<Preset> {
                    let mut all = Vec::new();
                    $(for (names, algorithm) in <$module::$algorithm as Definition>::presets() {
                        all.push(Preset { name: names[0], aliases: &names[1..], algorithm: BuiltIn::$algorithm(algorithm) });
                    })*
                    all
                }

                /// Takes its settings by name.
                pub fn configure(self, options: &mut dyn Options) -> Result<BuiltIn, Error> {
                    match self {
                        $(BuiltIn::$algorithm(algorithm) => algorithm.configure(options).map(BuiltIn::$algorithm)),*
                    }
                }
            }

            impl Sealed for BuiltIn {}

            impl Algorithm for BuiltIn {
                fn method<T: Real>(&self) -> Result<Method<T>, Error> {
                    match self {
                        $(BuiltIn::$algorithm(algorithm) => Definition::method(algorithm)),*
                    }
                }

                fn built_in(&self) -> Option<BuiltIn> {
                    Some(*self)
                }
            }

            $(
                impl Sealed for $module::$algorithm {}

                impl Algorithm for $module::$algorithm {
                    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
                        Definition::method(self)
                    }

                    fn built_in(&self) -> Option<BuiltIn> {
                        Some(BuiltIn::$algorithm(*self))
                    }
                }
            )*
        };
    };
}
pub(super) use register;
