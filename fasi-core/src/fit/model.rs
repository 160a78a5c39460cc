//! A model with its data.

use crate::outcome::{Error, require};
use crate::problem::{Body, BoundKernel, Objective};
use crate::real::Real;
use fasi_lang::Outputs;
use std::borrow::Cow;
use std::fmt;

/// A function that predicts the rows of a table from some parameters, with its own copy of what it reads of the table.
///
/// [`#[model]`](macro@crate::model) makes one, and [`fit`](super::fit) fits it.
#[derive(Clone)]
pub struct Model<T: Real> {
    pub(super) kernel: BoundKernel<T>,
    pub(super) form: Form,
    /// The data columns that may have a number for each row.
    pub(super) row_columns: Cow<'static, [usize]>,
    /// The names of the parameters, if its source gives them.
    pub(super) names: &'static [&'static str],
}

/// What one call of a model's kernel gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The prediction for one row.
    Row,
    /// Every row's prediction.
    List,
    /// Every residual.
    Residuals,
    /// The sum of the squares of the residuals.
    Squares,
}

impl Form {
    /// Whether there are observations to compare it with.
    pub(super) fn predicts(self) -> bool {
        matches!(self, Form::Row | Form::List)
    }
}

/// What generated code calls, with an objective that it has loaded.
pub fn model<T: Real>(
    loaded: &Objective<'_, T>,
    form: Form,
    row_columns: &'static [usize],
    names: &'static [&'static str],
) -> Model<T> {
    let Body::Kernel(kernel) = loaded.body() else { unreachable!("loading makes an objective a kernel") };
    Model { kernel: kernel.clone(), form, row_columns: row_columns.into(), names }
}

impl<T: Real> Model<T> {
    /// The residuals of an objective that returns them in a `Vec`, or that adds up their squares itself.
    ///
    /// It fails for a closure, and for an objective with constraints or with several values.
    pub fn residuals_of(objective: &Objective<'_, T>) -> Result<Model<T>, Error> {
        let Body::Kernel(kernel) = objective.body() else {
            return Err(Error::input(
                "a fit needs the source of its function, so annotate that in place of the closure",
            ));
        };
        require!(
            kernel.outputs == Outputs::VALUE && !objective.is_unmeasured(),
            "a fit takes no constraints, and only one objective"
        );
        Ok(Model::of_kernel(kernel.clone(), Form::Squares, Vec::new()))
    }

    /// From a function that was translated at run time.
    #[doc(hidden)]
    pub fn of_kernel(kernel: BoundKernel<T>, form: Form, row_columns: Vec<usize>) -> Model<T> {
        Model { kernel, form, row_columns: row_columns.into(), names: &[] }
    }

    /// The number of parameters, if the function takes an array and so fixes it.
    pub fn dims(&self) -> Option<usize> {
        Objective::from(self.kernel.clone()).dims()
    }

    /// Whether both are the same function, with whatever data.
    pub(super) fn is_like(&self, other: &Model<T>) -> bool {
        self.kernel.program.is(&other.kernel.program) && self.form == other.form
    }
}

impl<T: Real> fmt::Debug for Model<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model(from {})", self.kernel.file)
    }
}
