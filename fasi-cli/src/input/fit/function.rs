//! Translates the MODEL argument, and decides which columns of the table it is given.

use super::ModelFlags;
use super::formula::{Formula, Meaning, Name};
use crate::failure::{Failure, bad_input, tell};
use crate::input::source;
use crate::values::Assignment;
use fasi_core::platform::Form;
use fasi_lang::front::{Layout, Parameter, Role, Source, Translated, parameter_names, row_column};
use fasi_table::{Table, excerpt};
use std::f64::consts::{E, PI};
use std::path::Path;

pub struct Function {
    pub translated: Translated,
    /// What messages call its source.
    pub file: String,
    pub form: Form,
    /// The names of its parameters, if it has any for them.
    pub names: Option<Vec<String>>,
    pub is_formula: bool,
    pub inputs: Vec<Input>,
    /// The data parameters that are not among the inputs, and the tables that fill them.
    pub others: Vec<Parameter>,
    pub data: Vec<Assignment>,
    /// The table's columns of observations and of sigmas.
    pub observed: Option<usize>,
    pub sigmas: Option<usize>,
}

/// A data parameter that has a number for each row.
pub struct Input {
    /// Its data column in the kernel.
    pub column: usize,
    /// The layout of one of its numbers.
    pub item: Layout,
    /// Its column in the table.
    pub source: usize,
}

fn column(table: &Table, flag: &str, selector: &str) -> Result<usize, Failure> {
    table.column(selector).map_err(|error| Failure::input(format!("{flag}: {error}")))
}

fn optional_column(table: &Table, flag: &str, selector: Option<&str>) -> Result<Option<usize>, Failure> {
    selector.map(|selector| column(table, flag, selector)).transpose()
}

/// The columns of `--x`. One column's name may hold a comma.
fn listed_columns(flags: &ModelFlags, table: &Table) -> Result<Vec<usize>, Failure> {
    let selectors = flags
        .x
        .iter()
        .flat_map(|list| if table.has_column_named(list) { vec![&list[..]] } else { list.split(',').collect() });
    selectors.map(|selector| column(table, "--x", selector)).collect()
}

impl Function {
    pub fn load(flags: &ModelFlags, table: &Table) -> Result<Function, Failure> {
        let path = Path::new(&flags.model);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs")) {
            Function::of_file(flags, table)
        } else if flags.model.contains('.') && path.is_file() {
            bad_input!("`{}` is not a .rs file; the model comes first, and then the table", flags.model)
        } else {
            Function::of_formula(flags, table)
        }
    }

    fn of_formula(flags: &ModelFlags, table: &Table) -> Result<Function, Failure> {
        if flags.function.is_some() || !flags.data.is_empty() {
            bad_input!("--function and --data are for a model in a .rs file");
        }
        let formula = Formula::parse(&flags.model).map_err(Failure::input)?;
        let Some(observed) = optional_column(table, "--y", flags.y.as_deref().or(formula.response.as_deref()))? else {
            bad_input!("say which column to fit, with --y COLUMN");
        };
        let sigmas = optional_column(table, "--sigma", flags.sigma.as_deref())?;
        let listed = listed_columns(flags, table)?;
        let mut names = Vec::new();
        let mut sources = Vec::new();
        let mut meanings = Vec::new();
        for name in &formula.names {
            meanings.push(match column_named(name, &listed, table)? {
                Some(source) if [Some(observed), sigmas].contains(&Some(source)) && !name.is_quoted && !listed.contains(&source) => {
                    let name = &name.text;
                    bad_input!("`{name}` is the column of --y or --sigma; rename the parameter, or put the name in backquotes to read that column")
                }
                Some(source) => {
                    sources.push(source);
                    Meaning::Input(sources.len() - 1)
                }
                None if ["pi", "Pi", "PI", "π"].contains(&name.text.as_str()) => Meaning::Constant(PI),
                None if name.text == "e" && name.uses_as_a_base == name.uses => Meaning::Constant(E),
                None if name.text == "e" && name.uses_as_a_base > 0 => {
                    bad_input!("`e` looks like both Euler's number and a parameter; write exp(...), or rename the parameter")
                }
                None => {
                    names.push(name.text.clone());
                    Meaning::Parameter(names.len() - 1)
                }
            });
        }
        check_formula(table, &names, &sources, &listed, observed)?;
        if let Some(Assignment { name, value }) = flags.set.iter().find(|given| names.contains(&given.name)) {
            bad_input!("`{name}` is a parameter; to hold it at a value, write --fix {name}={value}");
        }
        let text = formula.source(&meanings, names.len(), sources.len());
        let translate = || {
            let source = Source::from_text(&text)?;
            let entry = source.functions().remove(0);
            Ok((source.translate(&entry, Role::Model)?, entry.function.sig.clone()))
        };
        let (translated, signature) =
            translate().map_err(|error: syn::Error| Failure::input(format!("the formula: {error}")))?;
        let input = |(parameter, source)| Input::new(&signature, false, parameter, source);
        Ok(Function {
            inputs: translated.interface.parameters.iter().zip(sources).filter_map(input).collect(),
            translated,
            file: "the formula".to_owned(),
            form: Form::Row,
            names: Some(names),
            is_formula: true,
            others: Vec::new(),
            data: Vec::new(),
            observed: Some(observed),
            sigmas,
        })
    }

    fn of_file(flags: &ModelFlags, table: &Table) -> Result<Function, Failure> {
        let (translated, function) = source::translate_as(&flags.model, flags.function.as_deref(), Role::Model)?;
        let interface = &translated.interface;
        let is_given =
            |parameter: &Parameter| flags.set.iter().chain(&flags.data).any(|given| given.name == parameter.name);
        let open = || interface.parameters.iter().filter(|parameter| !is_given(parameter));
        let takes_a_row = open().any(|parameter| row_column(&function.sig, false, parameter).is_some());
        let takes_columns =
            interface.parameters.iter().any(|parameter| matches!(parameter.layout, Layout::Sequence { .. }));
        let is_of_one_row = !interface.returns_list && (takes_a_row || (!takes_columns && flags.y.is_some()));

        let mut listed = listed_columns(flags, table)?.into_iter();
        let mut inputs = Vec::new();
        let mut by_name = Vec::new();
        let mut others = Vec::new();
        let mut data = flags.data.clone();
        for parameter in &interface.parameters {
            let name = &parameter.name;
            if is_given(parameter) || row_column(&function.sig, !is_of_one_row, parameter).is_none() {
                // A slice of rows takes the whole table.
                if !is_given(parameter) && matches!(parameter.layout, Layout::Sequence { .. }) && !is_of_one_row {
                    data.push(Assignment { name: name.clone(), value: flags.table.clone() });
                }
                others.push(parameter.clone());
                continue;
            }
            let advice = |error| {
                Failure::input(format!(
                    "for the model's `{name}`, {error}\nchoose its column with --x, or give it one value with --set {name}=VALUE"
                ))
            };
            let source = listed
                .next()
                .map_or_else(|| table.column(name).inspect(|source| by_name.push(*source)), Ok)
                .map_err(advice)?;
            inputs.extend(Input::new(&function.sig, !is_of_one_row, parameter, source));
        }
        if listed.len() > 0 {
            bad_input!("--x names {} columns, but the model takes {}", inputs.len() + listed.len(), inputs.len());
        }

        let observed = optional_column(table, "--y", flags.y.as_deref())?;
        let sigmas = optional_column(table, "--sigma", flags.sigma.as_deref())?;
        let is_taken = |column: usize| by_name.contains(&column) || data.len() > flags.data.len();
        let form = match observed {
            Some(_) if is_of_one_row => Form::Row,
            None if is_of_one_row => bad_input!("say which column to fit, with --y COLUMN"),
            Some(column) if interface.returns_list && !by_name.contains(&column) => Form::List,
            Some(column) if !is_taken(column) => bad_input!(
                "`{}` gives one number for whole columns, so it is no model of --y; take each input as a number, or return a `Vec`",
                function.sig.ident
            ),
            _ if interface.returns_list => Form::Residuals,
            _ => Form::Squares,
        };
        let predicts = matches!(form, Form::Row | Form::List);
        if !predicts && sigmas.is_some_and(|column| !is_taken(column)) {
            bad_input!("--sigma is for a model and --y; a function of residuals divides by the sigmas itself");
        } else if !predicts {
            let what = if form == Form::Squares { "a sum of squares" } else { "residuals" };
            let why = if observed.is_some() { "takes the column of --y itself" } else { "has no --y to predict" };
            tell("note", &format!("`{}` {why}, so it is taken to give {what}", function.sig.ident));
        }
        Ok(Function {
            translated,
            file: flags.model.clone(),
            form,
            names: parameter_names(&function),
            is_formula: false,
            inputs,
            others,
            data,
            observed: observed.filter(|_| predicts),
            sigmas: sigmas.filter(|_| predicts),
        })
    }
}

impl Input {
    fn new(signature: &syn::Signature, is_whole: bool, parameter: &Parameter, source: usize) -> Option<Input> {
        let item = if let Layout::Sequence { item, .. } = &parameter.layout { item } else { &parameter.layout };
        Some(Input { column: row_column(signature, is_whole, parameter)?, item: item.clone(), source })
    }
}

/// The column that a name in a formula stands for. Those of `--x` are also called `x`, or `x1`, `x2` and so on.
fn column_named(name: &Name, listed: &[usize], table: &Table) -> Result<Option<usize>, Failure> {
    let place = match name.text.strip_prefix('x') {
        Some("") if listed.len() == 1 => Some(0),
        Some(number) => {
            number.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|_| listed.len() > 1)
        }
        None => None,
    };
    // A formula may well have both `k` and `K`, so its names match in their own case only.
    let is_a_heading = table.header().is_some_and(|header| header.contains(&name.text));
    match place.and_then(|place| listed.get(place)) {
        Some(source) => Ok(Some(*source)),
        None => optional_column(table, "the formula", (is_a_heading || name.is_quoted).then_some(&name.text)),
    }
}

fn check_formula(
    table: &Table,
    names: &[String],
    sources: &[usize],
    listed: &[usize],
    observed: usize,
) -> Result<(), Failure> {
    let label =
        |column: usize| table.header().map_or_else(|| (column + 1).to_string(), |header| excerpt(&header[column]));
    let labels = |columns: &mut dyn Iterator<Item = usize>| columns.map(label).collect::<Vec<_>>().join(", ");
    if let Some(unused) = listed.iter().find(|column| !sources.contains(column)) {
        bad_input!(
            "the formula does not use the column {} of --x; call it `x`, or several `x1`, `x2` and so on",
            label(*unused)
        );
    } else if names.is_empty() {
        bad_input!("the formula has no parameter to fit, since each of its names is a column");
    } else if sources.is_empty() && names.len() > 1 {
        bad_input!(
            "none of the formula's names is a column, and the columns are {}; write one of those, in backquotes if it \
             has spaces, or write `x` and choose it with --x COLUMN",
            labels(&mut (0..table.width().min(50)))
        );
    }
    let inputs = if sources.is_empty() { "no column".to_owned() } else { labels(&mut sources.iter().copied()) };
    tell("note", &format!("the formula reads {inputs}, and its parameters are {}", names.join(", ")));
    for name in names
        .iter()
        .filter(|name| table.column(name).is_ok_and(|column| column != observed && !sources.contains(&column)))
    {
        tell("warning", &format!("`{name}` is a parameter, although a column has that name in another case"));
    }
    Ok(())
}
