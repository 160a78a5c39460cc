//! The conformance suite. A platform enrols with one line: `conformance_suite!(name, platform)`.

#[macro_use]
pub mod case;
pub mod conformance;
pub mod corpus;
pub mod reference;

/// The manual's examples, run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/library.md")]
    mod library {}
    #[doc = include_str!("../../docs/language.md")]
    mod language {}
    #[doc = include_str!("../../docs/devices.md")]
    mod devices {}
    #[doc = include_str!("../../docs/fpga.md")]
    mod fpga {}
}
