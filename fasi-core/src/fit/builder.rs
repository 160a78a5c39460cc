//! The builder that describes a fit.

use super::batch::compiled_stream;
use super::data_set::DataSet;
use super::loss::Loss;
use super::model::Model;
use super::plan::{Plan, Settings};
use super::result::Fit;
use crate::algorithms::Algorithm;
use crate::backend::Platform;
use crate::outcome::Error;
use crate::problem::{Bounds, Objective};
use crate::real::Real;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Describes the fit of a model to an observation for each of its rows. A row with a NaN in it is left out.
///
/// ```
/// use fasi_core::{Error, Platform, fit};
///
/// #[fasi_core::model]
/// fn decay(b: &[f64; 3], t: f64) -> f64 {
///     b[0] * (-b[1] * t).exp() + b[2]
/// }
///
/// fn report(ts: &[f64], ys: &[f64], platform: &impl Platform) -> Result<(), Error> {
///     println!("{}", fit(decay::model(ts), ys).run(platform)?);
///     Ok(())
/// }
/// ```
pub fn fit<T: Real>(model: Model<T>, observed: &[T]) -> Fitter<T, DataSet<'_, T>> {
    Fitter { model: Ok(model), data: DataSet::new(observed), settings: Settings::default() }
}

/// Describes the fit of an objective that returns its residuals in a `Vec`, or that adds up their squares itself.
pub fn fit_residuals<T: Real>(objective: Objective<'_, T>) -> Fitter<T, DataSet<'static, T>> {
    Fitter { model: Model::residuals_of(&objective), data: DataSet::default(), settings: Settings::default() }
}

/// Describes the fit of one model to each of many data sets. Each SIMD lane or GPU thread then has a set of its own.
///
/// A set is a slice or a `Vec` of observations for the rows of `model`, or a [`DataSet`] with its own rows, sigmas or start.
pub fn fit_each<'a, T: Real, I>(model: Model<T>, sets: I) -> Fitter<T, Each<I::IntoIter>>
where
    I: IntoIterator<Item: Into<DataSet<'a, T>>>,
{
    Fitter { model: Ok(model), data: Each(sets.into_iter()), settings: Settings::default() }
}

/// The data sets of [`fit_each`].
#[derive(Debug)]
pub struct Each<I>(I);

/// A fit that has not started. [`fit`], [`fit_residuals`] or [`fit_each`] makes one.
///
/// With bounds, or with neither bounds nor a start, it searches all over. With only a start it is one descent from there.
/// Settings are checked when it runs.
#[must_use = "a fit does nothing until it is run"]
pub struct Fitter<T: Real, Data> {
    model: Result<Model<T>, Error>,
    data: Data,
    settings: Settings<T>,
}

impl<T: Real, Data> fmt::Debug for Fitter<T, Data> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fitter")
            .field("model", &self.model)
            .field("bounds", &self.settings.bounds)
            .field("start", &self.settings.start)
            .field("loss", &self.settings.loss)
            .finish_non_exhaustive()
    }
}

impl<T: Real, Data> Fitter<T, Data> {
    /// Where to begin. A point outside the bounds is moved onto them.
    pub fn start_at(mut self, point: &[T]) -> Self {
        self.settings.start = Some(point.to_vec());
        self
    }

    /// The range and the scale of each parameter. Here an end may be infinite, and equal ends fix the parameter.
    pub fn bounds(mut self, bounds: Bounds) -> Self {
        self.settings.bounds = Some(bounds);
        self
    }

    /// Holds a parameter, counted from 0, at this value, whatever its bounds and its start.
    pub fn fix(mut self, parameter: usize, value: T) -> Self {
        self.settings.fixed.push((parameter, value));
        self
    }

    /// The names of the parameters in the report.
    ///
    /// By default they are those of a pattern such as `let [height, rate] = *b;` that begins the model, or `x1`, `x2` and so on.
    pub fn names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.names = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Makes one descent from the start although there are bounds.
    pub fn local(mut self) -> Self {
        self.settings.is_local = true;
        self
    }

    /// What to minimise, by default the sum of squares.
    pub fn loss(mut self, loss: Loss) -> Self {
        self.settings.loss = loss;
        self
    }

    /// The residual, in sigmas if there are any, beyond which a robust loss discounts a row.
    ///
    /// By default it is estimated from the median residual, so the fit does not depend on the units of the data.
    pub fn loss_scale(mut self, scale: f64) -> Self {
        self.settings.loss_scale = Some(scale);
        self
    }

    /// Takes the sigmas as the true noise. Otherwise only their ratios count, and the errors are scaled by the residuals.
    pub fn absolute_sigma(mut self) -> Self {
        self.settings.has_absolute_sigma = true;
        self
    }

    /// The probability that an interval or a band holds the truth, by default 0.95.
    pub fn confidence(mut self, probability: f64) -> Self {
        self.settings.confidence = probability;
        self
    }

    /// Also finds [profile-likelihood intervals](Fit::profile_intervals), which stay right where the model is far from linear.
    pub fn profile(mut self) -> Self {
        self.settings.has_profiles = true;
        self
    }

    /// The algorithm that searches all over, by default [`Auto`](crate::Auto). Naming one makes the fit global.
    pub fn algorithm(mut self, algorithm: impl Algorithm + Clone + Send + Sync + 'static) -> Self {
        self.settings.algorithm = Some(Box::new(move |search| search.algorithm(algorithm.clone())));
        self
    }

    /// The seed of a global fit. Without one, it draws its own and reports it.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// The most evaluations in any one descent, and the budget that a global fit's search spends.
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.settings.evaluations = Some(evaluations);
        self
    }

    /// About the most time for a data set, leaving out its profiles. A global fit's search spends a third of it.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit);
        self
    }

    /// As [`Search::step_cap`](crate::Search::step_cap).
    pub fn step_cap(mut self, steps: u64) -> Self {
        self.settings.step_cap = steps;
        self
    }

    /// Ends the fit soon after `flag` is set, as a handler of Ctrl-C might. A batch still gives the fits that had begun.
    pub fn interrupt_with(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.interrupt = Some(flag);
        self
    }
}

impl<'a, T: Real> Fitter<T, DataSet<'a, T>> {
    /// The standard deviation of each observation, by which its residual is divided. A row whose sigma is NaN is left out.
    pub fn sigma(self, sigmas: &'a [T]) -> Self {
        Fitter { data: self.data.sigma(sigmas), ..self }
    }

    /// Runs the fit.
    pub fn run(self, platform: &impl Platform) -> Result<Fit<T>, Error> {
        let Fitter { model, data, settings } = self;
        Fitter { model, data: Each([data].into_iter()), settings }.run(platform)?.remove(0)
    }
}

impl<'a, T: Real, I: Iterator<Item: Into<DataSet<'a, T>>>> Fitter<T, Each<I>> {
    /// Fits every set. Each result is what that set would give alone, and one that fails leaves the others be.
    ///
    /// The outer error is for what concerns them all, such as a bad setting or a lost device.
    pub fn run(self, platform: &impl Platform) -> Result<Vec<Result<Fit<T>, Error>>, Error> {
        let mut outcomes = Vec::with_capacity(self.data.0.size_hint().0);
        self.stream(platform, |_, outcome| {
            outcomes.push(outcome);
            ControlFlow::Continue(())
        })?;
        Ok(outcomes)
    }

    /// As `run`, but gives the results to `each` in order as they come, with each set's position.
    ///
    /// The sets are read only a little ahead, so the memory does not grow with their number. Once `each` returns
    /// [`ControlFlow::Break`], no more are fitted.
    pub fn stream(
        self,
        platform: &impl Platform,
        mut each: impl FnMut(usize, Result<Fit<T>, Error>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut sets = self.data.0.map(Into::into).peekable();
        let first_start = sets.peek().and_then(|set| Some(set.start.as_ref()?.len()));
        let plan = Plan::new(self.model?, self.settings, first_start)?;
        compiled_stream()(plan, &mut sets, &platform.backend(), &mut each)
    }
}
