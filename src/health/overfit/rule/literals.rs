//! The literals in a matcher that one instance happened to have.
//!
//! Most literals in rules are their point, so one counts only if its kind is open-ended and the rule
//! shows that it is against the call, whatever the value.

use lazy_regex::{regex, regex_captures, regex_find, regex_is_match};

use super::place::{self, Place};
use super::spelling::Kind;
use super::trial::Trial;
use super::written::{Particular, Written};
use crate::prose::{self, identifiers, principle};
use crate::source::{path, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// A flag, a mask or an algorithm: one of few values, each with its own meaning.
    Closed,
    Quantity,
    /// One word, which may be an option of the API or a name of the project.
    Word,
    /// The name of a setting, in capitals.
    Key,
    /// A sentence, a URL, a path or the id of an element.
    Text,
}

pub(super) fn sort_of_number(number: &str) -> Sort {
    let is_quantity = regex_is_match!(r"^(?:[1-9][0-9_]*|[0-9]+\.[0-9]+)(?:[a-z]{1,2})?$", number);
    if is_quantity && number != "1" { Sort::Quantity } else { Sort::Closed }
}

pub(super) fn sort_of_string(content: &str) -> Sort {
    let is_path = regex_is_match!(r"^[\w.~-]*(?:/[a-z][\w-]*){2,}(?:\.\w+|/[\w/.-]+)$", content);
    let is_word = |it: &&str| regex_is_match!(r"^\W*[A-Za-z]+\W*$", it);
    if content.split_whitespace().filter(is_word).count() > 1
        || regex_is_match!(r"://\w", content)
        || is_path
        || regex_is_match!(r"^#[a-z][\w-]{3,}$", content)
        || regex_is_match!(r"^[\w.+-]+@[\w-]+\.\w", content)
    {
        Sort::Text
    } else if regex_is_match!(r"^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$", content) {
        Sort::Key
    } else if regex_is_match!(r"^/?[A-Za-z][A-Za-z_.:/-]{2,} ?$", content) {
        Sort::Word
    } else {
        Sort::Closed
    }
}

/// The prefix and the content of a string with its quotes, and a regex for all that are written like it.
pub(super) fn parts_of_string(text: &str) -> Option<(&str, &str, String)> {
    let (_, prefix, quote, rest) = regex_captures!(r"(?s)^(\w*)(.)(.*)$", text)?;
    let quotes = if quote == "`" { "`" } else { r#""'"# };
    let shape = format!("{prefix}[{quotes}][^{quotes}]*[{quotes}]?");
    Some((prefix, rest.strip_suffix(quote).unwrap_or(rest), shape))
}

pub(super) fn particulars(trial: &Trial<'_>, written: &Written<'_>) -> Vec<Particular> {
    let particular = |at: usize| {
        let (token, tokens) = (&written.tokens[at], &written.tokens);
        let mut place = written.place(at);
        let (content, sort, shape) = match token.kind {
            Kind::Number => {
                (&token.text[..], sort_of_number(&token.text), r"[\d._]+\w*".to_owned())
            }
            Kind::String => {
                let (_, content, shape) = parts_of_string(&token.text)?;
                (content, sort_of_string(content), shape)
            }
            // `process.env.NAME` is a look-up, where `ssl.CERT_NONE` is a constant.
            Kind::Name if [-1, -3].iter().all(|&step| place::text(tokens, at, step) == ".") => {
                place.takers = vec![place::text(tokens, at, -2).to_owned()];
                let sort = Some(sort_of_string(&token.text)).filter(|sort| *sort == Sort::Key)?;
                (&token.text[..], sort, r"\w+".to_owned())
            }
            _ => return None,
        };
        let literal = Literal { trial, content, place };
        let new =
            |openings| Particular::new(token.span.clone(), "the literal", &token.text, openings);
        // A query that is put together is known by its first word.
        let is_joined = sort == Sort::Text && words::is_among("+ %", place::text(tokens, at, 1));
        if is_joined && literal.place.takers.is_empty() && content.split(' ').count() > 3 {
            let start = regex::escape(content.split(' ').next()?);
            let opening = written.only(content, &format!(r#"["']{start}\b[^"']*["']"#))?;
            return Some(Particular { keeps_its_shape: true, ..new(vec![opening]) });
        }
        let needs_contrast = match literal.verdict(sort) {
            Verdict::Point => return None,
            verdict => verdict == Verdict::Unshown,
        };
        // What is wrong with a format may be one of its verbs.
        if let Some(verb) =
            regex_find!("%[a-z]", content).filter(|verb| !needs_contrast && literal.replaces(verb))
        {
            let shape = format!(r#"["'][^"']*{verb}[^"']*["']"#);
            return Some(new(Vec::from_iter(written.only(content, &shape))));
        }
        let widest = if needs_contrast { r"[^,)\n]+" } else { &shape };
        let openings =
            [written.anything(content, widest)].into_iter().chain(written.only(content, &shape));
        let is_telling = !needs_contrast && content.split_whitespace().count() > 2;
        let is_guess = needs_contrast;
        Some(Particular { needs_contrast, is_telling, is_guess, ..new(openings.collect()) })
    };
    (0..written.tokens.len()).filter_map(particular).collect()
}

struct Literal<'a> {
    trial: &'a Trial<'a>,
    content: &'a str,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Point,
    /// It could be any other, but nothing here shows that the rule means so.
    Unshown,
    Incidental,
}

impl Literal<'_> {
    fn verdict(&self, sort: Sort) -> Verdict {
        let (intent, takers) = (&self.trial.intent, &self.place.takers);
        let Some(taker) = takers.first() else { return Verdict::Point };
        let is_keyed = !self.place.is_in_call || takers.len() > 1;
        if is_keyed
            && sort != Sort::Quantity
            && self.content.len() > 3
            && identifiers::is_credential(taker)
            && !intent.says_all(self.content)
        {
            return Verdict::Incidental;
        }
        let is_message =
            matches!(sort, Sort::Word | Sort::Text) && identifiers::takes_a_message(taker);
        let has_own_meaning = match sort {
            Sort::Closed => true,
            Sort::Quantity => principle::weighs_a_value(&intent.principle),
            Sort::Key => identifiers::is_platform_variable(self.content),
            Sort::Word if identifiers::is_credential(self.content) => true,
            Sort::Word | Sort::Text => identifiers::is_stock_message(self.content),
        };
        if has_own_meaning || words::is_among("require import from", taker) || self.is_said(sort) {
            return Verdict::Point;
        }
        let is_code =
            sort == Sort::Quantity && takers.iter().any(|it| identifiers::takes_a_code(it));
        let is_open_ended = matches!(sort, Sort::Quantity | Sort::Text) && !is_code;
        let verdict = if is_message || !is_code && self.is_against_call(sort) {
            Verdict::Incidental
        } else if is_open_ended || principle::is_against_literals(&intent.principle) {
            Verdict::Unshown
        } else {
            return Verdict::Point;
        };
        // One that the rule finds in several files was not copied from one of them.
        if self.trial.flagged_files().len() > 1 { Verdict::Point } else { verdict }
    }

    /// Whether the rule shows that it is against the call, whatever the value.
    fn is_against_call(&self, sort: Sort) -> bool {
        let (intent, takers) = (&self.trial.intent, &self.place.takers);
        let is_hard_coding = principle::is_against_literals(&intent.principle);
        match sort {
            Sort::Closed => false,
            Sort::Quantity => {
                is_hard_coding
                    || takers.iter().any(|taker| identifiers::takes_a_duration(taker))
                    || takers.iter().any(|taker| intent.says_any(taker)) && self.drops_call("")
            }
            Sort::Word => self.is_kept_without_call() || self.is_project_word(),
            Sort::Key | Sort::Text => {
                let is_named = |word| {
                    principle::mentions(&intent.message, word)
                        || principle::mentions(&intent.id, word)
                };
                is_hard_coding
                    || regex_is_match!(r"\{[a-z]\w*[}.]", self.content)
                    || takers.iter().flat_map(|taker| words::of_name(taker)).any(is_named)
                    || self.is_kept()
                    || sort == Sort::Text && self.drops_call("\"'")
                    || self.is_project_word()
            }
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        words::of_name(self.content).filter(|word| !identifiers::is_part_of_any_address(word))
    }

    fn is_said(&self, sort: Sort) -> bool {
        let intent = &self.trial.intent;
        let is_sentence = sort == Sort::Text && self.content.trim().contains(' ');
        let (said, unsaid): (Vec<_>, Vec<_>) = self
            .words()
            .filter(|word| !is_sentence || word.len() > 2)
            .partition(|word| intent.says(word));
        // A command is known by its first word.
        let is_command_said = !self.place.takers.iter().any(|it| identifiers::takes_a_message(it))
            && self.words().next().is_some_and(|first| intent.says(first));
        match is_sentence {
            true => (said.len() >= unsaid.len() || is_command_said) && !self.is_kept(),
            false => !said.is_empty() || intent.says(self.content),
        }
    }

    fn is_in(&self, code: &str) -> bool {
        let all: Vec<_> = words::of_name(self.content).collect();
        let has = |word: &&&str| words::of_name(code).any(|own| own.eq_ignore_ascii_case(word));
        all.iter().filter(has).count() * 2 > all.len()
    }

    /// Whether accepted code has it too, in any spelling.
    fn is_kept(&self) -> bool {
        self.trial.intent.accepted.iter().any(|code| self.is_in(code))
    }

    /// Whether the rule asks for another verb of a format.
    fn replaces(&self, verb: &str) -> bool {
        let intent = &self.trial.intent;
        let mut texts = intent.accepted.iter().chain([&intent.principle]);
        texts.any(|text| regex!("%[a-z]").find_iter(text).any(|other| other.as_str() != verb))
    }

    fn has_call(&self, code: &str) -> bool {
        self.place.takers.iter().any(|taker| words::has_word(code, taker))
    }

    /// `disable("a")` for `enable("a")` is no other way to do the same.
    fn is_kept_without_call(&self) -> bool {
        let undoes = |code: &str| {
            let mut takers = self.place.takers.iter();
            takers.any(|taker| words::of_name(code).any(|word| prose::are_opposites(word, taker)))
        };
        self.trial
            .intent
            .accepted
            .iter()
            .any(|code| self.is_in(code) && !self.has_call(code) && !undoes(code))
    }

    /// Whether all accepted code does without the call. Some of it must have one of `marks`, if any.
    fn drops_call(&self, marks: &str) -> bool {
        let mut accepted = self.trial.intent.accepted.iter();
        !accepted.clone().any(|code| self.has_call(code))
            && accepted.any(|code| marks.is_empty() || code.contains(|c: char| marks.contains(c)))
    }

    fn is_project_word(&self) -> bool {
        self.words().any(|word| is_project_word(self.trial, word))
    }
}

/// Whether a file that the rule reads is named for `word`, as none is for an option of an API.
pub(super) fn is_project_word(trial: &Trial<'_>, word: &str) -> bool {
    let stem = prose::stem(word);
    let is_named = |file: &str| {
        let name = path::stem(file);
        name.len() > 3 && prose::stem(name) == stem && trial.rule.matcher.check().reads(file)
    };
    !identifiers::has_a_role(word)
        && trial.repo.tree.entries().iter().any(|entry| is_named(&entry.path))
}

#[cfg(test)]
mod tests {
    use super::Sort::*;
    use super::*;

    #[test]
    fn the_sorts_of_literals() {
        for (number, sort) in [("5", Quantity), ("0.5", Quantity), ("1", Closed), ("0o77", Closed)]
        {
            assert_eq!(sort_of_number(number), sort, "{number}");
        }
        for (content, sort) in [
            ("md5", Closed),
            ("*", Closed),
            ("/bin/sh", Word),
            ("orders", Word),
            ("DB_HOST", Key),
            ("no stock", Text),
            ("/var/data/cart.csv", Text),
        ] {
            assert_eq!(sort_of_string(content), sort, "{content}");
        }
    }
}
