//! Fits a model to data, and says how well the data determine its parameters.
//!
//! A whole descent is one kernel, so each SIMD lane or GPU thread can have its own start or its own data set. A global fit
//! hands the same loss to an ordinary search, and then finishes what that finds in those lanes.

// Each module uses only those above it.
mod templates;

mod loss;
mod model;

mod plan;

mod data_set;

mod lanes;

mod result;

mod solve;

mod batch;

mod builder;

pub use builder::{Each, Fitter, fit, fit_each, fit_residuals};
pub use data_set::DataSet;
pub use loss::Loss;
pub use model::{Form, Model, model};
pub use result::{Curve, Fit, Rival, Standing};
