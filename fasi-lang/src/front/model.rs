//! What the signature of a model says of its parameters and its rows.

use super::signature::{Extent, Layout, Parameter};

/// The data column of a model's input that has a number for each row, if this is such an input.
///
/// In a model of one row that is a number which it takes by value. In a model of whole columns it is a slice of numbers.
pub fn row_column(signature: &syn::Signature, takes_whole_columns: bool, parameter: &Parameter) -> Option<usize> {
    let syn::FnArg::Typed(typed) = &signature.inputs[parameter.position] else { return None };
    match &parameter.layout {
        Layout::Number { column, .. } if !takes_whole_columns && !matches!(*typed.ty, syn::Type::Reference(_)) => {
            Some(*column)
        }
        Layout::Sequence { item, extent: Extent::Whole } if takes_whole_columns => match **item {
            Layout::Number { column, .. } => Some(column),
            _ => None,
        },
        _ => None,
    }
}

/// The names that a function gives its parameters with a pattern such as `[height, rate]`, in its signature or in its
/// first statement.
pub fn parameter_names(function: &syn::ItemFn) -> Option<Vec<String>> {
    let syn::FnArg::Typed(first) = function.sig.inputs.first()? else { return None };
    let syn::Pat::Ident(whole) = &*first.pat else { return names_in(&first.pat) };
    let syn::Stmt::Local(syn::Local { pat, init: Some(init), .. }) = function.block.stmts.first()? else { return None };
    let value = match &*init.expr {
        syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => expr,
        value => value,
    };
    matches!(value, syn::Expr::Path(path) if path.path.is_ident(&whole.ident)).then(|| names_in(pat))?
}

fn names_in(pattern: &syn::Pat) -> Option<Vec<String>> {
    let name = |pattern: &syn::Pat| match pattern {
        syn::Pat::Ident(name) if name.subpat.is_none() => Some(name.ident.to_string()),
        _ => None,
    };
    match pattern {
        syn::Pat::Reference(reference) => names_in(&reference.pat),
        syn::Pat::Slice(slice) => slice.elems.iter().map(name).collect(),
        _ => None,
    }
}
