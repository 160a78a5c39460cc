//! `mod name;`: finds the files of a source's modules where rustc would, and reads them in.

use super::lower::Origin;
use super::source::Source;
use super::{crates, limits};
use proc_macro2::{Span, TokenStream};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The file of a module.
#[derive(Clone, Debug)]
pub struct ModuleFile {
    /// Its path, for messages.
    pub name: String,
    /// Its content.
    pub text: String,
    /// One of its tokens, if it has any.
    anchor: Option<Span>,
}

/// Why a source's modules could not be read.
#[derive(Debug)]
pub struct ModuleError {
    /// The file that the error is in, unless that is the source's first.
    pub file: Option<ModuleFile>,
    /// The error.
    pub error: syn::Error,
}

pub(super) fn tokens_of(text: &str) -> syn::Result<TokenStream> {
    text.parse().map_err(|error: proc_macro2::LexError| {
        syn::Error::new(
            error.span(),
            "this is not valid Rust: a bracket or quote is unmatched, or a character is stray",
        )
    })
}

/// Two spans can be joined only if they are in the same file.
pub(super) fn file_of(files: &[ModuleFile], span: Span) -> Option<&ModuleFile> {
    files.iter().find(|file| file.anchor.is_some_and(|anchor| anchor.join(span).is_some()))
}

impl Source {
    /// Reads the modules that have files of their own. This source is the file at `path`, and `bytes` long.
    pub fn read_modules(&mut self, path: &Path, bytes: usize, decode: fn(&[u8]) -> String) -> Result<(), ModuleError> {
        let mut reader = Reader {
            decode,
            files: &mut self.files,
            prelude: &mut self.prelude,
            bytes_left: limits::SOURCE_BYTES.saturating_sub(bytes),
            open: fs::canonicalize(path).into_iter().collect(),
        };
        let folder = folder_of(path);
        reader.fill(&mut self.items, &Position { file: None, for_names: folder, for_paths: folder, depth: 0 })
    }

    /// The file of the module that a token is in, unless it is in the first file.
    pub fn file_of(&self, span: Span) -> Option<&ModuleFile> {
        file_of(&self.files, span)
    }
}

struct Reader<'s> {
    decode: fn(&[u8]) -> String,
    files: &'s mut Vec<ModuleFile>,
    prelude: &'s mut Rc<[syn::Item]>,
    bytes_left: usize,
    /// The files around the one being read.
    open: Vec<PathBuf>,
}

/// Where some items stand.
struct Position<'p> {
    /// Their file, by its place among those read.
    file: Option<usize>,
    /// The folder in which `mod name;` looks.
    for_names: &'p Path,
    /// The folder that a `#[path]` starts from.
    for_paths: &'p Path,
    depth: usize,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn written_path(module: &syn::ItemMod) -> Option<String> {
    let attribute = module.attrs.iter().find(|attribute| attribute.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}

impl Reader<'_> {
    fn fill(&mut self, items: &mut [syn::Item], at: &Position<'_>) -> Result<(), ModuleError> {
        for item in items {
            // A module under `#[cfg]` most often holds tests, and need not be there.
            if let syn::Item::Mod(module) = item
                && !module.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"))
            {
                self.fill_module(module, at)?;
            }
        }
        Ok(())
    }

    fn fill_module(&mut self, module: &mut syn::ItemMod, at: &Position<'_>) -> Result<(), ModuleError> {
        let written = written_path(module).map(|path| at.for_paths.join(path));
        let own_folder = at.for_names.join(syn::ext::IdentExt::unraw(&module.ident).to_string());
        let depth = at.depth + 1;
        if let Some((_, items)) = &mut module.content {
            let folder = written.unwrap_or(own_folder);
            return self.fill(items, &Position { file: at.file, for_names: &folder, for_paths: &folder, depth });
        }
        let found = written.clone().map_or_else(|| find(&own_folder), Ok);
        let (path, text) =
            found.and_then(|path| self.read(&path, depth).map(|text| (path, text))).map_err(|cause| {
                let message = format!("cannot load the module `{}`: {cause}", module.ident);
                self.error_in(at.file, syn::Error::new(module.ident.span(), message))
            })?;
        let file = Some(self.files.len());
        self.files.push(ModuleFile { name: path.display().to_string(), text, anchor: None });
        let mut items = self.parse_last().map_err(|error| self.error_in(file, error))?;
        let for_paths = folder_of(&path);
        let for_names = if written.is_some() { for_paths } else { &own_folder };
        self.fill(&mut items, &Position { file, for_names, for_paths, depth })?;
        self.open.pop();
        module.content = Some((Default::default(), items));
        Ok(())
    }

    /// The text of a file, which is then open.
    fn read(&mut self, path: &Path, depth: usize) -> Result<String, String> {
        let name = path.display();
        let unreadable = |error| format!("cannot read {name}: {error}");
        let identity = fs::canonicalize(path).map_err(unreadable)?;
        if self.open.contains(&identity) {
            return Err(format!("{name} would contain itself"));
        } else if !identity.is_file() {
            return Err(format!("{name} is not a file"));
        } else if depth > limits::MODULE_DEPTH {
            return Err(format!("modules nest deeper here than the limit of {}", limits::MODULE_DEPTH));
        } else if self.files.len() == limits::MODULE_FILES {
            return Err(format!("the source has more than the limit of {} files of modules", limits::MODULE_FILES));
        }
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(self.bytes_left as u64 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        self.bytes_left = self.bytes_left.checked_sub(bytes.len()).ok_or_else(|| {
            format!(
                "with {name}, the source is larger than the limit of {} bytes; pass large tables with --data",
                limits::SOURCE_BYTES
            )
        })?;
        self.open.push(identity);
        Ok((self.decode)(&bytes))
    }

    fn parse_last(&mut self) -> syn::Result<Vec<syn::Item>> {
        let file = self.files.last_mut().expect("a file has just been read");
        let tokens = tokens_of(&file.text)?;
        limits::check_tokens(tokens.clone())?;
        file.anchor = tokens.clone().into_iter().next().map(|token| token.span());
        *self.prelude = crates::extended(self.prelude, &tokens, Origin::File);
        Ok(syn::parse2::<syn::File>(tokens)?.items)
    }

    fn error_in(&self, file: Option<usize>, error: syn::Error) -> ModuleError {
        ModuleError { file: file.map(|position| self.files[position].clone()), error }
    }
}

/// The file of the module whose own modules are in `folder`.
fn find(folder: &Path) -> Result<PathBuf, String> {
    let (beside, inside) = (folder.with_extension("rs"), folder.join("mod.rs"));
    match (beside.exists(), inside.exists()) {
        (true, false) => Ok(beside),
        (false, true) => Ok(inside),
        (true, true) => Err(format!("both {} and {} exist; remove one", beside.display(), inside.display())),
        (false, false) => Err(format!("there is neither {} nor {}", beside.display(), inside.display())),
    }
}
