//! What a removal would break that no import or definition shows.

use std::collections::BTreeSet;

use lazy_regex::regex;

use super::patch::Refusable;
use super::removal::Removal;
use crate::repo::imports::{Binding, BindingKind, Family, FileId, Reexport};
use crate::repo::mentions;

impl Removal<'_> {
    /// What a Python module imports is its attribute, which others may take or patch.
    pub(super) fn ensure_imports_unshared(&self, file: FileId) -> Refusable<()> {
        let (survey, stem) = (self.survey, self.survey.stem(file));
        let detail = survey.detail(file).unwrap_or_default();
        let locals = detail.bindings.iter().filter_map(|it| it.local.as_ref());
        let source = survey.source(file);
        let was_used =
            |name: &str| mentions::places(source.text(), name).any(|at| self.is_cut(file, at));
        for name in locals
            .map(|it| it.text.as_str())
            .filter(|it| was_used(it) && !self.is_still_used(file, it, &(0..0)))
        {
            let takes_it = |other: FileId| {
                let (source, theirs) =
                    (survey.source(other), || survey.detail(other).unwrap_or_default());
                let text = source.text();
                mentions::places(text, &format!("{stem}.{name}")).any(|at| !self.is_cut(other, at))
                    || text.contains(&format!("\"{name}\""))
                        && survey.imported_files(other).contains(&file)
                        && survey.is_test(other)
                    || text.contains(&format!("{stem} import"))
                        && theirs().bindings.iter().any(|it| {
                            it.imported.as_ref().is_some_and(|it| it.text == name)
                                && survey.target(other, it).is_some_and(|it| it.contains(&file))
                        })
            };
            let others = survey
                .holders(stem, usize::MAX)
                .or_else(|| survey.holders(name, usize::MAX))
                .unwrap_or_default();
            let mut others = others.into_iter().filter(|&it| {
                it != file && survey.family(it) == Some(Family::Python) && survey.may_hold(it, name)
            });
            if let Some(other) = others.find(|&it| !self.deleted.contains(&it) && takes_it(it)) {
                return Err(format!(
                    "{} takes `{name}` from {}",
                    survey.path(other),
                    survey.path(file)
                ));
            }
        }
        Ok(())
    }

    /// The import of what may be a trait stays, and the compiler would find it unused.
    pub(super) fn ensure_traits_used(&self, file: FileId) -> Refusable<()> {
        let (survey, source) = (self.survey, self.survey.source(file));
        let (detail, text) = (survey.detail(file).unwrap_or_default(), source.text());
        let (mut lost, mut left) = (BTreeSet::new(), BTreeSet::new());
        for call in regex!(r"\.\w+\(|\bwrite(?:ln)?!").find_iter(text) {
            if self.is_cut(file, call.start()) { &mut lost } else { &mut left }
                .insert(call.as_str());
        }
        for binding in detail
            .bindings
            .iter()
            .filter(|it| it.reexport == Reexport::No && !self.is_cut(file, it.statement.start))
        {
            let name = binding.local.as_ref().map_or("_", |it| it.text.as_str());
            let is_named = binding.local.is_some()
                && mentions::places(text, name).any(|at| self.is_cut(file, at));
            let is_known = Family::Rust.is_standard(&binding.module)
                || survey.target(file, binding).is_some_and(|files| {
                    files.iter().any(|&it| survey.def_named(it, name).is_some())
                });
            // The kept copy has the same methods, and so imports their traits.
            let may_serve = self.kept.and_then(|kept| survey.detail(kept.0)).is_none_or(|theirs| {
                let is_it = |it: &Binding| {
                    it.imported.as_ref().map(|it| &it.text)
                        == binding.imported.as_ref().map(|it| &it.text)
                };
                theirs.bindings.iter().any(|it| {
                    it.kind == BindingKind::Glob
                        && !theirs.tests.iter().any(|test| test.span.contains(&it.statement.start))
                        || is_it(it)
                })
            });
            // A trait is often named after its method, as `Context` and `Write` are.
            let is_called = left.contains(&*format!(".{}(", name.to_lowercase()));
            let may_be_unused = !(name.starts_with(char::is_lowercase) || is_called)
                && binding.kind != BindingKind::Glob
                && (binding.local.is_none() || !self.is_still_used(file, name, &(0..0)))
                && if is_named { !is_known } else { may_serve && !lost.is_subset(&left) };
            if may_be_unused {
                return Err(format!(
                    "it may leave the import of `{name}` unused, which may be a trait"
                ));
            }
        }
        Ok(())
    }

    /// Tests have no outline, so what only the removed ones used is not taken out.
    pub(super) fn ensure_helpers_used(&self, file: FileId) -> Refusable<()> {
        let source = self.survey.source(file);
        let (text, detail) = (source.text(), self.survey.detail(file).unwrap_or_default());
        let is_code =
            |at: usize| !self.is_cut(file, at) && !detail.is_comment(at) && !detail.is_string(at);
        for declared in
            regex!(r"\b(?:const|let|var|function|func|fn|class|type) (\w+)").captures_iter(text)
        {
            let Some(name) = declared.get(1).filter(|name| is_code(name.start())) else {
                continue;
            };
            if mentions::places(text, name.as_str()).any(|at| self.is_cut(file, at))
                && !self.is_still_used(file, name.as_str(), &name.range())
                && self.survey.def_named(file, name.as_str()).is_none()
            {
                return Err(format!(
                    "it would leave `{}` unused in {}",
                    name.as_str(),
                    self.survey.path(file)
                ));
            }
        }
        Ok(())
    }
}
