//! Runs the config's formatter on the files of one patch.

use std::collections::BTreeMap;

use super::candidate::{Candidate, Caveat};
use super::patcher::Files;
use super::plan::Planner;
use crate::repair::Rewrite;
use crate::repair::sandbox::{Failed, Sandbox};
use crate::source::{RelPath, path};
use crate::store::WriteError;

pub(super) enum FormatError {
    Export(WriteError),
    /// There is no such program.
    Missing(Failed),
    /// The patch is to blame.
    Failed(Failed),
}

impl From<WriteError> for FormatError {
    fn from(error: WriteError) -> Self {
        Self::Export(error)
    }
}

/// Gives the candidate what `line` makes of its files, which the copy holds. Whatever else the
/// formatter writes is undone.
pub(super) fn format(
    planner: &Planner<'_>,
    sandbox: &Sandbox<'_>,
    line: &str,
    candidate: &mut Candidate,
) -> Result<(), FormatError> {
    let judge = planner.judge();
    let (files, mut caveats) = apply(planner, sandbox, line, &candidate.files)?;
    let is_changed = |path: &RelPath, new: &Rewrite| candidate.files.get(path) != Some(new);
    let changed: Vec<_> = files.iter().filter(|(path, new)| is_changed(path, new)).collect();
    if !changed.is_empty() {
        let admitted = changed.iter().try_for_each(|(path, new)| judge.admit(path, new));
        admitted
            .and_then(|()| judge.rescan(&files, &candidate.findings))
            .map_err(|why| FormatError::Failed(Failed::new(format!("after `{line}`, {why}"))))?;
        // Said here too, since this is the run that a person can try at home.
        let [own, new] = [&candidate.files, &files].map(|files| planner.patcher.stored(files));
        let mut pairs = own.iter().zip(new.values());
        let layout = pairs.try_for_each(|((path, own), new)| judge.is_layout(path, own, new));
        caveats.extend(layout.err().map(Caveat::BeyondLayout));
    }
    sandbox.hold(&files)?;
    candidate.formatted(files, &planner.patcher);
    caveats.dedup();
    candidate.unproved.extend(caveats);
    Ok(())
}

/// What `line` makes of `patched`, which the copy holds, and which of them it does not take.
pub(super) fn apply(
    planner: &Planner<'_>,
    sandbox: &Sandbox<'_>,
    line: &str,
    patched: &Files,
) -> Result<(Files, Vec<Caveat>), FormatError> {
    let judge = planner.judge();
    // Most formatters fail on a kind of file that they do not know, which must not stop the rest.
    let mut kinds: BTreeMap<_, Vec<&RelPath>> = BTreeMap::new();
    for (file, rewrite) in patched {
        if rewrite.new.is_some() && !judge.is_guarded(file) {
            kinds.entry(path::extension(file)).or_default().push(file);
        }
    }
    let names = sandbox.names();
    let (mut files, mut caveats) = (patched.clone(), Vec::new());
    let ran = kinds.values().try_for_each(|paths| {
        match run(sandbox, line, paths, patched)? {
            Ok(formatted) => files.extend(formatted),
            Err(failed) => caveats.push(Caveat::FormatterDeclines(failed.reason)),
        }
        Ok::<_, FormatError>(())
    });
    sandbox.remove_all_but(&names);
    ran.map(|()| (files, caveats))
}

/// What the formatter made of `paths`, or how it fails on them even without the patch.
fn run(
    sandbox: &Sandbox<'_>,
    line: &str,
    paths: &[&RelPath],
    patched: &Files,
) -> Result<Result<Files, Failed>, FormatError> {
    let attempt = || {
        let read = || paths.iter().map(|path| sandbox.read(path)).collect::<Vec<_>>();
        let before = read();
        // Some report that they have changed a file by failing, as pre-commit does.
        sandbox.run_on(line, paths).or_else(|failed| match read() == before {
            true => Err(failed),
            false => sandbox.run_on(line, paths),
        })
    };
    let Err(failed) = attempt() else {
        let read = |&path: &&RelPath| {
            let new = patched.get(path).zip(sandbox.read(path));
            let new = new.map(|(own, new)| (path.clone(), Rewrite::new(own.old.clone(), new)));
            new.ok_or_else(|| FormatError::Failed(Failed::new(format!("`{line}` removed {path}"))))
        };
        return paths.iter().map(read).collect::<Result<_, _>>().map(Ok);
    };
    if failed.is_missing {
        return Err(FormatError::Missing(failed));
    }
    sandbox.hold(&Files::new())?;
    if attempt().is_ok() {
        return Err(FormatError::Failed(failed));
    }
    sandbox.hold(patched)?;
    Ok(Err(failed))
}
