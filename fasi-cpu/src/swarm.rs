//! A whole swarm on the CPU: shares its members out, chooses how to use threads, and runs `reduce_global`.

use crate::evaluator::{Evaluator, Spread};
use crate::executor::{Executor, Target};
use crate::memory::check_fits;
use crate::shard::{Best, Shard, Work, beats};
use crate::sums::Sums;
use crate::team::{Padded, with_team};
use fasi_core::platform::{Body, Driver, Iteration, Plan, Reads, Run, SUM_RUN, Scratch, Shared, Swarm};
use fasi_core::simd::{Isa, LANES};
use fasi_core::{Error, ErrorKind, Real};
use fasi_lang::Column;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ops::DerefMut;
use std::sync::{LockResult, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// One of a group's arrays, sized so that all of them fit the first-level cache.
const GROUP_BYTES: usize = 8 << 10;
/// A shard smaller than this many coordinates is not worth handing over.
const SHARD_COORDINATES: usize = 32 << 10;
const MOST_SHARDS_PER_THREAD: usize = 8;
/// The shortest iterations that gain from a standing team, and from a fork and a join.
const WORTH_A_TEAM: Duration = Duration::from_micros(3);
const WORTH_SPREADING: Duration = Duration::from_micros(100);

/// How threads are used. It never changes the result, so it is chosen by timing.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Alone,
    /// One thread moves the swarm, and all evaluate it.
    Spread,
    /// Threads take whole shards.
    Team,
}

pub struct CpuSwarm<T: Real> {
    isa: Isa,
    scatter: Executor<T>,
    map_dimension: Executor<T>,
    evaluator: Evaluator<T>,
    settings: Vec<T>,
    group_size: usize,
    shards: Vec<Padded<Mutex<Shard<T>>>>,
    board: Padded<RwLock<Board>>,
    reducer: Reducer<T>,
    threads: Threads,
}

/// What every shard reads in an iteration.
struct Board {
    iteration: Iteration,
    /// In the order of [`Shared`].
    columns: [Column; 6],
}

struct Reducer<T> {
    leader: Best<T>,
    sums: Option<Sums<T>>,
    /// Each shard's first and last members, if there is a ring.
    ends: Vec<[Best<T>; 2]>,
    population: usize,
}

struct Threads {
    count: usize,
    mode: Mode,
    /// Started when first needed.
    pool: Option<ThreadPool>,
    scratch: Vec<Mutex<Scratch>>,
}

/// A panic in a closure poisons its shard, but each solve starts from nothing anyway.
fn unpoisoned<G>(lock: LockResult<G>) -> G {
    lock.unwrap_or_else(PoisonError::into_inner)
}

impl<T: Real> CpuSwarm<T> {
    pub fn new(plan: &Plan<T>, objective: &Body<'_, T>, target: Target, threads: usize) -> Result<Self, Error> {
        let Plan { population, dims, knobs, ref dataflow, .. } = *plan;
        let reads = dataflow.map_dimension.reads;
        let arrays = 2 + reads.iter().filter(|read| matches!(read, Reads::State | Reads::RingBest)).count();
        check_fits(
            population.next_multiple_of(LANES) as u128 * ((arrays * dims + 1) * size_of::<T>()) as u128,
            population,
            dims,
        )?;

        let runs = population.div_ceil(SUM_RUN);
        let group_runs =
            knobs.group_size.map_or(GROUP_BYTES / (SUM_RUN * dims * size_of::<T>()), |size| size.div_ceil(SUM_RUN));
        let group_size = group_runs.clamp(1, runs) * SUM_RUN;
        let per_thread = (population * dims / SHARD_COORDINATES / threads).clamp(1, MOST_SHARDS_PER_THREAD);
        let shard_count = knobs.reducers.unwrap_or(if threads == 1 { 1 } else { threads * per_thread }).min(runs);
        let boundary = |shard: usize| (shard * runs / shard_count * SUM_RUN).min(population);
        let shard = |shard| {
            Shard::new(boundary(shard)..boundary(shard + 1), dims, group_size, reads)
                .map(|shard| Padded(Mutex::new(shard)))
        };
        let lengths = [dims, dims, dims, dims, dataflow.settings.len().max(1), 1];
        let ring_ends = if reads.contains(&Reads::RingBest) { shard_count } else { 0 };
        Ok(CpuSwarm {
            isa: target.isa,
            scatter: Executor::new(&plan.scatter.program, target),
            map_dimension: Executor::new(&dataflow.map_dimension.program, target),
            evaluator: Evaluator::new(objective, target),
            settings: dataflow.settings.iter().map(|setting| T::nearest(*setting)).collect(),
            group_size,
            shards: (0..shard_count).map(shard).collect::<Result<_, _>>()?,
            board: Padded(RwLock::new(Board {
                iteration: Iteration { index: 0, members: 0, progress: 0.0 },
                columns: lengths.map(|len| std::iter::repeat_n(T::default(), len).collect()),
            })),
            reducer: Reducer {
                leader: Best::none(dims),
                sums: reads.contains(&Reads::Mean).then(|| Sums::new(dims, runs)),
                ends: (0..ring_ends).map(|_| [Best::none(dims), Best::none(dims)]).collect(),
                population,
            },
            threads: Threads::new(threads, objective, population * dims, shard_count),
        })
    }
}

impl<T: Real> Swarm<T> for CpuSwarm<T> {
    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        self.evaluator.adopt(run.objective);
        let CpuSwarm {
            isa,
            scatter,
            map_dimension,
            evaluator,
            settings,
            group_size,
            shards,
            board: Padded(board),
            reducer,
            threads,
        } = self;
        let work = Work {
            isa: *isa,
            scatter,
            map_dimension,
            evaluator,
            objective: run.objective,
            seed: run.seed,
            step_cap: run.step_cap,
            group_size: *group_size,
        };
        let mut earlier = None;
        while threads.mode != Mode::Team
            && let Some(iteration) = driver.next_iteration()
        {
            let board = unpoisoned(board.get_mut());
            board.post(iteration, run, settings);
            let is_sample = threads.count > 1 && (iteration.index < 4 || iteration.index % 256 < 2);
            let started = is_sample.then(Instant::now);
            let spread = (threads.mode == Mode::Spread).then(|| threads.spread()).transpose()?;
            for Padded(shard) in shards.iter_mut() {
                unpoisoned(shard.get_mut()).iterate(&work, iteration, &board.columns, spread.as_ref());
            }
            let taken = started.map(|started| started.elapsed());
            // The shorter of two, since any one iteration may have been interrupted.
            if let Some((a, b)) = std::mem::replace(&mut earlier, taken).zip(taken) {
                threads.choose(a.min(b), shards.len());
            }
            reducer.gather(shards.iter_mut().map(|Padded(shard)| unpoisoned(shard.get_mut())), board)?;
            reducer.pass_ends(shards);
            driver.report(iteration, reducer.leader.value, &reducer.leader.position);
        }
        if driver.next_iteration().is_none() {
            return Ok(());
        }
        let iterate = |shard: usize| {
            let board = unpoisoned(board.read());
            unpoisoned(shards[shard].0.lock()).iterate(&work, board.iteration, &board.columns, None);
        };
        let size = threads.count.min(shards.len());
        with_team(threads.spread()?.pool, size, shards.len(), &iterate, |team| {
            while let Some(iteration) = driver.next_iteration() {
                unpoisoned(board.write()).post(iteration, run, settings);
                if !team.run_round() {
                    break;
                }
                reducer.gather(
                    shards.iter().map(|Padded(shard)| unpoisoned(shard.lock())),
                    &mut *unpoisoned(board.write()),
                )?;
                reducer.pass_ends(shards);
                driver.report(iteration, reducer.leader.value, &reducer.leader.position);
            }
            Ok(())
        })
    }
}

impl Board {
    fn column<T: Real>(&mut self, column: Shared) -> &mut [T] {
        self.columns[column as usize].as_mut_slice()
    }

    #[inline]
    fn post<T: Real>(&mut self, iteration: Iteration, run: &Run<'_, T>, settings: &[T]) {
        self.iteration = iteration;
        self.column(Shared::Progress)[0] = T::nearest(iteration.progress);
        let centred = [T::nearest(run.centre.is_some().into())];
        let (region, settings) = match iteration.index {
            0 => (run.start, &centred[..]),
            1 => (run.bounds, settings),
            _ => return,
        };
        self.column(Shared::Low).copy_from_slice(&region.low);
        self.column(Shared::High).copy_from_slice(&region.high);
        self.column(Shared::Settings)[..settings.len()].copy_from_slice(settings);
        if let (0, Some(centre)) = (iteration.index, run.centre) {
            self.column(Shared::Leader).copy_from_slice(centre);
        }
    }
}

impl<T: Real> Reducer<T> {
    /// The `reduce_global` stage.
    #[inline]
    fn gather(
        &mut self,
        shards: impl Iterator<Item = impl DerefMut<Target = Shard<T>>>,
        board: &mut Board,
    ) -> Result<(), Error> {
        if let Some(sums) = &mut self.sums {
            sums.clear();
        }
        for (index, mut shard) in shards.enumerate() {
            if let Some(failure) = shard.failure.take() {
                return Err(failure);
            }
            if index == 0 || beats(shard.leader.rank(), self.leader.rank()) {
                self.leader.copy_from(&shard.leader);
            }
            if let (Some(all), Some(part)) = (&mut self.sums, &shard.sums) {
                all.append(part);
            }
            for (copy, end) in self.ends.get_mut(index).into_iter().flatten().zip(&shard.ends) {
                copy.copy_from(end);
            }
        }
        board.column(Shared::Leader).copy_from_slice(&self.leader.position);
        if let Some(sums) = &mut self.sums {
            sums.finish(self.population, board.column(Shared::Mean));
        }
        Ok(())
    }

    /// Tells each shard of the ring's members on either side of it.
    #[inline]
    fn pass_ends(&self, shards: &[Padded<Mutex<Shard<T>>>]) {
        let count = self.ends.len();
        for (index, Padded(shard)) in shards[..count].iter().enumerate() {
            if let Some(ring) = &mut unpoisoned(shard.lock()).ring {
                ring.outside[0].copy_from(&self.ends[(index + count - 1) % count][1]);
                ring.outside[1].copy_from(&self.ends[(index + 1) % count][0]);
            }
        }
    }
}

impl Threads {
    /// Begins in the mode that is least bad if the first guess is wrong.
    fn new<T: Real>(count: usize, objective: &Body<'_, T>, coordinates: usize, shards: usize) -> Threads {
        let mode = match objective {
            _ if count == 1 => Mode::Alone,
            // It may take seconds a call, and then even the first iteration must use every thread.
            Body::Closure(_) => Mode::Spread,
            Body::Kernel(_) if shards >= count && coordinates >= SHARD_COORDINATES => Mode::Team,
            Body::Kernel(_) => Mode::Alone,
        };
        Threads { count, mode, pool: None, scratch: Vec::new() }
    }

    fn choose(&mut self, iteration: Duration, shards: usize) {
        let is_long = iteration > WORTH_SPREADING;
        self.mode = match self.mode {
            // Stealing single tiles copes with uneven costs, and its overhead no longer matters.
            _ if iteration > WORTH_SPREADING * 50 && shards < self.count * MOST_SHARDS_PER_THREAD => Mode::Spread,
            _ if is_long && shards < self.count => Mode::Spread,
            // The time included forks and joins, so it is taken again without them.
            Mode::Spread if !is_long => Mode::Alone,
            _ if shards > 1 && iteration > WORTH_A_TEAM => Mode::Team,
            _ => Mode::Alone,
        };
    }

    fn spread(&mut self) -> Result<Spread<'_>, Error> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                self.scratch.resize_with(self.count, Mutex::default);
                let builder =
                    ThreadPoolBuilder::new().num_threads(self.count).thread_name(|index| format!("fasi-{index}"));
                builder.build().map_err(|error| {
                    Error::new(ErrorKind::Platform, format!("cannot start {} threads: {error}", self.count))
                })?
            }
        };
        Ok(Spread { pool: self.pool.insert(pool), scratch: &self.scratch })
    }
}
