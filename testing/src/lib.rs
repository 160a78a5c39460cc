//! The conformance suite. A platform enrols with one line: `conformance_suite!(name, platform)`.

#[macro_use]
pub mod case;
pub mod conformance;
pub mod corpus;
