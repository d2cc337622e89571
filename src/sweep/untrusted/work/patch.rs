//! An agent's patch beside its task: both versions of each file, and where the findings lay.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use lazy_regex::{regex, regex_is_match};
use serde_json::Value;
use similar::{Algorithm, DiffTag};

use super::advice::Advice;
use super::version::{Token, Version};
use crate::finding::Finding;
use crate::parse::directive;
use crate::parse::regions::{Dialect, Region};
use crate::repo::Repo;
use crate::repo::role::RoleKind;
use crate::repo::symbols::Definition;
use crate::rule::Rule;
use crate::source::words::is_listed;
use crate::source::{RelPath, Span, holds, path};
use crate::sweep::patcher::Files;
use crate::sweep::untrusted::Judge;

/// The keys of a matcher whose values are not the flagged code.
const UNSPELT_KEYS: &str = "language in within kind field stopBy selector strictness matches inside \
    follows precedes transform rewriters";

pub(super) struct Patch<'a> {
    pub(super) rule: &'a Rule,
    pub(super) findings: &'a [Finding],
    pub(super) files: Vec<Edited<'a>>,
    /// The words of the rule's matcher.
    pub(super) spelt: HashSet<String>,
    /// Those of the matcher's exceptions.
    pub(super) excepted: HashSet<String>,
    /// The kind of node that the matcher names, if it asks nothing else.
    pub(super) banned_kind: String,
    /// The matcher asks about the code around a match.
    pub(super) looks_around: bool,
    /// The matcher asks what a match lies in.
    pub(super) is_about_place: bool,
    /// The kinds of node that it objects to around a match.
    pub(super) banned_places: Vec<String>,
    /// The matcher asks for a body that is empty, or the message complains of one.
    pub(super) spells_emptiness: bool,
    pub(super) advice: Advice,
}

pub(super) struct Edited<'a> {
    pub(super) path: &'a RelPath,
    pub(super) old: Version,
    pub(super) new: Version,
    pub(super) is_new: bool,
    pub(super) is_test: bool,
    pub(super) is_prose: bool,
    pub(super) sites: Vec<Site>,
    /// Each run of changed lines, in the old text and in the new.
    pub(super) hunks: Vec<(Span, Span)>,
    /// In the old text, the functions whose calls of the repaired code have changed.
    pub(super) callers: Vec<Span>,
    /// Code that the rule would flag, in a place that may have it: in the old text and in the new.
    pub(super) housed: [Vec<Span>; 2],
}

/// A finding's place in the old text.
pub(super) struct Site {
    pub(super) span: Span,
    /// The statement, the comment or the passage, which may be written anew.
    pub(super) zone: Span,
    /// The function around that.
    pub(super) holder: Span,
    /// The definition whose name is flagged.
    pub(super) subject: Option<Definition>,
    pub(super) region: Region,
    /// It is a comment that silences a tool. Its zone takes in the code that it is about.
    pub(super) is_directive: bool,
}

impl<'a> Patch<'a> {
    pub(super) fn read(
        judge: &Judge<'_>,
        [before, after]: [&Repo<'_>; 2],
        rule: &'a Rule,
        findings: &'a [Finding],
        files: &'a Files,
    ) -> Result<Self, String> {
        let (limits, mut edited) = (&judge.repairer.gate.set.settings.limits, Vec::new());
        for (path, file) in files {
            if path::extension(path) == Some("ipynb") {
                return Err(format!("{path} is a notebook, in which no work is proved"));
            }
            let entry = judge.entry(path);
            let old = Version::read(&entry, &file.old, limits)?;
            let new = Version::read(&entry, file.new.as_deref().unwrap_or_default(), limits)?;
            let is_prose =
                matches!(Dialect::of(path), Some(Dialect::Markdown | Dialect::PlainText));
            let own = findings.iter().filter(|finding| finding.path == *path);
            edited.push(Edited {
                path,
                is_new: before.tree.get(path).is_none(),
                is_test: after.role(path).is_ok_and(|role| role.kind == RoleKind::Test),
                is_prose,
                sites: own.map(|finding| Site::of(rule, finding, &old, is_prose)).collect(),
                hunks: hunks(old.source.text(), new.source.text()),
                callers: Vec::new(),
                housed: Default::default(),
                old,
                new,
            });
        }
        let matcher = if rule.table == "builtin" { Value::Null } else { rule.definition.matcher() };
        let (mut spelt, mut excepted) = (HashSet::new(), HashSet::new());
        add_words(&matcher, "", &mut spelt, &mut excepted);
        // A regex such as `Print` or `Fatalf?` spells only a part of the name that it flags.
        for file in edited.iter().filter(|_| matcher.to_string().contains(r#""regex":"#)) {
            let code =
                file.sites.iter().flat_map(|site| file.old.within(&site.span).iter().take(4));
            for name in code.filter(|it| it.is_name() && file.old.is_member(it)) {
                let is_part = |word: &String| {
                    word.len() > 3
                        && (name.text.starts_with(word)
                            || word.strip_suffix(|_| true) == Some(&name.text))
                };
                if spelt.iter().any(is_part) {
                    spelt.insert(name.text.clone());
                }
            }
        }
        let (advice, text) = (Advice::of(rule, &spelt, limits), matcher.to_string());
        let only = matcher["rule"].as_object().filter(|keys| keys.len() == 1);
        Ok(Self {
            banned_kind: only
                .and_then(|keys| keys.get("kind")?.as_str())
                .unwrap_or_default()
                .to_owned(),
            looks_around: regex_is_match!(r#""(?:inside|follows|precedes|not|unless\w*)":"#, &text),
            is_about_place: text.contains(r#""inside":"#),
            banned_places: places(&matcher["rule"]),
            spells_emptiness: advice.wishes.body
                || regex_is_match!(r"\{(?:\s|\\+s[*+])*\\*\}|\bpass(?:\b|_statement)", &text),
            rule,
            findings,
            files: edited,
            spelt,
            excepted,
            advice,
        })
    }

    pub(super) fn is_about_garbage(&self) -> bool {
        self.rule.file.is_of_garbage()
    }

    pub(super) fn sites(&self) -> impl Iterator<Item = (&Edited<'a>, &Site)> {
        self.files.iter().flat_map(|file| file.sites.iter().map(move |site| (file, site)))
    }
}

impl Edited<'_> {
    /// `why` goes on from "this line".
    pub(super) fn refuse_old<T>(&self, offset: usize, why: &str) -> Result<T, String> {
        Err(format!("the old line {} of {} {why}", self.old.line(offset), self.path))
    }

    pub(super) fn refuse_new<T>(&self, offset: usize, why: &str) -> Result<T, String> {
        Err(format!("line {} of {} {why}", self.new.line(offset), self.path))
    }

    /// The old lines of `span`, widened to the changes that touch them, and the new ones in their place.
    pub(super) fn counterpart(&self, span: &Span) -> (Span, Span) {
        let lines = self.old.source.lines_around(span.clone());
        let mut old = lines.start..(lines.end + 1).min(self.old.source.text().len());
        let (mut start, mut end) = (old.start, old.end);
        for (from, to) in &self.hunks {
            if from.end < old.start {
                start = to.end + (old.start - from.end);
            } else if from.start <= old.start {
                (old.start, start) = (from.start, to.start);
            }
            if from.start <= old.end {
                old.end = old.end.max(from.end);
                end = to.end + (old.end - from.end);
            }
        }
        (old, start..end)
    }

    /// The new text of its callers.
    pub(super) fn new_callers(&self) -> Vec<Span> {
        self.callers.iter().map(|it| self.counterpart(it).1).collect()
    }

    /// The names that the import at `site` brings, if it is one.
    pub(super) fn imported_at(&self, site: &Site) -> Vec<&str> {
        let at = site.span.start;
        let own = self.old.bindings.iter().filter(move |it| it.statement.contains(&at));
        own.filter(|_| site.region != Region::Comment)
            .filter_map(|it| Some(it.local.as_ref()?.text.as_str()))
            .collect()
    }

    /// The definitions that the old text lacks.
    pub(super) fn fresh(&self) -> impl Iterator<Item = &Definition> {
        let is_old = |new: &Definition| {
            self.old.definitions.iter().any(|old| old.name == new.name && old.scope == new.scope)
        };
        self.new.definitions.iter().filter(move |new| !is_old(new))
    }
}

impl Site {
    fn of(rule: &Rule, finding: &Finding, old: &Version, is_prose: bool) -> Self {
        let span = old.source.clamp(finding.location.span.clone());
        let token = old.tokens.iter().rfind(|token| token.start <= span.start);
        let region = token.map_or(Region::Code, |token| token.region);
        let is_named = |it: &&Definition| !span.is_empty() && holds(&it.name_span, &span);
        let subject = old.definitions.iter().find(is_named).cloned();
        let zone = match &subject {
            _ if span == (0..0) => 0..0,
            Some(subject) if rule.file.is_of_garbage() => subject.span.clone(),
            _ if region == Region::Comment => {
                let start = token.map_or(span.start, |token| token.start);
                let run = old.within(&(start..usize::MAX)).iter().take_while(|it| it.is_comment());
                let end = run.last().map_or(span.end, |last| last.start + last.text.len());
                old.with_remarks(&(start..end))
            }
            _ if old.is_code => old.statement_around(&span),
            _ if is_prose => old.passage_around(&span),
            _ => old.source.lines_around(span.clone()),
        };
        let silenced = token.filter(|it| it.is_comment() && directive::addresses_a_tool(&it.text));
        let silenced =
            silenced.filter(|_| old.is_code && rule.table != "builtin").and_then(|comment| {
                let line = old.source.lines_around(comment.start..comment.start);
                let code =
                    old.within(&(line.start..usize::MAX)).iter().find(|it| !it.is_comment())?;
                Some(old.statement_around(&code.span()))
            });
        let zone = silenced
            .as_ref()
            .map_or(zone.clone(), |code| code.start.min(zone.start)..code.end.max(zone.end));
        let holder = match old.is_code && region != Region::Comment && !zone.is_empty() {
            true => old.holder_of(&span),
            false => zone.clone(),
        };
        Self { span, zone, holder, subject, region, is_directive: silenced.is_some() }
    }
}

/// How often each text occurs.
pub(super) fn tally<'t>(tokens: impl IntoIterator<Item = &'t Token>) -> HashMap<&'t str, usize> {
    let mut counts = HashMap::new();
    tokens.into_iter().for_each(|token| *counts.entry(token.text.as_str()).or_insert(0) += 1);
    counts
}

/// Those of `items` that `others` does not make up for, one by one. Both come with their keys.
pub(super) fn surplus<K: Eq + std::hash::Hash, T>(
    items: impl IntoIterator<Item = (K, T)>,
    others: impl IntoIterator<Item = K>,
) -> Vec<T> {
    let mut left = HashMap::new();
    others.into_iter().for_each(|key| *left.entry(key).or_insert(0_usize) += 1);
    let unmatched = items.into_iter().filter(|(key, _)| {
        left.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    });
    unmatched.map(|(_, item)| item).collect()
}

fn hunks(old: &str, new: &str) -> Vec<(Span, Span)> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let [old_starts, new_starts] = [&old, &new].map(|lines| {
        let ends = lines.iter().scan(0, |at, line| {
            *at += line.len();
            Some(*at)
        });
        std::iter::once(0).chain(ends).collect::<Vec<usize>>()
    });
    let mut hunks: Vec<(Span, Span)> = Vec::new();
    // An operation's index on the side that it leaves alone is not to be relied on.
    let (mut old_line, mut new_line) = (0, 0);
    for op in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let advance = |line: &mut usize, starts: &[usize], lines: Range<usize>| {
            *line += lines.len();
            starts[*line - lines.len()]..starts[*line]
        };
        let from = advance(&mut old_line, &old_starts, op.old_range());
        let to = advance(&mut new_line, &new_starts, op.new_range());
        match hunks.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.0.end == from.start => (last.0.end, last.1.end) = (from.end, to.end),
            _ => hunks.push((from, to)),
        }
    }
    hunks
}

/// The kinds that a matcher's `rule` names under `inside`, other than as an exception.
fn places(rule: &Value) -> Vec<String> {
    let parts = |of: &Value| -> Vec<Value> {
        ["all", "any"].iter().filter_map(|key| of[key].as_array()).flatten().cloned().collect()
    };
    let around = std::iter::once(rule["inside"].clone()).chain(parts(&rule["inside"]));
    let kinds = around.filter_map(|it| it["kind"].as_str().map(str::to_owned));
    kinds.chain(parts(rule).iter().flat_map(places)).collect()
}

/// Sorts the words of a matcher's `value`, which stands at `key`. Escapes, classes and captures are none.
fn add_words(
    value: &Value,
    key: &str,
    spelt: &mut HashSet<String>,
    excepted: &mut HashSet<String>,
) {
    match value {
        _ if is_listed(UNSPELT_KEYS, key) => {}
        _ if key == "not" || key.starts_with("unless") => {
            add_words(value, "", excepted, &mut HashSet::new());
        }
        Value::String(text) => {
            let words = match key {
                "regex" => regex!(r"\\.|\[(?:\\.|[^\]])*\]|\(\?P?<?\w+|\{[0-9,]+\}|(\w+)"),
                "query" => regex!(r"\\.|[(@#][\w.-]+|\w+:|(\w+)"),
                _ => regex!(r"\\.|\$+[A-Z_0-9]+|(\w+)"),
            };
            let found = words.captures_iter(text);
            spelt.extend(found.filter_map(|groups| Some(groups.get(1)?.as_str().to_owned())));
        }
        Value::Array(items) => items.iter().for_each(|item| add_words(item, key, spelt, excepted)),
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| add_words(member, key, spelt, excepted));
        }
        _ => {}
    }
}
