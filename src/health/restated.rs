//! Guidance that says no more than a rule, or the owner of a retired one, enforces.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::context::Context;
use super::review::{Review, RuleHit};
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::claims::{Passage, Shape};
use crate::guidance::{AiLayer, Document};
use crate::matcher::Hit;
use crate::prose::{self, ban};
use crate::repo::Answer;
use crate::rule::{Rule, SourceFile, Status, Successor};
use crate::scan::Snippets;
use crate::source::{Globs, Source, Span, path};

pub(crate) const CHECK: &str = "restated";

const MAX_WORDS: usize = 40;

pub(crate) fn review(context: &Context<'_>) -> Review {
    let rules: Vec<_> = context.set.rules.iter().filter(|rule| is_enforced(rule)).collect();
    if rules.is_empty() {
        return Review::default();
    }
    let settings = &context.set.settings;
    let own_layer = OnceCell::new();
    let read = || AiLayer::of(context.tree, &settings.guidance, settings.limits.max_file_size);
    let layer = context.outcome.ai_layer.as_ref().unwrap_or_else(|| own_layer.get_or_init(read));
    context.tree.note_all(&layer.reads);
    let documents = context.standing_guidance(layer);
    if documents.is_empty() {
        return Review::default();
    }
    let rules: Vec<_> = rules.into_iter().map(|rule| (rule, vocabulary(rule))).collect();
    let mut by_word: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, vocabulary)) in rules.iter().enumerate() {
        vocabulary.iter().for_each(|word| by_word.entry(word).or_default().push(index));
    }
    let mut review = Review::default();
    for document in documents {
        let passages = &document.claims().passages;
        for (index, passage) in passages.iter().enumerate() {
            let introduces = passages.get(index + 1).is_some_and(|next| next.lead == Some(index));
            let Some(claim) = Claim::read(document.text(), passage).filter(|_| !introduces) else {
                continue;
            };
            let holders = claim
                .telling
                .iter()
                .map(|word| by_word.get(word.as_str()).map_or(&[][..], Vec::as_slice));
            let fewest = holders.min_by_key(|holders| holders.len()).unwrap_or_default();
            let mut candidates = fewest.iter().map(|&at| &rules[at]);
            let found = candidates.find(|(rule, vocabulary)| {
                claim.telling.iter().all(|word| vocabulary.contains(word))
                    && claim.is_what(context, rule)
                    && reaches_as_far(context, rule, document).unwrap_or_else(|unknown| {
                        review.problems.push(unknown.into());
                        false
                    })
            });
            review.hits.extend(found.map(|(rule, _)| hit_on(document, passage, rule)));
        }
    }
    review
}

fn is_enforced(rule: &Rule) -> bool {
    let has_owner = rule.tombstone().is_some_and(|record| {
        record.was == Status::Active && !matches!(record.successor, Successor::Obsolete(_))
    });
    (rule.status == Status::Active || has_owner)
        && rule.severity > Severity::Note
        && rule.table != "builtin"
}

/// Every word that the rule's file uses, its examples included.
fn vocabulary(rule: &Rule) -> HashSet<String> {
    let text = rule.file.source.text().replace("\\b", " ").replace("\\n", " ");
    prose::words(&text).collect()
}

/// A short passage that may be no more than a ban.
struct Claim<'a> {
    /// All its words, outside and inside code.
    words: Vec<String>,
    /// Those that a rule must know for it to add nothing.
    telling: BTreeSet<String>,
    /// The code that it forbids.
    banned: Vec<&'a str>,
}

impl<'a> Claim<'a> {
    fn read(text: &'a str, passage: &Passage) -> Option<Self> {
        let whole = text.get(passage.span.clone()).filter(|_| passage.shape == Shape::Prose)?;
        let words: Vec<_> = prose::words(whole).take(MAX_WORDS + 1).collect();
        if words.len() > MAX_WORDS || whole.trim_end().ends_with(':') {
            return None;
        }
        let starts =
            std::iter::once(passage.span.start).chain(passage.code.iter().map(|code| code.end));
        let leads = starts.zip(&passage.code).map(|(start, code)| text.get(start..code.start));
        let is_banned = ban::forbidden_code(leads.collect::<Option<Vec<_>>>()?);
        let banned = passage.code.iter().zip(is_banned).filter(|(_, is_banned)| *is_banned);
        let banned = banned.filter_map(|(code, _)| text.get(code.clone())).collect();
        let is_telling = |word: &&String| ban::adds_to_a_ban(word);
        Some(Self { telling: words.iter().filter(is_telling).cloned().collect(), words, banned })
    }

    /// Whether it is the rule's own message, or bans only what the rule flags.
    fn is_what(&self, context: &Context<'_>, rule: &Rule) -> bool {
        if self.banned.is_empty() {
            return self.words.len() >= 4
                && prose::words(&rule.message.summary()).eq(self.words.iter().cloned());
        }
        let examples =
            rule.examples.iter().find_map(|example| Some(example.input.files.first()?.0.clone()));
        let Some(path) = examples.or_else(|| rule.matcher.check().example_path()) else {
            return false;
        };
        let is_flagged = |code: String| {
            let found = Snippets::new([(&path, code)]).findings(context.set, rule);
            found.iter().any(|finding| finding.location.span != (0..0))
        };
        // Prose names a call, a method or a cast by a part of it.
        self.banned.iter().all(|code| {
            let (whole, name) =
                (code.replace("...", "x").replace('…', "x"), code.trim_end_matches("()"));
            let forms = [
                format!("{name}(x)"),
                format!("{name}()"),
                format!("x.{}()", name.trim_start_matches('.')),
                format!("x {whole}"),
            ];
            is_flagged(whole.clone())
                || forms.into_iter().any(|form| is_flagged(format!("{form};")))
        })
    }
}

/// Whether the rule holds in the product code that the document speaks for. Files at its top are
/// mostly settings.
fn reaches_as_far(context: &Context<'_>, rule: &Rule, document: &Document) -> Answer<bool> {
    let base = &document.role().base;
    let globs = Globs::new(document.globs().iter().map(|glob| &glob.0)).unwrap_or_default();
    let files = context.tree.below(base).iter().map(|entry| entry.path.as_str());
    let files = files.filter(|file| {
        rule.matcher.check().reads(file) && (globs.is_empty() || globs.is_match(file))
    });
    let (inside, outside): (Vec<_>, Vec<_>) = files.partition(|file| rule.scope.names(file));
    let kinds: HashSet<_> = inside.iter().map(|file| path::extension(file)).collect();
    let is_alike = |file: &&str| {
        kinds.contains(&path::extension(file))
            && path::parent(file) != base
            && !context.set.settings.exclude.is_match(file)
    };
    for file in outside.into_iter().filter(is_alike) {
        if context.repo.is_product_code(file)? {
            return Ok(false);
        }
    }
    Ok(!inside.is_empty())
}

fn hit_on(document: &Document, passage: &Passage, rule: &Rule) -> RuleHit {
    let source = Source::new(document.text());
    let lines = source.lines_around(passage.span.clone());
    let (first, last) = (source.position(lines.start).line, source.position(lines.end).line);
    let location =
        if first == last { format!("Line {first}") } else { format!("Lines {first} to {last}") };
    let enforcer = match rule.tombstone().filter(|_| rule.status == Status::Retired) {
        Some(record) => format!("{}, the owner of `{}`,", record.successor.describe(), rule.id),
        None => format!("`{}`", rule.id),
    };
    let hit = Hit {
        message: Some(format!("This only repeats what {enforcer} enforces. {location} could go.")),
        evidence: vec![Evidence {
            message: format!("`{}` says: {}", rule.id, rule.message.summary()),
            path: rule.file.path.as_ref().map(ToString::to_string),
            line: None,
        }],
        repair: removable(&source, passage, lines)
            .map(|span| (Safety::Review, vec![(span, String::new())])),
        ..Hit::at(passage.span.clone())
    };
    let path = document.path.clone();
    let file = SourceFile {
        name: path.to_string(),
        path: Some(path),
        is_built_in: false,
        source: source.into(),
    };
    RuleHit::in_file(file, hit)
}

/// The passage's lines, if they hold nothing else; with a blank line, if one stands on each side.
fn removable(source: &Source, passage: &Passage, lines: Span) -> Option<Span> {
    let around = [lines.start..passage.span.start, passage.span.end..lines.end];
    let is_alone =
        around.into_iter().all(|span| source.slice(span).chars().all(|c| " \t-*+_`".contains(c)));
    let (before, after) = (source.slice(0..lines.start), source.slice(lines.end..usize::MAX));
    let blank_line =
        usize::from(before.ends_with("\n\n") && (after.starts_with("\n\n") || after.len() <= 1));
    is_alone.then(|| lines.start - blank_line..(lines.end + 1).min(source.text().len()))
}
