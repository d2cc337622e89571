//! Hands the best tasks to the user's agent, and takes its work only by proof.
//!
//! Each try has a copy of its own, which is gone before anything is proved. So neither what the
//! agent did to ignored files nor a process that it left behind has a part in the verdict.

mod brief;
mod harvest;

use std::collections::HashSet;

use self::brief::Refusal;
use self::harvest::Listing;
use super::Sweep;
use super::candidate::{Author, Candidate, Caveat, Verification};
use super::files::EarlierRun;
use super::format::{self, FormatError};
use super::gap::Gap;
use super::patcher::Files;
use super::plan::Planner;
use super::trace::{AGENT_STAGE, FAILURES_TO_SKIP, Trace};
use super::untrusted;
use super::verify::{Bench, LazyBench, VerifyError, control_failure};
use crate::finding::{Finding, Problem, ProblemKind};
use crate::matcher::Matcher;
use crate::repair::sandbox::{Failed, Sandbox};
use crate::rule::Rule;
use crate::source::{RelPath, words};

const TRIES: usize = 2;
/// The reason in the trace of a task that the agent has turned down, as its brief allows.
const DECLINED: &str = "the agent changed nothing";

/// Files that have passed, and what the formatter left open.
type Accepted = (Files, Vec<Caveat>);

struct Assignment<'a> {
    planner: &'a Planner<'a>,
    bench: &'a Bench<'a>,
    line: &'a str,
    rule: &'a Rule,
    task: &'a Candidate,
}

impl Sweep {
    /// `progress` is told a task's id before each try.
    pub(super) fn delegate(
        &mut self,
        planner: &Planner<'_>,
        bench: &mut LazyBench<'_>,
        progress: impl Fn(&str),
    ) -> Result<(), VerifyError> {
        let settings = &planner.gate.set.settings.sweep;
        let Some(line) = settings.agent.as_deref() else { return Ok(()) };
        let due = self.due_tasks(planner);
        let ran = due.into_iter().take(settings.max_open).try_for_each(|(index, rule)| {
            let task = &mut self.candidates[index];
            let assignment = Assignment { planner, bench: bench.get()?, line, rule, task: &*task };
            let outcome = assignment.carry_out(&progress)?;
            match outcome {
                Ok((files, caveats)) => {
                    task.take_work(files, &planner.patcher);
                    task.formatted =
                        settings.format.is_some() && !caveats.contains(&Caveat::NotFormatted);
                    task.unproved.extend(caveats);
                    if !settings.verify.is_empty() {
                        task.passed(&settings.verify);
                    }
                }
                Err(failed) => {
                    let trace = Trace::of(task, AGENT_STAGE, failed);
                    self.problems.push(refuse(task, &trace.reason));
                    self.failures.push(trace);
                }
            }
            Ok(())
        });
        self.rank_again();
        ran
    }

    /// The indexes of the tasks that are worth the agent's time, best first.
    fn due_tasks<'p>(&self, planner: &Planner<'p>) -> Vec<(usize, &'p Rule)> {
        let set = planner.gate.set;
        let is_structural =
            |it: &&Candidate| set.get(&it.category).is_some_and(|rule| rule.file.is_of_garbage());
        let patched = self.candidates.iter().filter(is_structural).flat_map(|it| it.files.keys());
        let mut taken: HashSet<&RelPath> = patched.collect();
        let mut due = Vec::new();
        for (index, task) in self.candidates.iter().enumerate() {
            let is_refusal = |trace: &&Trace| trace.stage == AGENT_STAGE && trace.concerns(task);
            let is_given_up = self.traces.iter().filter(is_refusal).count() >= FAILURES_TO_SKIP;
            let Some(rule) = rule_of(planner, task).filter(|_| !task.is_kept && !is_given_up)
            else {
                continue;
            };
            if rule.file.is_of_garbage() {
                let paths = task.findings.iter().map(|finding| &finding.path);
                if paths.clone().any(|path| taken.contains(path)) {
                    continue;
                }
                taken.extend(paths);
            }
            due.push((index, rule));
        }
        due
    }

    /// Takes an agent's patches from the run that verified, as far as they can be proved here.
    pub(super) fn adopt_work(&mut self, planner: &Planner<'_>, earlier: &EarlierRun) {
        let (judge, settings) = (planner.judge(), &planner.gate.set.settings);
        for task in &mut self.candidates {
            let Some(rule) = rule_of(planner, task) else { continue };
            let offer = earlier.twin(task).map(|index| &earlier.offers[index]);
            let Some(offer) = offer.filter(|offer| offer.author == Some(Author::Agent)) else {
                let is_own = |trace: &&Trace| {
                    trace.stage == AGENT_STAGE && task.task_hash.as_ref() == Some(&trace.patch_hash)
                };
                if let Some(trace) = earlier.failures.iter().find(is_own) {
                    self.problems.push(refuse(task, &trace.reason));
                    self.failures.push(trace.clone());
                }
                continue;
            };
            let proved = earlier.patch_of(offer).and_then(|patch| {
                let (tree, max_size) = (judge.repairer.tree, settings.limits.max_file_size);
                let mut files = untrusted::apply(&patch, tree, judge.prefix, max_size)?;
                files.retain(|_, file| !file.changes_nothing());
                judge.prove_work(rule, &task.findings, &files).map(|()| files)
            });
            match proved {
                Ok(files) => task.take_work(files, &planner.patcher),
                Err(why) => {
                    self.problems.push(refuse(task, &why));
                    continue;
                }
            }
            if offer.verification == Verification::Passed
                && offer.patch_hash == task.patch_hash
                && !settings.sweep.verify.is_empty()
            {
                task.passed(&settings.sweep.verify);
            }
        }
    }
}

/// The rule of a task, if there is an agent and some work of its could be accepted.
fn rule_of<'p>(planner: &Planner<'p>, task: &Candidate) -> Option<&'p Rule> {
    let rule = planner.gate.set.get(&task.category)?;
    let is_open = |finding: &Finding| {
        let needs_deletion = rule.file.is_of_garbage() && finding.location.span.is_empty();
        !needs_deletion
            && finding.credential.is_none()
            && !planner.judge().is_guarded(&finding.path)
    };
    (task.task_hash.is_some()
        && task.patch.is_none()
        && !matches!(rule.matcher, Matcher::Review(_))
        && task.findings.iter().all(is_open))
    .then_some(rule)
}

/// The task stays one, and says why.
fn refuse(task: &mut Candidate, why: &str) -> Gap {
    let caveat = match why {
        DECLINED => {
            Caveat::Stated("The agent changed nothing, so this is left to people.".to_owned())
        }
        _ => Caveat::WorkRefused(words::one_line(why, 600)),
    };
    let message = format!("{}: {caveat}", task.id);
    task.unproved.push(caveat);
    Gap::Planning(Problem::general(ProblemKind::Undetermined, message))
}

impl Assignment<'_> {
    fn carry_out(&self, progress: &dyn Fn(&str)) -> Result<Result<Accepted, Failed>, VerifyError> {
        let mut refusals: Vec<Refusal> = Vec::new();
        loop {
            progress(&self.task.id);
            let brief = brief::write(self.planner, self.rule, self.task, refusals.last());
            let (failed, files) = match self.ask(&brief)? {
                // If it gives up after a refusal, that is the reason.
                Ok(files) if files.is_empty() => {
                    let earlier = refusals.pop().map(|refusal| refusal.failed);
                    return Ok(Err(earlier.unwrap_or_else(|| Failed::new(DECLINED.to_owned()))));
                }
                Ok(files) => match self.judge(&files)? {
                    Ok(accepted) => return Ok(Ok(accepted)),
                    Err(failed) => (failed, files),
                },
                Err(failed) => (failed, Files::new()),
            };
            if refusals.len() + 1 == TRIES {
                return Ok(Err(failed));
            }
            refusals.push(Refusal { failed, files });
        }
    }

    /// What the agent changes in a new copy.
    fn ask(&self, brief: &str) -> Result<Result<Files, Failed>, VerifyError> {
        let settings = &self.planner.gate.set.settings.sweep;
        let copy = Sandbox::new(self.planner.repairer.tree, settings.timeout)?;
        copy.hold(&Files::new())?;
        let prepared = settings.setup.iter().try_for_each(|line| copy.run(line));
        prepared.map_err(|failed| control_failure(&copy, &failed))?;
        copy.hold(&Files::new())?;
        let before = Listing::of(&copy);
        match copy.run_with_input(self.line, brief) {
            Ok(()) => Ok(before.changes(&copy, &self.planner.judge()).map_err(Failed::new)),
            Err(failed) if failed.is_missing => Err(VerifyError::NoAgent(
                format!("{}\n{}", failed.reason, failed.output).trim().to_owned(),
            )),
            Err(failed) => Ok(Err(failed)),
        }
    }

    /// Nothing reaches the commands' copy before it has been proved.
    fn judge(&self, written: &Files) -> Result<Result<Accepted, Failed>, VerifyError> {
        let Self { planner, bench, rule, task, .. } = *self;
        let prove = |files: &Files| planner.judge().prove_work(rule, &task.findings, files);
        if let Err(why) = prove(written) {
            return Ok(Err(Failed::new(why)));
        }
        let (mut files, mut caveats) = (written.clone(), Vec::new());
        if let Some(line) = &planner.gate.set.settings.sweep.format {
            bench.sandbox.hold(written)?;
            match format::apply(planner, &bench.sandbox, line, written) {
                Ok((mut formatted, declined)) => {
                    formatted.retain(|_, file| !file.changes_nothing());
                    match formatted == *written || prove(&formatted).is_ok() {
                        true => (files, caveats) = (formatted, declined),
                        false => caveats.push(Caveat::NotFormatted),
                    }
                }
                Err(FormatError::Failed(failed)) => return Ok(Err(failed)),
                Err(FormatError::Missing(failed)) => {
                    return Err(control_failure(&bench.sandbox, &failed));
                }
                Err(FormatError::Export(error)) => return Err(error.into()),
            }
        }
        bench.sandbox.hold(&files)?;
        Ok(bench.verify(&files)?.map(|()| (files, caveats)))
    }
}
