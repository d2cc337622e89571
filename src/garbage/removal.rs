//! Takes code out, with all that only it used.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex;

use super::groups;
use super::outline::{Kind, Reach};
use super::patch::{Patch, Refusable};
use super::survey::{Def, Survey};
use crate::finding::Repair;
use crate::prose;
use crate::repo::imports::{BindingKind, Family, FileId, Reexport};
use crate::repo::mentions;
use crate::source::Span;

/// A name in more files has users besides the code that goes.
const MAX_HOLDERS: usize = 6;
/// A larger patch is not reviewed at a glance.
const MAX_FILES: usize = 12;

pub(super) struct Removal<'a> {
    pub(super) survey: &'a Survey<'a>,
    defs: BTreeSet<Def>,
    pub(super) kept: Option<Def>,
    cut: BTreeMap<FileId, Vec<Span>>,
    pub(super) deleted: BTreeSet<FileId>,
    /// A definition that goes, and the statement that takes its place.
    filled: Option<(Def, String)>,
    /// What has been cut, and not yet searched for what it used.
    pending: Vec<(FileId, Span)>,
}

impl<'a> Removal<'a> {
    pub(super) fn new(survey: &'a Survey<'a>) -> Self {
        let (defs, cut, deleted) = (BTreeSet::new(), BTreeMap::new(), BTreeSet::new());
        Self { survey, defs, kept: None, filled: None, cut, deleted, pending: Vec::new() }
    }

    /// Says that the repair gives `def` new users.
    pub(super) fn keep(&mut self, def: Def) {
        self.kept = Some(def);
    }

    pub(super) fn take(&mut self, def: Def) {
        self.defs.insert(def);
        self.cut(def.0, self.survey.item(def).span.clone());
    }

    /// Puts `text` in the place of `def`, which has been taken.
    pub(super) fn fill(&mut self, def: Def, text: String) {
        self.filled = Some((def, text));
    }

    pub(super) fn cut(&mut self, file: FileId, span: Span) {
        self.cut.entry(file).or_default().push(span.clone());
        self.pending.push((file, span));
    }

    pub(super) fn delete(&mut self, file: FileId) {
        self.deleted.insert(file);
        self.defs.extend(self.survey.defs(file).map(|(def, _)| def));
        self.cut(file, 0..self.survey.source(file).text().len());
    }

    pub(super) fn is_cut(&self, file: FileId, at: usize) -> bool {
        self.cut.get(&file).is_some_and(|spans| spans.iter().any(|span| span.contains(&at)))
    }

    /// Whether the code of `file` that stays uses `name`, other than in an import or in `own`.
    pub(super) fn is_still_used(&self, file: FileId, name: &str, own: &Span) -> bool {
        let (source, detail) =
            (self.survey.source(file), self.survey.detail(file).unwrap_or_default());
        let stays =
            |at: &usize| !own.contains(at) && !self.is_cut(file, *at) && !detail.is_comment(*at);
        let is_dropped = |at: usize| {
            let mut imports =
                detail.bindings.iter().filter(|it| it.statement.contains(&at)).peekable();
            imports.peek().is_some() && imports.all(|it| it.reexport == Reexport::No)
        };
        mentions::places(source.text(), name).filter(stays).any(|at| !is_dropped(at))
    }

    /// Adds it all to `patch`, which is for a finding in the file `own`.
    pub(super) fn finish(mut self, mut patch: Patch<'_>, own: FileId) -> Refusable<Repair> {
        let survey = self.survey;
        while !self.pending.is_empty() {
            while let Some((file, span)) = self.pending.pop() {
                self.follow(file, &span)?;
                if self.cut.len() > MAX_FILES {
                    return Err(format!("what only it uses lies in more than {MAX_FILES} files"));
                }
            }
            for file in Vec::from_iter(self.cut.keys().copied()) {
                self.cut_empty_groups(file);
                self.delete_if_empty(file, own)?;
            }
        }
        for (&file, spans) in &self.cut {
            if self.deleted.contains(&file) {
                patch.delete(file);
                continue;
            }
            match survey.family(file) {
                Some(Family::Python) => self.ensure_imports_unshared(file)?,
                Some(Family::Rust) => self.ensure_traits_used(file)?,
                _ => {}
            }
            if survey.is_test(file) || survey.defs(file).any(|(_, it)| it.kind == Kind::Tests) {
                self.ensure_helpers_used(file)?;
            }
            for span in spans {
                match self
                    .filled
                    .as_ref()
                    .filter(|(def, _)| def.0 == file && survey.item(*def).span == *span)
                {
                    Some((_, text)) => patch.replace(file, span.clone(), text),
                    None => patch.cut(file, span.clone()),
                }
            }
        }
        patch.finish(own)
    }

    /// Takes out what had its last use at `span`.
    fn follow(&mut self, file: FileId, span: &Span) -> Refusable<()> {
        let (survey, source) = (self.survey, self.survey.source(file));
        let names = regex!(r"[A-Za-z_$][\w$]*").find_iter(source.slice(span.clone()));
        let names: BTreeSet<_> =
            names.map(|name| name.as_str()).filter(|name| *name != "_").collect();
        let detail = survey.detail(file).unwrap_or_default();
        for &name in &names {
            let homes = match survey.def_named(file, name) {
                Some(_) => vec![file],
                None if survey.family(file) == Some(Family::Go)
                    && !name.starts_with(char::is_uppercase) =>
                {
                    survey
                        .siblings(file)
                        .iter()
                        .copied()
                        .filter(|&it| survey.may_hold(it, name))
                        .collect()
                }
                None => survey.holders(name, MAX_HOLDERS).unwrap_or_default(),
            };
            let mut defs = homes
                .iter()
                .filter(|&&it| survey.family(it) == survey.family(file))
                .filter_map(|&it| survey.def_named(it, name));
            if let (Some(def), None) = (defs.next(), defs.next())
                && !self.defs.contains(&def)
                && Some(def) != self.kept
                && mentions::places(source.text(), name)
                    .any(|at| span.contains(&at) && !detail.is_comment(at))
                && self.is_left_over(def)
            {
                let item = survey.item(def);
                let stays = item.is_fixed
                    || survey.is_exposed(def)
                    || !survey.is_subject(def.0)
                    || prose::says_kept(&survey.remarks(def));
                if !stays {
                    self.take(def);
                } else if item.reach == Reach::Private && item.kind != Kind::Tests {
                    return Err(format!(
                        "it would leave `{name}` unused, which may be there for its effect"
                    ));
                }
            }
            let is_dropped =
                |name| self.deleted.contains(&file) || !self.is_still_used(file, name, &(0..0));
            if let Some(binding) = detail.binding(name).filter(|_| is_dropped(name))
                && let Some(&[target]) = survey.target(file, binding).as_deref()
                && !self.deleted.contains(&target)
                && self.kept.is_none_or(|kept| kept.0 != target)
                && survey.may_be_loose(target)
                && survey
                    .namers(target)
                    .is_some_and(|all| all.iter().all(|&it| self.stops_importing(it, target)))
            {
                self.delete(target);
            }
        }
        Ok(())
    }

    /// Whether `file` names the module `target` only in imports that go.
    fn stops_importing(&self, file: FileId, target: FileId) -> bool {
        let (survey, detail) = (self.survey, self.survey.detail(file).unwrap_or_default());
        let mut own = detail
            .bindings
            .iter()
            .filter(|it| survey.target(file, it).is_some_and(|it| it.contains(&target)))
            .peekable();
        self.deleted.contains(&file)
            || self.cut.contains_key(&file)
                && own.peek().is_some()
                && own.all(|it| {
                    it.reexport == Reexport::No
                        && it
                            .local
                            .as_ref()
                            .is_some_and(|it| !self.is_still_used(file, &it.text, &(0..0)))
                })
    }

    /// Whether all that used `def` goes.
    fn is_left_over(&self, def: Def) -> bool {
        let (survey, item) = (self.survey, self.survey.item(def));
        let is_private = item.reach == Reach::Private;
        if self.is_still_used(def.0, &item.name, &item.span) {
            return false;
        }
        let others =
            if is_private { survey.users(def) } else { survey.holders(&item.name, MAX_HOLDERS) };
        others.is_some_and(|all| {
            all.into_iter().filter(|&it| it != def.0).all(|it| {
                let detail = survey.detail(it).unwrap_or_default();
                let is_aliased = detail.bindings.iter().any(|it| {
                    it.imported.as_ref().is_some_and(|name| {
                        name.text == *item.name
                            && it.local.as_ref().is_none_or(|local| local.text != name.text)
                    })
                });
                self.deleted.contains(&it)
                    || self.cut.contains_key(&it)
                        && !is_aliased
                        && !self.is_still_used(it, &item.name, &(0..0))
            })
        })
    }

    fn cut_empty_groups(&mut self, file: FileId) {
        let (survey, source) = (self.survey, self.survey.source(file));
        let own =
            self.defs.iter().filter(|it| it.0 == file && survey.family(file) == Some(Family::Go));
        let all: Vec<_> =
            own.filter_map(|&it| groups::around(source.text(), survey.item(it).start)).collect();
        for (whole, inside) in all {
            let mut members = survey.defs(file).filter(|(_, it)| inside.contains(&it.start));
            if !self.is_cut(file, whole.start) && members.all(|(def, _)| self.defs.contains(&def)) {
                self.cut.entry(file).or_default().push(whole);
            }
        }
    }

    fn delete_if_empty(&mut self, file: FileId, own: FileId) -> Refusable<()> {
        let (survey, source) = (self.survey, self.survey.source(file));
        let detail = survey.detail(file).unwrap_or_default();
        let is_import = |at: usize| {
            detail.bindings.iter().any(|it| {
                it.statement.contains(&at)
                    && it.reexport == Reexport::No
                    && it.kind != BindingKind::SideEffect
            })
        };
        let mut words =
            regex!(r"(?m)^(?:package \w+|import\b|if TYPE_CHECKING)|\w+").find_iter(source.text());
        let is_empty = words.all(|word| {
            let at = word.start();
            word.as_str().contains(' ')
                || word.as_str() == "import"
                || self.is_cut(file, at)
                || detail.is_comment(at)
                || is_import(at)
        });
        // The file that documents a Go package stays while that has others.
        let is_manual = source.text().contains("// Package ")
            && survey.siblings(file).iter().any(|&it| it != file && !self.deleted.contains(&it));
        let stays = is_manual
            || survey.path(file).ends_with("__init__.py")
            || self.filled.as_ref().is_some_and(|(def, _)| def.0 == file);
        if !is_empty || stays || self.deleted.contains(&file) {
            return Ok(());
        }
        let can_go = match survey.family(file) {
            _ if survey.is_test(file) => survey.family(file) != Some(Family::Rust),
            Some(Family::Go) => true,
            Some(Family::Rust) | None => false,
            Some(_) => {
                let importers = survey.importers_by_name(file);
                importers.is_some_and(|all| {
                    all.iter().all(|&it| {
                        self.stops_importing(it, file) || self.cuts_all_of(it, survey.stem(file))
                    })
                })
            }
        };
        if !can_go {
            let which = if file == own { "the file" } else { survey.path(file).as_str() };
            return Err(format!("it would leave {which} empty, and others still name that"));
        }
        self.delete(file);
        Ok(())
    }

    fn cuts_all_of(&self, file: FileId, name: &str) -> bool {
        mentions::places(self.survey.source(file).text(), name).all(|at| self.is_cut(file, at))
    }
}
