//! The variables that the flags or `--params` describe.

use crate::arguments::Run;
use crate::failure::{Failure, bad_input, tell};
use crate::objective::Problem;
use crate::params::{Params, Scale};
use fasi::{Bounds, Real};

const BUILTIN_DIMS: usize = 30;

pub struct Variables {
    pub bounds: Bounds,
    /// From `--params`.
    pub names: Option<Vec<String>>,
    pub starts: Vec<Vec<f64>>,
}

impl Variables {
    pub fn of<T: Real>(run: &Run, problem: &Problem<T>) -> Result<Variables, Failure> {
        let variables = Variables::as_given(run, problem)?;
        variables.warn_of_starts_outside();
        Ok(variables)
    }

    fn as_given<T: Real>(run: &Run, problem: &Problem<T>) -> Result<Variables, Failure> {
        let coordinate =
            |text: &str| text.trim().parse().map_err(|_| Failure::input(format!("--start: `{text}` is not a number")));
        let mut starts: Vec<Vec<f64>> =
            run.start.iter().map(|point| point.split(',').map(coordinate).collect()).collect::<Result<_, _>>()?;
        let Some(path) = &run.params else {
            let mut bounds = ranges(run, problem, starts.first().map(Vec::len))?;
            for (flag, numbers, scale) in
                [("--integer", &run.integer, Bounds::integer as fn(_, _) -> _), ("--log", &run.log, Bounds::log)]
            {
                if let Some(number) = numbers.iter().find(|number| !(1..=bounds.dims()).contains(number)) {
                    bad_input!("{flag} {number}: the variables are numbered from 1 to {}", bounds.dims());
                }
                bounds = numbers.iter().fold(bounds, |bounds, number| scale(bounds, number - 1));
            }
            return Ok(Variables { bounds, names: None, starts });
        };
        let Params { variables, start, summary, warnings } =
            Params::read(path, &run.params_options(path)).map_err(Failure::input)?;
        crate::tables::report(&summary, &warnings);
        let plain = Bounds::new(variables.iter().map(|variable| variable.low..=variable.high));
        let bounds = variables.iter().enumerate().fold(plain, |bounds, (index, variable)| match variable.scale {
            Scale::Linear => bounds,
            Scale::Log => bounds.log(index),
            Scale::Integer => bounds.integer(index),
        });
        starts.extend(start);
        Ok(Variables { bounds, names: Some(variables.into_iter().map(|variable| variable.name).collect()), starts })
    }

    fn warn_of_starts_outside(&self) {
        for start in &self.starts {
            let mut coordinates = start.iter().zip(self.bounds.ranges()).enumerate();
            if let Some((index, (x, range))) =
                coordinates.find(|(_, (x, range))| *x < range.start() || *x > range.end())
            {
                let name = &self.labels()[index];
                let (low, high) = range.into_inner();
                tell(
                    "warning",
                    &format!("--start has {name} at {x:?}, so it is moved onto the bounds {low:?}:{high:?}"),
                );
            }
        }
    }

    /// The names, or `x1`, `x2` and so on.
    pub fn labels(&self) -> Vec<String> {
        self.names.clone().unwrap_or_else(|| (1..=self.bounds.dims()).map(|number| format!("x{number}")).collect())
    }
}

fn ranges<T: Real>(run: &Run, problem: &Problem<T>, dims_of_start: Option<usize>) -> Result<Bounds, Failure> {
    let dims = run.dims.or(problem.dims()).or(dims_of_start);
    Ok(match (run.bounds.as_slice(), problem.builtin()) {
        ([], None) => bad_input!("this objective needs --bounds LO:HI[,LO:HI...], or --params FILE"),
        ([], Some(builtin)) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), builtin.range()),
        ([_], None) if dims.is_none() => bad_input!(
            "--bounds has one range, and the objective does not say how many variables it takes; \
             add --dims D to use that range for D of them (--dims 1 for one), or give a range for each"
        ),
        ([range], _) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), range.clone()),
        (ranges, _) => match run.dims {
            Some(dims) if dims != ranges.len() => {
                bad_input!("--dims is {dims}, but --bounds has {} ranges", ranges.len())
            }
            _ => Bounds::new(ranges.iter().cloned()),
        },
    })
}
