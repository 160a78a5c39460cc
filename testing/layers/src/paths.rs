//! Finds paths in tokens. The parser leaves a macro's arguments as tokens, so every item is searched in that form.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path such as `crate::search::Search`, or a single name.
#[derive(Clone)]
pub struct SourcePath {
    pub segments: Vec<String>,
    pub line: usize,
}

/// Adds each path in `tokens` to `found`. Inside the braces of a `use`, `prefix` is what stands before them.
pub fn collect(tokens: TokenStream, prefix: &[String], found: &mut Vec<SourcePath>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (TokenTree::Ident(_), _) => take_path(rest, prefix, found),
            (TokenTree::Group(group), _) => {
                collect(group.stream(), &[], found);
                after
            }
            // A name after a dot is a field or a method, unless the dots are those of a range.
            (_, [second, after @ ..]) if is_punct(first, '.') && is_punct(second, '.') => after,
            (_, [TokenTree::Ident(_), after @ ..]) if is_punct(first, '.') => after,
            _ => after,
        };
    }
}

/// Adds the path that `tokens` begins with, and returns the tokens after it.
fn take_path<'a>(mut tokens: &'a [TokenTree], prefix: &[String], found: &mut Vec<SourcePath>) -> &'a [TokenTree] {
    let mut path = SourcePath { segments: prefix.to_vec(), line: tokens[0].span().start().line };
    while let [TokenTree::Ident(name), after @ ..] = tokens {
        path.segments.push(name.to_string());
        tokens = after;
        match after {
            [first, second, after @ ..] if is_punct(first, ':') && is_punct(second, ':') => tokens = after,
            _ => break,
        }
        if let [TokenTree::Group(group), after @ ..] = tokens
            && group.delimiter() == Delimiter::Brace
        {
            collect(group.stream(), &path.segments, found);
            return after;
        }
    }
    found.push(path);
    tokens
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}
