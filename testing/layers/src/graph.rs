//! The dependencies between the parts of each folder, and their cycles.

use crate::modules::{Crate, ModuleId, ROOT};
use crate::paths::SourcePath;
use crate::resolve::{Target, resolve};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Parts of one folder, each of which depends on all the others, directly or not.
#[derive(Debug)]
pub struct Cycle {
    /// The names of the modules, in alphabetical order. The crate root's own items are `crate`.
    pub parts: Vec<String>,
    /// Each dependency between two of the parts, with its file and line.
    pub imports: Vec<String>,
}

impl fmt::Display for Cycle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "these depend on each other: {}", self.parts.join(", "))?;
        self.imports.iter().try_for_each(|import| writeln!(formatter, "  {import}"))
    }
}

/// The dependencies within one folder, from one part to another, with the places where each is written.
/// A part is one of the folder's modules, or the folder's own module for the items of its `mod.rs`.
type Graph = BTreeMap<(ModuleId, ModuleId), Vec<String>>;

pub fn cycles(krate: &Crate) -> Vec<Cycle> {
    let mut cycles = Vec::new();
    for (folder, graph) in graphs(krate) {
        let is_sub_folder = |part: &ModuleId| *part != folder && krate.is_folder(*part);
        for parts in strongly_connected(&graph) {
            if folder == ROOT || parts.iter().any(is_sub_folder) {
                cycles.push(describe(krate, &graph, &parts));
            }
        }
    }
    cycles
}

fn graphs(krate: &Crate) -> BTreeMap<ModuleId, Graph> {
    let mut graphs = BTreeMap::<ModuleId, Graph>::new();
    for (source, module) in krate.modules.iter().enumerate() {
        for (target, path) in dependencies(krate, source) {
            let [from, to] = [source, target.module].map(|module| files_down_to(krate, module));
            let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
            let folder = from[shared - 1];
            let [from, to] = [from, to].map(|files| files.get(shared).copied().unwrap_or(folder));
            if from != to {
                let place = format!("{}:{}: {}", module.file.display(), path.line, path.segments.join("::"));
                graphs.entry(folder).or_default().entry((from, to)).or_default().push(place);
            }
        }
    }
    graphs
}

/// What a module depends on, each with the first path that shows it.
fn dependencies(krate: &Crate, source: ModuleId) -> BTreeMap<Target, &SourcePath> {
    let module = &krate.modules[source];
    let is_within = |inner, outer| krate.ancestors(inner).any(|ancestor| ancestor == krate.file_of(outer));
    let mut dependencies = BTreeMap::new();
    for import in &module.imports {
        let Some(target) = resolve(krate, source, &import.path.segments) else { continue };
        // Re-exporting what one's own folder holds only gives it a name, and so does `use super::*`.
        let is_own_export = import.is_reexport && is_within(target.module, source);
        let is_enclosing_module = target.item.is_none() && is_within(source, target.module);
        if !is_own_export && !is_enclosing_module {
            dependencies.entry(target).or_insert(&import.path);
        }
    }
    for path in &module.mentions {
        // A module's name alone is a variable that is called the same, or a visibility such as `pub(crate)`.
        if let Some(target) = resolve(krate, source, &path.segments).filter(|target| target.item.is_some()) {
            dependencies.entry(target).or_insert(path);
        }
    }
    dependencies
}

/// The modules that have files, from the root to the one that `module` is written in.
fn files_down_to(krate: &Crate, module: ModuleId) -> Vec<ModuleId> {
    let mut files: Vec<_> = krate.ancestors(module).filter(|module| !krate.modules[*module].is_inline).collect();
    files.reverse();
    files
}

/// The largest sets of two parts or more in which each can be reached from every other.
fn strongly_connected(graph: &Graph) -> BTreeSet<BTreeSet<ModuleId>> {
    let around = |part: ModuleId| -> BTreeSet<ModuleId> {
        reachable(graph, part).into_iter().filter(|other| reachable(graph, *other).contains(&part)).collect()
    };
    let parts: BTreeSet<ModuleId> = graph.keys().map(|(from, _)| *from).collect();
    parts.into_iter().map(around).filter(|parts| parts.len() > 1).collect()
}

fn reachable(graph: &Graph, start: ModuleId) -> BTreeSet<ModuleId> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(part) = pending.pop() {
        if reached.insert(part) {
            pending.extend(graph.keys().filter(|(from, _)| *from == part).map(|(_, to)| *to));
        }
    }
    reached
}

fn describe(krate: &Crate, graph: &Graph, parts: &BTreeSet<ModuleId>) -> Cycle {
    let name = |part: &ModuleId| krate.modules[*part].name.clone();
    let mut imports = Vec::new();
    for ((from, to), places) in graph.iter().filter(|((from, to), _)| parts.contains(from) && parts.contains(to)) {
        imports.extend(places.iter().map(|place| format!("{} -> {} at {place}", name(from), name(to))));
    }
    let mut parts: Vec<String> = parts.iter().map(name).collect();
    parts.sort();
    Cycle { parts, imports }
}
