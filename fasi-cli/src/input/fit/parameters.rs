//! The bounds, scales and starts of a model's parameters, which flags give by name or in order.

use super::{Binding, ModelFlags};
use crate::failure::{Failure, bad_input, tell};
use crate::input::params::{Ends, Params, Scale, Variable};
use crate::input::tables;
use crate::input::variables::Variables;
use fasi::Real;
use fasi_table::excerpt;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ParameterFlags {
    /// Ranges in order, one for all, or some by name; an end may be left out, as in rate=0: [default: none]
    #[arg(long, value_name = "[NAME=]LO:HI[,...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = named(range))]
    bounds: Vec<Named<[f64; 2]>>,
    /// A table of the parameters: name, and any of low, high, start, scale and vary
    #[arg(long, value_name = "FILE", conflicts_with = "bounds")]
    pub params: Option<PathBuf>,
    /// Where to begin, in order or by name; with no bounds, the fit is then one descent from there
    #[arg(long, value_name = "[NAME=]X[,...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = named(number))]
    start: Vec<Named<f64>>,
    /// Hold parameters at these values
    #[arg(long, value_name = "NAME=X[,...]", value_delimiter = ',', value_parser = named(number))]
    fix: Vec<Named<f64>>,
    /// Positive parameters to search in their logarithm, by name or by number from 1
    #[arg(long, value_name = "NAME[,...]", value_delimiter = ',')]
    log: Vec<String>,
    /// Parameters that take whole numbers
    #[arg(long, value_name = "NAME[,...]", value_delimiter = ',')]
    integer: Vec<String>,
}

/// A value, perhaps with the name of the parameter that it is for.
type Named<V> = (Option<String>, V);

fn named<V>(parse: fn(&str) -> Result<V, String>) -> impl Fn(&str) -> Result<Named<V>, String> + Clone {
    move |text| match text.split_once('=') {
        Some((name, value)) => Ok((Some(name.trim().to_owned()), parse(value)?)),
        None => Ok((None, parse(text)?)),
    }
}

fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|number: &f64| !number.is_nan()).ok_or_else(|| format!("`{text}` is not a number"))
}

fn range(text: &str) -> Result<[f64; 2], String> {
    let (low, high) = text.split_once(':').ok_or("expected bounds as LO:HI, such as -5:5")?;
    let end = |text: &str, open: f64| if text.trim().is_empty() { Ok(open) } else { number(text) };
    Ok([end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?])
}

/// How many values a flag gives in order, if it names none of them.
fn in_order<V>(values: &[Named<V>]) -> Option<usize> {
    (!values.is_empty() && values.iter().all(|(name, _)| name.is_none())).then_some(values.len())
}

/// The parameters so far, each with its start or NaN.
struct List {
    variables: Vec<Variable>,
    start: Vec<f64>,
}

impl ParameterFlags {
    pub fn variables<T: Real>(&self, model: &ModelFlags, binding: &Binding<'_, T>) -> Result<Variables, Failure> {
        let read = |path: &Path| {
            Params::read(path, &model.tables.options_naming(path), Ends::MayBeOpen).map_err(Failure::input)
        };
        let params = self.params.as_deref().map(read).transpose()?;
        let own_names = binding.function.names.as_ref();
        let counts = [
            binding.dims(),
            own_names.map(Vec::len),
            params.as_ref().map(|params| params.variables.len()),
            in_order(&self.start),
            in_order(&self.bounds),
        ];
        let Some(dims) = counts.into_iter().flatten().next() else {
            bad_input!("the model takes a slice, so say how many parameters it has with --start, --bounds or --params");
        };
        let open = |index: usize| {
            let name =
                own_names.and_then(|names| names.get(index).cloned()).unwrap_or_else(|| format!("x{}", index + 1));
            Variable { name, low: f64::NEG_INFINITY, high: f64::INFINITY, scale: Scale::Linear, choices: None }
        };
        let mut list = List { variables: (0..dims).map(open).collect(), start: vec![f64::NAN; dims] };
        if let Some(params) = params {
            tables::report(&params.summary, &params.warnings);
            list.take_table(params, own_names.is_some(), binding.function.is_formula)?;
        }
        self.apply(&mut list)?;
        Ok(list.finish())
    }

    fn apply(&self, list: &mut List) -> Result<(), Failure> {
        let bounds = match &self.bounds[..] {
            [(None, range)] => (0..list.variables.len()).map(|index| (index, *range)).collect(),
            bounds => list.placed("--bounds", bounds)?,
        };
        for (index, [low, high]) in bounds {
            list.variables[index].low = low;
            list.variables[index].high = high;
        }
        for (flag, names, scale) in [("--log", &self.log, Scale::Log), ("--integer", &self.integer, Scale::Integer)] {
            for name in names {
                let index = list.index(flag, name)?;
                list.variables[index].scale = scale;
            }
        }
        for (index, start) in list.placed("--start", &self.start)? {
            list.start[index] = start;
        }
        if in_order(&self.fix).is_some() {
            bad_input!("--fix needs the name of each parameter, as in --fix {}=1", list.variables[0].name);
        }
        for (index, value) in list.placed("--fix", &self.fix)? {
            let variable = &mut list.variables[index];
            *variable = Variable { low: value, high: value, scale: Scale::Linear, ..variable.clone() };
            list.start[index] = f64::NAN;
        }
        Ok(())
    }
}

impl List {
    fn names(&self) -> String {
        self.variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    fn index(&self, flag: &str, name: &str) -> Result<usize, Failure> {
        let numbered =
            || name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < self.variables.len());
        let unknown =
            || Failure::input(format!("{flag}: there is no parameter {}; they are {}", excerpt(name), self.names()));
        self.position(name.trim()).or_else(numbered).ok_or_else(unknown)
    }

    /// Each of a flag's values with the index of its parameter.
    fn placed<V: Copy>(&self, flag: &str, values: &[Named<V>]) -> Result<Vec<(usize, V)>, Failure> {
        if let Some(count) = in_order(values) {
            if count != self.variables.len() {
                bad_input!(
                    "{flag} has {count} values, but the parameters are {}; give one for each, or name them",
                    self.names()
                );
            }
            return Ok(values.iter().map(|(_, value)| *value).enumerate().collect());
        }
        let mut placed: Vec<(usize, V)> = Vec::new();
        for (name, value) in values {
            let Some(name) = name else { bad_input!("{flag} names some of its values but not all") };
            let index = self.index(flag, name)?;
            if placed.iter().any(|(other, _)| *other == index) {
                bad_input!("{flag} gives {} twice", excerpt(name));
            }
            placed.push((index, *value));
        }
        Ok(placed)
    }

    /// The rows go by name if the model has their names. Otherwise they go in order, and name the parameters.
    fn take_table(
        &mut self,
        Params { variables, start, .. }: Params,
        has_names: bool,
        is_formula: bool,
    ) -> Result<(), Failure> {
        let known: Vec<Option<usize>> =
            variables.iter().map(|row| self.position(&row.name).filter(|_| has_names)).collect();
        let is_misplaced = known.iter().enumerate().any(|(row, index)| index.is_some_and(|index| index != row));
        if let Some(row) = known.iter().position(Option::is_none) {
            if is_formula || is_misplaced {
                bad_input!(
                    "--params: there is no parameter {}; they are {}",
                    excerpt(&variables[row].name),
                    self.names()
                );
            } else if variables.len() != self.variables.len() {
                bad_input!(
                    "--params has {} rows, but the model has {} parameters",
                    variables.len(),
                    self.variables.len()
                );
            }
        }
        for (row, (variable, index)) in variables.into_iter().zip(known).enumerate() {
            let index = index.unwrap_or(row);
            self.variables[index] = variable;
            self.start[index] = start.as_ref().map_or(f64::NAN, |start| start[row]);
        }
        Ok(())
    }

    fn finish(self) -> Variables {
        let mut notes = Vec::new();
        let start = crate::input::params::complete_start(&self.variables, &self.start, &mut notes);
        notes.iter().for_each(|note| tell("note", note));
        let variables = Variables::of_rows(self.variables, start);
        variables.warn_of_starts_outside();
        variables
    }
}
