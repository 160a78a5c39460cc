//! Runs a round of one search or of many on a device, where the descents take all their steps.
//!
//! The host then hears a few numbers of each descent, and the points only of those that it will keep.

use super::round::{Round, Setting};
use super::shift::Shift;
use crate::algorithms::host::Traveller;
use crate::algorithms::portable::{Progress, Size, Store, Trail, pack, unpack};
use crate::backend::{AnyPlatform, Fleet, FleetPlan, FleetSize, Task};
use crate::outcome::{Error, Score};
use crate::problem::Order;
use crate::real::Real;

pub struct DeviceRounds<T: Real> {
    fleet: Box<dyn Fleet<T>>,
    size: FleetSize,
    charts: Vec<f64>,
}

/// A search's round, with which of the fleet's runs it is, and how it is going.
pub struct Part<'r, T: Real> {
    run: usize,
    round: Round<'r, T>,
    shift: Shift<T>,
    failure: Option<Error>,
}

/// The descents of a [`Part`], each with the number of its crew.
struct Party<'p, 'r, T: Real> {
    run: usize,
    travellers: Vec<(usize, &'p mut dyn Traveller)>,
    setting: &'p Setting<'r, T>,
    shift: &'p mut Shift<T>,
    failure: &'p mut Option<Error>,
}

/// Which party a task belongs to, and which of its descents it is.
#[derive(Clone, Copy)]
struct Owner {
    party: usize,
    place: usize,
}

/// Orders the points of a round: by score, then by crew, and then by step.
type Rank = (Score, usize, u64);

impl<'r, T: Real> Part<'r, T> {
    pub fn new(run: usize, round: Round<'r, T>) -> Self {
        Part { run, shift: Shift::new(round.crews.len(), round.evaluations_left), round, failure: None }
    }

    pub fn setting(&self) -> &Setting<'r, T> {
        &self.round.setting
    }

    /// The round, if it is to be run on the host after all.
    pub fn into_round(self) -> Round<'r, T> {
        self.round
    }

    /// Ends a round that has been run.
    pub fn finish(self) -> Result<(), Error> {
        self.failure.map_or_else(|| Ok(self.shift.into_tally()), Err).map(|tally| *self.round.tally = tally)
    }

    fn party(&mut self) -> Party<'_, 'r, T> {
        let Part { run, round: Round { crews, setting, .. }, shift, failure } = self;
        let mut travellers = Vec::new();
        for (number, crew) in crews.iter_mut().enumerate() {
            travellers.extend(crew.travellers(setting.space).into_iter().map(|traveller| (number, traveller)));
        }
        Party { run: *run, travellers, setting, shift, failure }
    }
}

fn charts_of<T: Real>(settings: &[&Setting<'_, T>]) -> Vec<f64> {
    let mut words = Vec::new();
    settings.iter().for_each(|setting| pack(&mut setting.space.chart(&setting.problem.domain), &mut words));
    words
}

impl<T: Real> DeviceRounds<T> {
    /// For runs that have the same function and size. `None` if their descents must take their steps on the host.
    pub fn new(platform: &AnyPlatform, settings: &[&Setting<'_, T>]) -> Result<Option<Self>, Error> {
        let Setting { fleet_size: Some(size), derivatives, inputs, .. } = settings[0] else { return Ok(None) };
        let size = (*size).clone();
        let charts = charts_of(settings);
        let plan = FleetPlan {
            size: size.clone(),
            objectives: settings.iter().map(|setting| setting.bound.clone()).collect(),
            charts: charts.clone(),
            step_cap: inputs.step_cap,
            derivatives: derivatives.clone(),
        };
        Ok(platform.compute().fleet(plan)?.map(|fleet| DeviceRounds { fleet, size, charts }))
    }

    /// Whether it suits another solve of the objective that it was made for.
    pub fn suits(&self, setting: &Setting<'_, T>) -> bool {
        setting.fleet_size == Some(&self.size) && charts_of(&[setting]) == self.charts
    }

    /// A failure of one run goes into its part. The error is for what concerns them all.
    pub fn run(&mut self, parts: &mut [Part<'_, T>]) -> Result<(), Error> {
        let mut parties: Vec<_> = parts.iter_mut().map(Part::party).collect();
        self.send(&mut parties)?;
        while self.take_steps(&mut parties)? {}
        self.fetch_for_checkpoints(&mut parties)?;
        drop(parties);
        for Part { round, shift, .. } in parts.iter_mut().filter(|part| part.failure.is_none()) {
            // They have no steps left, and so take in what they have found.
            shift.ask(&mut round.crews, &round.setting, self.size.order);
        }
        while self.evaluate_a_batch(parts)? {}
        Ok(())
    }

    fn slot(&self, run: usize, traveller: &dyn Traveller) -> usize {
        run * self.size.lanes + traveller.number()
    }

    /// Sends the descents that the device does not have yet.
    fn send(&mut self, parties: &mut [Party<'_, '_, T>]) -> Result<(), Error> {
        let (mut slots, mut states) = (Vec::new(), Vec::new());
        for Party { run, travellers, .. } in parties {
            for (_, traveller) in travellers {
                let Some(mut state) = traveller.depart() else { continue };
                // A new solver's matrices are zeros.
                state.truncate(state.iter().rposition(|word| word.to_bits() != 0).map_or(0, |last| last + 1));
                slots.push(self.slot(*run, *traveller));
                states.push(state);
            }
        }
        let Some(longest) = states.iter().map(Vec::len).max() else { return Ok(()) };
        states.iter_mut().for_each(|state| state.resize(longest, 0.0));
        self.fleet.send(&slots, &states.concat())
    }

    /// Has every descent take as many of its steps as its search's budget is sure to allow. Says if there were any.
    fn take_steps(&mut self, parties: &mut [Party<'_, '_, T>]) -> Result<bool, Error> {
        let (mut tasks, mut owners, mut rivals) = (Vec::new(), Vec::new(), Vec::new());
        for (party, Party { run, travellers, shift, failure, .. }) in parties.iter_mut().enumerate() {
            let going = || travellers.iter().enumerate().filter(|(_, (_, traveller))| traveller.steps_left() > 0);
            if failure.is_some() || shift.is_cut_short() {
                continue;
            }
            let count = shift.afford(going().count());
            for (place, (_, traveller)) in going().take(count) {
                let steps = traveller.steps_left().min(shift.evaluations_left() / count as u64);
                tasks.push(Task { run: *run, slot: self.slot(*run, *traveller), solver: traveller.solver(), steps });
                owners.push(Owner { party, place });
                pack(&mut traveller.rivals(), &mut rivals);
            }
        }
        if tasks.is_empty() {
            return Ok(false);
        }
        let mut failures = self.fleet.advance(&tasks, &rivals)?;
        // A search ends with the failure that the host would have met first.
        failures.sort_by_key(|failure| (failure.step, failure.index));
        for failure in failures {
            parties[owners[failure.index].party].failure.get_or_insert(failure.error);
        }
        let slots: Vec<usize> = tasks.iter().map(|task| task.slot).collect();
        self.hear(parties, &owners, &slots).map(|()| true)
    }

    /// Tells the descents how far they have got. Fetches the points of the survivors, and of each search's best.
    fn hear(&mut self, parties: &mut [Party<'_, '_, T>], owners: &[Owner], slots: &[usize]) -> Result<(), Error> {
        let size = Size { dims: self.size.dims, rows: self.size.outputs - 1 };
        let mut blank = Vec::new();
        pack(&mut Progress::blank(), &mut blank);
        let progress_words = blank.len();
        pack(&mut Trail::blank(size, &mut Store::default()), &mut blank);

        let reports = self.fleet.fetch(slots, 0..progress_words)?;
        // Of equal scores, the host would keep that of the first crew, and of its earliest step.
        let mut leaders: Vec<Option<(Rank, usize)>> = vec![None; parties.len()];
        let mut is_survivor = Vec::new();
        for (task, (owner, words)) in owners.iter().zip(reports.chunks(progress_words)).enumerate() {
            let Party { travellers, setting, shift, .. } = &mut parties[owner.party];
            let (crew, traveller) = &mut travellers[owner.place];
            let mut progress = Progress::blank();
            unpack(&mut progress, words);
            let before = traveller.evaluations();
            shift.count(progress.evaluations - before, self.size.order);
            if progress.improved_at > before && shift.is_beaten_by(progress.score, *crew, setting) {
                let rank = (progress.score, *crew, progress.improved_at - before);
                let leader = &mut leaders[owner.party];
                *leader = leader.filter(|(best, _)| *best <= rank).or(Some((rank, task)));
            }
            is_survivor.push(traveller.hear(&setting.space.terrain, progress));
        }

        let leads = |task: usize| leaders[owners[task].party].is_some_and(|(_, leader)| leader == task);
        let wanted: Vec<usize> = (0..owners.len()).filter(|task| is_survivor[*task] || leads(*task)).collect();
        let slots: Vec<usize> = wanted.iter().map(|task| slots[*task]).collect();
        let trails = self.fleet.fetch(&slots, progress_words..blank.len())?;
        for (task, words) in wanted.into_iter().zip(trails.chunks(blank.len() - progress_words)) {
            let Party { travellers, setting, shift, .. } = &mut parties[owners[task].party];
            let (crew, traveller) = &mut travellers[owners[task].place];
            let mut trail = Trail::blank(size, &mut Store::default());
            unpack(&mut trail, words);
            if leads(task) {
                let position = setting.space.decode(&setting.problem.domain, &trail.point);
                shift.set_best(*crew, setting.problem.evaluated_point(&position, &trail.outputs));
            }
            if is_survivor[task] {
                traveller.take_trail(trail);
            }
        }
        Ok(())
    }

    /// A checkpoint holds the descents that are under way.
    fn fetch_for_checkpoints(&mut self, parties: &mut [Party<'_, '_, T>]) -> Result<(), Error> {
        for Party { run, travellers, .. } in parties.iter_mut().filter(|party| party.setting.is_saved) {
            travellers.retain(|(_, traveller)| !traveller.has_ended());
            let slots: Vec<usize> = travellers.iter().map(|(_, traveller)| self.slot(*run, *traveller)).collect();
            let states = self.fleet.fetch(&slots, 0..self.size.state_words)?;
            let states = states.chunks(self.size.state_words);
            travellers.iter_mut().zip(states).for_each(|((_, traveller), state)| traveller.come_back(state));
        }
        Ok(())
    }

    /// Evaluates the next points of all the crews that stay on the host. Says if there were any.
    fn evaluate_a_batch(&mut self, parts: &mut [Part<'_, T>]) -> Result<bool, Error> {
        let (mut askers, mut runs, mut points) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts.iter_mut().filter(|part| part.failure.is_none()) {
            let count = part.shift.ask(&mut part.round.crews, &part.round.setting, Order::Values);
            if count > 0 {
                points.extend_from_slice(&part.shift.points);
                runs.resize(runs.len() + count, part.run);
                askers.push((runs.len() - count..runs.len(), part));
            }
        }
        if askers.is_empty() {
            return Ok(false);
        }
        let width = self.size.outputs;
        let mut outputs = vec![T::default(); runs.len() * width];
        let failures = self.fleet.evaluate(&runs, &points, &mut outputs)?;
        for (own, Part { round, shift, failure, .. }) in askers {
            let next_failure = failures.get(failures.partition_point(|failure| failure.index < own.start));
            match next_failure.filter(|failure| failure.index < own.end) {
                Some(first) => *failure = Some(first.error.clone()),
                None => shift.tell(&mut round.crews, &round.setting, &outputs[own.start * width..own.end * width]),
            }
        }
        Ok(true)
    }
}
