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

/// The objective for one value of `--group-by`.
pub struct Case<T: Real> {
    pub group: Option<String>,
    pub objective: Result<Objective<'static, T>, Failure>,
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
    if Path::new(name).extension().is_some_and(|extension| extension != "rs") && Path::new(name).is_file() {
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
        self.bind_each(common, None, settings)?.swap_remove(0).objective
    }

    /// A case for each group, or else one for all the data.
    pub fn bind_each(
        &self,
        common: &Common,
        group_by: Option<&str>,
        settings: &mut Settings,
    ) -> Result<Vec<Case<T>>, Failure> {
        let tables = Tables::read(&common.data, group_by, &common.tables)?;
        let Problem::File { translated, .. } = self else {
            return Ok(vec![Case { group: None, objective: Ok(self.with_data(Vec::new())) }]);
        };
        let (untouched, mut cases) = (settings.clone(), Vec::new());
        for group in tables.groups() {
            let mut left = untouched.clone();
            let columns = data::bind(translated, &common.data, &tables, group, &mut left);
            if columns.is_ok() {
                *settings = left;
            }
            cases.push(Case {
                group: group.map(str::to_owned),
                objective: columns.map(|columns| self.with_data(columns)),
            });
        }
        tables.warn_of_missing_cells();
        Ok(cases)
    }
}
