//! The globs of an `[imports]` rule, over paths and over the names of packages.

use rayon::prelude::*;
use strum::VariantArray;

use super::graph::Graph;
use crate::parse::fields::Field;
use crate::repo::imports::{Family, PLATFORMS};
use crate::source::{Globs, path};

/// Files that speak for their folder, and so are no siblings of what else it holds.
const FOLDER_MODULES: &[&str] = &["index", "__init__", "__main__", "mod", "lib", "main"];

/// What a file that belongs with a module adds to its name, as in `a.d.ts` and `a.test.ts`.
const COMPANIONS: &[&str] = &["d", "test", "test-d", "spec", "e2e", "stories", "svelte"];

/// Globs in which a name without an extension also covers the module's own file, as `src/db` does
/// `src/db.rs`. The last glob that matches decides.
pub(super) struct PathPatterns(Vec<PathPattern>);

struct PathPattern {
    written: String,
    is_negated: bool,
    folders_only: bool,
    glob: Globs,
    /// What all that it matches begins with, which rules out most files at once.
    start: String,
}

/// How a glob covers a file.
#[derive(Clone, Copy)]
pub(super) struct Cover<'a> {
    pub(super) glob: &'a str,
    /// The outermost folder that the glob names, or else the file without its extension.
    pub(super) part: &'a str,
    /// The file is matched by itself, and does not count as a part of its own.
    pub(super) is_loose: bool,
}

impl PathPatterns {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let globs = field.some_globs()?;
        globs
            .patterns()
            .iter()
            .map(|written| PathPattern::new(written))
            .collect::<Option<_>>()
            .map(Self)
            .or_else(|| field.error("invalid glob", "Write it like \"src/db\"."))
    }

    pub(super) fn name(&self) -> String {
        self.0.iter().map(|pattern| pattern.written.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// How a file at `path` would be covered.
    pub(super) fn cover<'a>(&'a self, path: &'a str) -> Option<Cover<'a>> {
        let (pattern, cover) =
            self.0.iter().rev().find_map(|pattern| Some((pattern, pattern.cover(path)?)))?;
        (!pattern.is_negated).then_some(cover)
    }

    /// How each file of the tree is covered. A glob that covers none is named as a problem.
    pub(super) fn apply<'a>(&'a self, graph: &Graph<'a>, key: &str) -> Vec<Option<Cover<'a>>> {
        let entries = graph.entries();
        let mut covers = vec![None; entries.len()];
        for pattern in &self.0 {
            let matched: Vec<_> = entries
                .par_iter()
                .enumerate()
                .filter_map(|(file, entry)| {
                    Some((file, entry.names().find_map(|name| pattern.cover(name))?))
                })
                .collect();
            if matched.is_empty() && !pattern.is_negated {
                graph.idle(&format!("`{}` in `{key}` matches no file", pattern.written));
            }
            for (file, cover) in matched {
                covers[file] = Some(cover).filter(|_| !pattern.is_negated);
            }
        }
        covers
    }
}

impl PathPattern {
    fn new(written: &str) -> Option<Self> {
        let body = written.strip_prefix('!').unwrap_or(written);
        let folder = body.strip_suffix("/**").or_else(|| body.strip_suffix('/'));
        let glob = match folder {
            // `src/**` is anchored, which a bare `src` would not be.
            Some(folder) if body.ends_with("/**") && !folder.contains('/') && folder != "." => {
                format!("/{folder}")
            }
            _ => folder.unwrap_or(body).to_owned(),
        };
        Some(Self {
            written: written.to_owned(),
            is_negated: body.len() < written.len(),
            folders_only: folder.is_some() && folder != Some("."),
            start: Globs::fixed_start(&glob),
            glob: Globs::new([glob]).ok()?,
        })
    }

    fn cover<'a>(&'a self, file: &'a str) -> Option<Cover<'a>> {
        if !file.starts_with(&self.start) {
            return None;
        }
        let cover = |part, is_loose| Some(Cover { glob: &self.written, part, is_loose });
        let mut folders = file.match_indices('/').map(|(end, _)| &file[..end]);
        if let Some(folder) = folders.find(|folder| self.glob.is_match(folder)) {
            return cover(folder, false);
        }
        let (name, family) = (path::file_name(file), Family::of(file));
        let is_module = family.is_some_and(|family| family != Family::Go);
        let is_wild = path::file_name(&self.written).contains('*');
        let path_of = |stem: &str| &file[..file.len() - name.len() + stem.len()];
        // Among siblings, all up to the first dot is one part: `a.css` belongs with `a.ts`.
        let stem = name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name);
        let own = module_names(name).map(path_of).find(|own| is_module && self.glob.is_match(own));
        let is_named = own.is_some() || self.glob.is_match(file);
        let module = own.filter(|_| !is_wild).unwrap_or(path_of(stem));
        let is_loose = is_wild && (!is_module || FOLDER_MODULES.contains(&stem));
        cover(module, is_loose).filter(|_| is_named && !self.folders_only)
    }
}

/// The modules that a file called `name` belongs to: `a.b.test.ts` to `a.b.test` and `a.b`, not `a`.
fn module_names(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(name.rsplit_once('.').map(|(stem, _)| stem), |stem| {
        let (rest, last) = stem.rsplit_once('.')?;
        (COMPANIONS.contains(&last) || PLATFORMS.contains(&last)).then_some(rest)
    })
}

/// Globs over names as each language spells them. A name covers all below it.
pub(super) struct PackagePatterns(Vec<(Family, Globs)>);

impl PackagePatterns {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let written = field.some_globs()?;
        let is_path = |item: &Field<'_>| {
            item.node
                .as_str()
                .is_some_and(|name| name.trim_start_matches('!').starts_with(['.', '/']))
        };
        if let Some(item) = field.items().into_iter().find(is_path) {
            return item.error(
                "this is a path, not the name of a package",
                "Move it to `ban`, written from the root.",
            );
        }
        let compile = |family: Family| {
            let globs = written.patterns().iter().map(|pattern| {
                let (sign, name) =
                    pattern.strip_prefix('!').map_or(("", pattern.as_str()), |name| ("!", name));
                let name = match family {
                    Family::JavaScript => name.trim_start_matches("node:").to_owned(),
                    Family::Go => name.trim_end_matches("/...").to_owned(),
                    Family::Python | Family::Rust => {
                        name.replace(family.separator(), "/").replace('-', "_")
                    }
                };
                format!("{sign}/{}/**", name.trim_end_matches("/**").trim_end_matches('/'))
            });
            Some((family, Globs::new(globs).ok()?))
        };
        Family::VARIANTS
            .iter()
            .copied()
            .map(compile)
            .collect::<Option<_>>()
            .map(Self)
            .or_else(|| field.error("invalid glob", "Write it like \"@acme/*\"."))
    }

    /// The shortest start of `name` that is banned, if `name` is.
    pub(super) fn banned_part<'n>(&self, family: Family, name: &'n str) -> Option<&'n str> {
        let globs = &self.0.iter().find(|compiled| compiled.0 == family)?.1;
        let separator = family.separator();
        let is_banned = |name: &str| globs.is_match(&format!("{}/-", name.replace(separator, "/")));
        if !is_banned(name) {
            return None;
        }
        // A scope alone is no package.
        let ends = name.match_indices(separator).skip(usize::from(name.starts_with('@')));
        Some(ends.map(|(end, _)| &name[..end]).find(|start| is_banned(start)).unwrap_or(name))
    }
}
