//! A matcher that copies one statement, with its local names and its own literals.

use serde_json::{Value, json};

use super::fix::Fix;
use super::place;
use super::spelling::{Kind, OR};
use super::trial::{Edits, Trial, guessed, repaired, said, tied};
use super::written::{Form, Opening, Particular, Written};
use super::{copied, literals, names, occasion, plain_text};
use crate::finding::{Evidence, Finding};
use crate::matcher::Hit;
use crate::prose::{self, Incident, identifiers, principle};
use crate::repo::Answer;
use crate::rule::{Definition, Rule};
use crate::scan::Snippets;
use crate::source::{Span, overlap, words};

/// Each costs a run of the examples, and a copied statement shows in its first few.
const MAX_PARTICULARS: usize = 16;
/// A longer matcher was not copied from one statement.
const MAX_TOKENS: usize = 600;

/// The particulars that have been left open, each with what stands in its place.
type Freed = Vec<(Particular, Opening)>;

struct Experiment<'a> {
    trial: &'a Trial<'a>,
    strings: Vec<Written<'a>>,
}

pub(super) fn judge(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let mut strings = Written::all(trial);
    strings.retain(|written| written.tokens.len() <= MAX_TOKENS);
    // The second are those that need no look at the file of a fix.
    let (mut particulars, mut evident) = (Vec::new(), Vec::new());
    for (string, written) in strings.iter().enumerate() {
        let place = |particular| Particular { string, ..particular };
        if written.form == Form::Regex {
            let own: Vec<_> =
                plain_text::particulars(trial, written).into_iter().map(place).collect();
            evident.extend(own.iter().cloned());
            particulars.extend(own);
        }
        if trial.rule.table != "data" {
            let names: Vec<_> =
                names::particulars(trial, written)?.into_iter().map(place).collect();
            let values: Vec<_> =
                literals::particulars(trial, written).into_iter().map(place).collect();
            let places =
                names.iter().filter(|it| [names::FIELD, names::FUNCTION].contains(&it.what));
            evident.extend(places.chain(&values).cloned());
            particulars.extend(names.into_iter().chain(values));
        }
    }
    particulars.truncate(MAX_PARTICULARS);
    let experiment = Experiment { trial, strings };
    let today = experiment.run(&particulars)?;
    if today.as_ref().is_some_and(|hit| hit.ceiling.is_none()) {
        return Ok(today);
    }
    Ok(experiment.against_the_fix(evident)?.or(today).or_else(|| experiment.incident()))
}

impl Experiment<'_> {
    /// Where the finding about `freed` stands, and what it says. `None` if nothing is freed.
    fn cause(&self, freed: &Freed) -> Option<(Span, String)> {
        let strings = freed.iter().map(|(it, _)| &self.strings[it.string]);
        let first = strings.min_by_key(|it| it.span.start)?;
        let mut names = Vec::new();
        for (particular, _) in freed {
            let name = format!("{} `{}`", particular.what, words::one_line(&particular.name, 60));
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let cause = format!("`{}` is tied to {}", self.trial.rule.id, names.join(" and "));
        Some((first.span.clone(), cause))
    }

    fn hit(&self, (span, cause): &(Span, String), freed: &Freed, missed: &[Finding]) -> Hit {
        let hit = self.trial.hit(span.clone(), cause, &self.describe(freed), missed);
        match self.repair(freed) {
            Some(edits) => repaired(hit, edits),
            None => hit,
        }
    }

    /// Right after a fix there is no second instance to find, so the one that it removed is asked.
    fn against_the_fix(&self, evident: Vec<Particular>) -> Answer<Option<Hit>> {
        let (trial, strings) = (self.trial, &self.strings);
        let is_code = trial.rule.table != "data";
        if evident.is_empty()
            && !strings.iter().any(|it| is_code && copied::may_have_any(trial, it))
        {
            return Ok(None);
        }
        let may_match = |text: &str| {
            strings.iter().any(|written| {
                let mut names = written.tokens.iter().filter(|token| token.kind == Kind::Name);
                names.all(|name| name.text.split(OR).any(|it| text.contains(it)))
            })
        };
        let Some(fix) = Fix::of(trial, &may_match)? else { return Ok(None) };
        // A value that is withdrawn is banned for what it is.
        let is_withdrawn = principle::withdraws_something(&trial.intent.principle);
        let mut particulars = evident;
        particulars.retain(|it| !is_withdrawn || it.home.is_some());
        for (string, written) in strings.iter().enumerate().filter(|_| is_code) {
            let own = copied::particulars(trial, written, &fix)?.into_iter();
            let own = own.filter(|it| !is_withdrawn || !it.is_guess);
            particulars.extend(own.map(|particular| Particular { string, ..particular }));
        }
        particulars.sort_by_key(|it| (it.is_guess, std::cmp::Reverse(it.span.len())));
        particulars.truncate(MAX_PARTICULARS);
        // A guess is no reason to widen a rule further than the facts do.
        let mut freed = self.free(&particulars[..particulars.partition_point(|it| !it.is_guess)]);
        let mut is_sure = !freed.is_empty();
        if !is_sure {
            freed = self.free(&particulars);
            // One part may be the point of the rule, but hardly two that are both unexplained.
            is_sure = freed.iter().any(|(it, _)| it.name != freed[0].0.name);
        }
        let Some(cause) = self.cause(&freed) else { return Ok(None) };
        let passing = |freed: &Freed| trial.passing(&self.definition(freed));
        let freed = self.without_target(&freed).filter(|it| passing(it).is_some()).unwrap_or(freed);
        let Some(general) = passing(&freed) else { return Ok(None) };
        let more = if fix.went_further(trial, &general) {
            Some("That change also removed an instance that only the general rule finds.")
        } else {
            self.finds_more_in_examples(&general)
                .then_some("Its bad examples hold an instance that only the general rule finds.")
        };
        let mut hit = tied(self.hit(&cause, &freed, &[]), fix.evidence);
        hit.evidence.extend(more.map(Evidence::new));
        Ok(Some(if is_sure || more.is_some() { hit } else { guessed(hit) }))
    }

    fn finds_more_in_examples(&self, general: &Rule) -> bool {
        let (set, own) = (self.trial.gate.set, self.trial.rule);
        own.examples.iter().filter(|example| example.is_bad).any(|example| {
            let snippets = Snippets::new(example.input.files.iter().map(|file| (&file.0, &file.1)));
            snippets.findings(set, general).len() > snippets.findings(set, own).len()
        })
    }

    fn run(&self, particulars: &[Particular]) -> Answer<Option<Hit>> {
        let (trial, freed) = (self.trial, self.free(particulars));
        let Some(cause) = self.cause(&freed) else { return Ok(None) };
        let hit = |freed: &Freed, missed: &[Finding]| self.hit(&cause, freed, missed);
        let wider = [
            self.with_any_arguments(&freed),
            self.with_any_body(&freed),
            self.without_target(&freed),
        ];
        for freed in std::iter::once(&freed).chain(wider.iter().flatten()) {
            let missed = self.missed(&self.definition(freed))?;
            if !missed.is_empty() {
                return Ok(Some(hit(freed, &missed)));
            }
        }
        if let Some((key, definition)) = self.without_neighbour(&freed) {
            let missed = self.missed(&definition)?;
            if !missed.is_empty() {
                return Ok(Some(trial.hit(
                    cause.0.clone(),
                    &cause.1,
                    &format!("no `{key}`"),
                    &missed,
                )));
            }
        }
        // A plain word may be this file's alone just because the repository is small.
        let places = freed.iter().filter(|(it, _)| it.is_telling || it.what == names::FUNCTION);
        let mut homes = places.filter_map(|(it, _)| it.home.as_deref());
        if let Some(occasion) = homes.find_map(|file| occasion::of(trial, file)) {
            return Ok(Some(tied(hit(&freed, &[]), occasion)));
        }
        Ok(freed.iter().any(|(it, _)| it.is_telling).then(|| guessed(hit(&freed, &[]))))
    }

    fn missed(&self, definition: &Definition) -> Answer<Vec<Finding>> {
        self.trial.passing(definition).map_or(Ok(Vec::new()), |rule| self.trial.missed(&rule))
    }

    /// Leaves open each particular that the examples let go, with all its namesakes.
    fn free(&self, particulars: &[Particular]) -> Freed {
        let mut freed = Freed::new();
        for particular in particulars {
            let widen = |at: usize| {
                let mut wider = freed.clone();
                for new in particulars.iter().filter(|it| it.name == particular.name) {
                    let is_taken = (wider.iter())
                        .any(|(old, _)| old.string == new.string && overlap(&old.span, &new.span));
                    let opening = new.openings.get(at).filter(|_| !is_taken);
                    wider.extend(opening.map(|opening| (new.clone(), opening.clone())));
                }
                wider
            };
            let passing =
                (0..particular.openings.len()).map(widen).enumerate().find(|(_, wider)| {
                    wider.len() > freed.len()
                        && self.is_anchored(wider)
                        && self.trial.passing(&self.definition(wider)).is_some()
                });
            let is_shown = |(at, _): &(usize, Freed)| *at > 0 || !particular.needs_contrast;
            freed = passing.filter(is_shown).map_or(freed, |(_, wider)| wider);
        }
        freed
    }

    /// Whether some name, literal or telling operator is left to say what the rule is about.
    fn is_anchored(&self, freed: &Freed) -> bool {
        self.strings.iter().enumerate().any(|(string, written)| {
            let open = freed.iter().filter(|(it, _)| it.string == string && !it.keeps_its_shape);
            written.tokens.iter().any(|token| {
                (!matches!(token.kind, Kind::Any | Kind::Mark)
                    || words::is_among("! == !=", &token.text))
                    && !open.clone().any(|(it, _)| overlap(&it.span, &token.span))
            })
        })
    }

    /// Also leaves open the number of arguments, in a call all of whose arguments are open.
    fn with_any_arguments(&self, freed: &Freed) -> Option<Freed> {
        let (particular, _) = freed.last()?;
        let written = &self.strings[particular.string];
        let tokens = &written.tokens;
        let at = tokens.iter().position(|token| overlap(&token.span, &particular.span))?;
        let open = place::opener(tokens, at).filter(|&open| tokens[open].text == "(")?;
        let close = (at..tokens.len())
            .find(|&at| tokens[at].text == ")" && place::opener(tokens, at) == Some(open))?;
        let is_freed = |span: &Span| {
            freed.iter().any(|(it, _)| it.string == particular.string && overlap(&it.span, span))
        };
        let is_open = (open + 1..close).all(|at| {
            matches!(tokens[at].kind, Kind::Any | Kind::Mark)
                || is_freed(&tokens[at].span)
                || words::is_among("= :", place::text(tokens, at, 1))
        });
        // Otherwise the argument that the call lacks may be the point.
        let callee = written.place(at).takers.pop()?;
        let is_pause = identifiers::takes_a_duration(&callee);
        let intent = &self.trial.intent;
        if !is_pause && (!is_open || intent.accepted.is_empty() && !intent.says_any(&callee)) {
            return None;
        }
        let span = tokens[open].span.end..tokens[close].span.start;
        let opening = if written.form == Form::Pattern { "$$$ARGUMENTS" } else { "[^)]*" };
        Some(covering(freed, Particular { span, ..particular.clone() }, opening))
    }

    /// Also leaves open what a `try` guards, if that is a copied statement.
    fn with_any_body(&self, freed: &Freed) -> Option<Freed> {
        freed.iter().find_map(|(particular, _)| {
            let written = &self.strings[particular.string];
            let start = written.tokens.iter().position(|token| token.text == "try")? + 2;
            let rest = written.tokens.get(start..).filter(|_| written.form == Form::Pattern)?;
            let end = rest.iter().position(|it| words::is_among("except catch", &it.text))?;
            let body = &rest[..end.checked_sub(usize::from(rest[end].text == "catch"))?];
            let span = body.first()?.span.start..body.last()?.span.end;
            let is_said =
                body.iter().any(|it| it.kind == Kind::Name && self.trial.intent.says_all(&it.text));
            (overlap(&span, &particular.span) && !is_said)
                .then(|| covering(freed, Particular { span, ..particular.clone() }, "$$$GUARDED"))
        })
    }

    /// Also leaves out the assignment of a call's result to a local.
    fn without_target(&self, freed: &Freed) -> Option<Freed> {
        freed.iter().find_map(|(particular, _)| {
            let tokens = &self.strings[particular.string].tokens;
            let start = usize::from(words::is_among("var let const", &tokens.first()?.text));
            let at = tokens.iter().position(|token| words::is_among("= :=", &token.text))?;
            let is_target = at > start
                && particular.span == (tokens[start].span.start..tokens[at - 1].span.end)
                && tokens[at..].iter().any(|token| token.text == "(");
            let span = tokens[0].span.start..tokens.get(at + 1)?.span.start;
            is_target.then(|| covering(freed, Particular { span, ..particular.clone() }, ""))
        })
    }

    /// The rule without a copied statement that must stand before or after the match.
    fn without_neighbour(&self, freed: &Freed) -> Option<(&str, Definition)> {
        let (above, key) = freed.iter().find_map(|(particular, _)| {
            let keys = &self.strings[particular.string].keys;
            let at = keys.iter().position(|key| key == "follows" || key == "precedes")?;
            Some((format!("/{}", keys[..at].join("/")), keys[at].as_str()))
        })?;
        let definition = self.definition(freed);
        let mut matcher = definition.matcher();
        matcher.pointer_mut(&above)?.as_object_mut()?.shift_remove(key);
        Some((key, definition.with("syntax", matcher)))
    }

    /// The new text of each string that changes. The rule's own repair gets the new captures.
    fn edits(&self, freed: &Freed) -> Edits {
        let replace = self.trial.document.at(&["repair", "replace"]);
        let mut replacement = replace.and_then(|node| node.as_str()).unwrap_or_default().to_owned();
        let mut parts: Vec<_> = freed.iter().collect();
        parts.sort_by_key(|(it, _)| (self.strings[it.string].span.start, it.span.start));
        let mut texts: Vec<(Span, String)> = Vec::new();
        for (particular, opening) in parts.into_iter().rev() {
            let (written, name) = (&self.strings[particular.string], &particular.name);
            let mut new = opening.text.clone();
            if written.form == Form::Pattern {
                replacement = rename(&replacement, name, &new);
            } else if self.trial.rule.table == "text" && words::has_word(&replacement, name) {
                let variable = written.variable(name);
                replacement = rename(&replacement, name, &format!("${{{variable}}}"));
                new = format!("(?<{variable}>{new})");
            }
            if texts.last().is_none_or(|(span, _)| *span != written.span) {
                texts.push((written.span.clone(), written.text.to_owned()));
            }
            if let Some((_, text)) = texts.last_mut() {
                text.replace_range(particular.span.clone(), &new);
            }
        }
        let changed = replace.filter(|node| node.as_str() != Some(&replacement));
        texts.extend(changed.map(|node| (node.span.clone(), replacement)));
        texts.sort_by_key(|(span, _)| span.start);
        texts.into_iter().map(|(span, text)| (span, text.into())).collect()
    }

    fn constraints(freed: &Freed) -> impl Iterator<Item = (&str, &str)> {
        let openings = freed.iter().map(|(_, opening)| opening);
        openings.filter_map(|it| Some((it.text.trim_start_matches('$'), it.constraint.as_deref()?)))
    }

    fn definition(&self, freed: &Freed) -> Definition {
        let definition = self.trial.edited(&self.edits(freed));
        let mut matcher = definition.matcher();
        for (variable, regex) in Self::constraints(freed) {
            matcher["constraints"][variable] = json!({ "regex": regex });
        }
        definition.with(&self.trial.rule.table, matcher)
    }

    /// None where new keys are needed, or where the rule's own repair was written for the one
    /// statement and would now be made everywhere.
    fn repair(&self, freed: &Freed) -> Option<Edits> {
        let replace = self.trial.document.text_at(&["repair", "replace"]);
        let fits = |(particular, opening): &(Particular, Opening)| {
            opening.constraint.is_none()
                && replace.is_none_or(|text| {
                    let written = &self.strings[particular.string];
                    (written.form == Form::Pattern || self.trial.rule.table == "text")
                        && words::has_word(text, &particular.name)
                        && !opening.text.starts_with("$$$")
                        && !opening.text.is_empty()
                })
        };
        freed.iter().all(fits).then(|| self.edits(freed))
    }

    fn describe(&self, freed: &Freed) -> String {
        let edits = self.edits(freed);
        let own = edits.iter().filter(|(span, _)| self.strings.iter().any(|it| it.span == *span));
        let texts = own.filter_map(|(_, text)| Value::as_str(text));
        let texts = texts.map(|text| format!("`{}`", words::one_line(text, 200)));
        let constraints =
            Self::constraints(freed).map(|(name, regex)| format!("`${name}` held to `{regex}`"));
        texts.chain(constraints).collect::<Vec<_>>().join(" and ")
    }

    /// A date in a matcher is as often the version of an API.
    fn incident(&self) -> Option<Hit> {
        self.strings.iter().find_map(|written| {
            let code = &written.spelling.code;
            let (token, what) = prose::incident(code).filter(|it| it.1 != Incident::Day)?;
            let id = &self.trial.rule.id;
            let message = format!("The matcher of `{id}` names {what}, `{}`.", &code[token]);
            Some(guessed(said(written.span.clone(), message)))
        })
    }
}

/// `freed` with `whole` in place of the particulars that it holds.
fn covering(freed: &Freed, whole: Particular, opening: &str) -> Freed {
    let mut wider = freed.clone();
    wider.retain(|(it, _)| it.string != whole.string || !overlap(&it.span, &whole.span));
    wider.push((whole, opening.into()));
    wider
}

/// `code` with `new` for each `old` that is no part of a longer name.
fn rename(code: &str, old: &str, new: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let mut text = code.to_owned();
    for (at, _) in code.rmatch_indices(old) {
        if !code[..at].ends_with(is_word) && !code[at + old.len()..].starts_with(is_word) {
            text.replace_range(at..at + old.len(), new);
        }
    }
    text
}
