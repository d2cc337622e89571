//! Who imports a file, and who uses a definition.

use super::outline::{Kind, Reach, import_word};
use super::survey::{Def, Survey};
use crate::repo::imports::{BindingKind, Family, FileId, Target};
use crate::repo::mentions;
use crate::source::path;
use crate::source::words::is_among;

/// Of more files that hold a name, only the nearest are parsed.
const MAX_ASKED: usize = 24;
const MAX_NAMERS: usize = 6;
/// Frameworks and people run the files in these folders by their paths.
const LOADED_BY_PATH: &str = "pages routes api functions commands plugins middleware layouts \
    workers scripts bin public static tasks jobs trigger convex templatetags";

impl Survey<'_> {
    /// The files of the tree that `file` imports.
    pub(super) fn imported_files(&self, file: FileId) -> Vec<FileId> {
        if self.family(file) == Some(Family::Rust) {
            let detail = self.detail(file).unwrap_or_default();
            return detail
                .bindings
                .iter()
                .filter_map(|it| self.target(file, it))
                .flatten()
                .collect();
        }
        let imports = self.imports(file);
        let targets = imports.iter().filter_map(|it| {
            if let Target::Files(files) = &it.target { Some(files) } else { None }
        });
        targets.flatten().copied().collect()
    }

    /// Whether `file` imports `other`, or in Go, whether its package does.
    pub(super) fn depends_on(&self, file: FileId, other: FileId) -> bool {
        match self.family(file) {
            Some(Family::Go) => {
                let (stem, siblings) = (self.stem(other), self.siblings(file));
                let mut holders =
                    siblings.iter().filter(|&&it| !self.is_test(it) && self.may_hold(it, stem));
                holders.any(|&it| {
                    self.source(it).text().contains(&format!("/{}\"", self.folder(other)))
                })
            }
            Some(Family::Rust) | None => false,
            _ => file != other && self.imported_files(file).contains(&other),
        }
    }

    /// Whether product code is known to import the file. Go and Rust have no loose files.
    pub(super) fn is_imported(&self, file: FileId) -> bool {
        #[derive(Clone)]
        struct IsImported(bool);
        let find = || {
            let mut others = self.index.holders(import_word(self.stem(file)), usize::MAX);
            let at = others.partition_point(|&other| other < file);
            others.rotate_left(at.saturating_sub(MAX_ASKED / 2));
            let mut nearest = others.into_iter().filter(|&other| other != file).take(MAX_ASKED);
            nearest.clone().any(|other| {
                self.folder(other) == self.folder(file) && self.family(other) == self.family(file)
            }) || nearest.any(|other| self.imported_files(other).contains(&file))
        };
        matches!(self.family(file), Some(Family::Go | Family::Rust))
            || self.memo(file, || IsImported(find())).0
    }

    /// The other files, of any kind, that hold the name of a JavaScript or Python module. `None` if
    /// they are many, or its name says nothing.
    pub(super) fn namers(&self, file: FileId) -> Option<Vec<FileId>> {
        let name = path::file_name(self.path(file));
        let is_plain = name.matches('.').count() == 1 && name.starts_with(self.stem(file));
        let mut all = self.holders(self.stem(file), MAX_NAMERS).filter(|_| is_plain)?;
        all.retain(|&other| other != file);
        matches!(self.family(file), Some(Family::JavaScript | Family::Python)).then_some(all)
    }

    /// The other files that import a JavaScript or Python module, or hold its name as a path would.
    pub(super) fn importers_by_name(&self, file: FileId) -> Option<Vec<FileId>> {
        let stem = self.stem(file);
        let is_named = |other: FileId| {
            let source = self.source(other);
            let is_code = self.family(other).is_some();
            mentions::places(source.text(), stem).any(|at| {
                let (before, after) = source.text().split_at(at);
                before.ends_with(['/', '.']) && !after[stem.len()..].starts_with('-')
                    || is_code && self.family(file) == Some(Family::Python)
            })
        };
        let mut all = self.holders(stem, MAX_ASKED * 4).filter(|_| !self.is_open(file))?;
        all.retain(|&other| other != file && is_named(other));
        Some(all)
    }

    /// Whether a module is of no use unless a file names it.
    pub(super) fn may_be_loose(&self, file: FileId) -> bool {
        let (outline, path) = (self.outline(file), self.path(file));
        // A framework may import its exports wherever their names stand.
        let is_named = |name: &str| {
            let others = self.holders(name, MAX_NAMERS);
            others.is_none_or(|all| {
                all.iter().any(|&it| matches!(path::extension(self.path(it)), Some("vue" | "mdx")))
            })
        };
        self.is_subject(file)
            && !outline.is_program
            && !self.is_open(file)
            && !self.may_be_loaded(file)
            && !self.is_variant(file)
            && !path.split('/').rev().skip(1).any(|folder| is_among(LOADED_BY_PATH, folder))
            && self.defs(file).all(|(def, item)| {
                (!item.is_fixed
                    || item.reach == Reach::Default
                    || item.kind == Kind::Type && self.family(file) == Some(Family::JavaScript))
                    && !self.is_exposed(def)
                    && (item.reach == Reach::Private
                        || item.kind == Kind::Type
                        || !is_named(&item.name))
            })
    }

    /// The other files of code that use a definition, or may. `None` if that cannot be told.
    pub(super) fn users(&self, def: Def) -> Option<Vec<FileId>> {
        let (file, item, family) = (def.0, self.item(def), self.family(def.0)?);
        let (name, stem, is_private) = (&*item.name, self.stem(file), item.reach == Reach::Private);
        if family == Family::JavaScript && is_private {
            return (!self.is_listed(def)).then(Vec::new);
        }
        let mut holders = match family {
            Family::Go if is_private => {
                self.siblings(file).iter().copied().filter(|&it| self.may_hold(it, name)).collect()
            }
            _ => self.holders(name, usize::MAX)?,
        };
        let unit = self.unit(file);
        holders.retain(|&other| other != file && self.family(other) == Some(family));
        if family != Family::Go {
            // Only a file that may reach the module is parsed.
            let names_module = |other: FileId| {
                self.may_hold(other, stem) || self.folder(other) == self.folder(file)
            };
            let is_barrel = |&other: &FileId| {
                let is_front = matches!(
                    path::file_name(self.path(other)),
                    "__init__.py" | "mod.rs" | "lib.rs"
                );
                names_module(other)
                    && (is_front || self.outline(other).passed_on.contains(&mentions::word(name)))
            };
            let is_passed_on = family == Family::Rust
                || !is_private && (holders.iter().any(is_barrel) || !self.barrels(file).is_empty());
            let is_near = |other: FileId| {
                path::is_within(self.path(other), &unit.folder)
                    || self.unit(other).can_import(&unit)
            };
            let is_few = holders.len() <= MAX_ASKED;
            holders.retain(|&other| {
                (is_few || is_near(other))
                    && (names_module(other)
                        || is_passed_on && self.def_named(other, name).is_none())
            });
        }
        holders.retain(|&other| match family {
            Family::Go if self.folder(other) == self.folder(file) => true,
            Family::Go => {
                let text = || self.source(other);
                self.may_hold(other, stem)
                    && text().text().contains(&format!("/{stem}\""))
                    && text().text().contains(&format!(".{name}"))
            }
            // Only the modules below see what is private.
            Family::Rust if is_private => {
                let is_root =
                    ["mod.rs", "lib.rs", "main.rs"].contains(&path::file_name(self.path(file)));
                let folder = if is_root {
                    self.folder(file)
                } else {
                    self.path(file).trim_end_matches(".rs")
                };
                path::is_within(self.path(other), folder) && self.takes(other, def)
            }
            _ => self.takes(other, def),
        });
        Some(holders)
    }

    /// Whether a JavaScript file exports the definition apart from its declaration.
    pub(super) fn is_listed(&self, def: Def) -> bool {
        let source = self.source(def.0);
        let lists = lazy_regex::regex!(
            r"(?m)^(?:export\s*(?:default\s*)?\{[^}]*\}|export default \w+;?$|module\.exports\s*=\s*\{[^}]*\}|(?:module\.)?exports\b.*)"
        );
        lists
            .find_iter(source.text())
            .any(|list| mentions::places(list.as_str(), &self.item(def).name).next().is_some())
    }

    /// Whether the name of `def` may mean that definition in `other`, which holds it.
    fn takes(&self, other: FileId, def: Def) -> bool {
        let (name, stem) = (&*self.item(def).name, self.stem(def.0));
        let Some(detail) = self.detail(other) else { return true };
        let mut imports = detail
            .bindings
            .iter()
            .filter(|it| it.imported.as_ref().is_some_and(|it| it.text == name))
            .peekable();
        let is_imported = imports.peek().is_some();
        let may_lead_to_it = imports.any(|binding| {
            self.target(other, binding).is_none_or(|files| {
                files.iter().any(|&it| it == def.0 || self.def_named(it, name).is_none())
            })
        });
        let has_glob = detail.bindings.iter().any(|it| it.kind == BindingKind::Glob);
        let separator = if self.family(other) == Some(Family::Rust) { ':' } else { '.' };
        let by_module = || {
            let source = self.source(other);
            let is_member = |at: usize| {
                source.text()[..at].ends_with([separator, '"', '\'']) && !detail.is_comment(at)
            };
            mentions::places(source.text(), name).any(is_member)
        };
        let is_own = is_imported || detail.top.contains(name);
        may_lead_to_it
            || has_glob && !is_own && self.family(other) != Some(Family::JavaScript)
            || (self.may_hold(other, stem) || !is_own && self.item(def).reach != Reach::Private)
                && by_module()
    }
}
