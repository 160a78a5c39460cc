//! The limits on source code, which keep translation quick and off the end of the stack.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The most bytes in a source file, together with the files of its modules.
pub const SOURCE_BYTES: usize = 1 << 20;
/// The most files that `mod name;` may add to a source.
pub const MODULE_FILES: usize = 256;
/// How deeply a module that has its own file may lie among other modules.
pub const MODULE_DEPTH: usize = 16;
/// The most tokens in one file or annotated item.
pub const TOKENS: usize = 200_000;
/// The most tokens in one statement or list item, a finished bracketed group counting as one.
pub const TOKEN_RUN: usize = 4_000;
/// How deeply brackets may nest.
pub const BRACKETS: usize = 64;
/// How deeply expressions may nest once calls and iterator adaptors are inlined.
pub const DEPTH: usize = 400;
/// The most operations in a function once everything is inlined.
pub const OPERATIONS: usize = 400_000;
/// The most numbers in one tuple or struct, an array counting as one.
pub const FIELDS: usize = 1_024;

/// How far a statement has run, counting those around it. Parsers recurse at most once a token.
#[derive(Clone, Copy, Default)]
struct Run {
    tokens: usize,
    /// `<` and `|` open lists, so unlike other tokens they nest across commas.
    openers: usize,
}

/// Refuses a source that is too large or too deep, before any parser recurses into it.
pub(super) fn check_tokens(tokens: TokenStream) -> syn::Result<()> {
    let mut open = vec![(tokens.into_iter(), Run::default(), Run::default(), false)];
    let mut total = 0;
    while let Some((rest, outer, run, at_braces)) = open.last_mut() {
        let Some(token) = rest.next() else {
            open.pop();
            continue;
        };
        let after_braces = std::mem::replace(
            at_braces,
            matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace),
        );
        match &token {
            // An item or a statement begins, though no `;` ended the one before.
            TokenTree::Ident(word) if after_braces && word != "else" && word != "as" => *run = *outer,
            TokenTree::Punct(punct) if punct.as_char() == ';' => *run = *outer,
            TokenTree::Punct(punct) if punct.as_char() == ',' => run.tokens = outer.tokens,
            TokenTree::Punct(punct) if matches!(punct.as_char(), '<' | '|') => run.openers += 1,
            _ => run.tokens += 1,
        }
        total += 1;
        let run = *run;
        let complaint = if run.tokens + run.openers > TOKEN_RUN {
            format!("this statement is longer than the limit of {TOKEN_RUN} tokens; split it with `let`")
        } else if total > TOKENS {
            format!("the source is longer than the limit of {TOKENS} tokens; pass large tables as data parameters")
        } else if open.len() > BRACKETS {
            format!("brackets nest deeper here than the limit of {BRACKETS}; name the inner parts with `let`")
        } else {
            if let TokenTree::Group(group) = token {
                open.push((group.stream().into_iter(), run, run, false));
            }
            continue;
        };
        return Err(syn::Error::new(token.span(), complaint));
    }
    Ok(())
}
