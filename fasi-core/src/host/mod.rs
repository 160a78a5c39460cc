//! Algorithms that sort or factorise, and so run on the host. Any platform evaluates their batches.

mod attempt;
mod chart;
mod cma;
mod descent;
mod dice;
mod ledger;
mod matrix;
mod nsga;
mod portfolio;
mod progress;
mod recipe;
mod shade;
mod sweep;

pub use recipe::{Auto, CmaEs, Nsga2, Recipe, Restarts};

use crate::checkpoint::{Keeper, State};
use crate::frame::Frame;
use crate::race::{Mean, RACE_LENGTH, Race, fresh_mean};
use crate::sampler::Sampler;
use crate::score::{Score, Tried, narrowed, widened};
use crate::solution::Tradeoff;
use crate::tally::Tally;
use crate::{Error, Real};
use chart::Space;
use dice::Dice;
use nsga::Nsga;
use portfolio::Portfolio;
use serde::{Deserialize, Serialize};

/// With a small budget, fewer points of a noisy front are kept, so that each has this many draws.
const LEAST_DRAWS: u64 = 8;

/// A host algorithm between two batches.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HostState {
    algorithm: Algorithm,
    /// How many batches have been evaluated.
    batches: u64,
    evaluations: u64,
    last_improved: u64,
    best: Option<Tried>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Algorithm {
    Portfolio(Box<Portfolio>),
    Nsga(Nsga),
}

pub(crate) fn run<T: Real>(
    recipe: Recipe,
    frame: &Frame<T>,
    mut sampler: Sampler<'_, '_, T>,
    mut tally: Tally<'_, T>,
    mut keeper: Option<&mut Keeper>,
) -> Result<(), Error> {
    let (settings, space, width) = (sampler.settings, Space::new(frame), sampler.outputs());
    let centre = settings.start.spread.map(|_| &settings.start.centre);
    let starts: Vec<&[T]> = centre.into_iter().chain(&settings.start_points).map(Vec::as_slice).collect();
    let has_front = settings.objective.0.outputs().objectives > 1;
    let race_length = if has_front { settings.population.unwrap_or(nsga::USUAL_SIZE) } else { RACE_LENGTH };
    let race = sampler.reserve(&mut tally, starts.len(), false, race_length)?;
    if recipe == Recipe::Nsga2 {
        tally.ensure_a_budget();
    }
    let mut state = match keeper.as_mut().and_then(|keeper| keeper.restore(&mut tally)) {
        Some(State::Host(stored)) => *stored,
        _ => HostState::new(recipe, &starts, frame, &space, &mut sampler)?,
    };
    state.show(&mut tally);
    if state.batches > 0 {
        keeper.iter().try_for_each(|keeper| keeper.recheck(settings, &mut tally))?;
        tally.judge(state.last_improved);
        state.stop_if_settled(&space, &mut tally);
    }
    let mut winner = None;
    while tally.is_running() {
        if let Some(race) = race.filter(|race| state.batches > 0 && race.is_due(state.batches, &tally)) {
            // A search that goes on from here runs the same race.
            keeper
                .iter_mut()
                .try_for_each(|keeper| keeper.save(|| State::Host(Box::new(state.clone())), &mut tally))?;
            let mean = race.run(state.finalists(&space, frame), &mut sampler, &mut state.evaluations)?;
            tally.solution.evaluations = state.evaluations;
            if race.is_won_by(&mean) {
                winner = Some(mean);
                break;
            }
        }
        let left = tally.limits.evaluations.map_or(u64::MAX, |budget| budget - state.evaluations);
        // A batch that is cut short cannot be gone on from, so the state before it is saved.
        let before = keeper.as_ref().filter(|_| left < state.largest_batch(&space) as u64).map(|_| state.clone());
        let dice = &mut Dice::new(tally.solution.seed, state.batches);
        let mut coordinates = match &mut state.algorithm {
            Algorithm::Portfolio(portfolio) => portfolio.ask(&space, dice),
            Algorithm::Nsga(nsga) => nsga.ask(&space, dice),
        };
        let is_cut_short = left < (coordinates.len() / space.dims()) as u64;
        if let Some((keeper, before)) = keeper.as_mut().zip(before).filter(|_| is_cut_short) {
            keeper.save(|| State::Host(Box::new(before)), &mut tally)?;
        }
        coordinates.truncate((left as usize).saturating_mul(space.dims()));
        let points = space.decode(frame, &coordinates);
        let outputs = sampler.evaluate(&points, &mut state.evaluations)?;
        let scores: Vec<Score> = outputs.chunks(width).map(|outputs| sampler.score(outputs)).collect();
        let (index, best) = scores.iter().enumerate().min_by(|a, b| a.1.order(b.1)).expect("a batch has a point");
        if state.best.as_ref().is_none_or(|known| *best < known.score) {
            state.best = Some(
                sampler.tried(&points[index * frame.dims()..][..frame.dims()], &outputs[index * width..][..width]),
            );
            state.last_improved = state.batches;
        }
        match &mut state.algorithm {
            Algorithm::Portfolio(_) if is_cut_short => {}
            Algorithm::Portfolio(portfolio) => portfolio.tell(&space, &coordinates, &scores, dice),
            Algorithm::Nsga(nsga) => {
                let tried = points
                    .chunks(frame.dims())
                    .zip(outputs.chunks(width))
                    .map(|(point, outputs)| sampler.tried(point, outputs));
                nsga.tell(coordinates.chunks(space.dims()).map(<[f64]>::to_vec).zip(tried).collect());
            }
        }
        state.batches += 1;
        state.show(&mut tally);
        tally.record(state.last_improved);
        state.stop_if_settled(&space, &mut tally);
        if let Some(keeper) = keeper.as_mut().filter(|keeper| !is_cut_short && (keeper.is_due() || !tally.is_running()))
        {
            keeper.save(|| State::Host(Box::new(state.clone())), &mut tally)?;
        }
    }
    if let Some(race) = race {
        let winner = match (winner, &state.algorithm) {
            (Some(winner), _) => winner,
            (None, Algorithm::Nsga(nsga)) if has_front => confirm_front(nsga, race, &mut sampler, &mut tally)?,
            _ => race.run(state.finalists(&space, frame), &mut sampler, &mut tally.solution.evaluations)?,
        };
        race.conclude(&winner, &mut tally);
    }
    tally.read_clock();
    Ok(())
}

fn tradeoff<T: Real>(tried: &Tried) -> Tradeoff<T> {
    Tradeoff { values: narrowed(&tried.values), position: narrowed(&tried.position) }
}

/// Makes the front anew from fresh means of the members, and gives its first point.
fn confirm_front<T: Real>(
    nsga: &Nsga,
    race: Race,
    sampler: &mut Sampler<'_, '_, T>,
    tally: &mut Tally<'_, T>,
) -> Result<Mean, Error> {
    let count = (race.draws / LEAST_DRAWS).clamp(1, nsga.members().len() as u64);
    let mut means = Vec::new();
    for (index, member) in (0..count).zip(nsga.members()) {
        let draws = (race.draws + index) / count;
        means.push(fresh_mean(&narrowed(&member.position), draws, sampler, &mut tally.solution.evaluations)?);
    }
    let members = means.iter().map(|mean| (Vec::new(), mean.tried.clone())).collect();
    let confirmed = Nsga::new(Some(means.len()), sampler.settings.is_maximised, members);
    tally.solution.front = confirmed.front().map(tradeoff).collect();
    Ok(means.into_iter().min_by(|a, b| a.tried.score.order(&b.tried.score)).expect("there is a member"))
}

impl HostState {
    fn new<T: Real>(
        recipe: Recipe,
        starts: &[&[T]],
        frame: &Frame<T>,
        space: &Space,
        sampler: &mut Sampler<'_, '_, T>,
    ) -> Result<HostState, Error> {
        let (settings, mut evaluations) = (sampler.settings, 0);
        let tried = sampler.try_starts(starts, frame, &mut evaluations)?;
        let best = tried.iter().min_by(|a, b| a.score.order(&b.score)).cloned();
        let placed = |tried: &Tried| space.encode(frame, &narrowed(&tried.position));
        let algorithm = if recipe == Recipe::Nsga2 {
            let members = tried.iter().map(|tried| (placed(tried), tried.clone())).collect();
            Algorithm::Nsga(Nsga::new(settings.population, settings.is_maximised, members))
        } else {
            let first = if settings.start.spread.is_some() { tried.first() } else { best.as_ref() };
            let start = first.map(|first| (placed(first), settings.start.spread));
            Algorithm::Portfolio(Box::new(Portfolio::new(
                recipe,
                space,
                settings.population,
                settings.samples.is_some(),
                start,
            )))
        };
        Ok(HostState { algorithm, batches: 0, evaluations, last_improved: 0, best })
    }

    fn largest_batch(&self, space: &Space) -> usize {
        match &self.algorithm {
            Algorithm::Portfolio(portfolio) => portfolio.largest_batch(space),
            Algorithm::Nsga(nsga) => nsga.size(),
        }
    }

    /// The points that race for a noisy search.
    fn finalists<T: Real>(&self, space: &Space, frame: &Frame<T>) -> Vec<Vec<f64>> {
        match &self.algorithm {
            Algorithm::Portfolio(portfolio) => {
                let means = portfolio.finalists(space).map(|mean| widened(&space.decode(frame, &mean)));
                means.chain(self.best.iter().map(|best| best.position.clone())).collect()
            }
            Algorithm::Nsga(nsga) => nsga.members().map(|member| member.position.clone()).collect(),
        }
    }

    /// Puts how things stand into the solution.
    fn show<T: Real>(&self, tally: &mut Tally<'_, T>) {
        let solution = &mut *tally.solution;
        let is_new = solution.evaluations == 0 || self.last_improved + 1 >= self.batches;
        (solution.iterations, solution.evaluations) = (self.batches.saturating_sub(1), self.evaluations);
        match (&self.algorithm, &self.best) {
            (Algorithm::Nsga(nsga), Some(best)) if best.values.len() > 1 => {
                solution.front = nsga.front().map(tradeoff).collect();
                solution.take(nsga.front().next().unwrap_or(best));
            }
            (_, Some(best)) if is_new => solution.take(best),
            _ => {}
        }
    }

    fn stop_if_settled<T: Real>(&self, space: &Space, tally: &mut Tally<'_, T>) {
        if let Algorithm::Portfolio(portfolio) = &self.algorithm
            && tally.is_running()
            && let Some(stop) = portfolio.own_stop(space, tally.limits.has_budget())
        {
            tally.solution.stop = stop;
        }
    }
}
