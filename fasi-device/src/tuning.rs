//! Finds the shape that is quickest for one device, objective and swarm, by timing those near the one that was chosen.

use crate::accelerator::Workload;
use crate::shape::{Shape, Wishes};
use crate::swarms::Swarms;
use fasi_core::platform::{Rules, Run};
use fasi_core::{Error, Real};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

/// About how many shapes there are to try.
const CANDIDATES: u32 = 6;
const SAMPLE: Duration = Duration::from_millis(3);
const SAMPLES: u32 = 3;
/// Tuning may take this share of a search, as one in so many.
const SHARE: u32 = 20;

fn workload<T: Real>(swarms: &Swarms<T>) -> Workload {
    let plan = &swarms.plan;
    let mut hasher = DefaultHasher::new();
    (plan.population, plan.dims, plan.trials, swarms.runs, swarms.work.total() as u64).hash(&mut hasher);
    [&swarms.objective, &plan.dataflow.map_dimension.program]
        .map(|program| program.kernel().encode())
        .hash(&mut hasher);
    Workload(hasher.finish())
}

/// Takes the shape that an earlier search found, if one did.
pub fn recall<T: Real>(swarms: &mut Swarms<T>) -> Result<bool, Error> {
    let known = swarms.accelerator.memory().tuned.get(&workload(swarms)).copied();
    known.map_or(Ok(false), |wishes| swarms.set_shape(wishes).map(|()| true))
}

/// Whether a search of this duration is long enough, given what one build and one iteration take.
pub fn pays(building: Duration, iteration: Duration, duration: Duration) -> bool {
    duration / SHARE > (building + iteration + iteration.max(SAMPLE) * SAMPLES) * CANDIDATES
}

fn wishes_for(Shape { width, slices, .. }: Shape) -> Wishes {
    Wishes { width: Some(width), slices: Some(slices) }
}

/// The present shape, and those with other groups or with more or fewer threads to a member.
fn candidates<T: Real>(swarms: &Swarms<T>) -> BTreeSet<Shape> {
    let Shape { width, slices, .. } = swarms.kernels.layout.shape;
    let widths =
        [width / 2, width, width * 2, width * 4].map(|width| Wishes { width: Some(width), slices: Some(slices) });
    let shares = [slices.div_ceil(4), slices * 4].map(|slices| Wishes { width: None, slices: Some(slices) });
    let shares = shares.into_iter().filter(|_| !swarms.accelerator.properties().is_cpu);
    widths.into_iter().chain(shares).map(|wishes| swarms.chooser().choose(wishes)).collect()
}

/// Leaves the swarms with the quickest shape, and in need of a new start.
pub fn tune<T: Real>(swarms: &mut Swarms<T>, runs: &[Run<'_, T>], iteration: Duration) -> Result<(), Error> {
    let count = (SAMPLE.div_duration_f64(iteration) as u64).clamp(1, 1000);
    let usual = swarms.kernels.layout.shape;
    let mut timings = Vec::new();
    for shape in candidates(swarms) {
        // A shape that the device refuses is merely not the best.
        if let Ok(Some(taken)) = swarms.set_shape(wishes_for(shape)).and_then(|()| time(swarms, runs, count)) {
            timings.push((taken, swarms.kernels.layout.shape));
        }
    }
    let wishes = wishes_for(timings.into_iter().min().map_or(usual, |(_, shape)| shape));
    let workload = workload(swarms);
    swarms.accelerator.memory().tuned.insert(workload, wishes);
    swarms.set_shape(wishes)
}

/// `None` if every run failed, which would look quick.
fn time<T: Real>(swarms: &mut Swarms<T>, runs: &[Run<'_, T>], count: u64) -> Result<Option<Duration>, Error> {
    let endless = Rules { target: T::nearest(f64::NAN), stall: u64::MAX, budget: u64::MAX, horizon: T::nearest(1e6) };
    swarms.start(runs)?;
    swarms.advance(0..1, endless)?;
    let samples =
        (0..u64::from(SAMPLES)).map(|sample| swarms.advance(1 + sample * count..1 + (sample + 1) * count, endless));
    let shortest = samples.collect::<Result<Vec<_>, _>>()?.into_iter().min();
    Ok(shortest.filter(|_| swarms.statuses().is_ok_and(|statuses| statuses.iter().any(|status| status.fault == 0))))
}
