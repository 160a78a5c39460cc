//! Links a model into the templates, and keeps the last few kernels so that later fits need not build them again.

use crate::fit::model::{Form, Model};
use crate::fit::templates::{self, double};
use crate::outcome::Error;
use crate::program::Program;
use crate::real::Real;
use fasi_lang::derive::{Care, Linking, link, residuals};
use fasi_lang::ir::Kernel;
use std::sync::{Arc, Mutex, PoisonError};

const MOST_KEPT: usize = 48;

/// One of the functions in `templates.rs`.
#[derive(Clone, Copy, PartialEq)]
pub enum Template {
    Total,
    Predict { has_slopes: bool },
    Descend(Care),
}

impl Template {
    /// How it takes the model's slopes, if it needs them.
    pub fn slopes(self) -> Option<Care> {
        match self {
            Template::Total => None,
            Template::Predict { has_slopes } => has_slopes.then_some(Care::Guarded),
            Template::Descend(care) => Some(care),
        }
    }

    /// What it reads of a lane's record before the data.
    pub fn input_width(self, dims: usize) -> usize {
        if let Template::Descend(_) = self { 2 * dims + double::VALUE } else { dims }
    }

    pub fn output_width(self, dims: usize, rows: usize) -> usize {
        match self {
            Template::Total => 1,
            Template::Predict { has_slopes } => 1 + rows * if has_slopes { 1 + dims } else { 1 },
            Template::Descend(_) => 2 * dims + double::TRIANGLE + double::cell(dims, dims),
        }
    }

    fn program<T: Real>(self) -> Program<T> {
        match self {
            Template::Total => templates::total(),
            Template::Predict { .. } => templates::predict(),
            Template::Descend(_) => templates::descend(),
        }
    }
}

#[derive(PartialEq)]
struct Key {
    /// The address of the model's kernel.
    model: usize,
    form: Form,
    template: Template,
    linking: Linking,
}

struct Entry {
    key: Key,
    /// While this lives, no other kernel has its address.
    _model: Box<dyn Send>,
    linked: Arc<Kernel>,
}

/// The most recent comes last.
static KEPT: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

pub fn linked<T: Real>(template: Template, model: &Model<T>, linking: Linking) -> Result<Program<T>, Error> {
    let program = &model.kernel.program;
    let key = Key { model: std::ptr::from_ref(program.kernel()).addr(), form: model.form, template, linking };
    // The lock is held while it builds, so that threads get the same kernel and then share its machine code.
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = match kept.iter().rposition(|entry| entry.key == key) {
        Some(position) => kept.remove(position),
        None => Entry { linked: Arc::new(build(program, &key)?), key, _model: Box::new(program.clone()) },
    };
    if kept.len() == MOST_KEPT {
        kept.remove(0);
    }
    let linked = entry.linked.clone();
    kept.push(entry);
    Ok(Program::Translated(linked))
}

fn build<T: Real>(model: &Program<T>, Key { form, template, linking, .. }: &Key) -> Result<Kernel, Error> {
    let template = template.program::<T>();
    if *form != Form::Squares {
        return Ok(link(template.kernel(), model.kernel(), linking));
    }
    let refusal = "the function is not a sum of squares; write a model, or return the residuals in a `Vec`";
    let listed = residuals(model.kernel(), linking.dims).ok_or_else(|| Error::input(refusal))?;
    Ok(link(template.kernel(), &listed, linking))
}
