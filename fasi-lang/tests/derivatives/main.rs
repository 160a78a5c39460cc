//! Derived kernels, on the reference interpreter.

mod control;
mod rules;
mod squares;
mod subject;
mod tape;
