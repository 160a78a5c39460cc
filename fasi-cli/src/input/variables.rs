//! The variables that the flags or `--params` describe.

use super::choices::{self, Choices};
use super::params::{Ends, Params, Scale, Variable};
use super::problem::Problem;
use super::{ProblemFlags, tables};
use crate::failure::{Failure, bad_input, tell};
use fasi::{Bounds, Real};
use fasi_core::platform::MOST_DIMS;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const BUILTIN_DIMS: usize = 30;

#[derive(clap::Args)]
pub struct VariableFlags {
    /// The number of variables [default: as the bounds or the function say; 30 for a built-in]
    #[arg(long, value_name = "D")]
    pub dims: Option<usize>,
    /// The range of each variable, or one range for all [default for a built-in: its usual range]
    #[arg(long, value_name = "LO:HI[,LO:HI...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = range)]
    pub bounds: Vec<RangeInclusive<f64>>,
    /// A table of the variables: name, low, high, and optionally scale (linear, log, integer, choice), step, values and start
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bounds", "dims", "integer", "log", "step", "choices"])]
    pub params: Option<PathBuf>,
    /// The variables that take whole numbers, counted from 1, such as 1,3 or 1-50
    #[arg(long, value_name = "I[-J][,...]", value_delimiter = ',', value_parser = run_of_numbers)]
    integer: Vec<RangeInclusive<usize>>,
    /// The variables to search in their logarithm, counted from 1
    #[arg(long, value_name = "I[-J][,...]", value_delimiter = ',', value_parser = run_of_numbers)]
    log: Vec<RangeInclusive<usize>>,
    /// A variable, counted from 1, that goes in steps of S from its lower bound; may be repeated
    #[arg(long, value_name = "I=S", value_delimiter = ',', value_parser = step)]
    step: Vec<(usize, f64)>,
    /// A variable, counted from 1, that is one of these numbers, or the index from 0 of one of these words, whatever its range; may be repeated
    #[arg(long, value_name = "'I=A|B|C'", value_parser = listed)]
    choices: Vec<(usize, Choices)>,
    /// A point that the result is no worse than; may be repeated
    #[arg(long, value_name = "X1,X2,...", allow_hyphen_values = true)]
    pub start: Vec<String>,
}

impl VariableFlags {
    /// Whether a flag makes any variable other than linear.
    pub fn has_scales(&self) -> bool {
        self.integer.len() + self.log.len() + self.step.len() + self.choices.len() > 0
    }
}

fn run_of_numbers(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a variable's number, or a rising run of them such as 1-50"),
    }
}

/// Splits `I=TEXT`.
fn numbered(text: &str) -> Option<(usize, &str)> {
    let (number, rest) = text.split_once('=')?;
    Some((number.trim().parse().ok()?, rest))
}

fn step(text: &str) -> Result<(usize, f64), &'static str> {
    let parsed = numbered(text).and_then(|(number, step)| Some((number, step.trim().parse().ok()?)));
    parsed.ok_or("expected a variable's number and its step, such as 2=0.25")
}

fn listed(text: &str) -> Result<(usize, Choices), String> {
    let (number, list) = numbered(text).ok_or("expected a variable's number and its values, such as '2=4|6|10'")?;
    Ok((number, Choices::parse(list).map_err(|cause| format!("variable {number} {cause}"))?))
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
    /// The lists of values, by the index of their variable.
    lists: BTreeMap<usize, Choices>,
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
        let mut variables = match &flags.params {
            Some(path) => Variables::from_table(path, problem_flags)?,
            None => Variables::from_flags(flags, problem)?,
        };
        let starts = flags.start.iter().map(|point| variables.start(point)).collect::<Result<Vec<_>, _>>()?;
        variables.starts.splice(..0, starts);
        Ok(variables)
    }

    fn from_flags<T: Real>(flags: &VariableFlags, problem: &Problem<T>) -> Result<Variables, Failure> {
        let mut bounds = ranges(flags, problem, flags.start.first().map(|point| point.split(',').count()))?;
        let dims = bounds.dims();
        let index = |flag: &str, number: usize| match number {
            _ if (1..=dims).contains(&number) => Ok(number - 1),
            _ => Err(Failure::input(format!("{flag} {number}: the variables are numbered from 1 to {dims}"))),
        };
        // A list takes the place of its variable's range. The search refuses more variables than it could hold.
        if !flags.choices.is_empty() && dims <= MOST_DIMS {
            let mut ranges: Vec<_> = bounds.ranges().collect();
            for (number, choices) in &flags.choices {
                ranges[index("--choices", *number)?] = choices.range();
            }
            bounds = Bounds::new(ranges);
        }
        for number in flags.integer.iter().cloned().flatten() {
            bounds = bounds.integer(index("--integer", number)?);
        }
        for number in flags.log.iter().cloned().flatten() {
            bounds = bounds.log(index("--log", number)?);
        }
        for (number, step) in &flags.step {
            bounds = bounds.step(index("--step", *number)?, *step);
        }
        let mut lists = BTreeMap::new();
        for (number, choices) in &flags.choices {
            let index = index("--choices", *number)?;
            if lists.insert(index, choices.clone()).is_some() {
                bad_input!("--choices is given twice for variable {number}");
            }
            if let Some(doubt) = choices.doubt() {
                tell("warning", &format!("--choices: variable {number} {doubt}"));
            }
            bounds = among(bounds, index, choices);
        }
        Ok(Variables { lists, ..Variables::unnamed(bounds) })
    }

    fn from_table(path: &Path, problem_flags: &ProblemFlags) -> Result<Variables, Failure> {
        let Params { variables, start, summary, warnings } =
            Params::read(path, &problem_flags.params_options(path), Ends::Finite).map_err(Failure::input)?;
        tables::report(&summary, &warnings);
        Ok(Variables::of_rows(variables, start))
    }

    pub(super) fn of_rows(variables: Vec<Variable>, start: Option<Vec<f64>>) -> Variables {
        let mut bounds = Bounds::new(variables.iter().map(|variable| variable.low..=variable.high));
        let mut names = Vec::new();
        let mut lists = BTreeMap::new();
        for (index, Variable { name, scale, choices, .. }) in variables.into_iter().enumerate() {
            bounds = match (scale, &choices) {
                (Scale::Log, _) => bounds.log(index),
                (Scale::Integer, _) => bounds.integer(index),
                (Scale::Step(step), _) => bounds.step(index, step),
                (Scale::Choice, Some(choices)) => among(bounds, index, choices),
                (Scale::Linear | Scale::Choice, _) => bounds,
            };
            names.push(name);
            lists.extend(choices.map(|choices| (index, choices)));
        }
        Variables { bounds, names: Some(names), starts: start.into_iter().collect(), lists }
    }

    /// Variables that have only bounds.
    pub fn unnamed(bounds: Bounds) -> Variables {
        Variables { bounds, names: None, starts: Vec::new(), lists: BTreeMap::new() }
    }

    /// Reads one `--start`.
    fn start(&self, point: &str) -> Result<Vec<f64>, Failure> {
        let coordinate = |(index, text): (usize, &str)| match self.words(index) {
            Some(words) => choices::index_of(words, text).map_err(|cause| format!("{} {cause}", self.labels()[index])),
            None => text.trim().parse().map_err(|_| format!("`{text}` is not a number")),
        };
        let coordinates: Result<_, String> = point.split(',').enumerate().map(coordinate).collect();
        coordinates.map_err(|cause| Failure::input(format!("--start: {cause}")))
    }

    fn words(&self, index: usize) -> Option<&[String]> {
        match self.lists.get(&index)? {
            Choices::Words(words) => Some(words),
            Choices::Numbers(_) => None,
        }
    }

    /// Whether any variable is a choice among words.
    pub fn has_words(&self) -> bool {
        self.lists.keys().any(|index| self.words(*index).is_some())
    }

    /// The word that a variable's value stands for, if it is a choice among words.
    pub fn word<T: Real>(&self, index: usize, value: T) -> Option<&str> {
        self.words(index)?.get(value.into() as usize).map(String::as_str)
    }

    pub(super) fn warn_of_starts_outside(&self) {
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

fn among(bounds: Bounds, index: usize, choices: &Choices) -> Bounds {
    match choices {
        Choices::Numbers(numbers) => bounds.choices(index, numbers.iter().copied()),
        Choices::Words(words) => bounds.choices(index, (0..words.len()).map(|word| word as f64)),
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
