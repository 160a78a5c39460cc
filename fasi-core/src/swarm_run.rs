//! One solve with a swarm algorithm: its start points, the pauses that checkpoints and noise need, and its conclusion.

use crate::adapt::Adapted;
use crate::checkpoint::{Keeper, State, SwarmState};
use crate::driver::Driver;
use crate::frame::{Frame, Start};
use crate::noise::{Established, REFRESH_INTERVAL};
use crate::platform::{Plan, Run, Swarm};
use crate::sampler::Sampler;
use crate::score::{narrowed, widened};
use crate::snapshot::Snapshot;
use crate::tally::Tally;
use crate::{Error, Real, Stop};

/// A start that puts one member on a point, and the rest all over the bounds.
pub(crate) fn all_around<T>(centre: Vec<T>) -> Start<T> {
    Start { centre, spread: Some(1.0) }
}

pub(crate) fn run<'r, T: Real>(
    (plan, swarm): (&Plan<T>, &mut dyn Swarm<T>),
    adapted: Option<&'r Adapted<'_, T>>,
    frame: &mut Frame<T>,
    mut sampler: Sampler<'_, '_, T>,
    mut tally: Tally<'r, T>,
    mut keeper: Option<Keeper>,
) -> Result<(), Error> {
    let (settings, confirms) = (sampler.settings, sampler.outputs() > 1);
    // A member can begin exactly on the centre, unless a scale rounds it.
    let centre = settings.start.spread.filter(|_| !frame.scales().is_empty()).map(|_| &settings.start.centre);
    let starts: Vec<&[T]> = settings.start_points.iter().chain(centre).map(Vec::as_slice).collect();
    sampler.reserve(&mut tally, starts.len(), confirms)?;
    let stored = match keeper.as_mut().and_then(|keeper| keeper.restore(&mut tally)) {
        Some(State::Swarm(stored)) => Some(*stored),
        _ => None,
    };
    let best_start = match &stored {
        Some(stored) => stored.best_start.clone(),
        None => sampler
            .try_starts(&starts, frame, &mut tally.solution.evaluations)?
            .into_iter()
            .min_by(|a, b| a.score.order(&b.score)),
    };
    if let (Some(best), None) = (&best_start, settings.start.spread) {
        frame.place_start(&all_around(narrowed(&best.position)))?;
    }
    let (objective, view) =
        adapted.map_or((&settings.objective.0, None), |adapted| (&adapted.body, Some(&adapted.view)));
    let run = frame.run(objective, tally.solution.seed, settings.step_cap);
    let mut driver = Driver::new(tally, plan, view);
    let mut refresher = settings.samples.map(|_| sampler.another_evaluator(objective)).transpose()?;
    let (mut snapshot, mut established): (Option<Snapshot<T>>, _) = (None, Established::default());
    if let Some(stored) = stored {
        (driver.aside, driver.horizon, established) =
            (stored.aside, settings.limits.horizon.unwrap_or(stored.horizon), stored.established);
        driver.resume(snapshot.insert(stored.snapshot.converted()));
    }
    while driver.tally.is_running() {
        let next = snapshot.as_ref().map_or(0, |snapshot| snapshot.iteration + 1);
        // An iteration that is cut short cannot be gone on from, so the one before it is saved.
        let before_the_cut =
            driver.last_iteration().filter(|last| keeper.is_some() && *last > next && driver.cuts_short(*last));
        let refresh = refresher.as_ref().map(|_| next.next_multiple_of(REFRESH_INTERVAL));
        driver.pause_after = before_the_cut.map(|last| last - 1).into_iter().chain(refresh).min().unwrap_or(u64::MAX);
        driver.pause_at = keeper.as_ref().and_then(Keeper::due);
        let is_saved = keeper.is_some() || refresher.is_some();
        swarm.run(&Run { resume: snapshot.as_ref(), is_saved, ..run }, &mut driver)?;
        if !is_saved {
            break;
        }
        let iteration = driver.tally.solution.iterations;
        let snapshot =
            snapshot.insert(Snapshot { iteration, last_improved: driver.last_improved, ..swarm.snapshot()? });
        if driver.cuts_short(iteration) {
            break;
        }
        let (population, spent) = (plan.population as u64, driver.tally.solution.evaluations);
        let is_affordable = driver.tally.limits.evaluations.is_none_or(|budget| spent + population <= budget);
        if let Some(refresher) =
            refresher.as_mut().filter(|_| iteration.is_multiple_of(REFRESH_INTERVAL) && is_affordable)
        {
            let mut fresh = vec![T::default(); plan.population];
            refresher.evaluate(objective, &snapshot.best, sampler.inputs(spent), &mut fresh)?;
            established.refresh(snapshot, &fresh);
            driver.aside += population;
        }
        let stop = driver.tally.solution.stop;
        driver.resume(snapshot);
        if stop != Stop::Running {
            driver.tally.solution.stop = stop;
        }
        let is_last_whole = !driver.tally.is_running() || driver.cuts_short(iteration + 1);
        if let Some(keeper) = keeper.as_mut().filter(|keeper| is_last_whole || keeper.is_due()) {
            let (aside, horizon) = (driver.aside, driver.horizon);
            let state = SwarmState {
                snapshot: snapshot.converted(),
                aside,
                horizon,
                best_start: best_start.clone(),
                established: established.clone(),
            };
            keeper.save(State::Swarm(Box::new(state)), &mut driver.tally)?;
        }
    }
    let tally = &mut driver.tally;
    if let Some((samples, snapshot)) = settings.samples.zip(snapshot) {
        let decoded = |point: Vec<T>| widened(&view.map_or_else(|| point.clone(), |view| view.position(&point)));
        let finalists = best_start
            .map(|start| start.position)
            .into_iter()
            .chain(established.finalists(&snapshot, run.bounds).into_iter().map(decoded));
        sampler.race(finalists.collect(), samples, tally)?;
    } else if confirms || best_start.is_some() {
        if confirms {
            sampler.confirm(tally)?;
        }
        if let Some(start) = best_start.filter(|start| start.score < tally.solution.score()) {
            tally.solution.take(&start);
            tally.note();
        }
    }
    tally.read_clock();
    Ok(())
}
