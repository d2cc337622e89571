//! The tests and the barrels that still name an orphan, and its repair.

use lazy_regex::regex;

use super::outline::Kind;
use super::patch::{Patch, Refusable};
use super::removal::Removal;
use super::survey::{Def, Survey};
use crate::finding::Repair;
use crate::repo::imports::{Family, FileId};
use crate::repo::mentions;
use crate::source::Span;

/// The definition's own file, a few barrels, and its tests.
pub(super) const MAX_HOLDERS: usize = 6;

/// In tokens. A function of no more that calls other code of the repository does little else.
const MAX_WRAPPER_SIZE: u32 = 24;

/// What still names an orphan.
#[derive(Default)]
pub(super) struct Leftovers {
    pub(super) tests: Vec<(FileId, Vec<Span>)>,
    pub(super) barrels: Vec<FileId>,
}

impl Leftovers {
    /// `None` if any of it is a use.
    pub(super) fn of(survey: &Survey<'_>, def: Def) -> Option<Self> {
        let (item, mut found) = (survey.item(def), Self::default());
        for file in survey.holders(&item.name, MAX_HOLDERS)? {
            if file == def.0 || survey.is_test(file) {
                let own = if file == def.0 { item.span.clone() } else { 0..0 };
                let spans = survey.own_tests(file, &item.name, &own)?;
                found.tests.push((file, spans));
            } else if survey.is_open(file)
                || mentions::places(survey.source(file).text(), &item.name).count() > 1
            {
                return None;
            } else {
                found.barrels.push(file);
            }
        }
        Some(found)
    }

    /// `companions` are the other orphans that must go with it.
    pub(super) fn repair(
        &self,
        survey: &Survey<'_>,
        def: Def,
        companions: &[Def],
    ) -> Refusable<Repair> {
        let (name, mut removal, mut patch) =
            (&*survey.item(def).name, Removal::new(survey), Patch::new(survey));
        if self.tests.iter().any(|(_, spans)| !spans.is_empty())
            && let Some(callee) = wrapped_by(survey, def)
        {
            return Err(format!("it only wraps `{callee}`, to which its tests should move"));
        }
        for (file, spans) in &self.tests {
            let source = survey.source(*file);
            let mut words =
                spans.iter().flat_map(|it| regex!(r"\w+").find_iter(source.slice(it.clone())));
            let is_namesake =
                |word: &str| word != name && word.trim_matches('_') == name.trim_matches('_');
            if let Some(other) = words.find(|word| is_namesake(word.as_str())) {
                return Err(format!("its tests are about `{}` too", other.as_str()));
            }
        }
        removal.take(def);
        companions.iter().for_each(|&it| removal.take(it));
        for (file, spans) in &self.tests {
            match &spans[..] {
                [only] if *only == (0..survey.source(*file).text().len()) => {
                    ensure_only_tests(survey, *file)?;
                    removal.delete(*file);
                }
                _ => spans.iter().for_each(|span| removal.cut(*file, span.clone())),
            }
        }
        for &file in &self.barrels {
            let (source, detail) = (survey.source(file), survey.detail(file).unwrap_or_default());
            let binding = detail
                .binding(name)
                .ok_or_else(|| format!("{} passes it on", survey.path(file)))?;
            let statement = binding.statement.clone();
            let own = binding.local.as_ref().map_or(0..0, |local| local.span.clone());
            if detail.bindings.iter().filter(|it| it.statement == statement).count() == 1 {
                let has_semicolon = source.slice(statement.end..statement.end + 1) == ";";
                removal.cut(file, statement.start..statement.end + usize::from(has_semicolon));
                continue;
            }
            let (before, after) =
                (source.slice(statement.start..own.start), source.slice(own.end..statement.end));
            let before = before.strip_suffix("type ").unwrap_or(before);
            let span = match after
                .strip_prefix(',')
                .map(str::trim_start)
                .filter(|rest| !rest.starts_with('}'))
            {
                Some(rest) => statement.start + before.len()..statement.end - rest.len(),
                None => statement.start + before.trim_end().trim_end_matches(',').len()..own.end,
            };
            patch.replace(file, span, "");
        }
        removal.finish(patch, def.0)
    }
}

/// The function with other users whose work `def` merely hands on.
fn wrapped_by(survey: &Survey<'_>, def: Def) -> Option<String> {
    let (file, item, detail) = (def.0, survey.item(def), survey.detail(def.0)?);
    let source = survey.source(file);
    let code = source.slice(item.name_span().end..item.span.end);
    let is_wrapper = item.kind == Kind::Function && item.size <= MAX_WRAPPER_SIZE;
    let mut called = regex!(r"(\w+)\(").captures_iter(if is_wrapper { code } else { "" });
    called.find_map(|call| {
        let name = call.get(1)?.as_str();
        let holders = survey.holders(name, usize::MAX)?;
        let home = holders.iter().find_map(|&it| survey.def_named(it, name))?;
        let is_in_use = |&it: &FileId| {
            let is_use = |at: usize| {
                let is_own = it == file && (item.span.contains(&at) || detail.is_in_import(at));
                !(is_own || it == home.0 && survey.item(home).span.contains(&at))
            };
            !survey.is_test(it) && mentions::places(survey.source(it).text(), name).any(is_use)
        };
        (home != def
            && survey.family(home.0) == survey.family(file)
            && holders.iter().any(is_in_use))
        .then(|| name.to_owned())
    })
}

/// A test file may have helpers that the other tests of its package use.
fn ensure_only_tests(survey: &Survey<'_>, file: FileId) -> Refusable<()> {
    let detail = survey.detail(file).unwrap_or_default();
    let is_shared = |name: &&String| {
        survey.family(file) == Some(Family::Go)
            && survey
                .siblings(file)
                .iter()
                .any(|&other| other != file && survey.may_hold(other, name))
    };
    match detail.top.iter().find(is_shared) {
        Some(name) => Err(format!("other tests may use `{name}` of {}", survey.path(file))),
        None => Ok(()),
    }
}
