//! Many data sets at once.

use crate::{START, models, readings, times};
use fasi::{Bounds, Cpu, DataSet, Engine, Error, Fit, InstructionSet, Model};
use std::cell::Cell;
use std::ops::ControlFlow;

/// All of a fit but its time. The debug form of a float is exact.
fn outcome(fit: Result<Fit<f64>, Error>) -> String {
    let whole =
        |fit: Fit<f64>| format!("{fit:?} {:?} {:?} {}", fit.residuals(), fit.rivals(), fit.solution().evaluations());
    fit.map_or_else(|error| error.to_string(), whole)
}

/// The sets differ in length, and some have sigmas, a missing value, too few rows or a start that overflows.
fn set(model: fn(&[f64]) -> Model<f64>, number: u32) -> DataSet<'static, f64> {
    let mut ts = times(2 + number % 13);
    let mut ys = readings(&ts, number.into());
    match number % 7 {
        1 => ts[1] = f64::NAN,
        2 => ys[1] = f64::NAN,
        _ => {}
    }
    let set = DataSet::new(ys).model(model(&ts));
    match number % 5 {
        1 => set.sigma(Vec::from_iter((0..ts.len()).map(|row| 1.0 + row as f64))),
        2 if number > 40 => set.start_at(vec![1.0, -1e3, 0.0]),
        _ => set,
    }
}

#[test]
fn each_fit_has_the_bits_that_it_has_alone_on_any_threads_and_engine() {
    let one = Cpu::default().threads(1);
    for model in [models::decay::model, models::stepped_decay::model] {
        let fits = |sets: &mut dyn Iterator<Item = u32>, cpu: &Cpu| {
            let fitter = fasi::fit_each(model(&[]), sets.map(|number| set(model, number))).start_at(&START);
            fitter.run(cpu).unwrap().into_iter().map(outcome).collect::<Vec<_>>()
        };
        let alone: Vec<_> = (0..50).flat_map(|number| fits(&mut [number].into_iter(), &one)).collect();
        assert!(
            alone[0].contains("too few rows")
                && alone[47].contains("no usable value")
                && alone[9].contains("Converged"),
            "{alone:?}"
        );
        let sets = InstructionSet::available().map(|set| one.instruction_set(set).engine(Engine::Jit));
        for cpu in sets.chain([one.engine(Engine::Reference), Cpu::default().threads(3)]) {
            assert_eq!(fits(&mut (0..50), &cpu), alone, "{cpu:?}");
        }
    }
}

#[test]
fn slopes_that_need_guards_have_them_in_a_batch_too() {
    // At 0 the slope by the exponent is 0 times infinity.
    let set = |first: f64| {
        let xs = [first, 1.0, 2.0, 3.0];
        DataSet::new(vec![0.1, 1.1, 3.9, 9.2]).model(models::power_law::model(&xs))
    };
    let fits = |firsts: &[f64]| {
        let fitter = fasi::fit_each(models::power_law::model(&[]), firsts.iter().copied().map(set));
        Vec::from_iter(fitter.start_at(&[1.0, 1.0]).run(&Cpu::default().threads(1)).unwrap().into_iter().map(outcome))
    };
    let firsts = [0.1, 0.0, 0.2, 0.3, 0.4];
    assert_eq!(fits(&firsts), firsts.map(|first| fits(&[first])).concat());
    assert!(fits(&firsts).iter().all(|fit| fit.contains("Converged")));
}

#[test]
fn global_fits_have_the_bits_that_they_have_alone() {
    let fits = |numbers: std::ops::Range<u32>| {
        let fitter = fasi::fit_each(models::decay::model(&[]), numbers.map(|number| set(models::decay::model, number)));
        let fits = fitter.bounds(Bounds::uniform(3, 0.0..=5.0)).seed(1).run(&Cpu::default()).unwrap();
        fits.into_iter().map(outcome).collect::<Vec<_>>()
    };
    assert_eq!(fits(6..12), Vec::from_iter((6..12).flat_map(|number| fits(number..number + 1))));
}

#[fasi::model]
fn checked(b: &[f32; 1], x: f32, copies: u32, gain: &f32) -> f32 {
    assert!(x >= 0.0);
    gain * b[0] * x * copies as f32
}

#[test]
fn an_assertion_fails_only_its_own_set() {
    for copies in [|_| 1, |number: u8| u32::from(number % 2 + 1)] {
        let set = |number: u8| {
            let model = checked::model(&[1.0, if number == 20 { -2.0 } else { 2.0 }], &[copies(number); 2], &0.5);
            DataSet::new(vec![f32::from(number), 2.0 * f32::from(number)]).model(model)
        };
        let fitter = fasi::fit_each(checked::model(&[], &[], &0.5), (1..40).map(set)).start_at(&[1.0]);
        for (number, fit) in (1..).zip(fitter.run(&Cpu::default()).unwrap()) {
            match fit {
                Ok(fit) => assert!(
                    number != 20 && (fit.position()[0] * copies(number) as f32 / f32::from(number) - 2.0).abs() < 1e-5
                ),
                Err(error) => assert!(number == 20 && error.to_string().contains("batches.rs:"), "{error}"),
            }
        }
    }
}

#[test]
fn an_endless_batch_is_read_only_a_little_ahead() {
    let ts = times(6);
    let read = Cell::new(0);
    let sets = (0..).inspect(|_| read.set(read.get() + 1)).map(|seed| readings(&ts, seed));
    let mut next = 0;
    let fitter = fasi::fit_each(models::decay::model(&ts), sets).start_at(&START);
    let streamed = fitter.stream(&Cpu::default().threads(2), |index, fit| {
        assert!(index == next && fit.is_ok() && read.get() <= index + 2048);
        next += 1;
        if next < 5000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(streamed.is_ok() && next == 5000);
}
