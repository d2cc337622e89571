//! Line numbers, which any edit above them makes wrong.

use lazy_regex::{Lazy, Regex, lazy_regex, regex_is_match};

use super::{Sentence, checked};
use crate::finding::Evidence;
use crate::guidance::Kind;
use crate::matcher::Hit;
use crate::prose::{self, names, reference};
use crate::source::{Span, path, words};
use crate::tree::Entry;

static FILE: Lazy<Regex> =
    lazy_regex!(r"(?-u)([\w@./-]*[\w-]\.[A-Za-z]\w{0,5})\b(?:(?::|#L)(~?\d{1,5})(?:-L?\d+)?\b)?");
/// The first lines of a file hold its header, and stay where they are.
const HEADER_LINES: usize = 3;
/// A shorter line, such as a brace, does not show where the code went.
const MIN_TELLING_LEN: usize = 12;
/// How many lines, from the cited one on, may show it.
const WINDOW: usize = 6;
/// How far off a line may be that is given as "about".
const TOLERANCE: usize = 20;
/// A range still leads to its code if that has moved by one line for so many of its own.
const RANGE_PER_SLACK: usize = 5;

struct Anchor<'a> {
    span: Span,
    file: &'a Entry,
    line: usize,
    /// The name has no folder, or one, and is as likely made up as not: `file.go`, `src/index.ts`.
    is_vague: bool,
}

impl<'a> Anchor<'a> {
    fn new(sentence: &Sentence<'a>, span: Span, name: &str, line: usize) -> Option<Self> {
        // A sample of a report names files that are not here, and a host and its port look the same.
        let file = (!names::is_placeholder(name)).then(|| sentence.file_named(name))??;
        let is_vague = name.matches('/').count() < 2
            && words::of_name(path::file_name(name)).count() < 3
            && !matches!(sentence.document.kind(), Kind::Instructions | Kind::Rule);
        Some(Self { span, file, line, is_vague })
    }

    /// How far the code may have moved with the anchor still leading to it.
    fn tolerance(&self, text: &str) -> usize {
        let written = &text[self.span.clone()];
        let last =
            written.rsplit(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok());
        let slack = last.map_or(0, |last: usize| last.saturating_sub(self.line) / RANGE_PER_SLACK);
        let is_rough = written.contains('~') || reference::is_rough(&text[..self.span.start]);
        slack.max(if is_rough { TOLERANCE } else { 1 })
    }
}

pub(super) fn judge(sentence: &Sentence<'_>) -> Vec<Hit> {
    let text = sentence.text;
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let all = || FILE.captures_iter(text);
    let may_be_attached = regex_is_match!(r"\w(?::~?|#L)[0-9]", text);
    let attached = may_be_attached.then(all).into_iter().flatten().filter_map(|found| {
        let line = found.get(2)?.as_str().trim_start_matches('~').parse().ok()?;
        Anchor::new(sentence, found.get_match().range(), &found[1], line)
    });
    let in_words = reference::line_numbers(text).filter_map(|(span, line)| {
        // "Line 12 of a.py" names its file after it, and "a.py (line 12)" before.
        let (before, after): (Vec<_>, Vec<_>) =
            all().partition(|found| found.get_match().start() < span.start);
        let is_of = [" of ", " in "].iter().any(|word| text[span.end..].starts_with(word));
        let nearest = after.first().filter(|_| is_of).or(before.last()).or(after.first())?;
        Anchor::new(sentence, span, &nearest[1], line)
    });
    let anchors = attached.chain(in_words).filter(|anchor| {
        anchor.line > HEADER_LINES
            && !sentence.illustrates(&anchor.span)
            && !is_in_a_command(text, &anchor.span)
    });
    anchors.filter_map(|anchor| hit(sentence, &anchor)).collect()
}

/// A code span with other words in it is a sample of a prompt or of some output.
fn is_in_a_command(text: &str, span: &Span) -> bool {
    let before = &text[..span.start];
    before.matches('`').count() % 2 == 1
        && before.rsplit('`').next().is_some_and(|code| code.matches(' ').count() > 1)
}

fn hit(sentence: &Sentence<'_>, anchor: &Anchor<'_>) -> Option<Hit> {
    let (span, repo) = (&anchor.span, sentence.repo());
    let written = &sentence.text[span.clone()];
    let (mention, lines) = (sentence.mention(span), (anchor.line, WINDOW));
    let then = repo.history().of_lines(repo.cache, mention, &anchor.file.path, lines);
    let note = |what: &str| sentence.note(span, format!("`{written}` {what}."));
    // Where there was no such line, the number is made up. A vague name may be too, unless the
    // sentence speaks of what stood there.
    let is_about = |lines: &[String]| {
        let rest = [&sentence.text[..span.start], &sentence.text[span.end..]].concat();
        !prose::key_terms(&rest).is_disjoint(&prose::key_terms(&lines.join(" ")))
    };
    let is_real = match &then {
        Some((_, lines)) => !lines.is_empty() && (!anchor.is_vague || is_about(lines)),
        None => !anchor.is_vague,
    };
    if !is_real {
        return None;
    }
    let warning = then.and_then(|(commit, lines)| {
        let now = moved(sentence, anchor, &lines)?;
        let message = format!("Line {} of commit {commit}, which wrote this, {now}.", anchor.line);
        let evidence = Evidence { message, path: Some(anchor.file.path.to_string()), line: None };
        Some(checked(note("no longer points at the code that it meant"), evidence))
    });
    warning.or_else(|| Some(note("will point elsewhere after any edit above it")))
}

/// What became of the lines that stood at the anchor, if they are no longer there.
fn moved(sentence: &Sentence<'_>, anchor: &Anchor<'_>, then: &[String]) -> Option<String> {
    let source = sentence.inquest.tree_context.source(anchor.file)?;
    let now: Vec<_> = source.text().lines().map(str::trim).collect();
    let tolerance = anchor.tolerance(sentence.text);
    let telling = then.iter().enumerate().filter(|(_, text)| text.len() >= MIN_TELLING_LEN);
    let found = telling.clone().find_map(|(offset, text)| {
        let places = (1_usize..).zip(&now).filter(|(_, own)| *own == text);
        let starts = places.filter_map(|(number, _)| number.checked_sub(offset));
        starts.min_by_key(|start| start.abs_diff(anchor.line))
    });
    match found {
        Some(line) => {
            (line.abs_diff(anchor.line) > tolerance).then(|| format!("is now line {line}"))
        }
        None if now.len() < anchor.line => {
            Some(format!("is gone: the file has {} lines", now.len()))
        }
        // One line may have been edited where it stands.
        None => (telling.count() > 2).then(|| "is gone, with the lines after it".to_owned()),
    }
}
