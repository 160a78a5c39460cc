//! Finds words, calls and recursion that cannot become hardware.

use crate::circuit::Builtin;
use crate::finding::{At, Finding, Rule};
use crate::syntax::{ExprKind, Stmt, Token, TokenKind, Unit, walk};
use std::collections::{BTreeMap, HashSet};

const LIBRARY_CALLS: [(&str, &str); 4] = [
    ("malloc calloc realloc free alloca aligned_alloc", "uses the heap"),
    (
        "printf fprintf puts putchar scanf fopen fread fwrite exit abort system time clock rand",
        "needs an operating system",
    ),
    ("fma", "rounds once, which the chip's operators do not"),
    (
        "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p pow \
         cbrt hypot erf erfc tgamma lgamma",
        "gives other bits in Vitis than in libm",
    ),
];

fn why_not_callable(name: &str) -> Option<&'static str> {
    let name = name.trim_start_matches("std::").trim_start_matches("__builtin_");
    let is_named = |own: &str| own == name || Some(own) == name.strip_suffix('f');
    LIBRARY_CALLS.iter().find(|(names, _)| names.split(' ').any(is_named)).map(|(_, why)| *why)
}

/// Looks at tokens, because most of what it finds would not parse.
pub fn check_words(tokens: &[Token<'_>], findings: &mut Vec<Finding>) {
    for (index, token) in tokens.iter().enumerate() {
        let text = token.text;
        let next = tokens.get(index + 1).map(|next| next.text);
        let why = match (token.kind, text) {
            (TokenKind::Word, "new" | "delete") => Some("uses the heap"),
            (TokenKind::Word, "virtual" | "dynamic_cast" | "typeid") => Some("needs types at run time"),
            (TokenKind::Word, "try" | "catch" | "throw") => Some("needs exceptions"),
            (TokenKind::Word, "reinterpret_cast") => Some("reinterprets a pointer"),
            (TokenKind::Word, _)
                if text.starts_with("std::") && !text.ends_with("_t") && Builtin::named(text).is_none() =>
            {
                why_not_callable(text).or(Some("is a part of the standard library that is not for hardware"))
            }
            (TokenKind::Word, _) if next == Some("(") => why_not_callable(text),
            (TokenKind::Number, _) if text.contains(['x', 'X']) && text.contains(['p', 'P']) => {
                Some("is a hex float, which C++14 lacks")
            }
            _ => None,
        };
        findings.extend(why.map(|why| token.at.finding(Rule::Unsynthesizable, format!("`{text}` {why}"))));
    }
}

fn calls_in<'a>(block: &[Stmt<'a>]) -> Vec<(&'a str, At<'a>)> {
    let mut calls = Vec::new();
    walk(block, &mut |stmt| {
        for expr in stmt.expressions() {
            expr.walk(&mut |inner| {
                if let ExprKind::Call(name, _) = inner.kind {
                    calls.push((name, inner.at));
                }
            });
        }
    });
    calls
}

/// Finds calls of functions that have no body, and recursion.
pub fn check_calls(unit: &Unit<'_>, findings: &mut Vec<Finding>) {
    let calls: BTreeMap<&str, _> = unit.functions.values().map(|each| (each.name, calls_in(&each.body))).collect();
    for (name, at) in calls.values().flatten().chain(&calls_in(&unit.globals)) {
        if !calls.contains_key(name) && Builtin::named(name).is_none() {
            findings.push(at.finding(Rule::Unsynthesizable, format!("`{name}` is not a function that has a body")));
        }
    }
    for function in unit.functions.values() {
        let mut reached = HashSet::new();
        let mut pending = vec![function.name];
        while let Some(caller) = pending.pop() {
            let callees = calls.get(caller).into_iter().flatten().map(|(callee, _)| *callee);
            pending.extend(callees.filter(|callee| reached.insert(*callee)));
        }
        if reached.contains(function.name) {
            findings.push(function.at.finding(Rule::Unsynthesizable, format!("`{}` is recursive", function.name)));
        }
    }
}
