//! The variables that the flags or `--params` describe.

use super::params::{Params, Scale};
use super::problem::Problem;
use super::{ProblemFlags, tables};
use crate::failure::{Failure, bad_input, tell};
use fasi::{Bounds, Real};
use std::ops::RangeInclusive;
use std::path::PathBuf;

const BUILTIN_DIMS: usize = 30;

#[derive(clap::Args)]
pub struct VariableFlags {
    /// The number of variables [default: as the bounds or the function say; 30 for a built-in]
    #[arg(long, value_name = "D")]
    pub dims: Option<usize>,
    /// The range of each variable, or one range for all [default for a built-in: its usual range]
    #[arg(long, value_name = "LO:HI[,LO:HI...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = range)]
    pub bounds: Vec<RangeInclusive<f64>>,
    /// A table of the variables: name, low, high, and optionally scale (linear, log, integer) and start
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bounds", "dims", "integer", "log"])]
    pub params: Option<PathBuf>,
    /// The variables that take whole numbers, counted from 1
    #[arg(long, value_name = "I[,I...]", value_delimiter = ',')]
    pub integer: Vec<usize>,
    /// The variables to search in their logarithm, counted from 1
    #[arg(long, value_name = "I[,I...]", value_delimiter = ',')]
    pub log: Vec<usize>,
    /// A point that the result is no worse than; may be repeated
    #[arg(long, value_name = "X1,X2,...", allow_hyphen_values = true)]
    pub start: Vec<String>,
}

fn range(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (low, high) = text.split_once(':').ok_or("expected bounds as LO:HI, such as -5:5")?;
    let number = |text: &str| text.trim().parse::<f64>().map_err(|_| format!("the bound `{text}` is not a number"));
    Ok(number(low)?..=number(high)?)
}

pub struct Variables {
    pub bounds: Bounds,
    /// The variables have names only if `--params` describes them.
    pub names: Option<Vec<String>>,
    pub starts: Vec<Vec<f64>>,
}

impl Variables {
    pub fn of<T: Real>(
        flags: &VariableFlags,
        problem_flags: &ProblemFlags,
        problem: &Problem<T>,
    ) -> Result<Variables, Failure> {
        let variables = Variables::as_given(flags, problem_flags, problem)?;
        variables.warn_of_starts_outside();
        Ok(variables)
    }

    fn as_given<T: Real>(
        flags: &VariableFlags,
        problem_flags: &ProblemFlags,
        problem: &Problem<T>,
    ) -> Result<Variables, Failure> {
        let coordinate =
            |text: &str| text.trim().parse().map_err(|_| Failure::input(format!("--start: `{text}` is not a number")));
        let mut starts: Vec<Vec<f64>> =
            flags.start.iter().map(|point| point.split(',').map(coordinate).collect()).collect::<Result<_, _>>()?;
        let Some(path) = &flags.params else {
            let mut bounds = ranges(flags, problem, starts.first().map(Vec::len))?;
            for (flag, numbers, scale) in
                [("--integer", &flags.integer, Bounds::integer as fn(_, _) -> _), ("--log", &flags.log, Bounds::log)]
            {
                if let Some(number) = numbers.iter().find(|number| !(1..=bounds.dims()).contains(number)) {
                    bad_input!("{flag} {number}: the variables are numbered from 1 to {}", bounds.dims());
                }
                bounds = numbers.iter().fold(bounds, |bounds, number| scale(bounds, number - 1));
            }
            return Ok(Variables { bounds, names: None, starts });
        };
        let Params { variables, start, summary, warnings } =
            Params::read(path, &problem_flags.params_options(path)).map_err(Failure::input)?;
        tables::report(&summary, &warnings);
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

fn ranges<T: Real>(
    flags: &VariableFlags,
    problem: &Problem<T>,
    dims_of_start: Option<usize>,
) -> Result<Bounds, Failure> {
    let dims = flags.dims.or(problem.dims()).or(dims_of_start);
    Ok(match (flags.bounds.as_slice(), problem.builtin()) {
        ([], None) => bad_input!("this objective needs --bounds LO:HI[,LO:HI...], or --params FILE"),
        ([], Some(builtin)) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), builtin.range()),
        ([_], None) if dims.is_none() => bad_input!(
            "--bounds has one range, and the objective does not say how many variables it takes; \
             add --dims D to use that range for D of them (--dims 1 for one), or give a range for each"
        ),
        ([range], _) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), range.clone()),
        (ranges, _) => match flags.dims {
            Some(dims) if dims != ranges.len() => {
                bad_input!("--dims is {dims}, but --bounds has {} ranges", ranges.len())
            }
            _ => Bounds::new(ranges.iter().cloned()),
        },
    })
}
