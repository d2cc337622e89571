//! The commits to learn from, and their net change to each file.

use std::collections::HashSet;

use rayon::prelude::*;

use super::pair::Pair;
use super::syntax::is_learnable;
use crate::finding::{Problem, ProblemKind};
use crate::git::{BlobError, Blobs, ChangedFile, Git, Logged, Version, Walk};
use crate::parse::grammar;
use crate::repo::Repo;
use crate::repo::role::{FileRole, RoleKind};
use crate::rule::RuleSet;
use crate::session::Failure;
use crate::source::{RelPath, Source};
use crate::tree::limits;

pub(super) struct Correction {
    pub(super) result: Logged,
    /// Oldest first, and never empty.
    pub(super) fixes: Vec<Logged>,
}

/// What the fixes did to a file. Where another commit came between two of them, it has two.
pub(super) struct FileChange {
    pub(super) file: ChangedFile,
    /// Indexes into [`Correction::fixes`].
    pub(super) fixes: Vec<usize>,
}

/// The changed source files, compared by syntax.
#[derive(Default)]
pub(super) struct Compared {
    pub(super) pairs: Vec<Pair>,
    /// The lines of the source files that are new, without tests.
    pub(super) new_file_lines: usize,
    pub(super) new_files: Vec<RelPath>,
    pub(super) tests: HashSet<RelPath>,
    /// The source files that could not be compared.
    pub(super) problems: Vec<Problem>,
}

impl Correction {
    /// The first of `revisions` is the result, or a range that starts at it.
    pub(super) fn resolve(git: &Git, revisions: &[String]) -> Result<Self, Failure> {
        let mut result = None;
        let mut fixes = Vec::new();
        for revision in revisions {
            if revision.contains("...") {
                let message = format!("`{revision}` names the commits of two branches");
                return Err(Failure::new(message, "Write a range with two dots: RESULT..FIX."));
            }
            match revision.split_once("..") {
                Some((from, to)) => {
                    let (from, to) = (find(git, from)?, find(git, to)?);
                    let range = [to.commit.id, format!("^{}", from.commit.id)];
                    fixes.extend(
                        git.log(&[&range[0], &range[1]], Walk::default())?.into_iter().rev(),
                    );
                    result.get_or_insert(from);
                }
                None if result.is_none() => result = Some(find(git, revision)?),
                None => fixes.push(find(git, revision)?),
            }
        }
        let usage =
            "Give the commit that was corrected, then its fixes: `goldsweep learn HEAD~1 HEAD`.";
        let result = result.filter(|_| !fixes.is_empty());
        let result =
            result.ok_or_else(|| Failure::new("there is no fix commit to learn from", usage))?;
        let mut seen = HashSet::new();
        fixes.retain(|fix| seen.insert(fix.commit.id.clone()));
        let mut ordered: Vec<Logged> = Vec::new();
        for fix in fixes {
            let (id, result_id) = (&fix.commit.id, &result.commit.id);
            if id == result_id || !git.is_ancestor(result_id, id)? {
                let message = format!("{id:.10} does not come after the result, {result_id:.10}");
                return Err(Failure::new(message, usage));
            }
            let mut at = ordered.len();
            while at > 0 && git.is_ancestor(id, &ordered[at - 1].commit.id)? {
                at -= 1;
            }
            ordered.insert(at, fix);
        }
        Ok(Self { result, fixes: ordered })
    }

    /// Whether `text` holds the id of one of the fixes.
    pub(super) fn is_cited_in(&self, text: &str) -> bool {
        self.fixes.iter().any(|fix| text.contains(&fix.commit.id))
    }

    pub(super) fn last(&self) -> &Logged {
        self.fixes.last().unwrap_or(&self.result)
    }
}

pub(super) fn find(git: &Git, revision: &str) -> Result<Logged, Failure> {
    let id = git.commit_id(if revision.is_empty() { "HEAD" } else { revision })?;
    if let Some(logged) = id.map(|id| git.logged(&id)).transpose()?.flatten() {
        return Ok(logged);
    }
    let help = match git.is_shallow()? {
        true => "This clone is shallow: run `git fetch --unshallow`.",
        false => "Check it against `git log`.",
    };
    Err(Failure::new(format!("this clone has no commit `{revision}`"), help))
}

/// A later fix may undo or finish an earlier one, so only their sum is evidence.
pub(super) fn net_changes(fixes: &[Logged]) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    for (index, fix) in fixes.iter().enumerate() {
        let earlier = changes.len();
        for file in &fix.files {
            let leads_here =
                |change: &&mut FileChange| file.old.is_some() && change.file.new == file.old;
            match changes[..earlier].iter_mut().rfind(leads_here) {
                Some(change) => {
                    change.file.new.clone_from(&file.new);
                    change.fixes.push(index);
                }
                None => changes.push(FileChange { file: file.clone(), fixes: vec![index] }),
            }
        }
    }
    changes.retain(|change| change.file.old != change.file.new);
    changes
}

/// `Ok(None)` for a file that is binary, or so large that a program wrote it.
pub(super) fn read(blobs: &Blobs, version: &Version) -> Result<Option<Source>, String> {
    match blobs.read(&version.object, limits::HANDWRITTEN_CODE) {
        Ok(bytes) => Ok(Source::decode(bytes)),
        Err(BlobError::TooLarge { .. }) => Ok(None),
        Err(BlobError::Io(error)) => Err(error.to_string()),
    }
}

/// The file's role, or `None` for test data and vendored code, which teach nothing. A role that is
/// unknown or only guessed goes to `problems`.
pub(super) fn role_of(
    repo: &Repo<'_>,
    file: &str,
    problems: &mut Vec<Problem>,
) -> Option<RoleKind> {
    let role = repo.role(file).unwrap_or_else(|unknown| {
        problems.push(unknown.into());
        FileRole::default()
    });
    if role.is_fixture_or_vendored() && role.is_guess() {
        problems.push(Problem::general(
            ProblemKind::Skipped,
            format!("not compared: {}", role.reason()),
        ));
    }
    (!role.is_fixture_or_vendored()).then_some(role.kind)
}

pub(super) fn compare(
    blobs: &Blobs,
    repo: &Repo<'_>,
    set: &RuleSet,
    changes: &[FileChange],
) -> Compared {
    let one = |change: &FileChange| {
        let mut compared = Compared::default();
        let new = change.file.new.as_ref()?;
        let language =
            grammar::language_of(&new.path).filter(|&language| is_learnable(language))?;
        if set.settings.exclude.is_match(&new.path) {
            return None;
        }
        let Some(role) = role_of(repo, &new.path, &mut compared.problems) else {
            return Some(compared);
        };
        let is_test = role == RoleKind::Test;
        compared.tests.extend(is_test.then(|| new.path.clone()));
        let old = change.file.old.as_ref().map(|old| read(blobs, old)).transpose();
        let problem =
            |kind, why: &str| Problem::at(&new.path, kind, format!("not compared: {why}"));
        match (old, read(blobs, new)) {
            (Err(why), _) | (_, Err(why)) => {
                compared.problems.push(problem(ProblemKind::Unreadable, &why))
            }
            (Ok(None), Ok(Some(source))) => {
                compared.new_files.push(new.path.clone());
                compared.new_file_lines = if is_test { 0 } else { source.text().lines().count() };
            }
            (Ok(Some(Some(old))), Ok(Some(source))) => {
                match Pair::new(&new.path, language, old, source, &change.fixes) {
                    Some(pair) => compared.pairs.push(pair),
                    None => compared
                        .problems
                        .push(problem(ProblemKind::OverLimit, "it nests too deeply")),
                }
            }
            _ => {}
        }
        Some(compared)
    };
    let mut all = Compared::default();
    for compared in changes.par_iter().filter_map(one).collect::<Vec<_>>() {
        all.pairs.extend(compared.pairs);
        all.new_file_lines += compared.new_file_lines;
        all.new_files.extend(compared.new_files);
        all.tests.extend(compared.tests);
        all.problems.extend(compared.problems);
    }
    all
}
