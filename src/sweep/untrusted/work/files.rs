//! Which files an agent may write, and that each stays the kind of file that it was.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::homes;
use super::patch::{Edited, Patch};
use super::version::Version;
use crate::finding::Finding;
use crate::guidance::AiLayer;
use crate::repair::environment;
use crate::repo::imports::{Family, Target};
use crate::repo::role::RoleKind;
use crate::repo::{Repo, Unknown};
use crate::source::{RelPath, words};
use crate::sweep::patcher::Files;
use crate::sweep::untrusted::{Judge, diff};

/// A larger patch is not reviewed at a glance.
pub(in crate::sweep) const MAX_NEW_LINES: usize = 1000;

/// What the bytes alone show.
pub(super) fn admit_all(
    judge: &Judge<'_>,
    findings: &[Finding],
    files: &Files,
) -> Result<(), String> {
    let own: HashSet<&RelPath> = findings.iter().map(|finding| &finding.path).collect();
    let max_files = judge.repairer.gate.set.settings.sweep.max_files.max(own.len());
    if files.is_empty() {
        return Err("it changes nothing that a patch can hold".to_owned());
    } else if files.len() > max_files {
        let count = words::count(files.len(), "file");
        return Err(format!("it edits {count}, and `max_files` allows {max_files}"));
    }
    for (path, file) in files {
        let (tree, new) = (judge.repairer.tree, file.new.as_deref().unwrap_or_default());
        judge.admit(path, file)?;
        let why = if tree.get(path).is_none() && !diff::is_free_name(tree, path) {
            "has no plain name for a new file"
        } else if new.trim_ascii().is_empty() {
            "is empty"
        } else if environment::gains_secret(&file.old, new) {
            "holds the value of a variable that --pass-env passed"
        } else if !file.old.is_empty() && !is_saved_alike(&file.old, new)
            || file.old.is_empty() && str::from_utf8(new).is_err()
        {
            "has another encoding or other line ends"
        } else if count_unseen(new) > count_unseen(&file.old) {
            "has a new character that does not show"
        } else {
            continue;
        };
        return Err(format!("{path} {why}"));
    }
    Ok(())
}

fn is_saved_alike(old: &[u8], new: &[u8]) -> bool {
    let [old_ends, new_ends] = [old, new].map(|bytes| {
        let pairs = memchr::memmem::find_iter(bytes, b"\r\n").count();
        let alone = |end| memchr::memchr_iter(end, bytes).count() > pairs;
        [pairs > 0, alone(b'\n'), alone(b'\r')]
    });
    let form = |bytes: &[u8]| {
        (
            encoding_rs::Encoding::for_bom(bytes).map(|(it, _)| it.name()),
            str::from_utf8(bytes).is_ok(),
        )
    };
    let is_one_line = old_ends == [false; 3];
    form(old) == form(new) && (is_one_line || (0..3).all(|kind| old_ends[kind] || !new_ends[kind]))
}

fn count_unseen(bytes: &[u8]) -> usize {
    let is_unseen = |c: char| {
        c != '\r' && words::is_unprintable(c)
            || matches!(
                c,
                '\u{ad}' | '\u{200b}'
                    ..='\u{200f}' | '\u{2028}' | '\u{2029}' | '\u{2060}' | '\u{feff}'
            )
    };
    String::from_utf8_lossy(bytes).matches(is_unseen).count()
}

/// Each file is read by the same checks as before, and one without a finding is the project's own code.
pub(super) fn keep_their_standing(
    judge: &Judge<'_>,
    [before, after]: [&Repo<'_>; 2],
    patch: &Patch<'_>,
) -> Result<(), String> {
    let added = patch
        .files
        .iter()
        .flat_map(|file| file.hunks.iter().map(|(_, new)| file.new.text(new).lines().count()));
    if added.sum::<usize>() > MAX_NEW_LINES {
        return Err(format!("it writes more than {MAX_NEW_LINES} lines"));
    }
    let unknown = |Unknown(problem)| problem.message;
    for file in &patch.files {
        let Edited { path, old, new, .. } = file;
        let was_generated = before.is_generated(path).map_err(unknown)?;
        let role = after.role(path).map_err(unknown)?.kind;
        let is_own_code = new.is_code
            && !was_generated
            && matches!(role, RoleKind::Product | RoleKind::Test | RoleKind::Example)
            && !(file.is_new && before.is_ignored(path).map_err(unknown)?);
        let why = if after.is_generated(path).map_err(unknown)? != was_generated {
            "gains or loses the mark of a generated file"
        } else if !file.is_new && new.language != old.language {
            "is no longer read in its language"
        } else if new.unparsed > old.unparsed {
            "has more code that does not parse"
        } else if file.sites.is_empty() && !is_own_code {
            "has no finding of this task, and is not the project's own source code. Leave it as it is"
        } else if file.is_new
            && !file.is_test
            && !homes::is_named(patch.rule, path)
            && !is_in_scope(judge, after, patch, path)
        {
            "is new, and the rule does not read it. Put its code in a file that the rule reads"
        } else if lost_imports(after, path, new) > lost_imports(before, path, old) {
            "imports a file that the patch does not bring"
        } else {
            continue;
        };
        return Err(format!("{path} {why}"));
    }
    Ok(())
}

fn is_in_scope(judge: &Judge<'_>, after: &Repo<'_>, patch: &Patch<'_>, file: &str) -> bool {
    let (gate, tree, layer) = (judge.repairer.gate, after.tree, OnceLock::new());
    let settings = &gate.set.settings;
    let read = || AiLayer::of(tree, &settings.guidance, settings.limits.max_file_size);
    tree.get(file).is_some_and(|entry| {
        crate::gate::is_in_force(gate.set, patch.rule, tree, entry, gate.today, || {
            layer.get_or_init(read)
        })
    })
}

/// How many imports should lead to a file of the tree, and do not.
fn lost_imports(repo: &Repo<'_>, file: &str, version: &Version) -> usize {
    let family = Family::of(file);
    let resolved = family.map(|family| repo.resolve_imports(family, file, &version.imports));
    let lost =
        resolved.iter().flat_map(|it| &it.imports).filter(|it| it.target == Target::Unresolved);
    lost.map(|import| &import.name).collect::<HashSet<_>>().len()
}
