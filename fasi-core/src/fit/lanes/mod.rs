//! Runs a fit's kernels on a platform, with a data set in each lane or one that all lanes share.

mod descents;
mod kernels;
mod layout;

pub use descents::{Descents, End};
pub use layout::buckets;

use super::data_set::Sample;
use super::model::Form;
use super::plan::Plan;
use crate::backend::{AnyPlatform, Evaluate, Hardware};
use crate::outcome::{Engine, Error, ErrorKind};
use crate::problem::{Body, BoundKernel, Dims, Objective};
use crate::real::Real;
use crate::simd::LANES;
use fasi_lang::derive::{Care, Gives, Linking, Place};
use fasi_lang::ir::SCRATCH_LIMIT;
use fasi_lang::{Column, Inputs, Outputs};
use kernels::Template;
use layout::Layout;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The records of one launch. They stay in a core's cache, and they fill a device.
const BYTES_ON_A_CPU: usize = 1 << 19;
const BYTES_ON_A_DEVICE: usize = 256 << 20;
/// A tile has room for sixteen of everything, so a long column of predictions is made in pieces of this many rows.
const ROWS_AT_ONCE: usize = 4096;

/// Data sets that can share a kernel, on a platform.
pub struct Lanes<'a, T: Real> {
    pub plan: &'a Arc<Plan<T>>,
    pub platform: &'a AnyPlatform,
    /// Only the scale of a sample's loss may change, since the layout follows from the rest.
    pub samples: Vec<Sample<'a, T>>,
    pub began: Instant,
    layout: Layout,
    launch_bytes: usize,
    /// How a descent first takes its slopes. Guards cost time in every row, and a second kernel pays only in a batch.
    care: Care,
    runners: Vec<Runner<T>>,
}

struct Runner<T: Real> {
    template: Template,
    body: Body<'static, T>,
    evaluator: Box<dyn Evaluate<T>>,
}

/// What a launch gave each of its lanes. One that failed has NaNs.
pub struct Records<T> {
    numbers: Vec<T>,
    width: usize,
    pub failures: Vec<(usize, Error)>,
}

impl<T> Records<T> {
    pub fn get(&self, lane: usize) -> &[T] {
        &self.numbers[lane * self.width..][..self.width]
    }
}

pub fn is_device(platform: &AnyPlatform) -> Result<bool, Error> {
    match platform.capabilities()?.hardware {
        Hardware::Threads(_) => Ok(false),
        Hardware::Device(_) => Ok(true),
        Hardware::Fpga | Hardware::Cluster => Err(Error::input("a fit runs on the CPU, on CUDA or on OpenCL")),
    }
}

impl<'a, T: Real> Lanes<'a, T> {
    /// The samples must be one of the [`buckets`].
    pub fn new(plan: &'a Arc<Plan<T>>, platform: &'a AnyPlatform, samples: Vec<Sample<'a, T>>) -> Result<Self, Error> {
        let launch_bytes = if is_device(platform)? { BYTES_ON_A_DEVICE } else { BYTES_ON_A_CPU };
        let layout = Layout::of(&samples);
        let care = if samples.len() > 1 { Care::Plain } else { Care::Guarded };
        Ok(Lanes { care, plan, platform, samples, began: Instant::now(), layout, launch_bytes, runners: Vec::new() })
    }

    /// When work that begins now, and that has this share of each sample's time limit, must end.
    pub fn deadline(&self, share: f64) -> Option<Instant> {
        let seconds = self.plan.settings.time_limit?.as_secs_f64() * share * self.samples.len() as f64;
        Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?)
    }

    /// What has run the kernels, on a CPU.
    pub fn engine(&self) -> Option<Engine> {
        self.runners.iter().filter_map(|runner| runner.evaluator.engine()).max()
    }

    /// For each point, how many predictions the model has and then those of its sample's rows, each with any slopes.
    pub fn predict(&mut self, points: &[(usize, &[T])], has_slopes: bool) -> Result<Records<T>, Error> {
        match points {
            [(sample, point)] if self.plan.model.form == Form::Row && self.layout.rows > ROWS_AT_ONCE => {
                self.predict_in_pieces(*sample, point, has_slopes)
            }
            _ => self.launch(Template::Predict { has_slopes }, points, 0),
        }
    }

    fn predict_in_pieces(&self, sample: usize, point: &[T], has_slopes: bool) -> Result<Records<T>, Error> {
        let sample = &self.samples[sample];
        let rows = sample.observed.len();
        let mut whole = Records { numbers: vec![T::nearest(rows as f64)], width: 0, failures: Vec::new() };
        for first in (0..rows).step_by(ROWS_AT_ONCE) {
            let piece = vec![self.piece(sample, first..rows.min(first + ROWS_AT_ONCE))];
            let mut records = Lanes::new(self.plan, self.platform, piece)?.predict(&[(0, point)], has_slopes)?;
            whole.numbers.extend(&records.numbers[1..]);
            whole.failures.append(&mut records.failures);
        }
        Ok(Records { width: whole.numbers.len(), ..whole })
    }

    fn piece(&self, sample: &Sample<'_, T>, rows: Range<usize>) -> Sample<'a, T> {
        let part = |(index, whole): (usize, &Column)| {
            if !self.plan.model.row_columns.contains(&index) {
                return whole.clone();
            }
            let mut column = Column::new(whole.ty());
            rows.clone().for_each(|row| column.push(whole.get(row as u64)));
            column
        };
        Sample {
            data: Arc::new(sample.data.iter().enumerate().map(part).collect()),
            observed: sample.observed[rows].to_vec().into(),
            weights: Vec::new(),
            is_kept: Vec::new(),
            left_out: 0,
            start: None,
            loss_scale: 1.0,
        }
    }

    /// A sample's loss, for a search to minimise.
    pub fn objective(&self, sample: usize) -> Result<Objective<'static, T>, Error> {
        let sample = &self.samples[sample..=sample];
        let layout = Layout { rows: self.layout.rows, ..Layout::of(sample) };
        Ok(BoundKernel { dims: Dims::Known(self.plan.dims()), ..self.bind(Template::Total, &layout, &sample[0])? }
            .into())
    }

    /// The linked kernel, with whatever data its lanes share taken from this sample.
    fn bind(&self, template: Template, layout: &Layout, sample: &Sample<'_, T>) -> Result<BoundKernel<T>, Error> {
        let plan = self.plan;
        let dims = plan.dims();
        let (mut places, mut data) = layout.columns(template.input_width(dims), sample);
        let mut add = |place, column| {
            places.push(place);
            data.push(column);
        };
        let constant = |number: u32| (Place::Constant(number.into()), Column::new(T::TYPE));
        let limits =
            |side: usize| plan.parameters.iter().map(|parameter| T::nearest(parameter.range()[side])).collect();
        let settings = match template {
            Template::Total => vec![(Place::Shared, Column::from_iter([T::nearest(sample.loss_scale)]))],
            Template::Descend(care) => {
                vec![
                    constant((care == Care::Guarded).into()),
                    constant(plan.is_bounded().into()),
                    (Place::Shared, limits(0)),
                    (Place::Shared, limits(1)),
                ]
            }
            Template::Predict { .. } => Vec::new(),
        };
        [constant(plan.settings.loss.number())]
            .into_iter()
            .chain(settings)
            .for_each(|(place, column)| add(place, column));

        let gives = match plan.model.form {
            Form::Row => Gives::Row(plan.model.row_columns.to_vec()),
            _ if (1 + layout.rows) * (1 + dims) <= SCRATCH_LIMIT as usize => Gives::List(layout.rows),
            _ => {
                let most = SCRATCH_LIMIT as usize / (1 + dims) - 1;
                return Err(Error::input(format!(
                    "a function that gives all its rows at once may have {most} with {dims} parameters; write a model of one row"
                )));
            }
        };
        let linking = Linking { dims, slopes: template.slopes(), gives, model_columns: sample.data.len(), places };
        Ok(BoundKernel {
            program: kernels::linked(template, &plan.model, linking)?,
            data: Arc::new(data),
            dims: Dims::NoPoint,
            outputs: Outputs { objectives: template.output_width(dims, layout.rows), ..Outputs::VALUE },
            ..plan.model.kernel.clone()
        })
    }

    /// Gives each lane a record: its head, and then what it does not share of its sample's data.
    fn launch(&mut self, template: Template, lanes: &[(usize, &[T])], evaluations: u64) -> Result<Records<T>, Error> {
        let dims = self.plan.dims();
        let input_width = template.input_width(dims) + self.layout.width();
        let width = template.output_width(dims, self.layout.rows);
        let mut records = Records { numbers: vec![T::default(); lanes.len() * width], width, failures: Vec::new() };
        if lanes.is_empty() {
            return Ok(records);
        }
        let known = self.runners.iter().position(|runner| runner.template == template);
        if known.is_none() {
            let body = Body::Kernel(self.bind(template, &self.layout, &self.samples[0])?);
            let evaluator = self.platform.compute().evaluator(&body, input_width)?;
            self.runners.push(Runner { template, body, evaluator });
        }
        let last = self.runners.len() - 1;
        let runner = &mut self.runners[known.unwrap_or(last)];
        let inputs = Inputs { seed: 0, iteration: evaluations, step_cap: self.plan.settings.step_cap, member: 0 };
        let at_once = (self.launch_bytes / ((input_width + width) * size_of::<T>())).next_power_of_two().max(2 * LANES);
        let mut input = Vec::with_capacity(at_once.min(lanes.len()) * input_width);
        for (number, (lanes, output)) in
            lanes.chunks(at_once).zip(records.numbers.chunks_mut(at_once * width)).enumerate()
        {
            input.clear();
            for (sample, head) in lanes {
                input.extend_from_slice(head);
                self.layout.pack(&self.samples[*sample], &mut input);
            }
            let first = number * at_once;
            runner.run(first..first + lanes.len(), &input, inputs, output, &mut records.failures)?;
        }
        Ok(records)
    }
}

impl<T: Real> Runner<T> {
    /// A failed evaluation ends a launch, so one that fails is halved until the lanes that fail are alone.
    fn run(
        &mut self,
        lanes: Range<usize>,
        input: &[T],
        inputs: Inputs,
        output: &mut [T],
        failures: &mut Vec<(usize, Error)>,
    ) -> Result<(), Error> {
        match self.evaluator.evaluate(&self.body, input, inputs, output) {
            Err(error) if error.kind() == ErrorKind::Objective && lanes.len() == 1 => {
                output.fill(T::nearest(f64::NAN));
                failures.push((lanes.start, error));
                Ok(())
            }
            Err(error) if error.kind() == ErrorKind::Objective => {
                let half = lanes.len() / 2;
                let (first_input, second_input) = input.split_at(input.len() / lanes.len() * half);
                let (first_output, second_output) = output.split_at_mut(output.len() / lanes.len() * half);
                self.run(lanes.start..lanes.start + half, first_input, inputs, first_output, failures)?;
                self.run(lanes.start + half..lanes.end, second_input, inputs, second_output, failures)
            }
            outcome => outcome,
        }
    }
}
