//! The macros of `std` and `nalgebra` that numeric code uses.

use super::lower::{Flow, Lowerer};
use super::paths::{Resolved, names};
use super::scope::{Env, Namespace};
use super::value::Val;
use crate::ir::{CompareOp, Fault};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

pub const INPUT_OUTPUT: &str =
    "a kernel cannot do input or output; print from `on_iteration`, and pass what it needs as data parameters";

impl<'a> Lowerer<'a> {
    pub fn macro_call(&mut self, call: &'a syn::Macro, env: &Env<'a>) -> Flow<Val<'a>> {
        let name = call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        match name.as_str() {
            // A kernel is a release build.
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => Ok(Val::unit()),
            "assert" | "assert_eq" | "assert_ne" => self.assertion(&name, call, env),
            "panic" | "unreachable" | "unimplemented" | "todo" => {
                let message = match self.arguments(call, listed)?.first() {
                    Some(Expr::Path(_)) if env.is_library() => {
                        self.arguments(call, listed).and_then(|message| self.value(&message[0], env)).map(text)?
                    }
                    first => message(first),
                };
                self.trap(Fault::Panic(message.unwrap_or_else(|| format!("`{name}!` was reached"))))
            }
            "vec" => match self.arguments(call, repeated) {
                Ok([item, len]) => {
                    let item = self.value(item, env)?;
                    let len = self.value(len, env)?;
                    let len = self.position(len)?;
                    self.build_sequence(len, false, |_, _| Ok(item)).map(Val::Seq)
                }
                _ => self
                    .arguments(call, listed)
                    .and_then(|items| self.values(items, env))
                    .and_then(|items| self.sequence_of(items, false)),
            },
            "format" => {
                self.arguments(call, listed).map(|arguments| Val::Text(message(arguments.first()).unwrap_or_default()))
            }
            "matches" => self.arguments(call, matching).and_then(|test| self.value(&test[0], env)),
            "matrix" | "vector" if self.is_nalgebras(&call.path, env)? => {
                let parser = if name == "matrix" { matrix } else { vector };
                self.arguments(call, parser).and_then(|built| self.value(&built[0], env))
            }
            "print" | "println" | "eprint" | "eprintln" | "write" | "writeln" | "dbg" => self.refuse(INPUT_OUTPUT),
            _ => self.refuse(format!(
                "the macro `{name}!` cannot be expanded here; write it out, or make it a helper function"
            )),
        }
    }

    /// Whether a macro is plainly that crate's, by its path or by a `use`.
    fn is_nalgebras(&mut self, path: &syn::Path, env: &Env<'a>) -> Flow<bool> {
        let names = names(path);
        let is_globbed =
            env.globs_before(&names[0], Namespace::Values).iter().any(|(prefix, _)| prefix == &["nalgebra"]);
        Ok(
            matches!(self.resolve(&names, env, Namespace::Values)?, Resolved::Unseen(full) if is_globbed || full.first().is_some_and(|root| root == "nalgebra")),
        )
    }

    fn assertion(&mut self, name: &str, call: &'a syn::Macro, env: &Env<'a>) -> Flow<Val<'a>> {
        let (holds, rest) = match (name, self.arguments(call, listed)?) {
            ("assert", [condition, rest @ ..]) => (self.condition_of(condition, env)?, rest),
            (_, [a, b, rest @ ..]) => {
                let a = self.value(a, env)?;
                let b = self.value(b, env)?;
                (self.compare(if name == "assert_eq" { CompareOp::Eq } else { CompareOp::Ne }, a, b)?, rest)
            }
            _ => return self.fail("too few arguments"),
        };
        let message = match message(rest.first()) {
            Some(message) if env.is_library() => message,
            Some(message) => format!("assertion failed: {message}"),
            None => "assertion failed".to_owned(),
        };
        self.check(holds, Fault::Panic(message));
        Ok(Val::unit())
    }

    /// Parses a macro's arguments once, so that they keep their address from attempt to attempt.
    fn arguments(&mut self, call: &'a syn::Macro, parser: Parser) -> Flow<&'a [Expr]> {
        let key = (std::ptr::from_ref(call), parser as usize);
        if let Some(parsed) = self.macros.parsed.borrow().get(&key) {
            return Ok(parsed);
        }
        let parsed = self.macros.arena.alloc(call.parse_body_with(parser)?);
        self.macros.parsed.borrow_mut().insert(key, parsed);
        Ok(parsed)
    }
}

type Parser = fn(ParseStream<'_>) -> syn::Result<Vec<Expr>>;

fn listed(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    Ok(Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter().collect())
}

fn repeated(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let item = input.parse()?;
    input.parse::<Token![;]>()?;
    let len = input.parse()?;
    Ok(vec![item, len])
}

/// `vector!` as the call that it stands for.
fn vector(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let items = listed(input)?;
    let rows = items.len();
    Ok(vec![syn::parse2(quote_spanned!(input.span()=> nalgebra::SMatrix::<_, #rows, 1usize>::new(#(#items),*)))?])
}

/// `matrix!`, likewise.
fn matrix(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let rows = input.parse_terminated(Punctuated::<Expr, Token![,]>::parse_separated_nonempty, Token![;])?;
    let (count, columns) = (rows.len(), rows.first().map_or(0, Punctuated::len));
    if let Some(uneven) = rows.iter().find(|row| row.len() != columns) {
        return Err(syn::Error::new_spanned(
            uneven,
            format!("the first row has {columns} items, and so must this one"),
        ));
    }
    let items = rows.iter().flatten();
    Ok(vec![syn::parse2(quote_spanned!(input.span()=> nalgebra::SMatrix::<_, #count, #columns>::new(#(#items),*)))?])
}

/// `matches!` as the `match` that it stands for.
fn matching(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let subject = input.parse::<Expr>()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard =
        input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.map(|guard| quote!(if #guard));
    input.parse::<Option<Token![,]>>()?;
    Ok(vec![syn::parse2(quote!(match (#subject) { #pattern #guard => true, _ => false }))?])
}

/// The message as written: its placeholders are not filled in.
fn message(first: Option<&Expr>) -> Option<String> {
    match first? {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn text(value: Val<'_>) -> Option<String> {
    if let Val::Text(text) = value { Some(text) } else { None }
}
