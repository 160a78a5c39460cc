//! Makes any objective the one that a swarm minimises: a single value of continuous variables.
//!
//! A kernel is rewritten, so platforms know nothing of integers, logarithms, maximising or
//! constraints. An infeasible point's value is its violation, moved up among the largest floats.

mod kernels;

use crate::bounds::Scale;
use crate::frame::Frame;
use crate::objective::{Body, Bound, Closure};
use crate::program::Program;
use crate::{Error, Real};
use fasi_lang::ir::{CompareOp, Home, Kernel, Stmt, Type, Value};
use fasi_lang::{Column, Inputs, Outputs, interpret};
use kernels::{array, built, decode_candidate, decoder, element, rank, reduce_outputs, violations};
use std::sync::Arc;

const NO_INPUTS: Inputs = Inputs { seed: 0, iteration: 0, step_cap: u64::MAX, member: 0 };

/// An objective as a swarm sees it, with the way back.
pub(crate) struct Adapted<'a, T: Real> {
    pub body: Body<'a, T>,
    pub view: View,
}

/// Turns a swarm's values and positions into the user's.
#[derive(Clone)]
pub(crate) struct View {
    is_maximised: bool,
    is_constrained: bool,
    decoder: Option<(Arc<Kernel>, Vec<Column>)>,
}

/// The last kernel that was rewritten, with what it was made from.
pub(crate) type Rewritten<T> = Option<(Program<T>, Vec<Scale>, Program<T>)>;

impl View {
    /// The value, which is NaN if the point is infeasible, and the violation.
    pub fn outcome<T: Real>(&self, ranked: T) -> (T, T) {
        let ((least, shift), number) = (violations(T::TYPE), ranked.into());
        if self.is_constrained && number.is_finite() && ranked >= T::from_word(least) {
            return (T::nearest(f64::NAN), T::from_word(((ranked.to_word() - least) << shift).max(1)));
        }
        (if self.is_maximised { T::nearest(-number) } else { ranked }, T::default())
    }

    /// The highest value that a swarm may have and still reach a target, given as if to minimise.
    pub fn target<T: Real>(&self, target: f64) -> T {
        let feasible = T::from_word(violations(T::TYPE).0 - 1);
        if self.is_constrained && target > feasible.into() { feasible } else { T::at_most(target) }
    }

    pub fn position<T: Real>(&self, position: &[T]) -> Vec<T> {
        self.decoder.as_ref().map_or_else(|| position.to_vec(), |(decoder, data)| decode(decoder, data, position))
    }
}

pub(crate) fn decode<T: Real>(decoder: &Kernel, data: &[Column], position: &[T]) -> Vec<T> {
    apply(decoder, data, position, position.len())
}

/// Runs one of this module's kernels.
fn apply<T: Real>(kernel: &Kernel, data: &[Column], numbers: &[T], results: usize) -> Vec<T> {
    let mut rows = [numbers.iter().map(|number| number.to_word()).collect(), vec![0; results]];
    interpret(kernel, NO_INPUTS, &mut rows, data).expect("it has no checks");
    rows[1].iter().map(|word| T::from_word(*word)).collect()
}

/// `None` if the objective will do as it is.
pub(crate) fn adapt<'a, T: Real>(
    body: &Body<'a, T>,
    frame: &Frame<T>,
    is_maximised: bool,
    last: &mut Rewritten<T>,
) -> Option<Adapted<'a, T>> {
    let (outputs, scales) = (body.outputs(), frame.scales());
    if outputs == Outputs::VALUE && scales.is_empty() && !is_maximised {
        return None;
    }
    let limits = [&frame.limits().low, &frame.limits().high].map(|side| side.iter().copied().collect::<Column>());
    let decoder_after = |columns: usize| (!scales.is_empty()).then(|| Arc::new(decoder(T::TYPE, scales, columns)));
    let decoder = decoder_after(0).map(|decoder| (decoder, limits.to_vec()));
    let view = View { is_maximised, is_constrained: outputs.count() > 1, decoder };
    let body = match body {
        Body::Kernel(bound) => {
            let known = last.take().filter(|(source, for_scales, _)| source.is(&bound.program) && for_scales == scales);
            let (.., program) = last.insert(known.unwrap_or_else(|| {
                let mut kernel = bound.program.kernel().clone();
                decode_candidate(&mut kernel, scales, bound.data.len());
                reduce_outputs(&mut kernel, T::TYPE, outputs.count(), |builder, all| rank(builder, all, is_maximised));
                (bound.program.clone(), scales.to_vec(), Program::Translated(Arc::new(kernel)))
            }));
            let data = [&bound.data[..], &limits[..if scales.is_empty() { 0 } else { 2 }]].concat();
            let (program, decoder) = (program.clone(), decoder_after(bound.data.len()));
            Body::Kernel(Bound {
                program,
                data,
                file: bound.file.clone(),
                dims: bound.dims,
                outputs: Outputs::VALUE,
                decoder,
            })
        }
        Body::Closure(closure) => Body::Closure(around_closure(closure.clone(), view.clone())),
    };
    Some(Adapted { body, view })
}

fn around_closure<'a, T: Real>(inner: Closure<'a, T>, view: View) -> Closure<'a, T> {
    let (count, is_remote) = (inner.outputs.count(), inner.is_remote);
    let ranking = built(T::TYPE, |builder, [given, result]| {
        let all: Vec<Value> = (0..count).map(|index| element(builder, given, index)).collect();
        let (value, index) = (rank(builder, &all, view.is_maximised), builder.constant(0u64));
        builder.out.push(Stmt::Store { array: result, index, value, mask: None });
    });
    let call = move |points: &[T], dims: usize, inputs, values: &mut [T]| -> Result<(), Error> {
        let points: Vec<T> = points.chunks_exact(dims).flat_map(|point| view.position(point)).collect();
        let mut outputs = vec![T::default(); values.len() * count];
        (inner.call)(&points, dims, inputs, &mut outputs)?;
        values
            .iter_mut()
            .zip(outputs.chunks_exact(count))
            .for_each(|(value, all)| *value = apply(&ranking, &[], all, 1)[0]);
        Ok(())
    };
    Closure { call: Arc::new(call), outputs: Outputs::VALUE, is_remote }
}

/// A kernel that gives one of an objective's outputs: if it has several, whichever a further data column says.
pub fn one_output<T: Real>(bound: &Bound<T>) -> Bound<T> {
    if bound.outputs.count() == 1 {
        return bound.clone();
    }
    let mut kernel = bound.program.kernel().clone();
    let choice = array(&mut kernel, Type::U32, Home::Data(bound.data.len()));
    reduce_outputs(&mut kernel, T::TYPE, bound.outputs.count(), |builder, all| {
        let wanted = element(builder, choice, 0);
        (0u32..).zip(all).skip(1).fold(all[0], |so_far, (index, output)| {
            let index = builder.constant(index);
            let is_wanted = builder.test(CompareOp::Eq, wanted, index);
            builder.select(is_wanted, *output, so_far)
        })
    });
    let data = bound.data.iter().cloned().chain([[0u32].into_iter().collect()]).collect();
    Bound { program: Program::Translated(Arc::new(kernel)), data, outputs: Outputs::VALUE, ..bound.clone() }
}
