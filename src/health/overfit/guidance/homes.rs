//! Paths in a home folder. Containers and examples have such paths too, so the account must be
//! shown to be a person's.

use super::{Inquest, Sentence, checked, note};
use crate::finding::Evidence;
use crate::guidance::Kind;
use crate::matcher::Hit;
use crate::prose::{self, ban};
use crate::source::{Span, words};

pub(super) fn judge(sentence: &Sentence<'_>) -> Vec<Hit> {
    let text = sentence.text;
    let homes = prose::homes(text)
        .filter(|span| !sentence.illustrates(span) && !ban::forbids_writing(&text[..span.start]));
    let judge = |span: Span| {
        let hit = sentence.note(&span, message(&text[span.clone()]));
        // Skills and commands are full of sample sessions.
        let is_plain = !sentence.is_code() || sentence.document.kind() == Kind::Instructions;
        weigh(sentence.inquest, &text[span], is_plain, hit)
    };
    homes.map(judge).collect()
}

pub(super) fn in_settings(inquest: &Inquest<'_>, text: &str) -> Vec<Hit> {
    let judge = |span: Span| {
        let home = &text[span.clone()];
        weigh(inquest, home, true, note(span, message(home)))
    };
    prose::homes(text).map(judge).collect()
}

fn message(home: &str) -> String {
    format!("`{home}` is one person's home folder, so this works on one machine.")
}

/// `is_plain` says that the text is unlikely to be a sample.
fn weigh(inquest: &Inquest<'_>, home: &str, is_plain: bool, hit: Hit) -> Hit {
    // Only a desktop has `Users`.
    if is_plain && home.contains("Users") {
        return Hit { ceiling: None, ..hit };
    }
    let repo = &inquest.tree_context.repo;
    let authors = inquest.authors.get_or_init(|| repo.history().author_words(repo.cache));
    let account = home.rsplit(['/', '\\']).next().unwrap_or_default();
    match authors.contains(&words::of_name(account).collect::<String>().to_lowercase()) {
        true => checked(hit, Evidence::new(format!("`{account}` is an author of commits here."))),
        false => hit,
    }
}
