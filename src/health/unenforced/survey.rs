//! Finds the bans that nothing enforces, and how often each is broken.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

use super::count::{self, Uses};
use super::enforcers::{self, Linters};
use super::fragment::Form;
use super::lines::{self, Line};
use super::meaning::{self, Reading, Resolver};
use super::packages::Packages;
use super::thing::{Thing, ThingKind};
use crate::finding::{Finding, Problem, ProblemKind};
use crate::git::Commit;
use crate::guidance::Document;
use crate::health::Context;
use crate::parse::grammar;
use crate::prose::sentence;
use crate::repo::history::Mention;
use crate::repo::names::Symbol;
use crate::repo::symbols::DefinitionKind;
use crate::repo::{Answer, Repo};
use crate::rule::{Rule, Status};
use crate::source::{Span, path, words};
use crate::tree::{Tree, limits};

/// Each ban costs a search of the code.
const MAX_BANS: usize = 200;

#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// The worst first.
    pub(crate) bans: Vec<Ban<'a>>,
    pub(crate) problems: Vec<Problem>,
}

pub(crate) struct Ban<'a> {
    pub(crate) document: &'a Document,
    pub(crate) passage: Span,
    /// The part of its sentence that is on the line of the first name.
    pub(crate) line: Span,
    pub(crate) guards: Vec<Guard>,
    pub(crate) today: usize,
    /// The commit that wrote the line, and the count there if that can be told.
    pub(crate) written: Option<(Commit, Option<usize>)>,
    /// The other lines that say the same.
    pub(crate) repeats: Vec<(&'a Document, Span)>,
}

/// What one rule would do for a ban.
pub(crate) struct Guard {
    /// As the guidance spells them, one for each of `things`.
    pub(crate) names: Vec<String>,
    pub(crate) things: Vec<Thing>,
    pub(crate) table: String,
    pub(crate) matcher: Value,
    pub(crate) files: Vec<String>,
    pub(crate) exclude: Vec<String>,
    /// The files that make or replace the thing, and use it.
    pub(crate) exempt: Vec<String>,
    pub(crate) uses: Vec<Finding>,
    /// A file that the ban is for.
    pub(crate) host: String,
    /// Most uses are calls.
    pub(crate) is_called: bool,
    /// It is only for code that handles an exception.
    pub(crate) is_in_handlers: bool,
    /// The first thing that the guidance recommends.
    pub(crate) advice: Option<String>,
    /// The function to call instead, and the file that defines its first name.
    pub(crate) successor: Option<(String, String)>,
    /// The rule on trial that flags it.
    pub(crate) on_trial: Option<String>,
    probe: Rule,
    homes: Vec<String>,
}

impl Ban<'_> {
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        let all = self.guards.iter().flat_map(|guard| &guard.names).map(String::as_str);
        all.filter(|name| seen.insert(*name)).collect()
    }

    pub(crate) fn then(&self) -> Option<usize> {
        self.written.as_ref()?.1
    }

    /// Whether `other` adds nothing to it.
    fn includes(&self, other: &Self) -> bool {
        let same = |(a, b): (&Guard, &Guard)| {
            a.matcher == b.matcher
                && count::places(&a.uses).is_superset(&count::places(&b.uses))
                && (!b.uses.is_empty() || a.files.is_empty() || a.files == b.files)
        };
        self.guards.len() == other.guards.len() && self.guards.iter().zip(&other.guards).all(same)
    }
}

/// One reading of one name of a line.
struct Candidate {
    name: String,
    reading: Reading,
    probe: Rule,
}

pub(crate) fn survey<'a>(
    context: &Context<'_>,
    documents: &[&'a Document],
    linters: &dyn Linters,
) -> Survey<'a> {
    let mut survey = Survey::default();
    let packages = match Packages::of(&context.repo) {
        Ok(packages) => packages,
        Err(unknown) => return Survey { problems: vec![unknown.into()], ..survey },
    };
    let read =
        |document: &&'a Document| lines::read(&context.repo, &packages, document, MAX_BANS + 1);
    let mut lines: Vec<_> = documents.iter().flat_map(read).take(MAX_BANS + 1).collect();
    if let Some(over) = lines.get(MAX_BANS) {
        let message = format!("only the first {MAX_BANS} bans in guidance were counted");
        survey.problems.push(Problem::at(&over.document.path, ProblemKind::Undetermined, message));
        lines.truncate(MAX_BANS);
    }
    let surveyor = Surveyor { context, packages: &packages, linters };
    let (mut numbers, mut candidates) = (0.., Vec::new());
    for line in &lines {
        let found = surveyor.candidates(line, &mut numbers);
        candidates.push(found.map_err(|it| survey.problems.push(it.into())).unwrap_or_default());
    }
    let probes: Vec<_> = candidates.iter().flatten().map(|candidate| &candidate.probe).collect();
    if probes.is_empty() {
        return survey;
    }
    let (findings, problems) = count::scan(context, &context.repo, &probes);
    survey.problems.extend(problems);
    for (line, candidates) in lines.iter().zip(candidates) {
        let mut ban = match surveyor.ban(line, candidates, &findings) {
            Ok(ban) if ban.guards.is_empty() => continue,
            Ok(ban) => ban,
            Err(unknown) => {
                survey.problems.push(unknown.into());
                continue;
            }
        };
        match survey.bans.iter_mut().find(|known| known.includes(&ban)) {
            Some(known) => known.repeats.push((ban.document, ban.line)),
            None => {
                ban.written = surveyor.written(line, &ban, &mut survey.problems);
                survey.bans.push(ban);
            }
        }
    }
    let growth = |ban: &Ban<'_>| ban.then().map_or(0, |then| ban.today.saturating_sub(then));
    survey.bans.sort_by_key(|ban| Reverse((growth(ban), ban.today)));
    survey.problems.extend(context.repo.history_failure().map(Problem::from));
    if let Some(limit) =
        context.repo.history_limit().filter(|_| survey.bans.iter().any(|it| it.written.is_none()))
    {
        let message =
            format!("some bans in guidance lack their count of the day they were written: {limit}");
        survey.problems.push(Problem::general(ProblemKind::LimitedHistory, message));
    }
    survey
}

struct Surveyor<'a, 'c> {
    context: &'a Context<'c>,
    packages: &'a Packages,
    linters: &'a dyn Linters,
}

impl Surveyor<'_, '_> {
    fn resolver<'s>(&'s self, line: &'s Line<'_>) -> Resolver<'s> {
        let repo = &self.context.repo;
        Resolver { repo, packages: self.packages, area: &line.area, files: line.area.files(repo) }
    }

    fn candidates(
        &self,
        line: &Line<'_>,
        numbers: &mut impl Iterator<Item = usize>,
    ) -> Answer<Vec<Candidate>> {
        let resolver = self.resolver(line);
        let mut readings = if line.ban.is_of_mocks { meaning::mocks() } else { Vec::new() };
        for written in &line.ban.names {
            let all = resolver.readings(written, &line.ban)?;
            readings.extend(all.into_iter().map(|reading| (written.clone(), reading)));
        }
        // What is linted everywhere need not be counted.
        let (mut linted, mut unlinted) = (Vec::new(), Vec::new());
        for (name, reading) in readings {
            let folders = self.linters.forbidding(&reading.thing, meaning::bare(&name).0)?;
            if !folders.iter().any(|folder| path::is_within(&line.area.folder, folder)) {
                unlinted.push((name, reading));
            } else if !line.ban.is_of_mocks {
                linted.push(name);
            }
        }
        unlinted.retain(|(name, _)| !linted.contains(name));
        let candidate = |(name, reading): (String, Reading)| {
            let probe =
                count::probe(numbers.next()?, std::slice::from_ref(&reading.thing), &line.area)?;
            Some(Candidate { name, reading, probe })
        };
        Ok(unlinted.into_iter().filter_map(candidate).collect())
    }

    fn ban<'a>(
        &self,
        line: &Line<'a>,
        candidates: Vec<Candidate>,
        findings: &[Finding],
    ) -> Answer<Ban<'a>> {
        let (repo, resolver) = (&self.context.repo, self.resolver(line));
        let found_by =
            |probe: &Rule| findings.iter().filter(|it| it.rule == probe.id).collect::<Vec<_>>();
        let mut groups: Vec<(Vec<&Candidate>, Option<String>)> = Vec::new();
        for of_name in candidates.chunk_by(|a, b| a.name == b.name) {
            let mut counted = Vec::new();
            for candidate in of_name {
                let (family, found) = (candidate.reading.thing.family, found_by(&candidate.probe));
                counted
                    .push((candidate, Uses::of(repo, &line.area, family, &[], found.into_iter())?));
            }
            for (candidate, uses) in meant(counted, line.ban.is_of_mocks) {
                let thing = &candidate.reading.thing;
                let mut files: Vec<_> = uses.counted.iter().map(|it| it.path.as_str()).collect();
                if files.is_empty() {
                    let own = resolver
                        .files
                        .iter()
                        .filter(|file| file.1 == thing.family)
                        .map(|file| file.0);
                    files = own.filter(|file| line.area.sparing(repo, file) == Ok(None)).collect();
                }
                let Some(&file) = files.get(files.len() / 2) else { continue };
                let rule = enforcers::rule_for(
                    self.context,
                    thing,
                    &uses.counted,
                    file,
                    line.area.is_in_handlers,
                );
                let is_remark = |form| matches!(form, Form::Directive | Form::Remark);
                let may_be_suppression =
                    thing.fragment.as_ref().is_some_and(|it| is_remark(it.form));
                // Suppressions show a check that a preset from outside the repository switches on.
                if rule.is_some_and(|rule| rule.status != Status::Trial)
                    || !may_be_suppression
                        && self.linters.suppressed(&uses.counted) * 2 > uses.counted.len()
                    || enforcers::is_linted(
                        self.linters,
                        thing,
                        meaning::bare(&candidate.name).0,
                        &files,
                    )?
                {
                    continue;
                }
                let on_trial = rule.map(|rule| rule.id.clone());
                let fits = |(group, trial): &&mut (Vec<&Candidate>, Option<String>)| {
                    let first = &group[0].reading.thing;
                    (first.family, first.kind, trial) == (thing.family, thing.kind, &on_trial)
                        && first.languages() == thing.languages()
                        && !group.iter().any(|it| it.reading.thing.overlaps(thing))
                        && (first.from == thing.from || thing.kind == ThingKind::Package)
                };
                match groups.iter_mut().find(fits) {
                    Some((group, _)) => group.push(candidate),
                    None => groups.push((vec![candidate], on_trial)),
                }
            }
        }
        let mut guards = Vec::new();
        for (number, (group, on_trial)) in groups.into_iter().enumerate() {
            let found = count::distinct(group.iter().flat_map(|it| found_by(&it.probe)));
            let guard = self.guard(line, &resolver, number, &group, found)?;
            guards.extend(guard.map(|guard| Guard { on_trial, ..guard }));
        }
        let text = line.document.text();
        let sentence = sentence::around(text, &line.passage, &line.name);
        let start = text[..line.name.start].rfind('\n').map_or(0, |at| at + 1).max(sentence.start);
        let end =
            text[line.name.end..].find(['\r', '\n']).map_or(text.len(), |at| line.name.end + at);
        let shown = text.get(start..end.min(sentence.end)).unwrap_or_default();
        let start = start + shown.len() - shown.trim_start().len();
        Ok(Ban {
            document: line.document,
            passage: line.passage.clone(),
            line: start..start + shown.trim().len(),
            today: count::distinct(guards.iter().flat_map(|guard| &guard.uses)).len(),
            guards,
            written: None,
            repeats: Vec::new(),
        })
    }

    fn guard(
        &self,
        line: &Line<'_>,
        resolver: &Resolver<'_>,
        number: usize,
        group: &[&Candidate],
        found: Vec<&Finding>,
    ) -> Answer<Option<Guard>> {
        let (repo, area) = (&self.context.repo, &line.area);
        let things: Vec<_> = group.iter().map(|it| it.reading.thing.clone()).collect();
        let Some(probe) = count::probe(number, &things, area) else { return Ok(None) };
        let family = things[0].family;
        let own = things.iter().filter(|thing| thing.kind == ThingKind::Own);
        let mut homes: Vec<_> = own.map(|thing| thing.from.clone()).collect();
        let mut successors = Vec::new();
        // No file is the home of a keyword.
        let is_wrapped =
            things.iter().any(|it| it.fragment.as_ref().is_none_or(|it| !it.is_sure()));
        for written in line.ban.instead.iter().filter(|_| is_wrapped) {
            let place = self.packages.place(repo, &area.folder, written);
            if let Some(file) = place.filter(|place| repo.tree.get(place).is_some()) {
                homes.push(file);
                continue;
            }
            let name = written.split('(').next().unwrap_or(written).trim_end_matches(".*");
            let name = name.trim_matches(['<', '>', '/', ' ']);
            let Some(parts) = Symbol::parts(name) else { continue };
            let Some((file, definition)) = resolver.definition(family, &parts[0])? else {
                continue;
            };
            let source = repo.tree.text_of(&file, limits::SEARCHED_CODE);
            let opening = source.slice(source.lines_around(definition.name_span.clone()));
            let fits = meaning::bare(written).0 == name
                && (definition.kind == DefinitionKind::Function) == (parts.len() == 1)
                && !opening.contains("async")
                && !opening.contains("({");
            successors.push(fits.then(|| (name.to_owned(), file.to_string())));
            homes.push(file.to_string());
        }
        // A file beside one of those that is named after the thing wraps it too.
        let wraps = |file: &&str| {
            let has = |word: &str| {
                words::of_name(path::file_name(file)).any(|it| it.eq_ignore_ascii_case(word))
            };
            homes.iter().any(|home| path::parent(home) == path::parent(file))
                && repo.is_product_code(file) == Ok(true)
                && group.iter().any(|it| words::of_name(&it.name).all(has))
        };
        // So does a module that the advice names, as `env.rs` for `env::HOME`.
        let is_advised = |file: &&str| {
            let names = |advice: &String| {
                let mut parts = advice.trim_start_matches("use ").split("::");
                advice == path::file_name(file)
                    || parts.any(|it| it.split(['.', ';', '(']).next() == Some(path::stem(file)))
            };
            is_wrapped && line.ban.instead.iter().any(names)
        };
        let files = found.iter().map(|it| it.path.as_str());
        let wrappers: Vec<_> =
            files.filter(|it| wraps(it) || is_advised(it)).map(str::to_owned).collect();
        homes.extend(wrappers);
        let uses = Uses::of(repo, area, family, &homes, found.into_iter())?;
        let (exempt, spared): (Vec<_>, Vec<_>) =
            uses.spared.into_iter().partition(|it| homes.contains(it));
        let (files, exclude) = area.as_globs(repo, family, &spared)?;
        let calls_in = |same_file: &[Finding]| {
            let source = repo.tree.text_of(&same_file[0].path, limits::SEARCHED_CODE);
            let after = |it: &Finding| source.slice(it.location.span.end..usize::MAX);
            same_file.iter().filter(|it| after(it).starts_with('(')).count()
        };
        let calls: usize = uses.counted.chunk_by(|a, b| a.path == b.path).map(calls_in).sum();
        let is_called = calls * 2 > uses.counted.len()
            || uses.counted.is_empty() && group.iter().all(|it| meaning::bare(&it.name).1);
        let mut hosts = resolver.files.iter().filter(|file| file.1 == family).map(|file| file.0);
        let is_host = |file: &&str| {
            grammar::language_of(file).is_some()
                && !homes.iter().any(|home| home == file)
                && area.sparing(repo, file) == Ok(None)
        };
        let used = uses.counted.iter().map(|it| it.path.as_str()).find(is_host);
        let Some(host) = used.or_else(|| hosts.find(is_host)).map(str::to_owned) else {
            return Ok(None);
        };
        // One call for another, with no choice to make.
        let is_swap = is_called
            && calls == uses.counted.len()
            && line.ban.names.len() == 1
            && successors.len() == 1;
        Ok(Some(Guard {
            names: group.iter().map(|it| it.name.clone()).collect(),
            things,
            table: probe.table.clone(),
            matcher: probe.definition.matcher(),
            files,
            exclude,
            exempt,
            uses: uses.counted,
            host,
            is_called,
            is_in_handlers: area.is_in_handlers,
            advice: line.ban.instead.first().cloned(),
            successor: successors.pop().flatten().filter(|_| is_swap && probe.table == "symbol"),
            on_trial: None,
            probe,
            homes,
        }))
    }

    fn written(
        &self,
        line: &Line<'_>,
        ban: &Ban<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<(Commit, Option<usize>)> {
        let (context, text) = (self.context, line.document.text().get(ban.line.clone())?);
        let mention = Mention { document: &line.document.path, name: text, line: text };
        let commit = context.repo.history().first_written(context.gate.options.cache, mention)?;
        let count = self.count_in(&commit, line, ban).map_err(|it| problems.push(it.into()));
        Some((commit, count.ok().flatten()))
    }

    /// `None` if the code was elsewhere then, or some of it cannot be read.
    fn count_in(&self, commit: &Commit, line: &Line<'_>, ban: &Ban<'_>) -> Answer<Option<usize>> {
        let (context, now) = (self.context, self.context.tree);
        let Some((git, _)) = now.history() else { return Ok(None) };
        let mut tree = Tree::commit(git, &commit.id)?;
        if now.folder().is_some() {
            let mut changed = git.possibly_changed(&commit.id)?;
            changed.sort();
            tree = tree.borrowing(now, &changed);
        }
        let repo = Repo::new(&tree, context.gate.options.cache);
        let mut things = ban.guards.iter().flat_map(|guard| &guard.things);
        if line.area.files(&repo).is_empty()
            || things.any(|it| it.kind == ThingKind::Own && tree.get(&it.from).is_none())
        {
            return Ok(None);
        }
        let probes: Vec<_> = ban.guards.iter().map(|guard| &guard.probe).collect();
        let (findings, problems) = count::scan(context, &repo, &probes);
        let mut all = Vec::new();
        for guard in &ban.guards {
            let found = findings.iter().filter(|finding| finding.rule == guard.probe.id);
            all.extend(
                Uses::of(&repo, &line.area, guard.things[0].family, &guard.homes, found)?.counted,
            );
        }
        Ok((!problems.iter().any(|it| it.kind.fails_run())).then(|| count::distinct(&all).len()))
    }
}

/// Of the readings of one name, those that it stands for. None if the code uses two unrelated ones.
fn meant(mut all: Vec<(&Candidate, Uses)>, takes_all: bool) -> Vec<(&Candidate, Uses)> {
    let is_used = all.iter().any(|(_, uses)| !uses.counted.is_empty());
    all.retain(|(it, uses)| if is_used { !uses.counted.is_empty() } else { it.reading.is_sure });
    if takes_all || all.iter().all(|(it, _)| it.reading.thing.kind == ThingKind::BuiltIn) {
        return all;
    }
    let roots: BTreeSet<_> = all
        .iter()
        .map(|(it, _)| (it.reading.thing.family as u8, it.reading.thing.root()))
        .collect();
    let kept = usize::from(roots.len() == 1);
    all.sort_by_key(|(_, uses)| Reverse(uses.files()));
    all.truncate(kept);
    all
}
