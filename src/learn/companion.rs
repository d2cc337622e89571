//! A file that the result should have added or changed along with its own.

use std::collections::BTreeSet;

use serde_json::json;

use super::candidate::RuleCandidate;
use super::context::Context;
use super::correction::{Correction, FileChange};
use super::examples::Sample;
use super::lesson::Spot;
use super::shapes::Form;
use super::syntax::is_learnable;
use crate::git::{GitError, Logged, Walk};
use crate::parse::grammar;
use crate::source::{RelPath, path};
use crate::tree::Tree;

/// A fix that touches more files than this, beyond the result's, is about something else.
const MAX_COMPANIONS: usize = 3;
const HISTORY: usize = 500;
/// A larger commit changes everything along with everything.
const MAX_COMMIT_FILES: usize = 50;
/// The share of files or commits, in percent, that must have kept to it already.
const MIN_HABIT: usize = 50;

/// Source files often change together by chance, so it takes this many commits.
const MIN_SOURCE_HABIT: usize = 3;

/// `explained` are the files whose edits teach something else.
pub(super) fn candidates(
    context: Context<'_>,
    correction: &Correction,
    changes: &[FileChange],
    explained: &BTreeSet<&str>,
    before: &Tree,
) -> Result<Vec<RuleCandidate>, GitError> {
    let own: BTreeSet<&RelPath> = correction.result.paths().collect();
    let is_beyond = |path: &RelPath| {
        !own.contains(path)
            && !explained.contains(path.as_str())
            && !context.set.is_policy_file(path)
    };
    let beyond = changes
        .iter()
        .filter_map(|change| Some((&change.file.new.as_ref()?.path, change.file.old.is_none())));
    let beyond: Vec<_> = beyond.filter(|(path, _)| is_beyond(path)).collect();
    if beyond.is_empty()
        || correction.result.parent.is_none() && beyond.iter().all(|(_, is_new)| !is_new)
    {
        return Ok(Vec::new());
    }
    let mut candidates: Vec<RuleCandidate> = Vec::new();
    let mut unpaired = Vec::new();
    for &(path, is_new) in &beyond {
        match own.iter().filter(|_| is_new).find_map(|owner| namesake(owner, path, before)) {
            Some(candidate) => match candidates.iter_mut().find(|known| known.key == candidate.key)
            {
                Some(known) => known.instances.extend(candidate.instances),
                None => candidates.push(candidate),
            },
            None => unpaired.push((path, is_new)),
        }
    }
    if (1..=MAX_COMPANIONS).contains(&unpaired.len())
        && let Some(parent) = &correction.result.parent
    {
        let mut history =
            context.git.log(&[parent], Walk { limit: Some(HISTORY), ..Walk::default() })?;
        history.retain(|commit| commit.files.len() <= MAX_COMMIT_FILES && commit.parent.is_some());
        // What the fix changed along with such files itself, it may have changed for their sake.
        let touched: Vec<_> = changes
            .iter()
            .filter_map(|change| change.file.path())
            .filter(|path| !beyond.iter().any(|other| other.0 == *path))
            .collect();
        candidates.extend(
            unpaired
                .iter()
                .filter_map(|&(path, is_new)| cochange(&own, &touched, path, is_new, &history)),
        );
    }
    Ok(candidates)
}

fn stem(file: &str) -> &str {
    path::file_name(file).rsplit_once('.').map_or("", |(stem, _)| stem)
}

/// `companion` is named after `owner`, as a test or a migration's undoing is.
fn namesake(owner: &str, companion: &str, tree: &Tree) -> Option<RuleCandidate> {
    let (folder, extension) = (path::parent(owner), path::extension(owner)?);
    let name = path::file_name(companion);
    let (prefix, suffix) = name.split_once(stem(owner)).filter(|_| stem(owner).len() > 1)?;
    let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
    if !is_edge(prefix.chars().last())
        || !is_edge(suffix.chars().next())
        || folder.is_empty()
        || has_wildcard(owner)
        || has_wildcard(companion)
    {
        return None;
    }
    let is_beside = path::parent(companion) == folder;
    let location = if is_beside {
        String::new()
    } else {
        format!("/{}/", path::parent(companion)).replace("//", "/")
    };
    let wanted = |stem: &str| {
        path::join(path::parent(companion), &format!("{prefix}{stem}{suffix}")).unwrap_or_default()
    };
    let is_companion = |file: &str| {
        is_beside && path::file_name(file).starts_with(prefix) && file.ends_with(suffix)
    };
    let peers = tree.below(folder).iter().map(|entry| entry.path.as_str());
    let peers: Vec<_> = peers
        .filter(|peer| {
            path::parent(peer) == folder
                && path::extension(peer) == Some(extension)
                && !is_companion(peer)
                && *peer != owner
        })
        .collect();
    let with = peers.iter().filter(|peer| tree.get(&wanted(stem(peer))).is_some()).count();
    if with * 100 < peers.len() * MIN_HABIT {
        return None;
    }
    let mut files = vec![format!("/{folder}/*.{extension}")];
    files.extend(is_beside.then(|| format!("!{prefix}*{suffix}")));
    let (example, shown) = (format!("{folder}/example.{extension}"), format!("{prefix}…{suffix}"));
    let matcher = json!({"companion": format!("{location}{prefix}${{STEM}}{suffix}")});
    let candidate = RuleCandidate::new(
        Form::Companion,
        "layout",
        matcher,
        &format!("{} need {prefix} {suffix}", path::file_name(folder)),
    );
    Some(RuleCandidate {
        key: super::candidate::digest(&format!("{files:?} {}", candidate.key)),
        message: format!("Add the companion `{shown}` of this file."),
        before: format!("{folder}/*.{extension}"),
        samples: vec![vec![Sample {
            bad: json!({"path": example}),
            good: json!({"path": example, "files": {wanted("example"): ""}}),
        }]],
        instances: vec![Spot {
            became: Some(format!("{companion} was added")),
            ..Spot::file(owner, format!("had no {name}"))
        }],
        terms: Vec::from_iter(
            (suffix.len() > extension.len() + 2).then(|| vec![suffix.to_owned()]),
        ),
        files: Some(files),
        after: Some(shown),
        ..candidate
    })
}

fn has_wildcard(path: &str) -> bool {
    path.contains(['*', '?', '[', '{', '$', '!', '\\'])
}

/// The files of one type in a folder, at any depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class<'a> {
    folder: &'a str,
    extension: &'a str,
}

impl Class<'_> {
    fn holds(self, file: &str) -> bool {
        path::is_within(file, self.folder) && path::extension(file) == Some(self.extension)
    }

    fn glob(self) -> String {
        format!("/{}/**/*.{}", self.folder, self.extension).replace("//**/", "")
    }

    fn example(self) -> String {
        format!("{}/example.{}", self.folder, self.extension).trim_start_matches('/').to_owned()
    }
}

/// History shows that `companion` usually changes with some of the result's files.
fn cochange(
    own: &BTreeSet<&RelPath>,
    touched: &[&RelPath],
    companion: &str,
    is_new: bool,
    history: &[Logged],
) -> Option<RuleCandidate> {
    // A new file, such as a changeset, stands for any in its folder.
    let class = is_new
        .then(|| {
            Some(Class { folder: path::parent(companion), extension: path::extension(companion)? })
        })
        .flatten();
    let is_companion = |file: &str| class.map_or(file == companion, |class| class.holds(file));
    let classes = own.iter().filter(|file| !is_companion(file)).flat_map(|file| {
        path::ancestors(file)
            .filter_map(|folder| Some(Class { folder, extension: path::extension(file)? }))
    });
    let classes: BTreeSet<_> =
        classes.filter(|class| !has_wildcard(class.folder) && !has_wildcard(companion)).collect();
    let is_source = grammar::language_of(companion).is_some_and(is_learnable);
    if is_source && is_new {
        return None;
    }
    let is_followed = |commit: &Logged| commit.paths().any(|file| is_companion(file));
    let habit = |when: Class<'_>| {
        let triggers =
            |commit: &&Logged| commit.paths().any(|file| when.holds(file) && !is_companion(file));
        history.iter().filter(triggers).partition::<Vec<_>, _>(|commit| is_followed(commit))
    };
    let (when, (kept, missed)) = classes
        .into_iter()
        .filter(|when| {
            !touched.iter().any(|file| when.holds(file))
                && !own.iter().any(|file| is_companion(file))
        })
        .map(|when| (when, habit(when)))
        .filter(|(_, (kept, _))| kept.len() >= if is_source { MIN_SOURCE_HABIT } else { 1 })
        .filter(|(_, (kept, missed))| kept.len() * 100 >= (kept.len() + missed.len()) * MIN_HABIT)
        .max_by_key(|(when, (kept, missed))| {
            (100 * kept.len() / (kept.len() + missed.len() + 1), when.folder.len())
        })?;
    let then = class.map_or_else(|| format!("/{companion}"), Class::glob);
    let shown = then.trim_start_matches('/').to_owned();
    let spot = |commit: &Logged, verb: &str| {
        let file = commit.paths().find(|file| when.holds(file) && !is_companion(file))?;
        Some(Spot::file(file, format!("changed {verb} {shown} in {}", commit.commit)))
    };
    let unaccompanied = own.iter().find(|file| when.holds(file))?;
    let mut instances = vec![Spot::file(unaccompanied, format!("changed without {shown}"))];
    instances.extend(
        kept.iter().filter_map(|commit| spot(commit, "with")).take(if kept.len() > 1 {
            5
        } else {
            0
        }),
    );
    let id = format!(
        "{} changes {}",
        path::file_name(when.folder),
        if is_new { path::parent(companion) } else { stem(companion) }
    );
    Some(RuleCandidate {
        message: format!(
            "A change to `{}` needs one to `{shown}`.",
            when.glob().trim_start_matches('/')
        ),
        before: when.glob(),
        samples: vec![vec![Sample {
            bad: json!({"changed": [when.example()]}),
            good: json!({"changed": [when.example(), class.map_or(companion.to_owned(), Class::example)]}),
        }]],
        instances,
        siblings: Some(missed.iter().filter_map(|commit| spot(commit, "without")).collect()),
        terms: vec![vec![
            if is_new { path::parent(companion) } else { path::file_name(companion) }.to_owned(),
        ]],
        after: Some(shown.clone()),
        ..RuleCandidate::new(
            Form::Companion,
            "cochange",
            json!({"when": when.glob(), "then": then}),
            &id,
        )
    })
}
