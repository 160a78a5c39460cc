//! Evaluating points that the host has chosen.

use crate::adapt::one_output;
use crate::objective::{Body, Bound};
use crate::{Error, Real};
use fasi_lang::Inputs;

/// A platform's code and memory for one objective.
pub trait Evaluate<T: Real>: Send {
    /// Evaluates consecutive members. Their positions lie one after another, and so do their outputs.
    fn evaluate(
        &mut self,
        objective: &Body<'_, T>,
        positions: &[T],
        inputs: Inputs,
        outputs: &mut [T],
    ) -> Result<(), Error>;
}

/// The same on a platform whose kernels give one number.
pub trait EvaluateOne<T: Real>: Send + 'static {
    /// `is_new` says that the data differs from the last call's, though not in its lengths.
    fn evaluate(
        &mut self,
        objective: &Bound<T>,
        is_new: bool,
        positions: &[T],
        inputs: Inputs,
    ) -> Result<Vec<T>, Error>;
}

struct OutputByOutput<T: Real, E> {
    /// For an objective with several outputs, the kernel that gives any one of them.
    chooser: Option<Bound<T>>,
    inner: E,
    is_new: bool,
}

/// Makes an evaluator that takes a pass for each output.
pub fn one_output_at_a_time<T: Real, E: EvaluateOne<T>>(
    objective: &Body<'_, T>,
    build: impl FnOnce(&Bound<T>) -> Result<E, Error>,
) -> Result<Box<dyn Evaluate<T>>, Error> {
    let objective = objective.kernel()?;
    let chooser = (objective.outputs.count() > 1).then(|| one_output(objective));
    Ok(Box::new(OutputByOutput { inner: build(chooser.as_ref().unwrap_or(objective))?, chooser, is_new: true }))
}

impl<T: Real, E: EvaluateOne<T>> Evaluate<T> for OutputByOutput<T, E> {
    fn evaluate(
        &mut self,
        objective: &Body<'_, T>,
        positions: &[T],
        inputs: Inputs,
        outputs: &mut [T],
    ) -> Result<(), Error> {
        let count = objective.outputs().count();
        for output in (0..count).filter(|_| !positions.is_empty()) {
            if let Some(choice) = self.chooser.as_mut().and_then(|chooser| chooser.data.last_mut()) {
                (choice.as_mut_slice()[0], self.is_new) = (output as u32, true);
            }
            let kernel = self.chooser.as_ref().map_or_else(|| objective.kernel(), Ok)?;
            let values = self.inner.evaluate(kernel, std::mem::take(&mut self.is_new), positions, inputs)?;
            outputs[output..].iter_mut().step_by(count).zip(values).for_each(|(place, value)| *place = value);
        }
        Ok(())
    }
}
