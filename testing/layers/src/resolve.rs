//! Finds the file that a path depends on.

use crate::modules::{Crate, ModuleId, ROOT};

/// Where a path leads within the crate.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub module: ModuleId,
    /// The name within that module, unless the path is of the module itself.
    pub item: Option<String>,
}

/// Resolves a path that is written in the module `source`. One that leaves the crate or names a local has no target.
pub fn resolve(krate: &Crate, source: ModuleId, segments: &[String]) -> Option<Target> {
    Resolver { krate, source, in_progress: Vec::new() }.path(source, segments)
}

struct Resolver<'a> {
    krate: &'a Crate,
    source: ModuleId,
    /// The look-ups that are under way. Globs may import each other, and would otherwise be followed for ever.
    in_progress: Vec<(ModuleId, &'a str)>,
}

impl<'a> Resolver<'a> {
    fn path(&mut self, start: ModuleId, segments: &'a [String]) -> Option<Target> {
        let mut module = start;
        for (index, segment) in segments.iter().enumerate() {
            module = match segment.as_str() {
                "crate" => ROOT,
                "self" => module,
                "super" => self.krate.modules[module].parent?,
                name => match self.name(module, name, index + 1 == segments.len()) {
                    Some(Target { module, item: None }) => module,
                    // What another file re-exports, or defines by a macro, is still taken from that file.
                    _ if !self.encloses_source(module) => return Some(Target { module, item: Some(name.to_owned()) }),
                    target => return target,
                },
            };
        }
        Some(Target { module, item: None })
    }

    fn encloses_source(&self, module: ModuleId) -> bool {
        self.krate.ancestors(self.source).any(|ancestor| ancestor == self.krate.file_of(module))
    }

    fn name(&mut self, module: ModuleId, name: &'a str, is_last: bool) -> Option<Target> {
        let scope = &self.krate.modules[module];
        let child = scope.children.get(name).map(|child| Target { module: *child, item: None });
        let item = scope.items.contains(name).then(|| Target { module, item: Some(name.to_owned()) });
        // A function may have a module's name, and only a module can have more segments after it.
        let defined = if is_last { item.or(child) } else { child.or(item) };
        if defined.is_some() || self.in_progress.contains(&(module, name)) {
            return defined;
        }
        self.in_progress.push((module, name));
        let imported = match scope.imports.iter().find(|import| import.name.as_deref() == Some(name)) {
            Some(import) => self.path(module, &import.path.segments),
            None => scope.imports.iter().filter(|import| import.name.is_none()).find_map(|glob| {
                let from = self.path(module, &glob.path.segments).filter(|from| from.item.is_none())?;
                self.name(from.module, name, is_last)
            }),
        };
        self.in_progress.pop();
        imported
    }
}
