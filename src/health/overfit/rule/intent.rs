//! What a rule's author shows to have meant: in its words, and in the code that it accepts.

use crate::prose::principle;
use crate::rule::Rule;
use crate::source::words;

pub(super) struct Intent {
    pub(super) id: String,
    pub(super) message: String,
    /// The message and the advice, with those reasons and comments that do not tell of an incident.
    pub(super) principle: String,
    /// The good examples, and what a repair writes.
    pub(super) accepted: Vec<String>,
}

impl Intent {
    pub(super) fn of(rule: &Rule) -> Self {
        let message = rule.message.summary();
        // What follows the first table may be the comments of examples.
        let head = rule.file.source.text().lines().take_while(|line| !line.starts_with('['));
        let comments = head
            .filter_map(|line| line.strip_prefix('#').or_else(|| Some(line.split_once("] #")?.1)));
        let reasons = rule.rationale.iter().flat_map(|text| text.split_inclusive(". "));
        let standing = reasons.chain(comments).filter(|it| !principle::tells_of_the_past(it));
        let stated = [&message].into_iter().chain(&rule.repair.guidance).map(String::as_str);
        let principle = stated.chain(standing).collect::<Vec<_>>().join("\n");

        let good = rule.examples.iter().filter(|example| !example.is_bad);
        let good = good.flat_map(|example| &example.input.files).map(|file| file.1.clone());
        let fixed = rule.examples.iter().filter_map(|example| example.fixed.clone());
        let replace = rule.repair.replace.as_ref().map(|template| template.summary());
        let accepted = good.chain(fixed).chain(replace).collect();
        Self { id: rule.id.clone(), message, principle, accepted }
    }

    /// Whether the principle has this word, in any form.
    pub(super) fn states(&self, word: &str) -> bool {
        principle::mentions(&self.principle, word)
    }

    /// Whether the principle or the id has it.
    pub(super) fn says(&self, word: &str) -> bool {
        self.states(word) || principle::mentions(&self.id, word)
    }

    /// Whether it says each word of `name`.
    pub(super) fn says_all(&self, name: &str) -> bool {
        self.says(name) || words::of_name(name).all(|word| self.says(word))
    }

    /// Whether it says `name`, or one of its longer words.
    pub(super) fn says_any(&self, name: &str) -> bool {
        self.says(name) || words::of_name(name).any(|word| word.len() > 3 && self.says(word))
    }

    /// Whether accepted code still has `name`, which then is not what was wrong.
    pub(super) fn keeps(&self, name: &str) -> bool {
        self.accepted.iter().any(|code| words::has_word(code, name))
    }
}
