//! Turns the OBJECTIVE argument into an objective.

use crate::arguments::Common;
use crate::failure::{Failure, bad_input};
use crate::settings::Settings;
use crate::tables::Tables;
use crate::{command, data, source};
use fasi::builtins::Builtin;
use fasi::{Objective, Real};
use fasi_core::platform::{Bound, Dims, Program};
use fasi_lang::Column;
use fasi_lang::front::{Prim, Size, Translated};
use std::path::Path;
use std::sync::Arc;

/// A function that has yet to be given its data.
pub enum Problem<T: Real> {
    Builtin(&'static Builtin, Objective<'static, T>),
    Command(Objective<'static, T>),
    File { name: String, translated: Box<Translated>, program: Program<T> },
}

pub enum Loaded {
    Single(Problem<f32>),
    Double(Problem<f64>),
}

/// A function with its tables, which gives the objective for one value of `--group-by` at a time.
pub struct Cases<'a, T: Real> {
    problem: &'a Problem<T>,
    common: &'a Common,
    tables: Tables,
    settings: Settings,
}

pub fn load(common: &Common) -> Result<Loaded, Failure> {
    let Some(name) = &common.objective else {
        return Ok(Loaded::Double(Problem::Command(command::objective(common)?)));
    };
    if let Some(builtin) = Builtin::named(&name.to_lowercase()) {
        if common.function.is_some() {
            bad_input!("--function chooses among the functions of a .rs file, but `{name}` is a built-in");
        }
        Settings::new(&common.data)?.finish("--data")?;
        return Ok(Loaded::Single(Problem::Builtin(builtin, builtin.objective())));
    }
    if !name.ends_with(".rs") && !Path::new(name).exists() {
        let builtins: Vec<_> = Builtin::all().iter().map(Builtin::name).collect();
        bad_input!("`{name}` is neither a file nor a built-in; the built-ins are {}", builtins.join(", "));
    }
    if Path::new(name).extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("rs"))
        && Path::new(name).is_file()
    {
        bad_input!("`{name}` is not a .rs file; the objective comes first, and tables go after --data");
    }
    let translated = source::translate(name, common.function.as_deref())?;
    Ok(match translated.interface.real {
        Prim::F32 => Loaded::Single(Problem::of_file(name, translated)),
        _ => Loaded::Double(Problem::of_file(name, translated)),
    })
}

impl<T: Real> Problem<T> {
    fn of_file(name: &str, mut translated: Translated) -> Self {
        let program = Program::Translated(Arc::new(std::mem::take(&mut translated.kernel)));
        Problem::File { name: name.to_owned(), translated: Box::new(translated), program }
    }

    pub fn builtin(&self) -> Option<&'static Builtin> {
        if let Problem::Builtin(builtin, _) = self { Some(builtin) } else { None }
    }

    /// The number of variables, if the function's type says.
    pub fn dims(&self) -> Option<usize> {
        match self {
            Problem::File { translated, .. } => match translated.interface.dims {
                Some(Size::Known(dims)) => Some(dims),
                _ => None,
            },
            Problem::Builtin(..) | Problem::Command(_) => None,
        }
    }

    pub fn with_data(&self, data: Vec<Column>) -> Objective<'static, T> {
        match self {
            Problem::Builtin(_, objective) | Problem::Command(objective) => objective.clone(),
            Problem::File { name, program, translated } => {
                let dims = self.dims().map_or(Dims::Any, Dims::Known);
                Bound {
                    program: program.clone(),
                    data,
                    file: name.clone().into(),
                    dims,
                    outputs: translated.interface.outputs,
                    decoder: None,
                }
                .into()
            }
        }
    }

    /// The objective with all of its data.
    pub fn bind(&self, common: &Common, settings: &mut Settings) -> Result<Objective<'static, T>, Failure> {
        let cases = self.cases(common, None, settings)?;
        let bound = cases.bind(None);
        cases.warn_of_missing_cells();
        let (objective, left) = bound?;
        *settings = left;
        Ok(objective)
    }

    /// Reads the tables.
    pub fn cases<'a>(
        &'a self,
        common: &'a Common,
        group_by: Option<&str>,
        settings: &Settings,
    ) -> Result<Cases<'a, T>, Failure> {
        let tables = Tables::read(&common.data, group_by, &common.tables)?;
        Ok(Cases { problem: self, common, tables, settings: settings.clone() })
    }
}

impl<T: Real> Cases<'_, T> {
    /// Each group, or else one `None` for all the data.
    pub fn groups(&self) -> impl Iterator<Item = Option<&str>> {
        self.tables.groups()
    }

    /// A group's objective, and the settings that it did not take.
    pub fn bind(&self, group: Option<&str>) -> Result<(Objective<'static, T>, Settings), Failure> {
        let mut left = self.settings.clone();
        let columns = match self.problem {
            Problem::File { translated, .. } => {
                data::bind(translated, &self.common.data, &self.tables, group, &mut left)?
            }
            Problem::Builtin(..) | Problem::Command(_) => Vec::new(),
        };
        Ok((self.problem.with_data(columns), left))
    }

    /// Of the groups that have been bound.
    pub fn warn_of_missing_cells(&self) {
        self.tables.warn_of_missing_cells();
    }
}
