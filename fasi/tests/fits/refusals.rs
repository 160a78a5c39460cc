//! What a fit refuses, and how it says why.

use crate::models::{decay, line, polynomial, stepped_decay};
use fasi::{Bounds, Cpu, DataSet, Loss};

#[test]
fn bad_data_and_settings_are_named() {
    let xs = [0.0, 1.0, 2.0, 3.0];
    let ys = [1.0, -2.0, 3.0, 4.0];
    let fitter = || fasi::fit(line::model(&xs), &ys);
    for (fitter, cause) in [
        (fasi::fit(line::model(&xs[..3]), &ys), "has 3 rows, where 4"),
        (fasi::fit(stepped_decay::model(&xs[..3]), &ys), "3 predictions for 4 observations"),
        (fasi::fit(decay::model(&xs), &[1.0, f64::NAN, f64::NAN, 2.0]), "too few rows to fit 3 parameters: 2, after 2"),
        (fasi::fit(line::model(&[]), &[]), "too few rows"),
        (fasi::fit(line::model(&xs), &[1.0, 2.0, f64::INFINITY, 0.0]), "observation 3 is infinite"),
        (fasi::fit(polynomial::model(&xs), &ys), "how many parameters"),
        (fasi::fit(polynomial::model(&xs), &ys).start_at(&[0.0; 257]), "from 1 to 256"),
        (fitter().sigma(&xs), "the sigma of observation 1 is 0.0"),
        (fitter().sigma(&xs[1..]), "3 sigmas for 4"),
        (fitter().loss(Loss::Poisson), "observation 2 is -2"),
        (fitter().start_at(&[1.0]), "the model has 2 parameters, but the start has 1"),
        (fitter().start_at(&[1.0, f64::NAN]), "`offset` cannot start at NaN"),
        (fitter().bounds(Bounds::new([0.0..=1.0, 1.0..=f64::NAN])), "a bound of `offset` is NaN"),
        (fitter().bounds(Bounds::uniform(2, 0.0..=f64::INFINITY).integer(0)), "must be finite"),
        (fitter().bounds(Bounds::uniform(2, 0.0..=1.0).log(0)).start_at(&[0.0; 2]), "must start above 0"),
        (fitter().fix(2, 0.0), "index 2"),
        (fitter().local(), "needs a start"),
        (fitter().loss_scale(1.0), "has no scale"),
        (fitter().confidence(95.0), "between 0 and 1"),
    ] {
        let error = fitter.run(&Cpu::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let other = DataSet::new(&ys).model(decay::model(&xs));
    let error = fasi::fit_each(line::model(&xs), [other]).run(&Cpu::default()).unwrap().remove(0).unwrap_err();
    assert!(error.to_string().contains("not the same function"));
}
