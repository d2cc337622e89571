//! What a matcher took over from the one instance that a fix removed.
//!
//! The file as it was shows which names were its locals. What the fix left standing was not the fault.

use lazy_regex::{regex, regex_captures, regex_find};

use super::fix::Fix;
use super::literals::{self, Sort};
use super::names::{CONVENTIONAL_FILES, LOCAL};
use super::place::{self, Role};
use super::spelling::{Kind, OR};
use super::trial::Trial;
use super::written::{Form, Particular, Written};
use crate::prose::{identifiers, principle};
use crate::repo::Answer;
use crate::repo::symbols::Standing;
use crate::source::words;

/// Names as short as `r`, `tx` and `df` stand for a type, whoever writes them.
const MAX_ABBREVIATION: usize = 3;
const MAX_FILES_READ: usize = 8;

/// Whether history is worth asking about this string.
pub(super) fn may_have_any(trial: &Trial<'_>, written: &Written<'_>) -> bool {
    written.tokens.iter().enumerate().any(|(at, token)| match token.kind {
        Kind::Name => may_be_local(trial, written, at),
        Kind::Number | Kind::String => true,
        Kind::Partial | Kind::Any | Kind::Mark => false,
    })
}

fn may_be_local(trial: &Trial<'_>, written: &Written<'_>, at: usize) -> bool {
    let (tokens, name) = (&written.tokens, &written.tokens[at].text);
    let is_placed = match written.place(at).role {
        Role::Api => {
            words::is_among("= :", place::text(tokens, at, 1))
                && !place::is_access(place::text(tokens, at, -1))
        }
        Role::Bound | Role::Declared => false,
        Role::Argument | Role::Operand | Role::Receiver | Role::Assigned => true,
    };
    is_placed
        && !name.contains(OR)
        && !identifiers::is_customary(name)
        && !identifiers::is_credential(name)
        && !trial.intent.says_all(name)
}

pub(super) fn particulars(
    trial: &Trial<'_>,
    written: &Written<'_>,
    fix: &Fix,
) -> Answer<Vec<Particular>> {
    let (copy, mut found) = (Instance { trial, written, fix }, Vec::new());
    for (at, token) in written.tokens.iter().enumerate() {
        found.extend(match token.kind {
            Kind::Name if may_be_local(trial, written, at) => copy.local(at)?,
            Kind::String => copy.string(at)?,
            Kind::Number => copy.number(at),
            _ => None,
        });
    }
    Ok(found)
}

struct Instance<'a> {
    trial: &'a Trial<'a>,
    written: &'a Written<'a>,
    fix: &'a Fix,
}

impl Instance<'_> {
    fn was_local(&self, name: &str) -> Answer<bool> {
        let standing = self.trial.repo.standing(&self.fix.path, &self.fix.before, name)?;
        Ok(standing == Some(Standing::Local))
    }

    fn local(&self, at: usize) -> Answer<Option<Particular>> {
        let (written, token) = (self.written, &self.written.tokens[at]);
        let name = token.text.as_str();
        if !words::has_word(&self.fix.removed, name) || !self.was_local(name)? {
            return Ok(None);
        }
        let opening = written.anything(name, r"\w+");
        let particular = Particular::new(token.span.clone(), LOCAL, name, vec![opening]);
        Ok(match written.place(at).role {
            Role::Receiver => self.receiver(at, particular)?,
            // Before `=` stands a keyword of some API as well, unless the line declares the name.
            Role::Api => {
                let declares = |line: &str| {
                    let keyword = regex_find!(r"\b(?:def|fn|func|function|let|const|var)\b", line);
                    keyword.is_some() && words::has_word(line, name) && !line.contains(" = ")
                };
                let is_compound = words::is_compound(name);
                let is_own = self.fix.removed.lines().any(declares)
                    || is_compound && !written.place(at).is_in_call;
                (is_own && written.tokens.len() > 2 && words::has_word(&self.fix.added, name))
                    .then_some(Particular { keeps_its_shape: true, ..particular })
            }
            // A plain word that the fix dropped may be the fault itself, as in `key={index}`.
            Role::Operand if words::of_name(name).count() == 1 => {
                Some(Particular { is_guess: !words::has_word(&self.fix.added, name), ..particular })
            }
            _ => Some(particular),
        })
    }

    /// Without types, the name of a receiver may be all that says which API is meant.
    fn receiver(&self, at: usize, alone: Particular) -> Answer<Option<Particular>> {
        let (tokens, intent) = (&self.written.tokens, &self.trial.intent);
        let (name, end) = (&tokens[at].text, place::path_end(tokens, at));
        if name.len() <= MAX_ABBREVIATION || identifiers::names_its_type(name) {
            return Ok(None);
        }
        let is_meant = |at: usize| {
            let text = &tokens[at].text;
            tokens[at].kind == Kind::Name
                && (intent.says_all(text) || identifiers::is_credential(text))
        };
        let path: String = tokens[at..=end].iter().map(|token| token.text.as_str()).collect();
        let is_the_rest_meant = (0..tokens.len()).filter(|it| *it != at).any(is_meant);
        if end > at && !(at..=end).any(is_meant) && self.fix.added.contains(&path) {
            let span = tokens[at].span.start..tokens[end].span.end;
            let opening = self.written.anything(&path, r"[\w.]+");
            return Ok(Some(Particular::new(span, "the value", &path, vec![opening])));
        }
        if place::is_before_common_call(tokens, at) || self.is_conventional(name)? {
            return Ok(None);
        }
        let is_guess = !is_the_rest_meant && words::of_name(name).count() == 1;
        Ok(Some(Particular { is_guess, ..alone }))
    }

    fn is_conventional(&self, name: &str) -> Answer<bool> {
        let (repo, mut count) = (self.trial.repo, 0);
        let reads = |file: &str| self.trial.rule.matcher.check().reads(file);
        for (path, source) in repo.code_with_word(name, reads, MAX_FILES_READ) {
            count +=
                usize::from(repo.standing(&path, source.text(), name)? == Some(Standing::Local));
        }
        Ok(count >= CONVENTIONAL_FILES)
    }

    fn string(&self, at: usize) -> Answer<Option<Particular>> {
        let (written, token, intent) = (self.written, &self.written.tokens[at], &self.trial.intent);
        let Some((prefix, content, shape)) = literals::parts_of_string(&token.text) else {
            return Ok(None);
        };
        let new =
            |openings| Particular::new(token.span.clone(), "the literal", &token.text, openings);
        let any = [written.anything(content, &shape)].into_iter();
        let any: Vec<_> = any.chain(written.only(content, &shape)).collect();
        for found in regex!(r"\{([A-Za-z_]\w*)").captures_iter(content) {
            if self.was_local(&found[1])? && !intent.says_all(&found[1]) {
                // A text that is put together is known by that, and by its first word if it is a keyword.
                let start = regex_captures!(r"^([A-Z]+) ", content).map_or("", |it| it.1);
                let shape = format!(r#"{prefix}["'`]{start}.*\{{"#);
                let is_regex = written.form == Form::Regex;
                let openings = if is_regex { vec![shape[..].into()] } else { any };
                return Ok(Some(Particular { keeps_its_shape: is_regex, ..new(openings) }));
            }
        }
        let takers = written.place(at).takers;
        let (said, unsaid): (Vec<_>, Vec<_>) = words::of_name(content)
            .filter(|word| word.len() > 2 && !identifiers::is_part_of_any_address(word))
            .partition(|word| intent.says(word));
        if said.len() >= unsaid.len()
            || identifiers::is_stock_message(content)
            || takers.iter().any(|taker| words::is_among("require import from", taker))
        {
            return Ok(None);
        }
        let is_kept = self.fix.added.contains(content);
        let is_guess = match literals::sort_of_string(content) {
            Sort::Text if is_kept => false,
            Sort::Text if said.is_empty() && content.split_whitespace().count() > 2 => true,
            Sort::Word | Sort::Key if is_kept && said.is_empty() => true,
            _ => return Ok(None),
        };
        Ok(Some(Particular { is_guess, ..new(any) }))
    }

    fn number(&self, at: usize) -> Option<Particular> {
        let (written, token) = (self.written, &self.written.tokens[at]);
        let takers = written.place(at).takers;
        let is_incidental = literals::sort_of_number(&token.text) == Sort::Quantity
            && words::has_word(&self.fix.added, &token.text)
            && !takers.is_empty()
            && !takers.iter().any(|taker| identifiers::takes_a_code(taker))
            && !principle::weighs_a_value(&self.trial.intent.principle)
            && !self.trial.intent.says(&token.text);
        let opening = written.anything(&token.text, r"[\d._]+\w*");
        is_incidental
            .then(|| Particular::new(token.span.clone(), "the literal", &token.text, vec![opening]))
    }
}
