//! One solve with a swarm algorithm: its start points, the pauses that checkpoints and noise need, and its conclusion.

use crate::adapt::Adapted;
use crate::checkpoint::{Keeper, State, SwarmState};
use crate::driver::Driver;
use crate::frame::{Frame, Start};
use crate::noise::{Established, REFRESH_INTERVAL, Stall};
use crate::platform::{Plan, Run, Swarm};
use crate::race::RACE_LENGTH;
use crate::sampler::Sampler;
use crate::score::{Tried, narrowed, widened};
use crate::snapshot::Snapshot;
use crate::tally::Tally;
use crate::{Error, Real, Schedule, Stop};

/// A start that puts one member on a point, and the rest all over the bounds.
pub(crate) fn all_around<T>(centre: Vec<T>) -> Start<T> {
    Start { centre, spread: Some(1.0) }
}

/// What the host knows of a swarm besides its members.
#[derive(Default)]
pub(crate) struct Notes {
    pub best_start: Option<Tried>,
    established: Established,
}

impl Notes {
    fn save<T: Real>(
        &self,
        snapshot: &Snapshot<T>,
        driver: &mut Driver<'_, T>,
        keeper: &mut Keeper,
    ) -> Result<(), Error> {
        let Schedule { first, changes } = driver.tally.solution.schedule.clone();
        let aside = driver.aside;
        let state = || {
            let swarm = SwarmState {
                snapshot: snapshot.converted(),
                aside,
                horizon: first,
                best_start: self.best_start.clone(),
                established: self.established.clone(),
            };
            State::of_swarm(swarm, &changes)
        };
        keeper.save(state, &mut driver.tally)
    }

    /// The points that race for a noisy search. Of a swarm that cannot be read back, only the leader is known.
    fn finalists<T: Real>(
        &self,
        snapshot: Option<&Snapshot<T>>,
        run: &Run<'_, T>,
        driver: &Driver<'_, T>,
    ) -> Vec<Vec<f64>> {
        let mut finalists: Vec<Vec<f64>> = match snapshot {
            Some(snapshot) => {
                let members = self.established.finalists(snapshot, run.bounds);
                members.iter().map(|point| widened(&driver.users_position(point))).collect()
            }
            None => vec![widened(&driver.tally.solution.position)],
        };
        if let Some(start) = &self.best_start {
            finalists.insert(0, start.position.clone());
        }
        finalists
    }
}

pub(crate) fn run<'r, T: Real>(
    (plan, swarm): (&Plan<T>, &mut dyn Swarm<T>),
    adapted: Option<&'r Adapted<'_, T>>,
    frame: &mut Frame<T>,
    mut sampler: Sampler<'_, '_, T>,
    mut tally: Tally<'r, T>,
    mut keeper: Option<&mut Keeper>,
    notes: &mut Notes,
) -> Result<(), Error> {
    let (settings, confirms) = (sampler.settings, sampler.outputs() > 1);
    // A member can begin exactly on the centre, unless a scale rounds it.
    let centre = settings.start.spread.filter(|_| !frame.scales().is_empty()).map(|_| &settings.start.centre);
    let starts: Vec<&[T]> = settings.start_points.iter().chain(centre).map(Vec::as_slice).collect();
    let race = sampler.reserve(&mut tally, starts.len(), confirms, RACE_LENGTH)?;
    let stored = keeper.as_mut().and_then(|keeper| keeper.restore(&mut tally)).and_then(State::into_swarm);
    if let Some((stored, _)) = &stored {
        notes.best_start = stored.best_start.clone();
        // The budget must give the horizon that it gave at first.
        tally.solution.evaluations = starts.len() as u64;
    } else {
        let tried = sampler.try_starts(&starts, frame, &mut tally.solution.evaluations)?;
        notes.best_start = tried.into_iter().min_by(|a, b| a.score.order(&b.score));
    }
    if let (Some(best), None) = (&notes.best_start, settings.start.spread) {
        frame.place_start(&all_around(narrowed(&best.position)))?;
    }
    let (objective, view) =
        adapted.map_or((&settings.objective.0, None), |adapted| (&adapted.body, Some(&adapted.view)));
    let run = frame.run(objective, tally.solution.seed, settings.step_cap);
    let refreshes = race.is_some() && plan.can_be_read_back;
    let mut refresher = refreshes.then(|| sampler.another_evaluator(objective)).transpose()?;
    let mut stall = tally.limits.stall.take_if(|_| refreshes).map(Stall::after);
    let mut driver = Driver::new(tally, plan, view);
    let mut snapshot: Option<Snapshot<T>> = None;
    if let Some((stored, schedule)) = stored {
        driver.aside = stored.aside;
        notes.established = stored.established;
        driver.resume(snapshot.insert(stored.snapshot.converted()));
        keeper.iter().try_for_each(|keeper| keeper.recheck(settings, &mut driver.tally))?;
        driver.follow_on_from(schedule, plan);
    }
    let mut winner = None;
    while driver.tally.is_running() {
        if let Some((race, snapshot)) = race.zip(snapshot.as_ref())
            && snapshot.iteration.is_multiple_of(REFRESH_INTERVAL)
            && race.is_due(snapshot.iteration / REFRESH_INTERVAL + 1, &driver.tally)
        {
            // A search that goes on from here runs the same race.
            keeper.iter_mut().try_for_each(|keeper| notes.save(snapshot, &mut driver, keeper))?;
            let finalists = notes.finalists(Some(snapshot), &run, &driver);
            let mean = race.run(finalists, &mut sampler, &mut driver.tally.solution.evaluations)?;
            driver.aside += race.draws;
            if race.is_won_by(&mean) {
                winner = Some(mean);
                break;
            }
        }
        let next = snapshot.as_ref().map_or(0, |snapshot| snapshot.iteration + 1);
        // An iteration that is cut short cannot be gone on from, so the one before it is saved.
        let before_the_cut =
            driver.last_iteration().filter(|last| keeper.is_some() && *last > next && driver.cuts_short(*last));
        let refresh = refresher.as_ref().map(|_| next.next_multiple_of(REFRESH_INTERVAL));
        driver.pause_after = before_the_cut.map(|last| last - 1).into_iter().chain(refresh).min().unwrap_or(u64::MAX);
        driver.pause_at = keeper.as_deref().and_then(Keeper::due);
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
        let mut stop = driver.tally.solution.stop;
        if let Some(refresher) =
            refresher.as_mut().filter(|_| iteration.is_multiple_of(REFRESH_INTERVAL) && is_affordable)
        {
            let mut fresh = vec![T::default(); plan.population];
            refresher.evaluate(objective, &snapshot.best, sampler.inputs(spent), &mut fresh)?;
            notes.established.refresh(snapshot, &fresh);
            driver.aside += population;
            if stall.as_mut().is_some_and(|stall| stall.is_reached(snapshot)) && stop == Stop::Running {
                stop = Stop::Stall;
            }
        }
        driver.resume(snapshot);
        if stop != Stop::Running {
            driver.tally.solution.stop = stop;
        }
        let is_last_whole = !driver.tally.is_running() || driver.cuts_short(iteration + 1);
        if let Some(keeper) = keeper.as_mut().filter(|keeper| is_last_whole || keeper.is_due()) {
            notes.save(snapshot, &mut driver, keeper)?;
        }
    }
    if let Some(race) = race {
        let finalists = notes.finalists(snapshot.as_ref(), &run, &driver);
        let evaluations = &mut driver.tally.solution.evaluations;
        let winner = winner.map_or_else(|| race.run(finalists, &mut sampler, evaluations), Ok)?;
        race.conclude(&winner, &mut driver.tally);
    } else {
        let tally = &mut driver.tally;
        if confirms {
            sampler.confirm(tally)?;
        }
        if let Some(start) = notes.best_start.as_ref().filter(|start| start.score < tally.solution.score()) {
            tally.solution.take(start);
            tally.note();
        }
    }
    driver.tally.read_clock();
    Ok(())
}
