//! Turns the OBJECTIVE argument into an objective.

use crate::arguments::Common;
use crate::failure::{Failure, bad_input};
use crate::settings::Settings;
use crate::{data, source};
use fasi::builtins::Builtin;
use fasi::{Objective, Real};
use fasi_core::platform::{Bound, Dims, Program};
use fasi_lang::Column;
use fasi_lang::front::{Prim, Size, Translated};
use std::path::Path;
use std::sync::Arc;

pub struct Problem<T: Real> {
    pub objective: Objective<'static, T>,
    pub builtin: Option<&'static Builtin>,
}

pub enum Loaded {
    Single(Problem<f32>),
    Double(Problem<f64>),
}

pub fn load(common: &Common, settings: &mut Settings) -> Result<Loaded, Failure> {
    let name = &common.objective;
    if let Some(builtin) = Builtin::named(&name.to_lowercase()) {
        if common.function.is_some() {
            bad_input!("--function chooses among the functions of a .rs file, but `{name}` is a built-in");
        }
        Settings::new(&common.data)?.finish("--data")?;
        return Ok(Loaded::Single(Problem { objective: builtin.objective(), builtin: Some(builtin) }));
    }
    if !name.ends_with(".rs") && !Path::new(name).exists() {
        let builtins: Vec<_> = Builtin::all().iter().map(Builtin::name).collect();
        bad_input!("`{name}` is neither a file nor a built-in; the built-ins are {}", builtins.join(", "));
    }
    if Path::new(name).extension().is_some_and(|extension| extension != "rs") && Path::new(name).is_file() {
        bad_input!("`{name}` is not a .rs file; the objective comes first, and tables go after --data");
    }
    let translated = source::translate(name, common.function.as_deref())?;
    let columns = data::bind(&translated, &common.data, settings)?;
    Ok(match translated.interface.real {
        Prim::F32 => Loaded::Single(problem(translated, columns, name)),
        _ => Loaded::Double(problem(translated, columns, name)),
    })
}

fn problem<T: Real>(translated: Translated, data: Vec<Column>, file: &str) -> Problem<T> {
    let dims = if let Some(Size::Known(dims)) = translated.interface.dims { Dims::Known(dims) } else { Dims::Any };
    let bound =
        Bound { program: Program::Translated(Arc::new(translated.kernel)), data, file: file.to_owned().into(), dims };
    Problem { objective: bound.into(), builtin: None }
}
