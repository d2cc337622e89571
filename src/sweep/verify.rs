//! Runs the config's commands on each patch.

use std::collections::HashSet;

use super::Sweep;
use super::candidate::{Candidate, Caveat};
use super::format::{self, FormatError};
use super::gap::Gap;
use super::patcher::Files;
use super::plan::Planner;
use super::trace::Trace;
use crate::finding::{Problem, ProblemKind};
use crate::repair::sandbox::{Failed, Sandbox};
use crate::source::RelPath;
use crate::store::WriteError;

#[derive(Debug, thiserror::Error)]
pub(super) enum VerifyError {
    #[error(transparent)]
    Export(#[from] WriteError),
    #[error("without any patch, {0}")]
    Control(String),
    #[error("the agent did not start: {0}")]
    NoAgent(String),
}

/// A copy of the tree in which the commands pass without any patch.
pub(super) struct Bench<'a> {
    planner: &'a Planner<'a>,
    pub(super) sandbox: Sandbox<'a>,
    /// The files of the tree that the commands write even then.
    rewritten: HashSet<RelPath>,
}

/// Made on first need, since that runs the commands.
pub(super) struct LazyBench<'a> {
    planner: &'a Planner<'a>,
    bench: Option<Bench<'a>>,
}

impl<'a> LazyBench<'a> {
    pub(super) fn new(planner: &'a Planner<'a>) -> Self {
        Self { planner, bench: None }
    }

    pub(super) fn get(&mut self) -> Result<&Bench<'a>, VerifyError> {
        let bench = self.bench.take().map_or_else(|| Bench::new(self.planner), Ok)?;
        Ok(self.bench.insert(bench))
    }
}

impl Sweep {
    /// Formats and verifies each patch. `progress` is told each candidate's id.
    pub(super) fn verify(
        &mut self,
        planner: &Planner<'_>,
        bench: &mut LazyBench<'_>,
        progress: impl Fn(&str),
    ) -> Result<(), VerifyError> {
        let verifies = !planner.gate.set.settings.sweep.verify.is_empty();
        let is_due = |candidate: &&mut Candidate| {
            candidate.patch.is_some() && (verifies || candidate.awaits_format())
        };
        let mut due = self.candidates.iter_mut().filter(is_due).peekable();
        if due.peek().is_none() {
            return Ok(());
        }
        let bench = bench.get()?;
        let ran = due.try_for_each(|candidate| {
            progress(&candidate.id);
            if let Err((stage, failed)) = bench.run(candidate)? {
                let trace = Trace::of(candidate, stage, failed);
                candidate.failed(&trace.reason, &trace.output);
                self.failures.push(trace);
            }
            let notes = candidate.unproved.iter().filter(|caveat| {
                matches!(caveat, Caveat::FormatterDeclines(_) | Caveat::BeyondLayout(_))
            });
            self.problems.extend(notes.map(|note| {
                let message = format!("{}: {note}", candidate.id);
                Gap::Planning(Problem::general(ProblemKind::Undetermined, message))
            }));
            Ok(())
        });
        self.rank_again();
        ran
    }
}

impl<'a> Bench<'a> {
    fn new(planner: &'a Planner<'a>) -> Result<Self, VerifyError> {
        let settings = &planner.gate.set.settings.sweep;
        let sandbox = Sandbox::new(planner.repairer.tree, settings.timeout)?;
        for lines in [&settings.setup, &settings.verify] {
            // As before each patch, so that none is blamed for what `setup` wrote and it lacks.
            sandbox.hold(&Files::new())?;
            let ran = lines.iter().try_for_each(|line| sandbox.run(line));
            ran.map_err(|failed| control_failure(&sandbox, &failed))?;
        }
        let rewritten = sandbox.hold(&Files::new())?.into_iter().collect();
        Ok(Self { planner, sandbox, rewritten })
    }

    /// A failure of the patch comes with its stage.
    fn run(
        &self,
        candidate: &mut Candidate,
    ) -> Result<Result<(), (&'static str, Failed)>, VerifyError> {
        let (sandbox, settings) = (&self.sandbox, &self.planner.gate.set.settings.sweep);
        sandbox.hold(&candidate.files)?;
        if let Some(line) = settings.format.as_deref().filter(|_| candidate.awaits_format()) {
            match format::format(self.planner, sandbox, line, candidate) {
                Ok(()) => {}
                Err(FormatError::Failed(failed)) => return Ok(Err(("format", failed))),
                Err(FormatError::Missing(failed)) => return Err(control_failure(sandbox, &failed)),
                Err(FormatError::Export(error)) => return Err(error.into()),
            }
        }
        if settings.verify.is_empty() {
            return Ok(Ok(()));
        }
        let verdict = self.verify(&candidate.files)?;
        Ok(verdict
            .map(|()| candidate.passed(&settings.verify))
            .map_err(|failed| ("verify", failed)))
    }

    /// Runs `verify` on `patched`, which the copy holds.
    pub(super) fn verify(&self, patched: &Files) -> Result<Result<(), Failed>, VerifyError> {
        let sandbox = &self.sandbox;
        // A verdict is about the patch only while the commands leave its files as they are.
        for line in &self.planner.gate.set.settings.sweep.verify {
            if let Err(failed) = sandbox.run(line) {
                return Ok(Err(failed));
            }
            let mut files = patched.iter();
            if let Some((path, _)) = files.find(|(path, file)| sandbox.read(path) != file.new) {
                let reason = format!("`{line}` changed {path}, which only `format` may do");
                return Ok(Err(Failed::new(reason)));
            }
        }
        let written = sandbox.hold(patched)?;
        if let Some(path) = written.iter().find(|path| !self.rewritten.contains(path)) {
            let reason = format!("with the patch the commands change {path}, which it lacks");
            return Ok(Err(Failed::new(reason)));
        }
        Ok(Ok(()))
    }
}

pub(super) fn control_failure(sandbox: &Sandbox<'_>, failed: &Failed) -> VerifyError {
    let absent = sandbox.absent_submodule();
    let absent = absent.map(|path| format!("; the submodule {path} is not checked out"));
    let text = format!("{}{}\n{}", failed.reason, absent.unwrap_or_default(), failed.output);
    VerifyError::Control(text.trim().to_owned())
}
