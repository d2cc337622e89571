//! Whether one file can take a helper from another, and nothing else change.

use std::collections::{HashMap, HashSet};

use super::outline::Reach;
use super::patch::Refusable;
use super::survey::{Def, Survey};
use crate::finding::{Need, NeedKind};
use crate::parse::manifest::Ecosystem;
use crate::repo::imports::{Family, FileId, Target};
use crate::source::path;

/// For each module, a test that has its runner put something else in its place.
struct Mocked(HashMap<FileId, FileId>);

impl Survey<'_> {
    /// What `file` writes to call the helper, and what it must import for that.
    pub(super) fn call_of(&self, file: FileId, helper: Def, name: &str) -> (String, Vec<Need>) {
        let (item, home) = (self.item(helper), helper.0);
        let is_apart =
            self.family(file) == Some(Family::Go) && self.folder(file) != self.folder(home);
        let call = match is_apart {
            true => format!("{}.{name}", self.outline(home).heading),
            false => name.to_owned(),
        };
        let need = Need {
            is_vouched: matches!(item.reach, Reach::Private | Reach::Crate)
                || self.family(file) != Some(Family::Rust),
            ..Need::new(name, self.path(home), Some(NeedKind::Member), &call)
        };
        (call, Vec::from_iter((file != home).then_some(need)))
    }

    /// Fails if loading the helper's module for `file` could change what runs, or where.
    pub(super) fn ensure_loadable(&self, file: FileId, helper: Def) -> Refusable<()> {
        let home = helper.0;
        let (path, outline) = (self.path(home), self.outline(home));
        if file == home || !matches!(self.family(file), Some(Family::JavaScript | Family::Python)) {
            return Ok(());
        }
        if let Some(&test) = self.mocked().0.get(&home) {
            return Err(format!("{} mocks {path}, and would lose the helper", self.path(test)));
        }
        let own = self.loads(file);
        if own.0.contains(&home) {
            return Ok(());
        }
        if outline.is_program || !self.is_imported(home) && !self.is_open(home) {
            return Err(format!(
                "{path} is an entry point, so the helper needs a module of its own"
            ));
        }
        if outline.heading.starts_with("use ")
            && outline.heading != "use strict"
            && outline.heading != self.outline(file).heading
        {
            return Err(format!("{path} is marked \"{}\"", outline.heading));
        }
        let theirs = self.loads(home);
        let is_python = self.family(file) == Some(Family::Python);
        let is_new =
            |it: &&String| !(own.1.contains(*it) || is_python && Family::Python.is_standard(it));
        let has_new_packages = theirs.1.iter().any(|it| is_new(&it));
        let is_required = |package: &String| {
            let name = Ecosystem::Python.normalise(package.split('.').next().unwrap_or_default());
            self.unit(file).dependencies.contains(&name)
        };
        // Code for a browser must not come to load code for a server.
        let needs_server = |file: FileId, packages: &HashSet<String>| {
            let is_for_server =
                |it: &String| it == "server-only" || Family::JavaScript.is_standard(it);
            !is_python
                && (self.path(file).contains(".server.") || packages.iter().any(is_for_server))
        };
        let is_shown =
            |file: FileId| matches!(path::extension(self.path(file)), Some("tsx" | "jsx"));
        let is_light = !has_new_packages && theirs.0.is_subset(&own.0);
        let is_neighbour =
            self.folder(file) == self.folder(home) && is_shown(file) == is_shown(home);
        // A Python package may be an extra, which not every installation has.
        let is_shared = self.item(helper).reach != Reach::Private
            && (!is_python || theirs.1.iter().filter(is_new).all(is_required));
        match (is_light || is_neighbour || is_shared)
            && (!needs_server(home, &theirs.1) || needs_server(file, &own.1))
        {
            true => Ok(()),
            false => Err(format!(
                "{path} would bring its own imports along, so the helper needs a lighter module"
            )),
        }
    }

    /// The files and the packages that are loaded with `file`.
    fn loads(&self, file: FileId) -> (HashSet<FileId>, HashSet<String>) {
        let (mut files, mut packages) = (HashSet::new(), HashSet::new());
        for import in self.imports(file).iter().filter(|it| it.site.usage.is_empty()) {
            match &import.target {
                Target::Files(targets) => files.extend(targets.iter().copied()),
                _ => _ = packages.insert(import.name.trim_start_matches("node:").to_owned()),
            }
        }
        (files, packages)
    }

    fn mocked(&self) -> std::sync::Arc<Mocked> {
        self.repo().memo(|| {
            let mut mocked = HashMap::new();
            for (test, facts) in self.index.facts.iter().enumerate() {
                for module in &facts.mocks {
                    let found = self.repo().module(Family::JavaScript, test, module);
                    if let Some(Target::Files(files)) = found.import.as_ref().map(|it| &it.target) {
                        files.iter().for_each(|&file| _ = mocked.entry(file).or_insert(test));
                    }
                }
            }
            Mocked(mocked)
        })
    }
}
