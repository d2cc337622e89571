//! What a rule says of its repair: in its sentences, its good examples and its `replace`.

use std::collections::HashSet;

use lazy_regex::regex;

use super::version::{Token, Version};
use crate::matcher::Limits;
use crate::parse::regions::Region;
use crate::prose::{self, Wishes};
use crate::rule::Rule;
use crate::source::words;
use crate::tree::Entry;

pub(super) struct Advice {
    pub(super) bad: Vec<Version>,
    pub(super) good: Vec<Version>,
    /// The tokens of all the code that it recommends.
    shown: Vec<String>,
    /// The parts of its sentences that recommend something.
    said: String,
    /// A repair must use one of these names, since the rule leaves no choice.
    pub(super) prescribed: Vec<String>,
    /// The good examples name an argument or a field that the bad ones lack.
    pub(super) adds_an_option: bool,
    pub(super) wishes: Wishes,
}

/// Whether the rule itself offers deletion as a repair.
pub(in crate::sweep) fn may_remove(rule: &Rule) -> bool {
    rule.repair.replace.as_ref().is_some_and(|it| it.summary().trim().is_empty())
        || prose::offers_removal(&rule.message.summary())
        || rule.repair.guidance.as_deref().is_some_and(prose::offers_removal)
}

/// Words and signs, as a [`Version`] has them.
pub(super) fn pieces(code: &str) -> impl Iterator<Item = &str> {
    regex!(r"\w+|\S").find_iter(code).map(|it| it.as_str())
}

impl Advice {
    /// `spelt` has the words of the rule's matcher.
    pub(super) fn of(rule: &Rule, spelt: &HashSet<String>, limits: &Limits) -> Self {
        let [bad, good] = [true, false].map(|is_bad| {
            let texts = rule.examples.iter().filter_map(|example| {
                let (path, code) = example.input.files.first()?;
                let own = (example.is_bad == is_bad).then_some(code);
                Some((path, own.or(example.fixed.as_ref().filter(|_| !is_bad))?))
            });
            let read = |(path, code): (&String, &String)| {
                Version::read(&Entry::in_memory(path, &[]), code.as_bytes(), limits).ok()
            };
            texts.filter_map(read).collect::<Vec<_>>()
        });
        let (message, guidance) = (rule.message.summary(), rule.repair.guidance.as_deref());
        let said = prose::recommendations(&message, guidance.unwrap_or_default());
        let is_new =
            |code: &&str| regex!(r"\w+").find_iter(code).any(|it| !spelt.contains(it.as_str()));
        let quoted = said.iter().flat_map(|part| part.split('`').skip(1).step_by(2)).filter(is_new);
        let replace = rule.repair.replace.as_ref().map(|it| it.summary()).unwrap_or_default();
        let mut shown: Vec<_> =
            quoted.chain([replace.as_str()]).flat_map(pieces).map(str::to_owned).collect();
        let tokens = good.iter().flat_map(|example| &example.tokens);
        shown.extend(tokens.filter(|it| it.region == Region::Code).map(|it| it.text.clone()));

        // A plain word, as in "Use the logger", is a name only if a good example brings it in.
        let is_brought = |word: &str| {
            let is_used = |example: &Version, it: &Token| {
                it.text == word
                    && it.is_name()
                    && words::is_among("( . : ! =", example.beside(it, 1))
            };
            good.iter().any(|example| example.tokens.iter().any(|it| is_used(example, it)))
                && bad.iter().all(|example| example.places(word).next().is_none())
        };
        let name_of = |object: &str| {
            let name = pieces(object)
                .find(|it| it.starts_with(char::is_alphabetic) && !spelt.contains(*it))?;
            (object.starts_with('`') || is_brought(name)).then(|| name.to_owned())
        };
        let prescribed = prose::prescriptions(&said).into_iter().filter_map(name_of).collect();
        let adds_an_option = !good.is_empty()
            && good.iter().all(|example| {
                let mut options = example.tokens.iter().filter(|it| example.is_option(it));
                options.any(|it| bad.iter().all(|bad| bad.places(&it.text).next().is_none()))
            });
        let wishes = Wishes::of(&message, &said);
        Self { shown, said: said.join(". "), prescribed, adds_an_option, wishes, bad, good }
    }

    /// Whether it recommends code with these words and signs in a row.
    pub(super) fn shows(&self, code: &str) -> bool {
        let phrase: Vec<_> = pieces(code).collect();
        !phrase.is_empty() && self.shown.windows(phrase.len()).any(|shown| *shown == *phrase)
    }

    /// The same, or its sentences speak well of it.
    pub(super) fn mentions(&self, code: &str) -> bool {
        self.shows(code) || words::has_word(&self.said, code)
    }

    /// Whether it recommends code with this word, if only in a comment or a string.
    pub(super) fn writes(&self, word: &str) -> bool {
        self.shows(word) || self.good.iter().any(|it| words::has_word(it.source.text(), word))
    }
}
