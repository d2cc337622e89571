//! One sweep, from the scan to verification or publishing.

use std::path::PathBuf;

use super::batch::Packing;
use super::claim::claims_of;
use super::patcher::Patcher;
use super::plan::Planner;
use super::publish::Publication;
use super::verify::{LazyBench, VerifyError};
use super::{Gap, Sweep, Trace, branches, files};

use crate::finding::{Problem, ProblemKind};
use crate::ledger::Ledger;
use crate::retire::Proposals;
use crate::session::{Failure, Session};
use crate::source::words;

pub(crate) struct Request<'a> {
    pub(crate) ledger: &'a Ledger,
    /// Files of failures that count along with the remembered ones.
    pub(crate) trace_files: &'a [PathBuf],
    /// Ask the tools that own rules, format and verify each patch, and hand tasks to the agent.
    pub(crate) runs_commands: bool,
    pub(crate) publication: Option<&'a Publication<'a>>,
    pub(crate) progress: &'a dyn Fn(Step<'_>),
}

pub(crate) enum Step<'a> {
    /// The scan is done, and its findings are about to become candidates.
    Planning,
    /// The commands are about to run on the candidate of this id.
    Verifying(&'a str),
    /// The agent is about to work on the task of this id.
    Delegating(&'a str),
    /// What was written to the forge, or would have been.
    Published(&'a str),
    /// What is open on the forge now, and how much is held back.
    Left(&'a str),
}

pub(crate) struct Finished {
    pub(crate) sweep: Sweep,
    /// What failed without ending the run.
    pub(crate) failures: Vec<Failure>,
}

impl Finished {
    pub(crate) fn is_complete(&self) -> bool {
        self.failures.is_empty() && !self.sweep.is_incomplete()
    }
}

pub(crate) fn run(session: &Session, request: &Request<'_>) -> Result<Finished, Failure> {
    let mut traces = Vec::new();
    for file in request.trace_files {
        traces.extend(files::read_traces(file)?);
    }
    let earlier = request.publication.map(Publication::earlier_run).transpose()?.flatten();
    let (root, gate) = (&session.project.root, session.gate());
    let baseline = session.baseline()?;
    let mut outcome = gate.check(&session.tree);
    (request.progress)(Step::Planning);
    session.complete_repairs(&mut outcome, true);
    let claims = earlier.as_ref().map(|earlier| claims_of(&earlier.document));
    let proposals = Proposals::find(&gate, &session.tree, &outcome, request.runs_commands, claims);
    let head = root.git.as_ref().map(|git| git.commit_id("HEAD")).transpose()?.flatten();
    let (sweep, failures) = session.with_repairer(&outcome, |repairer, all| {
        let planner = Planner {
            head: head.as_deref(),
            gate,
            repairer,
            all_findings: &all.findings,
            root,
            patcher: Patcher::new(root, &session.tree),
            outcome: &outcome,
            baseline: &baseline,
            ledger: request.ledger,
            proposals: &proposals,
            is_partial: session.has_selection(),
        };
        let Some(publication) = request.publication else {
            traces.extend(files::recall_traces(&session.cache));
            let mut sweep = plan_without_forge(&planner, traces);
            let verified =
                request.runs_commands.then(|| verify(&mut sweep, &planner, session, request));
            return Ok((sweep, Vec::from_iter(verified.and_then(Result::err))));
        };
        let tell = |what: &str| (request.progress)(Step::Published(what));
        let sum_up = |state: &str| (request.progress)(Step::Left(state));
        publication.run(
            session.project.git()?,
            &planner,
            traces,
            earlier.as_ref(),
            [&tell, &sum_up],
        )
    })??;
    Ok(Finished { sweep, failures })
}

fn plan_without_forge(planner: &Planner<'_>, traces: Vec<Trace>) -> Sweep {
    let clone = planner.root.git.as_ref().zip(planner.head);
    let kept = clone.map(|(git, head)| branches::kept(git, head, planner.gate.set)).transpose();
    let problem = kept.as_ref().err().map(|error| {
        let message = format!("the sweep's branches could not be read: {error}");
        Gap::Planning(Problem::general(ProblemKind::Undetermined, words::one_line(&message, 400)))
    });
    let packing = Packing { kept: kept.ok().flatten().unwrap_or_default(), ..Packing::default() };
    let mut sweep = Sweep::plan(planner, traces, &packing, &|_, _| false);
    sweep.problems.extend(problem);
    sweep
}

fn verify(
    sweep: &mut Sweep,
    planner: &Planner<'_>,
    session: &Session,
    request: &Request<'_>,
) -> Result<(), Failure> {
    let verifying = |id: &str| (request.progress)(Step::Verifying(id));
    let delegating = |id: &str| (request.progress)(Step::Delegating(id));
    let mut bench = LazyBench::new(planner);
    let verified = sweep.verify(planner, &mut bench, verifying);
    let verified = verified.and_then(|()| sweep.delegate(planner, &mut bench, delegating));
    if !sweep.failures.is_empty() {
        files::remember_traces(&session.cache, &sweep.traces);
    }
    verified.map_err(|error| {
        if matches!(error, VerifyError::NoAgent(_)) {
            let help = "Install the agent, or fix `agent` under [sweep].";
            return Failure::new(error.to_string(), help);
        }
        sweep.problems.push(Gap::NotVerified(error.to_string()));
        let help = "Fix `setup`, `format` and `verify` under [sweep], or the build.";
        Failure::new(format!("nothing was verified: {error}"), help)
    })
}
