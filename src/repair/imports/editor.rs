//! Plans the imports of one file's repairs, and checks the result.

use std::collections::BTreeSet;

use super::code::Code;
use super::context::{Context, Refusable, read_imports};
use super::cycles::Load;
use super::language::{Import, Language, Place, Statement};
use super::need::{Needs, symbol};
use super::plan::{Plan, applied};
use super::statements::{self, Changes};
use super::{go, javascript, python, rust, shape, unused};
use crate::finding::{Edit, Part};
use crate::matcher::Limits;
use crate::parse::embedded;
use crate::repo::Repo;
use crate::repo::imports::may_bind;
use crate::repo::imports::{Family, FileId, Target};
use crate::source::{RelPath, Source, Span};
use crate::store::{Cache, CacheKey};
use crate::tree::{Entry, Tree};

/// The indexes of the parts that cannot be made, each with the reason. `None` blames no one part.
pub(crate) type Refusals = Vec<(Option<usize>, String)>;

/// Edits imports in the files of one tree, and remembers what it has read there.
pub(crate) struct Editor<'a>(Context<'a>);

impl<'a> Editor<'a> {
    pub(crate) fn new(tree: &'a Tree, cache: &'a Cache, limits: Limits) -> Self {
        Self(Context { repo: Repo::new(tree, cache), limits, is_example: false })
    }

    /// It takes on trust what a rule's example leaves out: manifests, and what files export.
    pub(crate) fn for_example(self) -> Self {
        Self(Context { is_example: true, ..self.0 })
    }

    /// The imports for making all of `parts` at once. They edit `entry`, which now reads `source`.
    pub(crate) fn plan(
        &self,
        entry: &Entry,
        source: &Source,
        parts: &[Part<'_>],
    ) -> Result<Plan, Refusals> {
        self.plan_each(entry, source, &[parts]).pop().unwrap_or_else(|| Ok(Plan::default()))
    }

    /// The same for several choices of parts, each made alone. The file is parsed once.
    pub(crate) fn plan_each(
        &self,
        entry: &Entry,
        source: &Source,
        choices: &[&[Part<'_>]],
    ) -> Vec<Result<Plan, Refusals>> {
        let has_needs = choices.iter().any(|parts| parts.iter().any(|part| !part.needs.is_empty()));
        let family = Family::of(&entry.path).or_else(|| {
            embedded::language_of(&entry.path, source.text()).and_then(Family::of_language)
        });
        let may_import = family.is_some_and(|family| {
            lazy_regex::regex_is_match!(r"import|require|use\s", source.text())
                && lost_words(source, choices).iter().any(|it| may_bind(family, source.text(), it))
        });
        let cache = self.0.repo.cache;
        // Most repairs concern no import, and a warm run should not parse their files to see that.
        let key =
            (!has_needs && may_import && cache.is_on()).then(|| key_of(entry, source, choices));
        if !has_needs && (!may_import || key.is_some_and(|key| cache.get::<()>(key).is_some())) {
            return choices.iter().map(|_| Ok(Plan::default())).collect();
        }
        let planned = self.0.with_code(self.0.repo.file_id(entry), source, |code| {
            let language = language_of(code.family);
            let statements = statements::read(code, language);
            let planner = Planner {
                code,
                language,
                statements: &statements,
                needs: Needs::new(code, language),
            };
            let plans: Vec<_> = choices.iter().map(|parts| planner.plan(parts)).collect();
            let is_plain = || {
                plans.iter().all(|plan| plan.as_ref().is_ok_and(Plan::is_empty))
                    && !choices.iter().any(|parts| planner.takes_a_last_use(parts))
            };
            key.filter(|_| is_plain()).inspect(|&key| cache.put(key, &()));
            plans
        });
        planned.unwrap_or_else(|reason| {
            let without_imports = |parts: &&[Part<'_>]| {
                let needy = (0..parts.len()).filter(|&index| !parts[index].needs.is_empty());
                let refusals: Refusals = needy.map(|index| (Some(index), reason.clone())).collect();
                if refusals.is_empty() { Ok(Plan::default()) } else { Err(refusals) }
            };
            choices.iter().map(without_imports).collect()
        })
    }

    /// Fails unless `new`, which is `old` with the edits of `plan`, binds the names, and all its
    /// other statements parse as before. `old` has the `given` edits.
    pub(crate) fn verify(
        &self,
        entry: &Entry,
        [old, new]: [&Source; 2],
        given: &[&Edit],
        plan: &Plan,
    ) -> Refusable<()> {
        let file = self.0.repo.file_id(entry);
        let (flaws, binds, shape) = self.0.with_code(file, new, |code| {
            let locals = || code.bindings.iter().filter_map(|binding| binding.local.as_ref());
            let binds = plan.names.iter().all(|name| locals().any(|local| local.text == *name));
            (code.trees.flaws().len(), binds, shape::of(code, language_of(code.family)))
        })?;
        let respelt = Plan { respelt: plan.respelt.clone(), ..Plan::default() };
        let respellings = respelt.after(given);
        let old =
            Source::new(applied(old.text(), respellings.iter().map(|(span, text)| (span, *text))));
        let (old_flaws, old_shape) = self.0.with_code(file, &old, |code| {
            (code.trees.flaws().len(), shape::of(code, language_of(code.family)))
        })?;
        match binds && flaws <= old_flaws {
            true if shape != old_shape => {
                Err("the change of its imports would alter the statements around them".to_owned())
            }
            true => Ok(()),
            false => Err("its import does not fit among the statements around it".to_owned()),
        }
    }

    /// For each of `new`, whether it closes a cycle together with the others and the `earlier` ones.
    pub(crate) fn ensure_no_cycles(&self, earlier: &[Load], new: &[&Load]) -> Vec<Refusable<()>> {
        self.0.ensure_no_cycles(earlier, new)
    }

    /// A file that still imports `deleted`. `current` gives the text of one that repairs have
    /// changed, which is empty if they deleted it.
    pub(crate) fn importer_of(
        &self,
        deleted: &Entry,
        current: impl Fn(&RelPath) -> Option<Source>,
    ) -> Refusable<Option<&'a RelPath>> {
        let (context, target) = (&self.0, self.0.repo.file_id(deleted));
        let Some(family) = Family::of(&deleted.path) else { return Ok(None) };
        // A Go package outlives any file but its last.
        let is_meant =
            |files: &[FileId]| files == [target] || family != Family::Go && files.contains(&target);
        for &file in context.importers(family)?.get(&target).into_iter().flatten() {
            let imports = match current(context.path(file)) {
                Some(source) => context.parse(file, &source, read_imports)?.into(),
                None => context.imports(file)?,
            };
            let resolved =
                context.repo.resolve_imports(family, context.path(file), &imports.written);
            if resolved
                .imports
                .iter()
                .any(|it| matches!(&it.target, Target::Files(files) if is_meant(files)))
            {
                return Ok(Some(context.path(file)));
            }
        }
        Ok(None)
    }
}

/// The words that the edits replace, but for those that they capture and put back, and members.
fn lost_words<'s>(source: &'s Source, choices: &[&[Part<'_>]]) -> BTreeSet<&'s str> {
    let mut lost = BTreeSet::new();
    for edit in choices.iter().copied().flatten().flat_map(|part| part.edits) {
        let span = &edit.location.span;
        for (at, word) in unused::words_of(source.slice(span.clone())) {
            let (at, before) = (span.start + at, source.slice(0..span.start + at));
            let is_member = before.ends_with('.') && !before.ends_with("..");
            if !is_member && !edit.copied.iter().any(|copy| copy.from.contains(&at)) {
                lost.insert(word);
            }
        }
    }
    lost
}

fn key_of(entry: &Entry, source: &Source, choices: &[&[Part<'_>]]) -> CacheKey {
    let edits: Vec<_> = choices.iter().map(|parts| edits_of(parts)).collect();
    let edits = format!("{edits:?}");
    CacheKey::of(&[
        b"plain repairs",
        entry.path.as_bytes(),
        source.text().as_bytes(),
        edits.as_bytes(),
    ])
}

fn edits_of(parts: &[Part<'_>]) -> Vec<(Span, String)> {
    let edits = parts.iter().flat_map(|part| part.edits);
    let mut edits: Vec<_> =
        edits.map(|edit| (edit.location.span.clone(), edit.text.clone())).collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    edits
}

fn language_of(family: Family) -> &'static dyn Language {
    match family {
        Family::JavaScript => &javascript::JavaScript,
        Family::Python => &python::Python,
        Family::Go => &go::Go,
        Family::Rust => &rust::Rust,
    }
}

struct Planner<'a> {
    code: &'a Code<'a>,
    language: &'a dyn Language,
    statements: &'a [Statement<'a>],
    needs: Needs<'a>,
}

/// The imports that the parts of one plan need.
#[derive(Default)]
struct Wanted {
    added: Vec<(Import, Place)>,
    /// Those that are added, and those that were there.
    names: BTreeSet<String>,
}

impl Planner<'_> {
    fn takes_a_last_use(&self, parts: &[Part<'_>]) -> bool {
        !unused::suspects(self.code, self.statements, &edits_of(parts), &BTreeSet::new()).is_empty()
    }

    fn plan(&self, parts: &[Part<'_>]) -> Result<Plan, Refusals> {
        let (mut plan, mut wanted, mut refusals) = (Plan::default(), Wanted::default(), Vec::new());
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| !part.needs.is_empty()) {
            refusals.extend(
                self.want(index, part, &mut plan, &mut wanted).err().map(|why| (Some(index), why)),
            );
        }
        if !refusals.is_empty() {
            return Err(refusals);
        }
        let all = wanted.added.clone();
        wanted.added.retain(|(import, place)| {
            !all.iter()
                .any(|(other, at)| other.local == import.local && Some(at.scope) == place.also_from)
        });
        let mut given: Vec<&Edit> = parts.iter().flat_map(|part| part.edits).collect();
        given.sort_by_key(|edit| edit.location.span.start);
        let edits: Vec<_> =
            plan.with(&given).into_iter().map(|(span, text, _)| (span, text)).collect();
        let removed =
            unused::find(self.code, self.language, self.statements, &edits, &wanted.names);
        let removed = removed.map_err(|reason| vec![(None, reason)])?;
        if removed.is_empty() && wanted.added.is_empty() {
            return Ok(plan);
        }
        let is_edited = |span: &Span| unused::overlaps(&edits, span);
        let changes = Changes { removed, added: &wanted.added, is_edited: &is_edited };
        plan.imports = statements::edit(self.code, self.language, self.statements, &changes);
        if plan.imports.iter().any(|(span, _)| is_edited(span)) {
            return Err(vec![(
                None,
                "it edits the very lines in which its imports must change".to_owned(),
            )]);
        }
        plan.names = wanted.added.into_iter().map(|(import, _)| import.local).collect();
        Ok(plan)
    }

    fn want(
        &self,
        index: usize,
        part: &Part<'_>,
        plan: &mut Plan,
        wanted: &mut Wanted,
    ) -> Refusable<()> {
        let code = self.code;
        // A rule for several languages may list an import for each.
        let needs = part
            .needs
            .iter()
            .filter(|need| symbol(need, &need.name).families().contains(&code.family));
        let needs: Vec<_> = needs.collect();
        if needs.is_empty() {
            return Err(format!(
                "`{}` names nothing in the language of this file",
                part.needs[0].from
            ));
        }
        for need in needs {
            let import = self.needs.import(need)?;
            for edit in part.edits {
                let span = &edit.location.span;
                let texts = [code.source.slice(span.clone()), edit.text.as_str()];
                for respelling in self.language.respell(need, import.as_ref(), texts)? {
                    let respelt = plan.respelt.entry(span.start).or_default();
                    respelt.push(respelling);
                    respelt.sort_by_key(|(span, _)| span.start);
                    respelt.dedup_by_key(|(span, _)| span.start);
                }
                let Some(import) = &import else { continue };
                wanted.names.insert(import.local.clone());
                if let Some((addition, place)) =
                    self.needs.addition(need, import, span.start, part.edits)?
                {
                    wanted.add(code, addition.import, place)?;
                    plan.importers.push((index, addition.load));
                }
            }
        }
        Ok(())
    }
}

impl Wanted {
    fn add(&mut self, code: &Code<'_>, import: Import, place: Place) -> Refusable<()> {
        // The scripts of a component are compiled into one module.
        let is_beside = |other: &Place| other.scope == place.scope || code.host.is_some();
        let mut namesakes = self
            .added
            .iter_mut()
            .filter(|(other, at)| other.local == import.local && is_beside(at));
        match namesakes.next() {
            Some((other, _)) if other.module != import.module => {
                return Err(format!("another repair takes the name `{}`", import.local));
            }
            Some((_, first)) => first.before = first.before.min(place.before),
            None => self.added.push((import, place)),
        }
        Ok(())
    }
}
