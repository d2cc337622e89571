//! `garbage/orphan`: a definition or a file that had a user, and has none now.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::detail::Detail;
use super::leftovers::{Leftovers, MAX_HOLDERS};
use super::outline::{self, Item, Kind, Reach};
use super::patch::Patch;
use super::removal::Removal;
use super::survey::{Def, Survey};
use super::{Hits, groups};
use crate::finding::{Evidence, Problem, ProblemKind};
use crate::matcher::{File, Hit, Identity};
use crate::prose;
use crate::repo::history::{Loss, Versions};
use crate::repo::imports::{Family, FileId, Target};
use crate::repo::mentions::{self, WordMap};
use crate::repo::role;
use crate::source::{RelPath, path, words};
use crate::store::CacheKey;
use crate::tree::Entry;

#[derive(Clone, Copy)]
enum Subject {
    File(FileId),
    Def(Def),
}

pub(super) fn run(survey: &Survey<'_>) -> Hits {
    let context = survey.context;
    let Some(versions) = context.known(survey.repo().versions()).flatten() else {
        return Hits::new();
    };
    let edited = context.since().is_none().then(|| versions.edited(survey.repo().tree));
    let Some(edited) = context.known(edited.transpose()) else { return Hits::new() };
    let (base, paths) = match context.since() {
        Some(since) => (since.commit, since.paths),
        None => (versions.head.as_str(), edited.as_deref().unwrap_or_default()),
    };
    let mut losses = versions.lost_since(survey.repo().tree, base, paths);
    let is_asked =
        |name: &str| context.since().is_none() || losses.contains_key(&mentions::word(name));
    let subjects: Vec<_> =
        survey.files.par_iter().flat_map_iter(|&file| unused_in(survey, file, &is_asked)).collect();
    if subjects.is_empty() {
        return Hits::new();
    }
    if !survey.index.unread.is_empty() {
        for unread in &survey.index.unread {
            let message = format!(
                "no orphans were reported, since this file may use them: {}",
                unread.message
            );
            context.problem(Problem { kind: ProblemKind::Undetermined, message, ..unread.clone() });
        }
        return Hits::new();
    }
    if context.since().is_none() {
        losses.extend(past_losses(survey, &versions, &subjects, &losses));
    }
    let judge = |&subject: &Subject| {
        let loss = losses.get(&mentions::word(name_of(survey, subject)))?;
        is_orphan(survey, &versions, subject, loss).then_some((subject, loss))
    };
    let found: Vec<_> = subjects.par_iter().filter_map(judge).collect();
    let whole: BTreeSet<_> = found
        .iter()
        .filter_map(|it| if let Subject::File(file) = it.0 { Some(file) } else { None })
        .collect();
    let defs =
        found.iter().filter_map(|it| if let Subject::Def(def) = it.0 { Some(def) } else { None });
    let defs: BTreeSet<_> = defs.collect();
    let own = found
        .into_par_iter()
        .filter(|it| !matches!(it.0, Subject::Def(def) if whole.contains(&def.0)));
    own.filter_map(|(subject, loss)| hit(survey, subject, loss, &defs)).collect()
}

fn past_losses(
    survey: &Survey<'_>,
    versions: &Versions,
    subjects: &[Subject],
    known: &WordMap<Loss>,
) -> WordMap<Loss> {
    let words = subjects.iter().map(|&subject| mentions::word(name_of(survey, subject)));
    let words: Vec<_> = words.filter(|word| !known.contains_key(word)).collect();
    let losses =
        survey.context.known(versions.losses(survey.repo().cache, &words)).unwrap_or_default();
    if let Some(cause) = losses.limit {
        let message = format!("orphans may be missed: {cause}");
        survey.context.problem(Problem::general(ProblemKind::LimitedHistory, message));
    }
    losses.by_word
}

fn name_of<'s>(survey: &'s Survey<'_>, subject: Subject) -> &'s str {
    match subject {
        Subject::File(file) => survey.stem(file),
        Subject::Def(def) => &survey.item(def).name,
    }
}

/// What in `file` no code of the product names, going by the index alone.
fn unused_in(
    survey: &Survey<'_>,
    file: FileId,
    is_asked: &(dyn Fn(&str) -> bool + Sync),
) -> Vec<Subject> {
    let is_unnamed = |name: &str| {
        let is_bystander = |other: FileId| {
            other == file
                || survey.is_test(other)
                || survey.outline(other).passed_on.contains(&mentions::word(name))
        };
        is_asked(name)
            && survey
                .holders(name, MAX_HOLDERS)
                .is_some_and(|all| all.into_iter().all(is_bystander))
    };
    let unused = survey
        .defs(file)
        .filter(|(_, it)| !it.is_named_here && !it.is_fixed && is_unnamed(&it.name));
    let is_loose =
        is_asked(survey.stem(file)) && survey.namers(file).is_some_and(|all| all.is_empty());
    unused
        .map(|(def, _)| Subject::Def(def))
        .chain(is_loose.then_some(Subject::File(file)))
        .collect()
}

fn is_orphan(survey: &Survey<'_>, versions: &Versions, subject: Subject, loss: &Loss) -> bool {
    let (cache, name) = (survey.repo().cache, name_of(survey, subject));
    let (Subject::File(file) | Subject::Def((file, _))) = subject;
    let is_spared = match subject {
        Subject::File(_) => !survey.may_be_loose(file),
        Subject::Def(def) => {
            let remarks = survey.remarks(def);
            // A framework may take it from a file that it loads by its path.
            let may_be_entry = survey.item(def).reach != Reach::Private
                && (loss.path == survey.path(file).as_str() || survey.may_be_loaded(file))
                && !survey.is_imported(file);
            survey.is_exposed(def)
                || is_type_of_a_value(survey, def)
                || may_be_entry
                || prose::says_kept(&remarks)
                || lazy_regex::regex_is_match!(
                    r"@(?:public|api|beta|alpha)\b|nolint|no-unused|noUnused|lint:ignore|knip|noqa",
                    &remarks
                )
                || versions.held(cache, &versions.head, survey.path(file), name) != Some(true)
                    && loss.commit.is_some()
        }
    };
    if is_spared || !survey.is_subject(file) {
        return false;
    }
    let is_file = [u8::from(matches!(subject, Subject::File(_)))];
    let parts = ["was used", &loss.before, &loss.path, survey.path(file), name].map(str::as_bytes);
    let key = CacheKey::of(&[&parts[..], &[&is_file[..]]].concat());
    cache
        .get(key)
        .or_else(|| was_used(survey, versions, subject, loss).inspect(|it| cache.put(key, it)))
        == Some(true)
}

/// Such as `z.infer<typeof Schema>`, which is written beside each schema whether it is needed or not.
fn is_type_of_a_value(survey: &Survey<'_>, def: Def) -> bool {
    let (item, source) = (survey.item(def), survey.source(def.0));
    let code = source.slice(item.name_span().end..item.span.end);
    let value = lazy_regex::regex_captures!(r"\A\s*=\s*[\w.]+<\s*typeof (\w+)\s*>;?\z", code);
    value.is_some_and(|(_, name)| survey.def_named(def.0, name).is_some())
}

/// Whether the mention that was lost was a use of the subject, and not of a namesake.
fn was_used(
    survey: &Survey<'_>,
    versions: &Versions,
    subject: Subject,
    loss: &Loss,
) -> Option<bool> {
    let (Subject::File(file) | Subject::Def((file, _))) = subject;
    let (name, own_path, family) =
        (name_of(survey, subject), survey.path(file).as_str(), survey.family(file)?);
    let old = versions.text(&loss.before, &loss.path)?;
    let text = old.text();
    if Family::of(&loss.path) != Some(family) || role::marks_generated(&loss.path, text) {
        return Some(false);
    }
    let entry = Entry::in_memory(&loss.path, b"");
    let code = File::new(&entry, &old, &survey.context.limits);
    let detail = Detail::of(&code, family).ok()?;
    if matches!(subject, Subject::File(_)) {
        let imports = survey.repo().resolve_imports(family, &loss.path, &detail.written).imports;
        return Some(
            imports
                .iter()
                .any(|it| matches!(&it.target, Target::Files(files) if files.contains(&file))),
        );
    }
    let is_plain = outline::family_of(&loss.path).is_some();
    let items = outline::Outline::of(family, code.asts().ok()?, &old, is_plain).0.items;
    let is_own = |at: usize| {
        items
            .iter()
            .any(|it| (*it.name == *name || it.kind == Kind::Tests) && it.span.contains(&at))
    };
    let is_used = mentions::places(text, name)
        .any(|at| !is_own(at) && !detail.is_comment(at) && !detail.is_string(at));
    let was_here = versions.held(survey.repo().cache, &loss.before, own_path, name)?;
    let is_about_it = match detail.top.contains(name) && detail.binding(name).is_none() {
        // That may be where the definition stood before it moved.
        true => loss.path == own_path || !was_here,
        false => {
            detail.bindings.iter().any(|it| it.imported.as_ref().is_some_and(|it| it.text == name))
                || was_here
                    && !detail.inner.contains(&mentions::word(name))
                    && (words::has_word(text, survey.stem(file))
                        || path::parent(&loss.path) == survey.folder(file)
                            && matches!(family, Family::Go | Family::Rust))
        }
    };
    Some(is_used && is_about_it)
}

/// The rest of a Go group, if that has only orphans. Taken one by one, they would leave it empty.
fn companions(survey: &Survey<'_>, def: Def, orphans: &BTreeSet<Def>) -> Vec<Def> {
    let (source, is_go) = (survey.source(def.0), survey.family(def.0) == Some(Family::Go));
    let group = is_go.then(|| groups::around(source.text(), survey.item(def).start)).flatten();
    let inside = group.map_or(0..0, |group| group.1);
    let others =
        survey.defs(def.0).filter(|(other, it)| *other != def && inside.contains(&it.start));
    let goes = |(other, item): (Def, &Item)| {
        (orphans.contains(&other) && survey.holders(&item.name, 1).is_some()).then_some(other)
    };
    others.map(goes).collect::<Option<_>>().unwrap_or_default()
}

fn hit(
    survey: &Survey<'_>,
    subject: Subject,
    loss: &Loss,
    orphans: &BTreeSet<Def>,
) -> Option<(RelPath, Hit)> {
    let when = match &loss.commit {
        Some(commit) => format!("in commit {commit}"),
        None if survey.context.since().is_some() => "in this change".to_owned(),
        None => "since the last commit".to_owned(),
    };
    let mut evidence = vec![Evidence::new(format!("{} used it until then.", loss.path))];
    let (file, hit) = match subject {
        Subject::File(file) => {
            let mut removal = Removal::new(survey);
            removal.delete(file);
            let message = Some(format!("This file lost its last importer {when}."));
            let proposal = Some(removal.finish(Patch::new(survey), file));
            (
                file,
                Hit { message, proposal, identity: Identity::Text(String::new()), ..Hit::at(0..0) },
            )
        }
        Subject::Def(def) => {
            let item = survey.item(def);
            let mentions = Leftovers::of(survey, def)?;
            let named = mentions
                .tests
                .iter()
                .map(|it| (it.0, "Only its own test names it."))
                .filter(|it| it.0 != def.0);
            let named =
                named.chain(mentions.barrels.iter().map(|&it| (it, "This only passes it on.")));
            evidence.extend(named.map(|(file, message)| {
                let source = survey.source(file);
                let line = mentions::places(source.text(), &item.name)
                    .next()
                    .map(|at| source.position(at).line);
                Evidence {
                    message: message.to_owned(),
                    path: Some(survey.path(file).to_string()),
                    line,
                }
            }));
            let message = Some(format!("`{}` lost its last user {when}.", item.name));
            let (proposal, identity) = (
                Some(mentions.repair(survey, def, &companions(survey, def, orphans))),
                Identity::Text(item.name.to_string()),
            );
            (def.0, Hit { message, proposal, identity, ..Hit::at(item.name_span()) })
        }
    };
    // The edit that an agent has just made is in the file that lost it.
    let is_elsewhere = survey.context.since().is_some() && !survey.is_concerned(file);
    let subject = is_elsewhere.then(|| loss.path.as_str().into());
    Some((survey.path(file).clone(), Hit { evidence, subject, ..hit }))
}
