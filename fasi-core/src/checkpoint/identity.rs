//! What makes two searches the same one.

use crate::Real;
use crate::frame::Frame;
use crate::noise::Noise;
use crate::objective::{Body, Bound};
use crate::score::widened;
use crate::settings::{Course, Settings};
use fasi_lang::{Inputs, interpret};
use serde::{Deserialize, Serialize};

const NOISE: &str = "treatment of noise";
const PROBES: u32 = 3;
const PROBE_STEP_CAP: u64 = 1_000_000;

/// A checksum of each thing that a search's course depends on, under the name that a refusal gives it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Identity(Vec<(String, u32)>);

fn checksum(words: impl IntoIterator<Item = u64>) -> u32 {
    crc32fast::hash(&words.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}

impl Identity {
    pub fn of<T: Real>(settings: &Settings<'_, T>, course: &Course<T>, frame: &Frame<T>, label: &str) -> Identity {
        let words = |numbers: &[T]| numbers.iter().map(|x| x.to_word()).collect::<Vec<_>>();
        let (name, source, parameters, population) = match course {
            Course::Swarm(plan) => {
                let stage = &plan.dataflow.map_dimension;
                (stage.name, stage.source, plan.dataflow.settings.as_slice(), plan.population)
            }
            Course::Host(recipe) => (recipe.name(), "", &[][..], settings.population.unwrap_or(0)),
        };
        let outputs = settings.objective.0.outputs();
        let shape = [size_of::<T>(), outputs.objectives, outputs.constraints];
        let parts = [
            ("number of variables", frame.dims() as u32),
            ("set of bounds", checksum([words(&frame.limits().low), words(&frame.limits().high)].concat())),
            ("scale for some variable", checksum((0..frame.dims()).map(|dim| frame.scale(dim) as u64))),
            ("direction", settings.is_maximised.into()),
            ("algorithm", crc32fast::hash(name.as_bytes())),
            ("text of the algorithm", crc32fast::hash(source.as_bytes())),
            ("setting of the algorithm", checksum(parameters.iter().map(|setting| setting.to_bits()))),
            ("population", population as u32),
            (NOISE, settings.samples.is_some().into()),
            (
                "objective or data",
                checksum(shape.map(|count| count as u64).into_iter().chain(probe(&settings.objective.0, frame))),
            ),
            ("label or command", crc32fast::hash(label.as_bytes())),
        ];
        Identity(parts.map(|(name, sum)| (name.to_owned(), sum)).into())
    }

    /// A search may go on with other limits. A batch may not, since its finished runs would not follow them.
    pub fn of_batch<T: Real>(
        settings: &Settings<'_, T>,
        course: &Course<T>,
        frame: &Frame<T>,
        label: &str,
    ) -> Identity {
        fn sum(part: impl Serialize) -> u32 {
            crc32fast::hash(&super::encoded(&part))
        }
        let limits = settings.limits;
        let starts: Vec<Vec<f64>> = settings.start_points.iter().map(|point| widened(point)).collect();
        let parts = [
            ("budget", sum((limits.iterations, limits.evaluations, limits.time))),
            ("target", sum(limits.target)),
            ("stall limit", sum(limits.stall)),
            ("horizon", sum(settings.schedule.as_ref().map(|schedule| (schedule.first, &schedule.changes)))),
            ("set of start points", sum(starts)),
            ("number of samples", sum(settings.samples.map(|samples| samples as u64))),
            ("setting for the history", settings.keeps_history.into()),
        ];
        let own = parts.into_iter().map(|(name, sum)| (name.to_owned(), sum));
        // The budget comes first, since a default population follows it.
        Identity(own.chain(Identity::of(settings, course, frame, label).0).collect())
    }

    /// Each thing in which a stored one differs from this.
    pub fn differences<'s>(&self, stored: &'s Identity) -> impl Iterator<Item = &'s str> {
        stored.0.iter().filter(|part| !self.0.contains(part)).map(|(name, _)| name.as_str())
    }

    /// The first thing in which a stored search differs from this one.
    pub fn difference<'s, T: Real>(&self, stored: &'s Identity, settings: &Settings<'_, T>) -> Option<&'s str> {
        // A search that has trusted its draws can begin to distrust them, and need not be told to.
        let becomes_noisy = settings.noise == Noise::Detected && settings.samples.is_some();
        self.differences(stored).find(|name| !(becomes_noisy && *name == NOISE))
    }
}

/// A kernel's outputs at some points. Unlike its IR, they outlast edited comments and later compilers.
///
/// So the bits of the maths library are part of the format: a change to them needs a new version, and the old code for old files.
fn probe<T: Real>(objective: &Body<'_, T>, frame: &Frame<T>) -> Vec<u64> {
    let Body::Kernel(bound) = objective else { return Vec::new() };
    let at = |member: u32| {
        let mut rng = crate::Rng::stream(0, 0, member);
        let coordinate = |dim: usize| {
            let (share, [low, high]) =
                (rng.f64(), [&frame.limits().low, &frame.limits().high].map(|side| -> f64 { side[dim].into() }));
            frame.nearest(dim, low * (1.0 - share) + high * share).to_word()
        };
        outputs_at(bound, (0..frame.dims()).map(coordinate).collect(), member)
    };
    (0..PROBES).flat_map(at).chain([sum_of_data(bound)]).collect()
}

/// Far from a good fit, the outputs may not show a change in the data. The sum does not depend on how the columns are laid out.
pub fn sum_of_data<T: Real>(bound: &Bound<T>) -> u64 {
    let floats = bound.data.iter().filter(|column| column.ty().is_float());
    let elements = floats.flat_map(|column| (0..column.len() as u64).map(|index| column.get(index).bits));
    elements.fold(0, u64::wrapping_add)
}

fn outputs_at<T: Real>(bound: &Bound<T>, position: Vec<u64>, member: u32) -> Vec<u64> {
    let (mut rows, inputs) = (
        [position, vec![0; bound.outputs.count()]],
        Inputs { seed: 0, iteration: 0, step_cap: PROBE_STEP_CAP, member },
    );
    let has_failed = interpret(bound.program.kernel(), inputs, &mut rows, &bound.data).is_err();
    rows[1]
        .iter()
        .map(|word| if has_failed || T::from_word(*word).into().is_nan() { u64::MAX } else { *word })
        .collect()
}

/// The checksum of a kernel's outputs at a point.
pub type Witness = Box<dyn Fn(&[f64]) -> u32>;

/// For the best point, since an edit may change the objective only near there.
pub fn witness<T: Real>(objective: &Body<'_, T>) -> Witness {
    let Body::Kernel(bound) = objective else { return Box::new(|_| 0) };
    let bound = bound.clone();
    Box::new(move |position| {
        checksum(outputs_at(&bound, position.iter().map(|x| T::nearest(*x).to_word()).collect(), 0))
    })
}
