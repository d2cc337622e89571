//! Runs the rules that look at one file at a time: cache, then prefilter, then matchers.

use std::sync::OnceLock;
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::EnumCount as _;

use super::links::{Links, Premises};
use super::located::Located;
use super::stats::Meter;
use super::{Scan, Tally};
use crate::finding::Finding;
use crate::matcher::prefilter::{self, Filter, Found, Prefilter};
use crate::matcher::{CheckError, File, FileMatcher, Hit, Matcher, Replacement, fit};
use crate::parse::embedded::{Flaw, Host};
use crate::parse::grammar::{self, LANGUAGES, Language};
use crate::repo::names::Interface;
use crate::rule::Rule;
use crate::store::CacheKey;
use crate::tree::{Entry, Kind, ReadError};

pub(super) fn run(scan: &Scan<'_>, rules: &[&Rule], tally: &mut Tally) {
    let rules = rules.iter().filter_map(|rule| match &rule.matcher {
        Matcher::PerFile(matcher) => Some((*rule, matcher.as_ref())),
        Matcher::WholeTree(_) | Matcher::Review(_) => None,
    });
    let rules: Vec<_> = rules.collect();
    let pass = Pass {
        scan,
        links: Links::new(scan, rules.iter().map(|(rule, _)| *rule)),
        prefilters: (0..=LANGUAGES.len() + Host::COUNT).map(|_| OnceLock::new()).collect(),
        meter: Meter::new(rules.len()),
        rules,
    };
    let check = |(index, entry): (usize, &&Entry)| {
        let checked = pass.check(entry);
        (scan.options.progress)(scan.entries.len());
        Some((index, checked?))
    };
    // Small batches, since one large file can cost as much as a thousand others.
    let checked: Vec<_> =
        scan.entries.par_iter().enumerate().with_max_len(16).filter_map(check).collect();
    for (index, checked) in checked {
        tally.in_scope.push(index);
        match checked {
            Checked::Binary => tally.binary += 1,
            Checked::Text(findings) => tally.findings.extend(findings),
        }
    }
    tally.stats.followed_names = pass.links.was_used();
    pass.meter.add_to(&mut tally.stats, pass.rules.iter().map(|(rule, _)| rule.id.as_str()));
}

struct Pass<'a> {
    scan: &'a Scan<'a>,
    rules: Vec<(&'a Rule, &'a dyn FileMatcher)>,
    links: Links<'a>,
    /// One for each language, for each host and for other files, each built when its first file is met.
    prefilters: Vec<OnceLock<Prefilter>>,
    meter: Meter,
}

enum Checked {
    Binary,
    Text(Vec<Finding>),
}

/// What the rules in scope made of one file.
#[derive(Default, Serialize, Deserialize)]
struct Verdict {
    /// Each with its rule's position among the rules in scope.
    found: Vec<(usize, Located, Premises)>,
    /// Kept where a premise needs it.
    interface: Option<Interface>,
    refusals: Vec<CheckError>,
}

/// Leads from an unchanged file's state to its verdict, so that the file need not be read.
#[derive(Serialize, Deserialize)]
struct Shortcut {
    verdict: CacheKey,
    size: usize,
    is_addressed: bool,
}

impl Pass<'_> {
    /// `None` when the file is out of scope, or could not be read.
    fn check(&self, entry: &Entry) -> Option<Checked> {
        let Scan { shared, options, .. } = self.scan;
        if entry.kind == Kind::Nested || !self.scan.is_wanted(entry) {
            return None;
        }
        let is_in_focus = self.scan.is_in_focus(entry);
        let in_scope: Vec<_> = (0..self.rules.len())
            .filter(|&index| is_in_focus || self.links.concern(index, entry))
            .filter(|&index| self.scan.in_scope(self.rules[index].0, entry))
            .collect();
        if in_scope.is_empty() {
            return None;
        }
        if !entry.is_file() {
            self.scan.explain_unread(entry);
            return None;
        }
        let recipe = in_scope
            .iter()
            .fold(0_u128, |sum, &index| sum.wrapping_add(self.links.digest(index)))
            .to_be_bytes();
        // The reference path must not be answered from the fast path's results.
        let is_cached = shared.repo.cache.is_on() && !options.exhaustive;
        // Taken before the file is read, so that a write in between can only make it useless.
        let mark = is_cached.then(|| shared.repo.tree.mark(entry)).flatten();
        let shortcut =
            mark.and_then(|mark| shared.key(&[b"mark", &recipe[..]].concat(), entry, &mark));
        if let Some(verdict) = shortcut.and_then(|key| self.recall_unread(key, entry)) {
            return Some(self.deliver(entry, &in_scope, verdict));
        }
        let bytes = match shared.bytes(entry) {
            Ok(bytes) => bytes,
            Err(ReadError::Binary) => {
                if in_scope.iter().any(|&index| self.rules[index].0.scope.singles_out(&entry.path))
                {
                    shared.problem(CheckError::looks_binary().at(&entry.path));
                }
                return Some(Checked::Binary);
            }
            Err(_) => return Some(Checked::Text(Vec::new())),
        };
        self.meter.read(bytes.len());
        let key = shared.key(&recipe, entry, &bytes).filter(|_| is_cached);
        if let Some((shortcut, verdict)) = shortcut.zip(key) {
            let is_addressed = shared.is_addressed(&entry.path);
            shared.repo.cache.put(shortcut, &Shortcut { verdict, size: bytes.len(), is_addressed });
        }
        let recalled = key
            .and_then(|key| shared.repo.cache.get::<Verdict>(key))
            .inspect(|_| self.meter.recalled());
        let verdict = recalled.unwrap_or_else(|| {
            let source = entry.decode(bytes).unwrap_or_default();
            let file = File::new(entry, &source, &shared.limits);
            let verdict = CheckError::on_panic(|| Ok(self.judge(&file, &in_scope))).unwrap_or_else(
                |refusal| Verdict { refusals: vec![refusal], ..Verdict::default() },
            );
            // A time-out may not recur.
            if let Some(key) =
                key.filter(|_| verdict.refusals.iter().all(|refusal| !refusal.kind.fails_run()))
            {
                shared.repo.cache.put(key, &verdict);
            }
            verdict
        });
        Some(self.deliver(entry, &in_scope, verdict))
    }

    fn recall_unread(&self, shortcut: CacheKey, entry: &Entry) -> Option<Verdict> {
        let shared = self.scan.shared;
        let Shortcut { verdict, size, is_addressed } = shared.repo.cache.get(shortcut)?;
        let verdict = shared
            .repo
            .cache
            .get(verdict)
            .filter(|_| size as u64 <= shared.limits.max_file_size)?;
        if is_addressed {
            shared.address(&entry.path);
        }
        self.meter.read(size);
        self.meter.recalled();
        Some(verdict)
    }

    fn deliver(&self, entry: &Entry, in_scope: &[usize], verdict: Verdict) -> Checked {
        let shared = self.scan.shared;
        verdict.refusals.into_iter().for_each(|refusal| shared.problem(refusal.at(&entry.path)));
        let mut holds = self.links.judge(entry, verdict.interface);
        let mut last = None;
        let finding = |(position, located, premises): (usize, Located, Premises)| {
            let index = *in_scope.get(position)?;
            let group = Some((position, premises.group));
            (last != group && holds(index, &premises)).then(|| {
                last = group;
                located.into_finding(self.rules[index].0, &entry.path)
            })
        };
        Checked::Text(verdict.found.into_iter().filter_map(finding).collect())
    }

    fn judge(&self, file: &File<'_>, in_scope: &[usize]) -> Verdict {
        let mut verdict = Verdict::default();
        let mut rules: Vec<_> = in_scope.iter().copied().enumerate().collect();
        let reads_cells = |rule: &mut (usize, usize)| {
            file.is_saved_notebook() && self.rules[rule.1].1.reads_code()
        };
        let of_cells: Vec<_> = rules.extract_if(.., reads_cells).collect();
        self.run_rules(file, &rules, &mut verdict);
        if !of_cells.is_empty() {
            let read = file.with_code(|cells| {
                self.run_rules(cells, &of_cells, &mut verdict);
                Ok(())
            });
            let is_at_stake =
                |&(_, index): &(usize, usize)| may_read_kernel(self.rules[index].1, file);
            verdict.refusals.extend(read.err().filter(|_| of_cells.iter().any(is_at_stake)));
        }
        verdict
    }

    /// `rules` holds each rule's position among those in scope, and its index.
    fn run_rules(&self, file: &File<'_>, rules: &[(usize, usize)], verdict: &mut Verdict) {
        if rules.is_empty() {
            return;
        }
        let exhaustive = self.scan.options.exhaustive;
        let mut found = self.prefilter(file).search(file.text());
        found.ruled_out = self.skim(file, rules, &found).unwrap_or_default();
        let mut first_flaw: Option<&Flaw> = None;
        let mut matched = Vec::new();
        for &(position, index) in rules {
            let (rule, matcher) = self.rules[index];
            let sightings = found.sightings(index, exhaustive);
            let may_match = sightings.file_may_match();
            if !may_match && !exhaustive {
                continue;
            }
            let (started, parse_time) = (Instant::now(), file.parse_time());
            let hits = CheckError::on_panic(|| {
                let hits =
                    self.links.premises(index, matcher, file, matcher.run(file, &sightings)?)?;
                if verdict.interface.is_none() && hits.iter().any(|hit| !hit.1.is_empty()) {
                    verdict.interface = Some(file.names()?.interface.clone());
                }
                let count = hits.len();
                let replace = |(mut hit, premises): (Hit, Premises)| {
                    file.may_go_on(count)?;
                    hit.replacement = rule.repair.replace.as_ref().map(|template| {
                        let plain = || Ok(Replacement::plain(template, file.source, &hit));
                        matcher.replace(file, &hit, template).unwrap_or_else(plain)
                    });
                    Ok((hit, premises))
                };
                hits.into_iter().map(replace).collect::<Result<Vec<_>, _>>()
            });
            match hits {
                Ok(hits) => matched.push((position, rule, hits)),
                Err(refusal) => verdict.refusals.push(refusal),
            }
            // Without the text that a rule needs, a syntax error can hide nothing from it.
            let flaw = may_match.then(|| sightings.first_near(file.flaws())).flatten();
            first_flaw = first_flaw.into_iter().chain(flaw).min_by_key(|flaw| flaw.offset);
            let used_syntax = file.take_syntax_used();
            let own_time = started.elapsed().saturating_sub(file.parse_time() - parse_time);
            self.meter.ran(
                index,
                own_time,
                used_syntax.then_some(file.text().len()),
                sightings.needs_nothing(),
            );
        }
        let first_flaw = first_flaw.or(file.doubted_tokens());
        verdict.refusals.extend(first_flaw.map(|flaw| file.explain(flaw)));
        if file.is_parsed() {
            self.meter.parsed(file.text().len(), file.parse_time());
        }
        // Last, so that trying a repair never takes the time that a rule needs.
        for (position, rule, mut hits) in matched {
            let located = CheckError::on_panic(|| {
                fit::settle(
                    file,
                    self.scan.options.are_excerpts,
                    hits.iter_mut().map(|(hit, _)| hit),
                );
                let locate =
                    |(hit, premises)| (position, Located::in_file(rule, file, hit), premises);
                verdict.found.extend(hits.into_iter().map(locate));
                Ok(())
            });
            verdict.refusals.extend(located.err());
        }
    }

    /// The rules that would have `file` parsed, if its skeleton shows that none of them can match.
    fn skim(
        &self,
        file: &File<'_>,
        rules: &[(usize, usize)],
        found: &Found<'_>,
    ) -> Option<Vec<usize>> {
        let language = file.language().filter(|_| file.host().is_none())?;
        let mut shapes = Vec::new();
        for &(_, index) in rules {
            let matcher = self.rules[index].1;
            let shape = matcher.shape(language);
            let may_parse = shape.is_some() || matcher.reads_code();
            if may_parse && found.sightings(index, false).file_may_match() {
                shapes.push((index, shape?));
            }
        }
        if shapes.is_empty() {
            return None;
        }
        self.meter.skimmed(prefilter::skim(file, found, &shapes)?);
        Some(shapes.iter().map(|rule| rule.0).collect())
    }

    fn prefilter(&self, file: &File<'_>) -> &Prefilter {
        let slot = match file.host().filter(|_| !file.is_saved_notebook()) {
            Some(host) => LANGUAGES.len() + 1 + host as usize,
            None => LANGUAGES
                .iter()
                .position(|row| Some(row.2) == file.language())
                .unwrap_or(LANGUAGES.len()),
        };
        let filter = |(index, (_, matcher)): (usize, &(&Rule, &dyn FileMatcher))| {
            let of = |language| matcher.filter_with(language, &self.links.needs(index, language));
            let derive = || match file.languages() {
                [] => of(None),
                languages => Filter::any(languages.iter().map(|&language| of(Some(language)))),
            };
            CheckError::on_panic(|| Ok(derive())).unwrap_or_default()
        };
        self.prefilters[slot]
            .get_or_init(|| Prefilter::new(self.rules.iter().enumerate().map(filter)))
    }
}

/// Whether a broken notebook may be in a language that `matcher` reads: Python, or one that it names.
fn may_read_kernel(matcher: &dyn FileMatcher, file: &File<'_>) -> bool {
    Host::Notebook.languages().iter().any(|&language| {
        matcher.reads(&format!("cell.{}", grammar::extension_of(language)))
            && (language == Language::Python
                || file.text().contains(&format!("\"{}\"", grammar::name_of(language))))
    })
}
