//! Inlines a model, with its slopes, into one of the templates that fit it to data.
//!
//! A template is a kernel with five member buffers. The first two are its input and its output. The other three exist
//! only between it and the model, and a store to either of the last two is a call:
//!
//! | Buffer | Holds |
//! | --- | --- |
//! | `point` | The parameters. If the template never writes it, the model reads them from the start of the input. |
//! | `row` | After a store at a row's index, the prediction for that row and then its slopes. |
//! | `count` | After a store, how many predictions the model gives. That store must follow each change of the point. |

use super::activity::{OUTPUTS, POINT, arrays_at};
use super::tidy::{finished, own_site};
use super::{Care, Shape, forward};
use crate::ir::BinaryOp::{Add, Mul};
use crate::ir::builder::{Builder, absorb, prepend, rewrite, rewrite_block};
use crate::ir::{Array, Expr, Home, Kernel, Scalar, Stmt, Type, Value, Var, walk};
use crate::passes::{Unrolling, reduce};

/// All that decides how a model and a template are joined.
#[derive(Clone, Debug, PartialEq)]
pub struct Linking {
    /// The model's parameters.
    pub dims: usize,
    /// How the slopes are taken, if the template reads any.
    pub slopes: Option<Care>,
    /// What one call of the model gives.
    pub gives: Gives,
    /// How many data columns the model has. Those of the template are numbered on from there.
    pub model_columns: usize,
    /// Where each of all those columns is.
    pub places: Vec<Place>,
}

/// What one call of a model gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Gives {
    /// One prediction. The model reads one number from each of these data columns, which have one for each row.
    Row(Vec<usize>),
    /// How many predictions it has, and then as many of them as fit this capacity.
    List(usize),
}

/// Where a data column is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// It stays a data column, which all members share.
    Shared,
    /// Each member has its own, in its input.
    Input {
        /// The index of the first element.
        start: usize,
        /// How many there are.
        len: Length,
    },
    /// Every element is this.
    Constant(Scalar),
}

/// The length of a column that is in each member's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// It is the same for all.
    Known(usize),
    /// The input has it at this index.
    At(usize),
}

/// One kernel that does what the template says with this model.
pub fn link(template: &Kernel, model: &Kernel, linking: &Linking) -> Kernel {
    let mut kernel = template.clone();
    for array in &mut kernel.arrays {
        if let Home::Data(column) = &mut array.home {
            *column += linking.model_columns;
        }
    }
    let real = kernel[arrays_at(&kernel, OUTPUTS).next().expect("a template has an output")].ty;
    let [input, point, row, count] = [0, 2, 3, 4].map(|buffer| member_buffer(&mut kernel, buffer, real));
    let mut writes_point = false;
    walk(&kernel.body, &mut |stmt| writes_point |= matches!(stmt, Stmt::Store { array, .. } if *array == point));

    let list = kernel.new_scratch(real);
    let (results, outputs) = match linking.gives {
        Gives::Row(_) => (row, 1),
        Gives::List(capacity) => (list, 1 + capacity),
    };
    let shape = Shape { dims: linking.dims, outputs };
    let slopes = if linking.slopes.is_some() { shape.dims } else { 0 };
    let code = linking.slopes.map_or_else(|| model.clone(), |care| forward(model, shape, care));
    let callee = Callee { code, shape, point: if writes_point { point } else { input }, results };
    rewrite(&mut kernel, |b, stmt| match (&stmt, &linking.gives) {
        (&Stmt::Let(value, Expr::Len(array)), _) if array == point => alias_count(b, value, shape.dims),
        (&Stmt::Let(value, Expr::Len(array)), _) if array == row => alias_count(b, value, 1 + slopes),
        (&Stmt::Store { array, index, .. }, Gives::Row(columns)) if array == row => callee.inline(b, columns, index),
        (&Stmt::Store { array, index, .. }, Gives::List(_)) if array == row => callee.copy_row(b, index, slopes, row),
        (&Stmt::Store { array, index, .. }, Gives::List(_)) if array == count => {
            callee.inline(b, &[], index);
            let value = b.load(list, index);
            b.out.push(Stmt::Store { array, index, value, mask: None });
        }
        _ => b.out.push(stmt),
    });
    prepend(&mut kernel, |b| {
        for (array, len) in [(point, shape.dims), (row, 1 + slopes), (count, 1), (list, outputs * (1 + slopes))] {
            b.kernel[array].home = Home::Scratch;
            let len = b.constant(len as u64);
            let site = own_site(b.kernel);
            b.out.push(Stmt::Reserve { array, len, site });
        }
    });
    place_columns(&mut kernel, input, &linking.places);
    reduce(&mut kernel, Unrolling::FIT);
    finished(kernel)
}

fn member_buffer(kernel: &mut Kernel, buffer: usize, real: Type) -> Array {
    let known = arrays_at(kernel, Home::Member(buffer)).next();
    let array = known.unwrap_or_else(|| kernel.new_scratch(real));
    kernel[array].home = Home::Member(buffer);
    array
}

fn alias_count(b: &mut Builder<'_>, value: Value, count: usize) {
    let count = b.constant(count as u64);
    b.alias(value, count);
}

/// The model, with the template's arrays that take the place of its two buffers.
struct Callee {
    code: Kernel,
    shape: Shape,
    point: Array,
    results: Array,
}

impl Callee {
    fn inline(&self, b: &mut Builder<'_>, row_columns: &[usize], row: Value) {
        let first_var = b.kernel.vars.len() as u32;
        let first_array = b.kernel.arrays.len();
        let mut body = absorb(b.kernel, &self.code);
        // The call is in a loop, and a kernel's variables start as zero.
        for var in (first_var..b.kernel.vars.len() as u32).map(Var) {
            let zero = b.constant(Scalar::zero(b.kernel[var]));
            b.out.push(Stmt::Set(var, zero));
        }
        rewrite_block(b.kernel, &mut body, |b, mut stmt| {
            let Some(home) = stmt.array_mut().map(|array| b.kernel[*array].home.clone()) else {
                return b.out.push(stmt);
            };
            match (&mut stmt, home) {
                (Stmt::Let(value, Expr::Len(_)), POINT) => return alias_count(b, *value, self.shape.dims),
                (Stmt::Let(value, Expr::Len(_)), OUTPUTS) => return alias_count(b, *value, self.shape.outputs),
                (Stmt::Let(_, Expr::Load(array, _)), POINT) => *array = self.point,
                (Stmt::Store { array, .. }, OUTPUTS) => *array = self.results,
                (Stmt::Let(_, Expr::Load(_, index)), Home::Data(column)) if row_columns.contains(&column) => {
                    *index = row
                }
                _ => {}
            }
            b.out.push(stmt);
        });
        // Nothing names its own buffers any more, and they must not pass for the template's.
        for array in b.kernel.arrays[first_array..].iter_mut().filter(|array| matches!(array.home, Home::Member(_))) {
            array.home = Home::Table(Vec::new());
        }
        b.out.append(&mut body);
    }

    /// Copies a prediction and its slopes out of a list that is laid out as [`forward`] writes it.
    fn copy_row(&self, b: &mut Builder<'_>, row: Value, slopes: usize, to: Array) {
        let [one, dims] = [1, self.shape.dims].map(|count| b.constant(count as u64));
        let output = b.op(Add, row, one);
        let first_slope = b.op(Mul, output, dims);
        let mut sources = vec![output];
        for slope in 0..slopes {
            let offset = b.constant((self.shape.outputs + slope) as u64);
            sources.push(b.op(Add, first_slope, offset));
        }
        for (index, source) in sources.into_iter().enumerate() {
            let value = b.load(self.results, source);
            let index = b.constant(index as u64);
            b.out.push(Stmt::Store { array: to, index, value, mask: None });
        }
    }
}

fn place_columns(kernel: &mut Kernel, input: Array, places: &[Place]) {
    rewrite(kernel, |b, stmt| {
        let Stmt::Let(value, expr @ (Expr::Load(array, _) | Expr::Len(array))) = stmt else { return b.out.push(stmt) };
        let Home::Data(column) = b.kernel[array].home else { return b.out.push(stmt) };
        let placed = match (expr, places[column]) {
            (Expr::Load(..), Place::Constant(scalar)) => b.constant(scalar),
            (Expr::Load(_, index), Place::Input { start, .. }) => {
                let start = b.constant(start as u64);
                let index = b.op(Add, index, start);
                b.load(input, index)
            }
            (_, Place::Input { len: Length::Known(len), .. }) => b.constant(len as u64),
            (_, Place::Input { len: Length::At(index), .. }) => {
                let index = b.constant(index as u64);
                let len = b.load(input, index);
                b.define(Type::U64, Expr::Cast(len))
            }
            _ => return b.out.push(stmt),
        };
        b.alias(value, placed);
    });
}
