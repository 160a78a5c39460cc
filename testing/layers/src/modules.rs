//! Reads a crate's modules, with the names that each defines, imports and mentions.

use crate::paths::{self, SourcePath};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprLit, Item, ItemMacro, ItemMod, Lit, UseTree, Visibility};

/// A position in [`Crate::modules`].
pub type ModuleId = usize;

pub const ROOT: ModuleId = 0;

pub struct Crate {
    pub modules: Vec<Module>,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub parent: Option<ModuleId>,
    pub file: PathBuf,
    /// An inline module counts as part of the file that it is written in.
    pub is_inline: bool,
    pub children: BTreeMap<String, ModuleId>,
    /// The names of the items that it defines.
    pub items: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// The paths in its items.
    pub mentions: Vec<SourcePath>,
}

pub struct Import {
    /// A glob has no name.
    pub name: Option<String>,
    pub path: SourcePath,
    pub is_reexport: bool,
}

impl Crate {
    pub fn read(root: &Path, read: &dyn Fn(&Path) -> Option<String>) -> Result<Crate, String> {
        let module = Module { name: "crate".to_owned(), file: root.to_owned(), ..Module::default() };
        let mut reader = Reader { modules: vec![module], read };
        reader.add_file(ROOT, folder_of(root))?;
        Ok(Crate { modules: reader.modules })
    }

    /// The module itself, then its parent, and so on to the root.
    pub fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |module| self.modules[*module].parent)
    }

    /// The module whose file this one is written in.
    pub fn file_of(&self, module: ModuleId) -> ModuleId {
        self.ancestors(module).find(|module| !self.modules[*module].is_inline).unwrap_or(ROOT)
    }

    pub fn is_folder(&self, module: ModuleId) -> bool {
        self.modules[module].children.values().any(|child| !self.modules[*child].is_inline)
    }
}

struct Reader<'a> {
    modules: Vec<Module>,
    read: &'a dyn Fn(&Path) -> Option<String>,
}

impl Reader<'_> {
    /// `folder` is where the files of the module's children are.
    fn add_file(&mut self, module: ModuleId, folder: &Path) -> Result<(), String> {
        let file = &self.modules[module].file;
        let text = (self.read)(file).ok_or_else(|| format!("cannot read {}", file.display()))?;
        let parsed = syn::parse_file(&text).map_err(|error| format!("{}: {error}", file.display()))?;
        self.add_items(module, &parsed.items, folder)
    }

    fn add_items(&mut self, module: ModuleId, items: &[Item], folder: &Path) -> Result<(), String> {
        for item in items {
            match item {
                Item::Mod(child) if child.attrs.iter().any(is_for_tests) => {}
                Item::Mod(child) => self.add_child(module, child, folder)?,
                Item::Use(declaration) => {
                    let is_reexport = !matches!(declaration.vis, Visibility::Inherited);
                    add_imports(&declaration.tree, Vec::new(), is_reexport, &mut self.modules[module].imports);
                }
                _ => {
                    self.add_macro_export(module, item);
                    let module = &mut self.modules[module];
                    module.items.extend(name_of(item).map(ToString::to_string));
                    paths::collect(item.to_token_stream(), &[], &mut module.mentions);
                }
            }
        }
        Ok(())
    }

    /// `#[macro_export]` gives a macro a name in the crate's root, as a re-export there would.
    fn add_macro_export(&mut self, module: ModuleId, item: &Item) {
        let Item::Macro(ItemMacro { ident: Some(name), attrs, .. }) = item else { return };
        if attrs.iter().any(|attribute| attribute.path().is_ident("macro_export")) {
            let ancestors = std::iter::successors(Some(module), |module| self.modules[*module].parent);
            let mut segments: Vec<String> = ancestors.map(|module| self.modules[module].name.clone()).collect();
            segments.reverse();
            segments.push(name.to_string());
            let path = SourcePath { segments, line: name.span().start().line };
            self.modules[ROOT].imports.push(Import { name: Some(name.to_string()), path, is_reexport: true });
        }
    }

    fn add_child(&mut self, parent: ModuleId, declaration: &ItemMod, folder: &Path) -> Result<(), String> {
        let name = declaration.ident.to_string();
        let parent_file = &self.modules[parent].file;
        let mut folder = folder.join(&name);
        let file = if declaration.content.is_some() {
            parent_file.clone()
        } else if let Some(path) = declaration.attrs.iter().find_map(path_attribute) {
            let file = folder_of(parent_file).join(path);
            folder = folder_of(&file).to_owned();
            file
        } else if (self.read)(&folder.with_extension("rs")).is_some() {
            folder.with_extension("rs")
        } else {
            folder.join("mod.rs")
        };
        let child = self.modules.len();
        let is_inline = declaration.content.is_some();
        self.modules[parent].children.insert(name.clone(), child);
        self.modules.push(Module { name, parent: Some(parent), file, is_inline, ..Module::default() });
        match &declaration.content {
            Some((_, items)) => self.add_items(child, items, &folder),
            None => self.add_file(child, &folder),
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

fn add_imports(tree: &UseTree, mut segments: Vec<String>, is_reexport: bool, imports: &mut Vec<Import>) {
    let (last, alias) = match tree {
        UseTree::Path(path) => {
            segments.push(path.ident.to_string());
            return add_imports(&path.tree, segments, is_reexport, imports);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| add_imports(tree, segments.clone(), is_reexport, imports));
        }
        UseTree::Name(name) => (Some(&name.ident), None),
        UseTree::Rename(rename) => (Some(&rename.ident), Some(rename.rename.to_string())),
        UseTree::Glob(_) => (None, None),
    };
    segments.extend(last.filter(|last| *last != "self").map(ToString::to_string));
    let name = alias.or_else(|| last.and(segments.last().cloned()));
    imports.push(Import { name, path: SourcePath { segments, line: tree.span().start().line }, is_reexport });
}

fn name_of(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

/// Whether it is `#[cfg(test)]` or `#[cfg(all(test, ..))]`.
fn is_for_tests(attribute: &Attribute) -> bool {
    let text = attribute.meta.to_token_stream().to_string().replace(' ', "");
    text == "cfg(test)" || text.starts_with("cfg(all(test,")
}

/// The file that `#[path = ".."]` names.
fn path_attribute(attribute: &Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("path"))?;
    match &pair.value {
        Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}
