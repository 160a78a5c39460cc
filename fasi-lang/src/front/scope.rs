//! What names mean at a point in the source.

use super::control::Exit;
use super::types::Spec;
use super::value::Place;
use crate::ir::Value;
use std::collections::HashMap;
use std::rc::Rc;

/// A chain of bindings, innermost first. Closures keep theirs by cloning it.
#[derive(Clone)]
pub struct Env<'a>(Rc<Link<'a>>);

struct Link<'a> {
    entry: Entry<'a>,
    parent: Option<Env<'a>>,
    library: bool,
}

pub enum Entry<'a> {
    /// The items of a module.
    Module(Rc<Items<'a>>),
    /// The items declared in a block.
    Items(Rc<Items<'a>>),
    Local(String, Place<'a>),
    TypeParameter(String, Spec<'a>),
    ConstParameter(String, Value),
    Exit(Target, Rc<Exit<'a>>),
    /// Marks code whose types have no names to look up: `impl Trait`, or a trait's default method.
    Generic,
    /// Hides the locals and exits outside it, as an item or an array length does.
    Barrier,
}

/// What a `break`, `continue` or `return` can name.
#[derive(Clone, PartialEq)]
pub enum Target {
    Return,
    Break(Option<String>),
    Continue(Option<String>),
}

/// An item, with the scope it was written in.
pub struct Def<'a, T> {
    pub item: &'a T,
    pub env: Env<'a>,
}

impl<T> Clone for Def<'_, T> {
    fn clone(&self) -> Self {
        Def { item: self.item, env: self.env.clone() }
    }
}

impl<T> Def<'_, T> {
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.item, other.item)
    }
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning<'a> {
    Local(Place<'a>),
    /// A local that a barrier hides.
    Hidden,
    Type(Spec<'a>),
    Length(Value),
    Item(Def<'a, syn::Item>),
    /// A `use`, with the path it abbreviates.
    Import(Vec<String>, Env<'a>),
}

/// Types and values are named apart, so a module `sum` does not hide a function `sum`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

#[derive(Default)]
pub struct Items<'a> {
    named: HashMap<(Namespace, String), &'a syn::Item>,
    imports: HashMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

impl<'a> Items<'a> {
    pub fn of(items: impl IntoIterator<Item = &'a syn::Item>) -> Rc<Items<'a>> {
        use syn::Item;
        let mut table = Items::default();
        for item in items {
            let (name, spaces): (_, &[_]) = match item {
                Item::Fn(item) => (&item.sig.ident, &[Namespace::Values]),
                Item::Const(item) => (&item.ident, &[Namespace::Values]),
                Item::Static(item) => (&item.ident, &[Namespace::Values]),
                Item::Struct(item) if matches!(item.fields, syn::Fields::Named(_)) => {
                    (&item.ident, &[Namespace::Types])
                }
                Item::Struct(item) => (&item.ident, &[Namespace::Types, Namespace::Values]),
                Item::Enum(item) => (&item.ident, &[Namespace::Types]),
                Item::Type(item) => (&item.ident, &[Namespace::Types]),
                Item::Trait(item) => (&item.ident, &[Namespace::Types]),
                Item::Mod(item) => (&item.ident, &[Namespace::Types]),
                Item::Use(item) => {
                    table.import(&item.tree, Vec::new());
                    continue;
                }
                Item::ExternCrate(syn::ItemExternCrate { ident, rename: Some((_, alias)), .. }) => {
                    table.imports.insert(alias.to_string(), vec![ident.to_string()]);
                    continue;
                }
                _ => continue,
            };
            table.named.extend(spaces.iter().map(|space| ((*space, name.to_string()), item)));
        }
        Rc::new(table)
    }

    fn import(&mut self, tree: &syn::UseTree, mut path: Vec<String>) {
        let (original, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path);
            }
            syn::UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, path.clone())),
            syn::UseTree::Glob(_) => return self.globs.push(path),
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if original != "self" {
            path.push(original.to_string());
        }
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.imports.insert(name, path);
        }
    }
}

impl<'a> Env<'a> {
    /// The outermost scope of the user's source, or of our own library.
    pub fn root(items: Rc<Items<'a>>, library: bool) -> Env<'a> {
        Env(Rc::new(Link { entry: Entry::Module(items), parent: None, library }))
    }

    pub fn with(&self, entry: Entry<'a>) -> Env<'a> {
        Env(Rc::new(Link { entry, parent: Some(self.clone()), library: self.0.library }))
    }

    /// The scope inside an inline module declared in this one.
    pub fn inside(&self, module: &'a syn::ItemMod) -> Env<'a> {
        self.with(Entry::Module(Items::of(module.content.iter().flat_map(|(_, items)| items))))
    }

    pub fn is_library(&self) -> bool {
        self.0.library
    }

    /// Whether the user's code here may have values of a type parameter.
    pub fn is_generic(&self) -> bool {
        let marks = |env: &Env<'a>| {
            matches!(&env.0.entry, Entry::Generic)
                || matches!(&env.0.entry, Entry::TypeParameter(name, Spec::Generic(_)) if name != "Self")
        };
        !self.is_library() && self.chain().any(marks)
    }

    fn chain(&self) -> impl Iterator<Item = &Env<'a>> {
        std::iter::successors(Some(self), |env| env.0.parent.as_ref())
    }

    /// The enclosing modules, innermost first.
    pub fn modules(&self) -> impl Iterator<Item = &Env<'a>> {
        self.chain().filter(|env| matches!(env.0.entry, Entry::Module(_)))
    }

    /// The `use ...::*` that are nearer than any other meaning of a name, each with the scope it stands in.
    pub fn globs_before(&self, name: &str, space: Namespace) -> Vec<(Vec<String>, Env<'a>)> {
        let mut globs = Vec::new();
        for env in self.chain().take_while(|env| env.meaning_here(name, space).is_none()) {
            if let Entry::Module(items) | Entry::Items(items) = &env.0.entry {
                globs.extend(items.globs.iter().map(|glob| (glob.clone(), env.clone())));
            }
        }
        globs
    }

    /// What this link alone says of a name.
    pub fn meaning_here(&self, name: &str, space: Namespace) -> Option<Meaning<'a>> {
        match (&self.0.entry, space) {
            (Entry::Local(known, place), Namespace::Values) if known == name => Some(Meaning::Local(place.clone())),
            (Entry::ConstParameter(known, len), Namespace::Values) if known == name => Some(Meaning::Length(*len)),
            (Entry::TypeParameter(known, spec), _) if known == name => Some(Meaning::Type(spec.clone())),
            (Entry::Module(items) | Entry::Items(items), _) => match items.named.get(&(space, name.to_owned())) {
                Some(item) => Some(Meaning::Item(Def { item, env: self.clone() })),
                None => items.imports.get(name).map(|path| Meaning::Import(path.clone(), self.clone())),
            },
            _ => None,
        }
    }

    pub fn lookup(&self, name: &str, space: Namespace) -> Option<Meaning<'a>> {
        let mut hidden = false;
        for env in self.chain() {
            match env.meaning_here(name, space) {
                Some(Meaning::Local(_)) if hidden => return Some(Meaning::Hidden),
                None => hidden |= matches!(env.0.entry, Entry::Barrier),
                found => return found,
            }
        }
        None
    }

    pub fn exit(&self, wanted: &Target) -> Option<Rc<Exit<'a>>> {
        for env in self.chain() {
            match &env.0.entry {
                Entry::Exit(target, exit) if target == wanted => return Some(exit.clone()),
                Entry::Exit(Target::Return, _) | Entry::Barrier => break,
                _ => {}
            }
        }
        None
    }
}
