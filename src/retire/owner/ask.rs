//! Asks a tool whether it covers a rule, by experiment.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::Answer;
use super::probe::{Aim, Bench, Probe};
use super::relevance::{Standing, is_at, judge};
use super::remedy::{Miss, Origins};
use super::runner::Mode;
use super::setup::Setup;
use super::snippet::{self, Snippet};
use super::step::Step;
use super::tool::Tool;
use super::tools::Tools;
use super::trial::Trial;
use super::{build, diagnosis, named};
use crate::finding::Finding;
use crate::health::Context;
use crate::rule::Rule;
use crate::source::{path, words};
use crate::tree::ReadError;

/// How many of the scope's parts the relevant checks are learnt from.
const MAX_PARTS: usize = 200;
const MAX_STEPS_NAMED: usize = 5;

/// `files` are those in the rule's scope.
pub(crate) fn ask(
    context: &Context<'_>,
    tools: &Tools<'_>,
    setup: &Setup,
    rule: &Rule,
    files: &[&str],
) -> Answer {
    let attempt = || {
        // A file that cannot be read may hold text.
        let is_text = |file: &str| match context
            .tree
            .get(file)
            .map(|entry| context.tree.source(entry, context.set.settings.limits.max_file_size))
        {
            Some(Ok(source)) => !source.text().is_empty(),
            Some(Err(ReadError::Binary)) | None => false,
            Some(Err(_)) => true,
        };
        if let Some(file) = files.iter().find(|file| !setup.reads(file) && is_text(file)) {
            return Err(Answer::Misses(format!(
                "it does not read {file}, which the rule covers; narrow the rule's `files`"
            )));
        }
        let mut read = files.iter().filter(|file| setup.reads(file));
        if let Some((file, by)) = read.find_map(|file| Some((file, setup.ignored.by(file)?))) {
            return Err(Answer::Misses(format!("{by} hides {file} from it")));
        }
        let hosts = hosts(setup, files);
        let mut bad = Snippet::all(context.set, rule, true);
        if bad.is_empty() || hosts.is_empty() {
            let lack = if bad.is_empty() { "bad example" } else { "file in its scope" };
            return Err(Answer::Misses(format!("the rule has no {lack} to try it on")));
        }
        // What was retired to this rule now rests on the tool too.
        for other in context.set.rules.iter().filter(|other| other.is_retired_to(rule)) {
            let examples = Snippet::all(context.set, other, true).into_iter();
            bad.extend(examples.map(|snippet| Snippet {
                title: format!("`{}`'s {}", other.id, snippet.title),
                ..snippet
            }));
        }
        bad.extend(snippet::for_other_branches(context.set, rule, &bad).map_err(Answer::Misses)?);
        let named = named::all(setup, &context.repo);
        let runner = tools.runner().map_err(Answer::Failed)?;
        let bench =
            Bench { runner, setup, tree: context.tree, set: context.set, rule, mode: Mode::Direct };
        let trial = Trial { bench, leaders: leaders(setup, &hosts), hosts, bad, named };
        trial.run(context).or_else(|answer| match answer {
            Answer::Misses(miss) => build::ask(context, &trial, miss),
            _ => Err(answer),
        })
    };
    attempt().unwrap_or_else(|answer| answer)
}

/// The files that a snippet is put into. The tool's own settings must stay as they are.
fn hosts<'a>(setup: &Setup, files: &[&'a str]) -> Vec<&'a str> {
    let tool = &setup.tool;
    let keeps_text =
        !tool.forms.is_empty() && tool.forms.iter().all(|form| form.1.contains("{file}"));
    let is_host = |file: &&str| {
        setup.reads(file)
            && !tool.leave.is_match(file)
            && (keeps_text || !setup.settings.contains_key(*file))
    };
    files.iter().copied().filter(is_host).collect()
}

/// One host for each top folder, nearest settings and kind of file.
fn leaders<'a>(setup: &Setup, hosts: &[&'a str]) -> Vec<&'a str> {
    let folders: BTreeSet<_> =
        setup.settings.values().filter_map(|settings| settings.folder.as_deref()).collect();
    let mut seen = BTreeSet::new();
    let is_first = |file: &&'a str| {
        let nearest = path::ancestors(file).find(|folder| folders.contains(folder));
        let top = path::parent(file).split('/').next();
        seen.insert((nearest, top, path::file_name(file).split_once('.').map(|parts| parts.1)))
    };
    hosts.iter().copied().filter(is_first).take(MAX_PARTS).collect()
}

impl Trial<'_> {
    fn run(&self, context: &Context<'_>) -> Result<Answer, Answer> {
        let Bench { set, rule, setup, .. } = self.bench;
        let mut standings = BTreeMap::new();
        for snippet in &self.bad {
            let probes = self.try_out(snippet, &self.leaders, Aim::Flagged)?;
            self.learn(snippet, &probes, &mut standings)?;
            // Most tools own nothing of most rules, which one run shows.
            if probes.iter().all(|probe| judge(snippet, probe, &standings).is_err()) {
                let Some(probe) = probes.first() else {
                    return Err(Answer::Misses(format!(
                        "the rule does not flag {} in any of its files",
                        snippet.title
                    )));
                };
                if let Err(Answer::Misses(why)) = judge(snippet, probe, &standings) {
                    let all = self.hosts.iter().copied().collect();
                    let miss = self.unflagged(why, probe);
                    return Err(Answer::Misses(miss.tell(&all, &self.hosts, &Origins::new())));
                }
            }
        }
        let good = Snippet::all(set, rule, false);
        let (mut alarms, mut passed) = (Vec::new(), 0);
        for snippet in
            good.iter().filter(|snippet| !snippet.is_placed || setup.reads(&snippet.path))
        {
            let probes = self.try_out(snippet, &self.leaders, Aim::Anywhere)?;
            passed += usize::from(probes.iter().any(|probe| probe.errors.is_empty()));
            for probe in probes {
                let checks = probe.reports.into_iter().map(|report| report.said.check);
                let checks = checks.filter(|check| standings.get(check) == Some(&Ok(())));
                alarms.extend(checks.map(|check| (check, &snippet.title)));
            }
        }
        standings
            .extend(alarms.iter().map(|alarm| (alarm.0.clone(), Err("also flags a good example"))));
        let (mut checks, mut failed_steps) = (BTreeSet::new(), BTreeSet::new());
        for snippet in &self.bad {
            let probes = self.as_in_ci().try_out(snippet, &self.hosts, Aim::Flagged)?;
            let mut missed = Vec::new();
            for probe in &probes {
                match judge(snippet, probe, &standings) {
                    Ok(failing) => {
                        let own =
                            probe.reports.iter().filter(|it| failing.contains(&it.said.check));
                        failed_steps.extend(own.flat_map(|report| report.steps.iter().cloned()));
                        checks.extend(failing);
                    }
                    Err(_) => missed.push(probe),
                }
            }
            let Some(first) = missed.first() else { continue };
            let is_raised = |alarm: &&(String, _)| {
                first.reports.iter().any(|report| report.said.check == alarm.0)
            };
            if let Some((check, title)) = alarms.iter().find(is_raised) {
                return Err(Answer::Misses(format!("its {check} also flags {title}")));
            }
            let miss = self.explain(snippet, first, &standings)?;
            let missed = missed.iter().map(|probe| probe.host.as_str()).collect();
            return Err(Answer::Misses(miss.tell(&missed, &self.hosts, &Origins::new())));
        }
        if checks.is_empty() {
            return Err(Answer::Misses(
                "the rule flags no bad example in any of its files".to_owned(),
            ));
        }
        self.check_stand_ins()?;
        let new_files = self.try_new_files(context, &standings)?;
        let (checks, count) = (Vec::from_iter(checks), words::count);
        let today = self.check_today(context, &checks)?;
        let mut evidence = vec![format!(
            "{} failed {} by {}, in {}.",
            setup.tool.name,
            count(self.bad.len(), "bad example"),
            checks.join(", "),
            count(self.hosts.len(), "place")
        )];
        evidence.extend(
            (new_files > 0).then(|| format!("It did so in {} too.", count(new_files, "new file"))),
        );
        let steps = self.hosts.iter().flat_map(|host| setup.steps_for(host));
        let steps: BTreeSet<_> =
            steps.filter(|step| failed_steps.contains(&step.id)).map(Step::describe).collect();
        evidence
            .extend(steps.iter().take(MAX_STEPS_NAMED).map(|step| format!("{step}, and blocks.")));
        evidence
            .extend((passed > 0).then(|| format!("It passed {}.", count(passed, "good example"))));
        evidence.extend((passed < good.len()).then(|| {
            format!("It could not check {}.", count(good.len() - passed, "good example"))
        }));
        evidence.extend(
            (today > 0).then(|| format!("It reported the rule's {}.", count(today, "finding"))),
        );
        if let Some(doubt) = self.doubt(&checks, &standings)? {
            // No counterexample was found. By naming the check, the author says that it is what the rule means.
            let declared = rule
                .owners
                .iter()
                .filter(|owner| owner.tool.eq_ignore_ascii_case(&setup.tool.name));
            let is_declared =
                |check: &String| declared.clone().any(|owner| Tool::is_called(check, &owner.check));
            if !checks.iter().all(is_declared) {
                return Err(Answer::Misses(format!(
                    "{doubt} (if {} is all that the rule means, declare it as `[[owner]]`)",
                    checks.join(", ")
                )));
            }
            evidence.push(format!("Caution: {doubt}."));
        }
        Ok(Answer::Covers { checks, evidence })
    }

    pub(super) fn as_in_ci(&self) -> Bench<'_> {
        Bench { mode: Mode::AsInCi, ..self.bench }
    }

    /// Why the tool, run as in CI, let this probe through.
    pub(super) fn explain(
        &self,
        snippet: &Snippet,
        probe: &Probe,
        standings: &BTreeMap<String, Standing>,
    ) -> Result<Miss, Answer> {
        let (title, host) = (&snippet.title, probe.host.as_str());
        let direct = self.try_out(snippet, &[host], Aim::Flagged)?;
        for tried in direct.iter().chain(probe.reports.first().map(|_| probe)) {
            if let Err(Answer::Misses(why)) = judge(snippet, tried, standings) {
                return Ok(self.unflagged(why, tried));
            }
        }
        let step =
            self.bench.setup.steps_for(host).next().map_or("CI runs it".to_owned(), Step::describe);
        let mut what =
            format!("{step}, which passes {title} in {host}, though the check is on there");
        let cause = diagnosis::of_run(self.bench.setup, self.bench.tree, host);
        if cause.is_none() {
            what += ". That run skips the file, or fixes the code because a setting says so";
        }
        Ok(Miss { what, cause })
    }

    fn unflagged(&self, what: String, probe: &Probe) -> Miss {
        let Bench { setup, tree, .. } = self.bench;
        let cause =
            probe.errors.is_empty().then(|| diagnosis::of_silence(setup, tree, &probe.host));
        Miss { what, cause: cause.flatten() }
    }

    /// An example that stands in for a file shows nothing if the settings tell the two apart.
    fn check_stand_ins(&self) -> Result<(), Answer> {
        let tool = &self.bench.setup.tool;
        let pairs: Vec<_> =
            self.hosts.iter().filter_map(|host| Some((*host, tool.stand_in(host)?))).collect();
        let mut texts = self.named.iter().filter(|_| !pairs.is_empty());
        match texts.find_map(|named| Some((named, named.telling_apart(&pairs)?))) {
            None => Ok(()),
            Some((named, host)) => Err(Answer::Misses(format!(
                "`{}` in {} singles out {host}, where no example can be tried; exclude that file from the rule",
                named.text, named.file
            ))),
        }
    }

    /// Returns how many findings the rule has today.
    fn check_today(&self, context: &Context<'_>, checks: &[String]) -> Result<usize, Answer> {
        let mut findings = context.findings_of(self.bench.rule);
        self.bench.setup.tool.drop_suppressed(&mut findings, checks, context.tree);
        match unreported(self.bench, &findings, checks)?.first() {
            None => Ok(findings.len()),
            Some(Finding { path, location, .. }) => Err(Answer::Misses(format!(
                "it does not report today's finding at {path}:{}",
                location.start.line
            ))),
        }
    }
}

fn unreported<'a>(
    bench: Bench<'_>,
    findings: &'a [Finding],
    checks: &[String],
) -> Result<Vec<&'a Finding>, Answer> {
    let mut asked: Vec<_> = findings.iter().map(|finding| finding.path.as_str()).collect();
    asked.dedup();
    let reports = bench.runner.run(bench.setup, &BTreeMap::new(), &asked, bench.mode)?;
    let is_reported = |finding: &Finding| {
        reports.iter().any(|report| {
            report.fails
                && *finding.path == report.said.path
                && checks.contains(&report.said.check)
                && is_at(report, &finding.location)
        })
    };
    Ok(findings.iter().filter(|finding| !is_reported(finding)).collect())
}

/// Those of `files` in which `checks` let a bad example or one of today's findings through.
pub(crate) fn uncovered<'a>(
    context: &Context<'_>,
    tools: &Tools<'_>,
    setup: &Setup,
    rule: &Rule,
    files: &[&'a str],
    checks: &[String],
) -> Option<Vec<&'a str>> {
    let (set, runner) = (context.set, tools.runner().ok()?);
    let bench = Bench { runner, setup, tree: context.tree, set, rule, mode: Mode::AsInCi };
    let standings = checks.iter().map(|check| (check.clone(), Ok(()))).collect();
    let (hosts, mut findings) = (hosts(setup, files), context.findings_of(rule));
    setup.tool.drop_suppressed(&mut findings, checks, context.tree);
    let today = unreported(bench, &findings, checks).ok()?;
    let mut missed: BTreeSet<_> = today.iter().map(|finding| finding.path.to_string()).collect();
    for snippet in Snippet::all(set, rule, true) {
        let probes = bench.try_out(&snippet, &hosts, Aim::Flagged).ok()?.into_iter();
        let open = probes.filter(|probe| judge(&snippet, probe, &standings).is_err());
        missed.extend(open.map(|probe| probe.host));
    }
    let is_missed = |file: &&str| {
        missed.contains(*file) || !setup.reads(file) || setup.ignored.by(file).is_some()
    };
    Some(files.iter().copied().filter(is_missed).collect())
}
