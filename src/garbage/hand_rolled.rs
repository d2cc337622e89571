//! `garbage/hand-rolled`: code that spells out the body of a helper which it could call.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::Hits;
use super::outline::{self, Outline};
use super::patch::{Patch, Refusable};
use super::pattern::{self, Match, Pattern};
use super::survey::{Def, Survey};
use crate::finding::Repair;
use crate::matcher::{CheckError, File, Hit};
use crate::parse::grammar;
use crate::repo::imports::{Family, FileId};
use crate::repo::mentions;
use crate::source::words::is_among;
use crate::source::{RelPath, Span, path, quick_hash, words};

const MIN_USERS: usize = 2;
/// A word in more files is counted no further, to find a pattern's rarest.
const COMMON: usize = 256;
/// The types of parameters that take anything.
const OPEN_TYPES: &str = "unknown any object interface{}";
/// The types that the operations on a value leave little doubt of.
const PLAIN_TYPES: &str = "string number boolean str int float bool bytes null undefined None Date";
const RUST_BORROWS: &[&str] = &["&str", "&Path"];

pub(super) fn run(survey: &Survey<'_>) -> Hits {
    let helpers = survey.files.iter().flat_map(|&file| survey.defs(file));
    let helpers: Vec<_> =
        helpers.filter_map(|(def, item)| Some((def, item.pattern.as_deref()?))).collect();
    let pairs = helpers.par_iter().flat_map_iter(|&(def, pattern)| {
        candidates(survey, def, pattern).into_iter().map(move |file| (file, (def, pattern)))
    });
    let mut by_file: BTreeMap<FileId, Vec<(Def, &Pattern)>> = BTreeMap::new();
    pairs
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(file, helper)| by_file.entry(file).or_default().push(helper));
    by_file
        .into_par_iter()
        .flat_map_iter(|(file, helpers)| in_file(survey, file, &helpers))
        .collect()
}

/// The files that could import the helper, and hold all the words of its body.
fn candidates(survey: &Survey<'_>, helper: Def, pattern: &Pattern) -> Vec<FileId> {
    let index = &survey.index;
    let words: Vec<_> = pattern.words().collect();
    // The few files of a change are asked first, which mostly spares the search of all.
    let holds_all = |path: &RelPath| {
        let file = survey.repo().tree.get(path).map(|entry| survey.repo().file_id(entry));
        file.is_some_and(|file| words.iter().all(|&word| index.holds(file, word)))
    };
    if survey
        .context
        .since()
        .is_some_and(|since| since.paths.len() <= COMMON && !since.paths.iter().any(holds_all))
    {
        return Vec::new();
    }
    let holders = survey.holders(&survey.item(helper).name, MIN_USERS);
    let rarest = words.iter().min_by_key(|&&word| index.holders(word, COMMON).len());
    let Some(&rarest) = rarest.filter(|_| holders.is_none()) else { return Vec::new() };
    let (unit, family) = (survey.unit(helper.0), survey.family(helper.0));
    let mut files = index.holders(rarest, usize::MAX);
    files.retain(|&file| {
        (path::is_within(survey.path(file), &unit.folder) || !unit.name.is_empty())
            && words.iter().all(|&word| index.holds(file, word))
            && survey.files.binary_search(&file).is_ok()
            && survey.family(file) == family
            && survey.is_concerned(file)
            && survey.unit(file).can_import(&unit)
    });
    files
}

fn in_file(survey: &Survey<'_>, file: FileId, helpers: &[(Def, &Pattern)]) -> Hits {
    let patterns: Vec<_> = helpers.iter().map(|it| it.1).collect();
    // A helper's own body is no reason to parse its file.
    let own: Vec<_> = helpers
        .iter()
        .map(|(def, _)| (def.0 == file).then(|| survey.item(*def).span.clone()))
        .collect();
    let recipe = [&b"matches"[..], &quick_hash((&patterns, &own)).to_be_bytes()].concat();
    let found =
        survey.derive(file, &recipe, |code| search(code, &patterns, &own)).unwrap_or_default();
    let mut judged = Vec::new();
    for (index, found) in found {
        let Some(&(helper, pattern)) = helpers.get(index) else { continue };
        let Some(users) = users_in_reach(survey, file, helper, pattern) else { continue };
        let call = arguments(survey, file, pattern, &found);
        judged.extend(
            call.map(|arguments| {
                (found.span, std::cmp::Reverse(users), helper, pattern, arguments)
            }),
        );
    }
    // The outermost match counts, and of several helpers the one that is used most.
    judged.sort_by_key(|(span, users, helper, ..)| {
        (span.start, std::cmp::Reverse(span.end), *users, *helper)
    });
    judged.dedup_by(|next, kept| next.0.start < kept.0.end);
    let hit = |(span, users, helper, pattern, arguments): (
        _,
        std::cmp::Reverse<usize>,
        Def,
        _,
        String,
    )| {
        let (name, (home, line)) = (&survey.item(helper).name, survey.place(helper));
        let hit = Hit {
            message: Some(format!("This spells out `{name}` of {home}:{line}. Call that.")),
            evidence: vec![survey.evidence(
                helper,
                format!("`{name}` is used in {}.", words::count(users.0, "other file")),
            )],
            proposal: Some(repair(survey, (file, &span), helper, pattern, &arguments)),
            ..Hit::at(std::ops::Range::clone(&span))
        };
        (survey.path(file).clone(), hit)
    };
    judged.into_iter().map(hit).collect()
}

/// Each match, with the index of its pattern. `own` is the definition of each, if it is in this file.
fn search(
    code: &File<'_>,
    patterns: &[&Pattern],
    own: &[Option<Span>],
) -> Result<Vec<(usize, Match)>, CheckError> {
    let (text, mut found) = (code.text(), Vec::new());
    let dense = pattern::dense(text);
    let mut by_kind: HashMap<_, Vec<_>> = HashMap::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let may_match = pattern.may_match(&dense)
            && own[index].as_ref().is_none_or(|span| {
                [text.get(..span.start), text.get(span.end..)]
                    .iter()
                    .flatten()
                    .any(|rest| pattern.may_match(&pattern::dense(rest)))
            });
        if let Some(kind) = pattern.kind().filter(|_| may_match) {
            by_kind.entry(kind).or_default().push(index);
        }
    }
    let Some(family) = outline::family_of(&code.entry.path).filter(|_| !by_kind.is_empty()) else {
        return Ok(found);
    };
    let Some(root) = code.asts()?.first().map(grammar::root_node) else { return Ok(found) };
    let definitions = outline::definitions(family, root, text, &mut Outline::default());
    // A function that is all of a match is a copy, which another rule reports.
    let bodies =
        definitions.iter().filter(|it| it.kind == outline::Kind::Function).filter_map(|it| it.body);
    let tests = definitions.iter().filter(|it| it.kind == outline::Kind::Tests).map(|it| it.whole);
    let skipped: std::collections::HashSet<_> =
        bodies.chain(tests).map(|node| (node.id(), node.kind_id())).collect();
    grammar::walk(root, |node, depth| {
        let is_skipped = skipped.contains(&(node.id(), node.kind_id()));
        let indexes = (node.child_count() > 0 && !is_skipped)
            .then(|| by_kind.get(&mentions::word(node.kind())));
        for &index in indexes.flatten().into_iter().flatten() {
            found.extend(patterns[index].matches(node, text).map(|it| (index, it)));
        }
        !(is_skipped && depth == 1)
    });
    Ok(found)
}

/// How many files use the helper, if it is a shared one where `file` lies, and means the same there.
fn users_in_reach(
    survey: &Survey<'_>,
    file: FileId,
    helper: Def,
    pattern: &Pattern,
) -> Option<usize> {
    #[derive(Clone)]
    struct Territory(usize, String);
    let home = helper.0;
    let detail = survey.detail(file)?;
    let means_the_same = |name: &String| {
        !detail.inner.contains(&mentions::word(name))
            && survey.meaning(file, name) == survey.meaning(home, name)
    };
    let is_eligible =
        [file, home].iter().all(|&it| survey.is_subject(it)) && !survey.is_variant(home);
    if !is_eligible || !pattern.free.iter().all(means_the_same) {
        return None;
    }
    let Territory(count, folder) = survey.memo(helper, || {
        let name = mentions::word(&survey.item(helper).name);
        let mut users = survey.users(helper).unwrap_or_default();
        users.retain(|&it| {
            survey.context.known(survey.repo().is_product_code(survey.path(it))) == Some(true)
                && !survey.outline(it).passed_on.contains(&name)
                && !survey.path(it).ends_with("__init__.py")
        });
        users.retain(|&it| names_plainly(survey, it, helper));
        // A stray user does not make a feature's helper everyone's.
        let holds_most = |folder: &&str| {
            let inside = users.iter().filter(|&&it| path::is_within(survey.path(it), folder));
            inside.count() * 4 >= users.len() * 3
        };
        Territory(
            users.len(),
            path::ancestors(survey.path(home)).find(holds_most).unwrap_or_default().to_owned(),
        )
    });
    let is_in_reach = path::is_within(survey.path(file), &folder) && survey.may_reach(file, home)
        || survey.imported_files(file).contains(&home);
    let is_above = survey.depends_on(home, file);
    let is_forbidden =
        file != home && (survey.context.forbids)(survey.path(file), survey.path(home));
    (count >= MIN_USERS && is_in_reach && !is_above && !is_forbidden && !survey.stands_alone(file))
        .then_some(count)
}

/// Whether `file` imports the helper by its name, or writes that after the name of its module.
fn names_plainly(survey: &Survey<'_>, file: FileId, helper: Def) -> bool {
    let (name, stem) = (&*survey.item(helper).name, survey.stem(helper.0));
    let is_imported = || {
        let detail = survey.detail(file).unwrap_or_default();
        detail.bindings.iter().any(|it| it.imported.as_ref().is_some_and(|it| it.text == name))
    };
    survey.family(file) == Some(Family::Go)
        || is_imported()
        || [".", "::"]
            .iter()
            .any(|mark| survey.source(file).text().contains(&format!("{stem}{mark}{name}")))
}

/// The arguments of the call. `None` unless each has the type of its parameter, as far as is known.
fn arguments(
    survey: &Survey<'_>,
    file: FileId,
    pattern: &Pattern,
    found: &Match,
) -> Option<String> {
    let (source, family) = (survey.source(file), survey.family(file)?);
    let argument = |(wanted, (span, declared)): (&String, &(Span, String))| {
        let written = source.slice(span.clone());
        let is_plain = |types: &str| types.split('|').all(|it| is_among(PLAIN_TYPES, it.trim()));
        match family {
            _ if wanted.is_empty() || wanted == declared || is_among(OPEN_TYPES, wanted) => {
                Some(written.to_owned())
            }
            Family::Rust if RUST_BORROWS.contains(&wanted.as_str()) => {
                Some(format!("{}{written}", if written.starts_with(['&', '"']) { "" } else { "&" }))
            }
            Family::Rust => None,
            Family::Go => (wanted == "string" && declared.is_empty()).then(|| written.to_owned()),
            _ => (is_plain(wanted) && (declared.is_empty() || wanted.contains(declared.as_str())))
                .then(|| written.to_owned()),
        }
    };
    let all: Option<Vec<_>> = pattern.types.iter().zip(&found.arguments).map(argument).collect();
    Some(all?.join(", "))
}

fn repair(
    survey: &Survey<'_>,
    (file, span): (FileId, &Span),
    helper: Def,
    pattern: &Pattern,
    arguments: &str,
) -> Refusable<Repair> {
    let name = &survey.item(helper).name;
    let is_checked = !matches!(
        path::extension(survey.path(file)),
        Some("js" | "jsx" | "mjs" | "cjs" | "go" | "rs")
    );
    if pattern.narrows && is_checked {
        return Err("the type checker learns from this condition, and may learn less from a call"
            .to_owned());
    }
    if survey.detail(file).is_none_or(|detail| detail.inner.contains(&mentions::word(name))) {
        return Err(format!("the name `{name}` is taken in this file"));
    }
    let is_in_function = survey.defs(file).all(|(_, it)| {
        !it.span.contains(&span.start)
            || matches!(it.kind, outline::Kind::Function | outline::Kind::Type)
    });
    if helper.0 == file && !is_in_function {
        return Err(format!("`{name}` may not be defined yet when this runs"));
    }
    survey.ensure_loadable(file, helper)?;
    let ((call, needs), mut patch) = (survey.call_of(file, helper, name), Patch::new(survey));
    patch.replace(file, span.clone(), &format!("{call}({arguments})"));
    patch.need(file, needs);
    patch.finish(file)
}
