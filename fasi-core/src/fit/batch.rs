//! Fits any number of data sets, in waves that the platform's threads share, and gives the fits back in order.

use super::data_set::DataSet;
use super::lanes::is_device;
use super::plan::Plan;
use super::solve::{Outcome, solve};
use crate::backend::{AnyPlatform, side_by_side};
use crate::outcome::Error;
use crate::real::{Family, Real};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Waves grow while they take less than this, so that the rows of dear fits come soon and cheap fits fill the lanes.
const WAVE: Duration = Duration::from_millis(100);
const FIRST_SHARE: usize = 32;
/// The most sets and numbers in one part's share of a wave, on the CPU and on a device.
const MOST_SETS: [usize; 2] = [1 << 8, 1 << 17];
const MOST_NUMBERS: [usize; 2] = [1 << 21, 1 << 25];

pub type Stream<T> = for<'a> fn(
    Plan<T>,
    &mut dyn Iterator<Item = DataSet<'a, T>>,
    &AnyPlatform,
    &mut dyn FnMut(usize, Outcome<T>) -> ControlFlow<()>,
) -> Result<(), Error>;

/// [`stream`], compiled here for both float types. Left generic, it would be built again in each user's crate.
pub fn compiled_stream<T: Real>() -> Stream<T> {
    struct Streams;
    impl Family for Streams {
        type Of<T: Real> = &'static Stream<T>;
    }
    static SINGLE: Stream<f32> = stream;
    static DOUBLE: Stream<f64> = stream;
    *T::select::<Streams>(&SINGLE, &DOUBLE)
}

fn stream<T: Real>(
    plan: Plan<T>,
    sets: &mut dyn Iterator<Item = DataSet<'_, T>>,
    platform: &AnyPlatform,
    each: &mut dyn FnMut(usize, Outcome<T>) -> ControlFlow<()>,
) -> Result<(), Error> {
    let plan = Arc::new(plan);
    let kind = usize::from(is_device(platform)?);
    let most_parts = platform.split(usize::MAX)?.len();
    let mut share = FIRST_SHARE;
    let mut delivered = 0;
    loop {
        let wave = read(sets, most_parts * share, most_parts * MOST_NUMBERS[kind]);
        if wave.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        let shares = fit_wave(&plan, platform, wave)?;
        if began.elapsed() < WAVE {
            share = (4 * share).min(MOST_SETS[kind]);
        }
        for outcomes in shares {
            for outcome in outcomes? {
                if each(delivered, outcome).is_break() {
                    return Ok(());
                }
                delivered += 1;
            }
        }
        if plan.is_interrupted() {
            return Ok(());
        }
    }
}

fn read<'a, T: Real>(
    sets: &mut dyn Iterator<Item = DataSet<'a, T>>,
    most_sets: usize,
    most_numbers: usize,
) -> Vec<DataSet<'a, T>> {
    let mut wave = Vec::new();
    let mut numbers = 0;
    while wave.len() < most_sets
        && numbers < most_numbers
        && let Some(set) = sets.next()
    {
        numbers += set.size();
        wave.push(set);
    }
    wave
}

/// What one part of the platform has made of its sets.
type Share<T> = Result<Vec<Outcome<T>>, Error>;

fn fit_wave<T: Real>(
    plan: &Arc<Plan<T>>,
    platform: &AnyPlatform,
    mut wave: Vec<DataSet<'_, T>>,
) -> Result<Vec<Share<T>>, Error> {
    let parts = platform.split(wave.len())?;
    let mut shares: Vec<Share<T>> = parts.iter().map(|_| Ok(Vec::new())).collect();
    let mut tasks = Vec::new();
    for (number, share) in shares.iter_mut().enumerate().rev() {
        tasks.push((wave.split_off(wave.len() * number / (number + 1)), share));
    }
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).pop();
    side_by_side(parts, |part| {
        while let Some((sets, share)) = next() {
            *share = solve(plan, &part, sets);
        }
    });
    Ok(shares)
}
