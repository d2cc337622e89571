//! Proves that something stronger covers a rule, and records it.

use std::collections::BTreeMap;

use super::collector::Collector;
use super::owner::{self, Answer, Setup, Tools};
use super::watch;
use crate::finding::{Problem, ProblemKind};
use crate::gate::Gate;
use crate::health::Context;
use crate::health::inclusion::{Gap, Index, Profile};
use crate::health::redundant::{by_rule, hits, observed};
use crate::rule::{Remark, Retirement, Rule, Status, Successor};
use crate::scan::Outcome;
use crate::source::words;
use crate::tree::Tree;

/// How many rules that nearly cover one are named in a refusal.
const MAX_NEAR_MISSES: usize = 3;

#[derive(Default)]
pub(crate) struct Refused {
    /// A sentence for each owner that was considered and falls short.
    pub(crate) reasons: Vec<String>,
    /// The tools that could not be asked, and what could not be read.
    pub(crate) problems: Vec<Problem>,
    /// An owner may cover the rule all the same.
    pub(super) is_inconclusive: bool,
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

    /// The record of a retirement to the first owner that is proved to cover `rule`.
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
        let names: Vec<_> =
            self.candidates(rule, &files).iter().map(|setup| &*setup.tool.name).collect();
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
            _ if !self.runs_commands => {
                Err("Recorded evidence is only text; `check --run-commands` proves it again."
                    .to_owned())
            }
            successor => match self.by_tool(rule, successor.tool()) {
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

    fn by_rule(&self, rule: &Rule) -> Result<Retirement, Vec<String>> {
        let context = &self.context;
        let others = by_rule::in_force(context.set)
            .into_iter()
            .filter(|other| other.id != rule.id && !other.is_retired_to(rule));
        let others: Vec<_> = others.map(|other| Profile::of(other, context.gate.today)).collect();
        let narrow = Profile::of(rule, context.gate.today);
        let mut order = Index::new(&others).candidates(&narrow);
        let likely = order.len();
        // A rule that shares a finding or an example is worth an explanation.
        let found = observed::Sightings::of(context.found(rule).reported.iter().copied());
        let is_near = |other: &Rule| {
            context.found(other).reported.iter().any(|finding| found.misses(&[finding]).is_none())
                || other.table == rule.table && observed::flags_an_example(context, rule, other)
        };
        order.extend((0..others.len()).filter(|at| !order.contains(at)).collect::<Vec<_>>());
        let mut reasons = Vec::new();
        for (rank, wide) in order.into_iter().map(|at| &others[at]).enumerate() {
            let other = wide.rule;
            if rank >= likely && (reasons.len() >= MAX_NEAR_MISSES || !is_near(other)) {
                continue;
            }
            let shortfall =
                match (narrow.is_within(wide), observed::allowed_away(context, rule, other)) {
                    (Err(Gap::Matcher(_) | Gap::Scope(_) | Gap::Severity | Gap::Allows), _)
                        if !is_near(other) && narrow.is_unlike(wide) =>
                    {
                        continue;
                    }
                    (Err(gap @ Gap::Matcher(_)), _) => {
                        match observed::missed_example(context, rule, other) {
                            Some(number) => format!("does not flag bad example {number}"),
                            None => gap.describe(),
                        }
                    }
                    (Err(gap), _) => gap.describe(),
                    (Ok(()), _) if other.status < former_status(rule) => {
                        "is only on trial".to_owned()
                    }
                    (Ok(()), Some((file, line))) => {
                        format!("is allowed at {file}:{line}, where this rule is not")
                    }
                    (Ok(()), None) => return Ok(self.to_rule(rule, other)),
                };
            reasons.push(format!("`{}` {shortfall}.", other.id));
        }
        reasons.truncate(MAX_NEAR_MISSES);
        Err(reasons)
    }

    fn record(&self, rule: &Rule, successor: Successor, evidence: Vec<Remark>) -> Retirement {
        let (date, was) = (self.context.gate.today, former_status(rule));
        Retirement {
            date,
            successor,
            was,
            evidence,
            watch: BTreeMap::new(),
            lost: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// The tools that the rule names, then those that the repository uses on any of `files`.
    fn candidates(&self, rule: &Rule, files: &[&str]) -> Vec<&Setup> {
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
        for setup in self.candidates(rule, &files) {
            let name = setup.tool.name.clone();
            if only.is_some_and(|only| !only.eq_ignore_ascii_case(&name)) {
                continue;
            }
            let (successor, evidence) =
                match owner::ask(&self.context, &self.tools, setup, rule, &files) {
                    Answer::Covers { checks, evidence } => {
                        (Successor::Tool { name, checks }, evidence)
                    }
                    Answer::Rejects { symbols, evidence } => {
                        (Successor::Build { tool: name, symbols }, evidence)
                    }
                    Answer::Misses(why) => {
                        refused.reasons.push(format!("{name} does not cover it: {why}."));
                        continue;
                    }
                    Answer::MayReject { miss, cause } => {
                        refused.reasons.push(format!("{name} does not cover it: {miss}."));
                        refused.problems.push(cause.into());
                        // A linter that the record names has answered, whatever the build might do.
                        refused.is_inconclusive |= !rule.tombstone().is_some_and(|record| {
                            matches!(record.successor, Successor::Tool { .. })
                        });
                        continue;
                    }
                    Answer::Failed(why) => {
                        refused.is_inconclusive = true;
                        let is_needed =
                            is_named(rule, setup) && (setup.is_in_use() || only.is_some());
                        let kind = if is_needed {
                            ProblemKind::OwnerFailed
                        } else {
                            ProblemKind::OwnerNotAsked
                        };
                        refused.problems.push(Problem::general(
                            kind,
                            format!("{name} could not be asked: {why}"),
                        ));
                        continue;
                    }
                };
            let evidence = evidence.into_iter().map(Remark::proof).collect();
            return self.to_tool(setup, rule, successor, evidence);
        }
        Err(refused)
    }

    /// The record of a retirement to a tool, with what it is to watch.
    pub(super) fn to_tool(
        &self,
        setup: &Setup,
        rule: &Rule,
        successor: Successor,
        mut evidence: Vec<Remark>,
    ) -> Result<Retirement, Refused> {
        let files = self.context.files_of(rule);
        let warning = setup.ci_warning(&files);
        let is_news = |remark: &Remark| {
            matches!(successor, Successor::Tool { .. }) && !evidence.contains(remark)
        };
        evidence.extend(warning.filter(is_news));
        let watch =
            watch::of_rule(rule, &successor, || setup.watch(&crate::health::watched(rule, &files)));
        if watch.unknown.keys().any(|key| watch.is_in_doubt(key)) {
            let reasons = vec![format!(
                "What {} rests on could not all be read, so no change to it would be seen.",
                setup.tool.name
            )];
            return Err(Refused { reasons, problems: watch.problems(), is_inconclusive: true });
        }
        Ok(Retirement {
            problems: watch.problems(),
            watch: watch.digests,
            ..self.record(rule, successor, evidence)
        })
    }

    pub(super) fn to_rule(&self, rule: &Rule, owner: &Rule) -> Retirement {
        let evidence =
            hits::proof_by(rule, owner).into_iter().map(|proof| Remark::proof(proof.message));
        self.record(rule, Successor::Rule(owner.id.clone()), evidence.collect())
    }
}

fn former_status(rule: &Rule) -> Status {
    match rule.status {
        Status::Retired => rule.tombstone().map(|record| record.was).unwrap_or_default(),
        status => status,
    }
}

fn is_named(rule: &Rule, setup: &Setup) -> bool {
    let recorded = rule.tombstone().and_then(|record| record.successor.tool());
    let mut names = rule.owners.iter().map(|owner| owner.tool.as_str()).chain(recorded);
    names.any(|name| name.eq_ignore_ascii_case(&setup.tool.name))
}
