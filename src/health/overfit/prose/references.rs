//! Commits, tickets and pull requests without which the instruction would not stand.

use super::Sentence;
use crate::finding::Evidence;
use crate::health::overfit::tokens::{self, Shape, shape};
use crate::matcher::Hit;
use crate::source::Span;

static NUMBERED: Shape = shape!(
    r"(?:^|[\s(\[*`]|[\w-]+/[\w.-]+|PR)(#(\d{2,6}))\b|\b(?:PR|pull request|issue) (\d{2,6})\b"
);
static COMMIT: Shape = shape!(r"(?:^|[\s(`])([0-9a-f]{7,40})(?:$|[\s),.;:`])");

/// Before the reference: it ends the instruction.
static AWAITS: Shape = shape!(
    r"(?i)\b(?:until|till|pending|awaiting|blocked (?:on|by)|waiting (?:on|for)|wait for|for the duration of|",
    r"(?:still |currently )(?:an? |in )?(?:open|unmerged|draft)|(?:open|unmerged|draft|upcoming) (?:PR|pull request))",
    r"(?:[\s(\[`*]+[\w'-]+){0,5}[\s(\[`*]*$"
);
/// After it: the instruction hangs on its state.
static STATE: Shape = shape!(
    r"(?i)^[\s)\]`*]*(?:lands|ships|merges|closes|is (?:still |not yet )?(?:open|merged|in review|pending|unmerged|in progress|done|resolved)|",
    r"(?:has not|hasn't) (?:yet )?(?:landed|shipped|merged|been))\b"
);
/// Before it: it is what the instruction acts on, or the only case that it covers.
static OBJECT: Shape = shape!(
    r"(?i)\b(?:revert|reverting|cherry-?pick(?:ing)?|rebase (?:on|onto)|reset to|roll(?:ing)? back(?: to)?|backport|reapply|",
    r"(?:while|when) working on|as part of|scope of|(?:right|ready|correct|needed|only|reserved|frozen|done) for)",
    r"(?: (?:commit|PR|pull request|ticket|issue))?[\s`*\[]*$"
);
/// The sentence tells what happened, and instructs nobody.
static PAST: Shape =
    shape!(r"(?i)\b(?:was|were|had|used to|did|didn't|broke|learned|went|stayed|remained)\b");

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let text = sentence.text;
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let numbered = NUMBERED.all(text).filter_map(|found| {
        let digits = found.get(2).or(found.get(3)).filter(|it| !tokens::is_made_up(it.as_str()))?;
        // Another repository's number says nothing about this one's history.
        let number = digits.as_str().parse().ok().filter(|_| !found[0].contains('/'));
        let start =
            if found[0].contains('/') { found.get_match() } else { found.get(1).unwrap_or(digits) }
                .start();
        Some((start..digits.end(), number))
    });
    let commits = COMMIT
        .all(text)
        .filter_map(|found| found.get(1))
        .filter(|it| is_hash(it.as_str()))
        .map(|it| it.range());
    let mut references =
        numbered.chain(tokens::tickets(text).chain(commits).map(|span| (span, None)));
    references.find_map(|(span, number)| judge_one(sentence, &span, number))
}

fn is_hash(text: &str) -> bool {
    let is_mixed = text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    is_mixed && !["abc", "123", "def456", "a1b2", "dead"].iter().any(|it| text.starts_with(it))
}

fn judge_one(sentence: &Sentence<'_>, span: &Span, number: Option<u64>) -> Option<Hit> {
    let (before, written) = (&sentence.text[..span.start], &sentence.text[span.clone()]);
    let after = &sentence.text[span.end..];
    let link = after.strip_prefix("](").and_then(|it| it.split_once(')'));
    let after = link.map_or(after, |it| it.1);
    let clause = before.rsplit([';', ',', ':', '—']).next().unwrap_or_default();
    let is_awaited = AWAITS.is_in(clause) || STATE.is_in(after);
    if !(is_awaited || OBJECT.is_in(clause))
        || PAST.is_in(sentence.text)
        || sentence.illustrates(span)
    {
        return None;
    }
    if !is_awaited {
        return Some(sentence.hit(
            span,
            format!("This instruction is about {written} alone, and will outlive it."),
        ));
    }
    let is_elsewhere = ["upstream", "Upstream"].iter().any(|it| sentence.text.contains(it))
        || link.is_some_and(|it| it.0.contains("/issues/"));
    let merge = number
        .filter(|_| !is_elsewhere)
        .and_then(|it| sentence.history.of_merge(sentence.tree_context.cache, it));
    Some(match merge {
        Some(commit) => Hit {
            ceiling: None,
            evidence: vec![Evidence::new(format!("Commit {commit} merged it."))],
            ..sentence.hit(span, format!("This instruction waits for {written}, which is already merged."))
        },
        None => sentence.hit(span, format!("This instruction holds only until {written} is settled, and nothing will remove it then.")),
    })
}
