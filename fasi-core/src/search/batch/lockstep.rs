//! Steps the runs of a batch together, so that their descents share a device's launches.

use super::wave::WaveRunner;
use crate::backend::FleetSize;
use crate::outcome::Error;
use crate::problem::Body;
use crate::real::Real;
use crate::search::context::Request;
use crate::search::device_rounds::{DeviceRounds, Part};
use crate::search::executor::Executor;
use crate::search::search_loop::SearchLoop;

/// The most descents that runs may have between them, and the most numbers in those, which the host must hold too.
const MOST_LANES: usize = 1 << 17;
const MOST_WORDS: usize = 1 << 25;

/// A run that has reached its first round, and its place in the wave.
type Started<'a, T> = (usize, SearchLoop<'a, T>);

fn most_runs(size: &FleetSize) -> usize {
    (MOST_LANES.min(MOST_WORDS / (size.state_words + size.workspace_words + size.row_words())) / size.lanes).max(1)
}

fn are_alike<T: Real>(a: &SearchLoop<'_, T>, b: &SearchLoop<'_, T>) -> bool {
    let [first, second] = [a, b].map(|search| search.context.problem.objective.body());
    matches!((first, second), (Body::Kernel(first), Body::Kernel(second)) if first.program.is(&second.program))
        && a.fleet_size() == b.fleet_size()
}

impl<'a, T: Real> WaveRunner<'_, 'a, T> {
    /// Neighbours that are alike go together. A run whose descents cannot go to the device goes alone.
    pub(super) fn step_together(&self) -> Result<(), Error> {
        let mut executor = Executor::new(self.platform.clone(), self.setup);
        let mut group: Vec<Started<'a, T>> = Vec::new();
        for place in (0..self.wave.len()).take_while(|_| self.results.wants_more()) {
            let mut search = self.begin(place);
            executor.forget_evaluator();
            executor.evaluate_start_points(&mut search);
            let Some(most) = search.fleet_size().map(most_runs) else {
                self.finish(place, &mut search, &mut executor);
                continue;
            };
            if group.first().is_some_and(|(_, first)| group.len() >= most || !are_alike(first, &search)) {
                self.run_group(std::mem::take(&mut group), &mut executor)?;
            }
            group.push((place, search));
        }
        self.run_group(group, &mut executor)
    }

    fn run_group(&self, group: Vec<Started<'a, T>>, executor: &mut Executor<T>) -> Result<(), Error> {
        let mut going: Vec<(usize, Started<'a, T>)> = group.into_iter().enumerate().collect();
        let mut device = None;
        while !going.is_empty() {
            let mut parts = Vec::new();
            for (run, (_, search)) in &mut going {
                let Request::Work(round) = search.ask() else { unreachable!("with a fleet, it asks only for rounds") };
                parts.push(Part::new(*run, round));
            }
            if device.is_none() {
                let settings: Vec<_> = parts.iter().map(Part::setting).collect();
                device = Some(DeviceRounds::new(self.platform, &settings)?);
            }
            let outcomes: Vec<Result<(), Error>> = match device.as_mut().and_then(Option::as_mut) {
                Some(device) => {
                    let outcome = device.run(&mut parts);
                    parts.into_iter().map(|part| outcome.clone().and_then(|()| part.finish())).collect()
                }
                // The device has no room for them all.
                None => parts.into_iter().map(|part| executor.work_afresh(part.into_round())).collect(),
            };
            let mut outcomes = outcomes.into_iter();
            going.retain_mut(|(_, (place, search))| {
                search.tell(outcomes.next().expect("each has one"));
                let goes_on = search.fleet_size().is_some();
                if !goes_on {
                    self.finish(*place, search, executor);
                }
                goes_on
            });
        }
        Ok(())
    }
}
