//! Constraints and equalities in a `Vec`, whose length only running the objective can tell.

use super::infer::Prim;
use super::lower::{Flow, Lowerer};
use super::types::Spec;
use super::value::{Kind, Seq, Val};
use crate::ir::{Array, BinaryOp, CompareOp, Expr, Fault, Value};
use syn::spanned::Spanned;

/// Whether an objective of this return type has a `Vec` of constraints or of equalities.
pub fn has_vec(returned: &Spec<'_>) -> bool {
    matches!(returned, Spec::Tuple(parts) if parts.iter().any(|part| matches!(part, Spec::Seq { len: None, .. })))
}

impl<'a> Lowerer<'a> {
    /// Writes such a result to `out`, in the way that [`Fault::Length`] describes.
    pub fn put_counted(&mut self, out: Array, result: Val<'a>, written: &syn::ReturnType) -> Flow<()> {
        let Val::Record(Kind::Tuple, parts) = result else { return self.wrong_shape("a tuple", &result) };
        if let syn::ReturnType::Type(_, ty) = written {
            self.span = ty.span();
        }
        let objectives = match &parts[0] {
            value @ Val::Num(_) => self.sequence_of(vec![value.clone()], true)?,
            values => values.clone(),
        };
        let objectives = self.sequence(objectives)?;
        let lists = parts[1..].iter().map(|part| self.sequence(part.clone())).collect::<Flow<Vec<_>>>()?;
        let ty = self.draft.types.fresh(Prim::U64);
        let (column, counts) = self.column(ty);
        let known = self.draft.define(ty, Expr::Len(counts));
        let zero = self.draft.size(0);
        let [is_asked, is_told] = [CompareOp::Eq, CompareOp::Ne].map(|op| self.draft.test(op, known, zero));
        self.when(is_asked, |this| {
            lists.iter().enumerate().try_for_each(|(position, list)| {
                let position = this.draft.size(position);
                let len = this.cast(list.len, this.draft.array_types[out.index()])?;
                this.store(out, position, len)
            })
        })?;
        self.when(is_told, |this| {
            let mut end = this.put_items(out, zero, &objectives, objectives.len)?;
            for (position, list) in lists.iter().enumerate() {
                let position = this.draft.size(position);
                // Unlike the length of the `Vec`, this is plainly the same in every lane.
                let count = this.draft.load(counts, position);
                let agrees = this.draft.test(CompareOp::Eq, list.len, count);
                this.check(agrees, Fault::Length { column });
                end = this.put_items(out, end, list, if list.fixed { list.len } else { count })?;
            }
            Ok(())
        })
    }

    /// Writes `count` items from `start` on, and gives the position after them.
    fn put_items(&mut self, out: Array, start: Value, items: &Seq<'a>, count: Value) -> Flow<Value> {
        self.repeat(count, |this, index| {
            let item = this.item(items, index);
            let number = this.view_cell(&item).and_then(|item| this.number(item))?;
            let position = this.draft.op(BinaryOp::Add, start, index);
            this.store(out, position, number)
        })?;
        Ok(self.draft.op(BinaryOp::Add, start, count))
    }
}
