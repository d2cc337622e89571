//! Proves or tests that something stronger covers a rule, and records it.

use super::collector::Collector;
use super::owner::{self, Answer, Setup, Tools};
use super::watch;
use crate::finding::{Problem, ProblemKind};
use crate::gate::Gate;
use crate::health::Context;
use crate::health::redundant::hits;
use crate::rule::{Remark, Retirement, Rule, Status, Successor};
use crate::scan::Outcome;
use crate::source::words;
use crate::tree::Tree;

#[derive(Default)]
pub(crate) struct Refused {
    /// A sentence for each owner that was considered and falls short.
    pub(crate) reasons: Vec<String>,
    /// The tools that could not be asked, and what could not be read.
    pub(crate) problems: Vec<Problem>,
    /// An owner may cover the rule all the same.
    pub(super) is_inconclusive: bool,
    /// The tool passed its trial, and only a step of CI is lacking.
    pub(super) lacks_step: bool,
}

impl Refused {
    fn summary(&self) -> String {
        let problems = self.problems.iter().map(|problem| problem.message.as_str());
        self.reasons.iter().map(String::as_str).chain(problems).collect::<Vec<_>>().join(" ")
    }
}

pub(crate) struct Retirer<'a> {
    pub(super) context: Context<'a>,
    pub(super) tools: Tools<'a>,
    pub(super) runs_commands: bool,
}

impl<'a> Retirer<'a> {
    pub(crate) fn new(
        collector: &'a Collector,
        gate: &'a Gate<'a>,
        tree: &'a Tree,
        outcome: &'a Outcome,
    ) -> Self {
        Self {
            context: Context::new(gate, tree, outcome, false),
            tools: Tools::new(gate.all_rules(), tree, gate.options.cache),
            runs_commands: collector.runs_commands,
        }
    }

    /// The record of a retirement to the first owner that is shown to cover `rule`.
    pub(crate) fn prove(&self, rule: &Rule) -> Result<Retirement, Refused> {
        let mut reasons = match self.by_rule(rule) {
            Ok(record) => return Ok(record),
            Err(reasons) => reasons,
        };
        if self.runs_commands || !rule.takes_allows {
            return self.by_tool(rule, None).map_err(|mut refused| {
                refused.reasons.splice(0..0, reasons);
                refused
            });
        }
        let files = self.context.files_of(rule);
        let mut setups = self.candidates(rule, &files);
        setups.truncate(concerned(rule, &setups));
        let names: Vec<_> = setups.iter().map(|setup| &*setup.tool.name).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            reasons.push(format!("Only running it shows what {names} covers: add --run-commands."));
        }
        Err(Refused { reasons, ..Refused::default() })
    }

    pub(crate) fn obsolete(&self, rule: &Rule, reason: &str) -> Retirement {
        self.record(rule, Successor::Obsolete(reason.to_owned()), Vec::new())
    }

    /// Whether this run shows what the rule's record says. Else why not.
    pub(crate) fn confirm(&self, rule: &Rule) -> Result<(), String> {
        let record = rule.tombstone().ok_or("Its file records no owner.")?;
        if let Some(change) = record.lost.first() {
            return Err(format!("Its record is out of date: {}", change.message));
        }
        match &record.successor {
            // A record that names a rule is proved on every run, or it would be out of date.
            Successor::Rule(_) => Ok(()),
            Successor::Obsolete(reason) => Err(format!("It is called obsolete: {reason}")),
            _ if record.word.is_some() => Err(format!(
                "It rests on someone's word: {}",
                record.word.as_deref().unwrap_or_default()
            )),
            _ if !self.runs_commands => {
                Err("Recorded evidence is only text; `check --run-commands` tests it again."
                    .to_owned())
            }
            successor => match self.by_tool(rule, successor.tool()) {
                Ok(new) if new.steps != record.steps => {
                    Err("Its record does not name the CI steps that block. Renew it.".to_owned())
                }
                Ok(new)
                    if std::mem::discriminant(&new.successor)
                        == std::mem::discriminant(successor) =>
                {
                    Ok(())
                }
                Ok(new) => {
                    Err(format!("Its record is wrong: the owner is {}.", new.successor.describe()))
                }
                Err(refused) => Err(refused.summary()),
            },
        }
    }

    fn record(&self, rule: &Rule, successor: Successor, evidence: Vec<Remark>) -> Retirement {
        Retirement {
            evidence,
            ..Retirement::new(self.context.gate.today, successor, former_status(rule))
        }
    }

    /// The tools that the rule names, then those that the repository uses on any of `files`.
    pub(super) fn candidates(&self, rule: &Rule, files: &[&str]) -> Vec<&Setup> {
        let is_candidate = |setup: &&Setup| {
            is_named(rule, setup) || setup.is_in_use() && files.iter().any(|file| setup.reads(file))
        };
        let mut setups: Vec<_> = self.tools.all().iter().filter(is_candidate).collect();
        setups.sort_by_key(|setup| (!setup.is_in_use(), !is_named(rule, setup)));
        setups
    }

    /// Runs the tools that may cover `rule`, or `only` that one.
    pub(super) fn by_tool(&self, rule: &Rule, only: Option<&str>) -> Result<Retirement, Refused> {
        let mut refused = Refused::default();
        if !rule.takes_allows {
            refused.reasons.push(owner::REFUSES_ALLOWS.to_owned());
            return Err(refused);
        }
        let files = self.context.files_of(rule);
        let known: Vec<_> = self.tools.all().iter().map(|setup| setup.tool.name.as_str()).collect();
        for name in rule
            .owners
            .iter()
            .map(|owner| &owner.tool)
            .filter(|name| !known.contains(&&*name.to_lowercase()))
        {
            let help = words::suggest(name, known.iter().copied());
            refused.reasons.push(format!("No owner file describes `{name}`. {help}"));
        }
        let setups = self.candidates(rule, &files);
        let (concerned, mut told) = (concerned(rule, &setups), None);
        for (index, setup) in setups.into_iter().enumerate() {
            if index == concerned {
                told = Some(refused.reasons.len());
            }
            let name = setup.tool.name.clone();
            if only.is_some_and(|only| !only.eq_ignore_ascii_case(&name)) {
                continue;
            }
            // Of a tool that already owns the rule, it also matters whether its check is still on.
            if rule.tombstone().is_none()
                && let Err(unrun) = in_ci(setup, &files)
            {
                refused.reasons.extend(unrun.reasons);
                refused.problems.extend(unrun.problems);
                continue;
            }
            let (successor, evidence) = match owner::ask(
                &self.context,
                &self.tools,
                setup,
                rule,
                &files,
            ) {
                Answer::Covers { checks, evidence } => (Successor::Tool { name, checks }, evidence),
                Answer::Rejects { symbols, evidence } => {
                    (Successor::Build { tool: name, symbols }, evidence)
                }
                Answer::Misses(why) => {
                    refused.reasons.extend(setup.gaps(&files));
                    refused.reasons.push(format!("{name} does not cover it: {why}."));
                    continue;
                }
                Answer::MayReject { miss, cause } => {
                    refused.reasons.push(format!("{name} does not cover it: {miss}."));
                    refused.problems.push(cause.into());
                    // A linter that the record names has answered, whatever the build might do.
                    refused.is_inconclusive |= !rule
                        .tombstone()
                        .is_some_and(|record| matches!(record.successor, Successor::Tool { .. }));
                    continue;
                }
                Answer::Failed(why) => {
                    refused.is_inconclusive = true;
                    let is_needed = is_named(rule, setup) && (setup.is_in_use() || only.is_some());
                    let kind = if is_needed {
                        ProblemKind::OwnerFailed
                    } else {
                        ProblemKind::OwnerNotAsked
                    };
                    refused.problems.push(Problem::general(
                            kind,
                            format!("{name} could not be asked. Install it and what it loads, in the checkout or by `sweep.setup`: {why}"),
                        ));
                    continue;
                }
            };
            let evidence = evidence.into_iter().map(Remark::proof).collect();
            return self.to_tested(setup, rule, successor, evidence);
        }
        refused.reasons.truncate(told.filter(|told| *told > 0).unwrap_or(usize::MAX));
        Err(refused)
    }

    /// The record of a retirement to a tool that has passed its trial.
    pub(super) fn to_tested(
        &self,
        setup: &Setup,
        rule: &Rule,
        successor: Successor,
        evidence: Vec<Remark>,
    ) -> Result<Retirement, Refused> {
        in_ci(setup, &self.context.files_of(rule))?;
        self.to_tool(setup, rule, successor, evidence)
    }

    /// The record of a retirement to a tool, with what it is to watch.
    pub(super) fn to_tool(
        &self,
        setup: &Setup,
        rule: &Rule,
        successor: Successor,
        evidence: Vec<Remark>,
    ) -> Result<Retirement, Refused> {
        let files = self.context.files_of(rule);
        let mut findings = self.context.findings_of(rule);
        setup.tool.drop_suppressed(&mut findings, successor.checks(), self.context.tree);
        let watch =
            watch::of_rule(rule, &successor, || setup.watch(&crate::health::watched(rule, &files)));
        if watch.unknown.keys().any(|key| watch.is_in_doubt(key)) {
            let reasons = vec![format!(
                "What {} rests on could not all be read, so no change to it would be seen.",
                setup.tool.name
            )];
            return Err(Refused {
                reasons,
                problems: watch.problems(),
                is_inconclusive: true,
                lacks_step: false,
            });
        }
        Ok(Retirement {
            problems: watch.problems(),
            watch: watch.digests,
            findings: Some(findings.len() as u64),
            steps: if setup.gaps(&files).is_empty() { setup.step_ids(&files) } else { Vec::new() },
            ..self.record(rule, successor, evidence)
        })
    }

    pub(super) fn to_rule(&self, rule: &Rule, owner: &Rule) -> Retirement {
        let evidence =
            hits::proof_by(rule, owner).into_iter().map(|proof| Remark::proof(proof.message));
        self.record(rule, Successor::Rule(owner.id.clone()), evidence.collect())
    }
}

/// How many of the candidates a refusal speaks of. Where the rule names a tool that is in use, the
/// others are asked too, but that they fall short is no news.
fn concerned(rule: &Rule, setups: &[&Setup]) -> usize {
    match setups.iter().take_while(|setup| is_named(rule, setup) && setup.is_in_use()).count() {
        0 => setups.len(),
        named => named,
    }
}

/// Refuses unless steps that plainly block run the tool on all of `files`.
fn in_ci(setup: &Setup, files: &[&str]) -> Result<(), Refused> {
    let reasons = setup.gaps(files);
    if reasons.is_empty() {
        return Ok(());
    }
    let problems: Vec<_> = setup.unread.iter().cloned().map(Problem::from).collect();
    Err(Refused { reasons, is_inconclusive: !problems.is_empty(), problems, lacks_step: true })
}

pub(super) fn former_status(rule: &Rule) -> Status {
    match rule.status {
        Status::Retired => rule.tombstone().map(|record| record.was).unwrap_or_default(),
        status => status,
    }
}

pub(super) fn is_named(rule: &Rule, setup: &Setup) -> bool {
    let recorded = rule.tombstone().and_then(|record| record.successor.tool());
    let mut names = rule.owners.iter().map(|owner| owner.tool.as_str()).chain(recorded);
    names.any(|name| name.eq_ignore_ascii_case(&setup.tool.name))
}
