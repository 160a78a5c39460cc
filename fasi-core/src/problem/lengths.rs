//! How many constraints and equalities an objective has, if it returns them in a `Vec`.

use super::objective::{Body, BoundKernel, Objective};
use crate::outcome::Error;
use crate::program::Trap;
use crate::real::Real;
use fasi_lang::ir::Fault;
use fasi_lang::{Inputs, Outputs, interpret};
use std::borrow::Cow;
use std::sync::Arc;

impl<T: Real> BoundKernel<T> {
    /// The data column that waits for the lengths, as [`Fault::Length`] describes.
    fn column_for_lengths(&self) -> Option<usize> {
        // Few kernels have an empty column, and the rest are spared the search.
        self.data.iter().find(|column| column.is_empty())?;
        self.program.kernel().sites.iter().find_map(|site| match site.fault {
            Fault::Length { column } if self.data.get(column)?.is_empty() => Some(column),
            _ => None,
        })
    }
}

impl<T: Real> Objective<'_, T> {
    /// Whether [`Objective::measured`] has yet to find how many outputs it has.
    pub(crate) fn is_unmeasured(&self) -> bool {
        matches!(&self.0, Body::Kernel(bound) if bound.column_for_lengths().is_some())
    }

    /// The same objective, which knows all its outputs. A `Vec` of them keeps the length that it has at this point.
    #[doc(hidden)]
    pub fn measured(&self, position: &[T], inputs: Inputs) -> Result<Cow<'_, Self>, Error> {
        let bound = match self.body_for(position.len())? {
            Body::Kernel(bound) if self.is_unmeasured() => bound,
            _ => return Ok(Cow::Borrowed(self)),
        };
        let mut rows = [position.iter().map(|x| x.to_word()).collect(), vec![0; 2]];
        interpret(bound.program.kernel(), inputs, &mut rows, &bound.data)
            .map_err(|site| bound.failure(Trap { site, member: None }, Some(position)))?;
        let [constraints, equalities] = [0, 1].map(|list| Into::<f64>::into(T::from_word(rows[1][list])) as usize);
        let mut measured = self.clone();
        measured.expect_lengths(Outputs { constraints, equalities, ..bound.outputs });
        Ok(Cow::Owned(measured))
    }

    /// As [`Objective::measured`], at the first of some points that lie one after another.
    pub(crate) fn measured_at_first(&self, points: &[T], dims: usize, inputs: Inputs) -> Result<Cow<'_, Self>, Error> {
        self.body_for(dims)?;
        points.get(..dims).map_or(Ok(Cow::Borrowed(self)), |first| self.measured(first, inputs))
    }

    /// Has an unmeasured objective fail unless it gives these numbers of constraints and equalities.
    pub(crate) fn expect_lengths(&mut self, Outputs { constraints, equalities, .. }: Outputs) {
        if let Body::Kernel(bound) = &mut self.0
            && let Some(column) = bound.column_for_lengths()
        {
            let lengths = &mut Arc::make_mut(&mut bound.data)[column];
            lengths.push(constraints as u64);
            lengths.push(equalities as u64);
            bound.outputs = Outputs { constraints, equalities, ..bound.outputs };
        }
    }
}
