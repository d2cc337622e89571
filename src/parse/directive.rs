//! `goldsweep: allow RULE[, RULE] [until YYYY-MM-DD] -- reason`, inside a comment.

use jiff::civil::Date;
use lazy_regex::{regex, regex_is_match};
use serde::{Deserialize, Serialize};

use crate::source::{Expiry, Source, Span};

const MARK: &str = "goldsweep:";
const MAX_LEN: usize = 4096;
const COMMENT_MARKS: &[char] = &['/', '#', '*', '-', ';', '!', '%', '<', '(', '{', '['];
const CLOSERS: &[&str] = &["-->", "*/", "-}", "*)", "]]"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Directive {
    pub(crate) span: Span,
    /// Each id with its place.
    pub(crate) rules: Vec<(String, Span)>,
    pub(crate) is_for_file: bool,
    /// The last day on which it covers.
    pub(crate) until: Expiry,
    pub(crate) reason: String,
    /// Why it covers nothing, if it is malformed.
    pub(crate) error: Option<String>,
    pub(crate) own_line: usize,
    /// The last line that it speaks for.
    pub(crate) line: usize,
    /// The text that it speaks for, where lines cannot say that: a notebook's cell may be saved on one.
    pub(crate) covers: Option<Span>,
    /// What to delete to be rid of it and of nothing else.
    pub(crate) removable: Option<Span>,
}

/// Whether undecoded content may hold a directive.
pub(crate) fn is_mentioned(bytes: &[u8]) -> bool {
    let is_wide = crate::source::utf16_encoding(bytes).is_some();
    memchr::memmem::find(bytes, MARK.as_bytes()).is_some()
        || (is_wide && memchr::memmem::find(bytes, b"s\0w\0e\0e\0p\0:").is_some())
}

/// How many directives `text` holds at most.
pub(crate) fn count_marks(text: &str) -> usize {
    text.matches(MARK).count()
}

/// Whether a comment holds one of the words that other tools look for anywhere in it.
pub(crate) fn addresses_a_tool(comment: &str) -> bool {
    regex_is_match!(
        r"(?i)\bno(?:qa|lint|sec|sonar|semgrep|cover)|\w(?::\s*|-)(?:disable|enable|ignore|allow|skip|off|expect|nocheck|no.cover)",
        comment
    )
}

/// The directives in `comments`. Markdown's formatters put a blank line after a comment, so there
/// `skip_blank_lines` lets a directive reach past it.
pub(crate) fn find(
    source: &Source,
    comments: impl Iterator<Item = Span>,
    skip_blank_lines: bool,
) -> Vec<Directive> {
    let mut directives = Vec::new();
    let mut comment_lines = std::collections::HashSet::new();
    for comment in comments {
        let text = source.slice(comment.clone()).trim_end();
        let comment = comment.start..comment.start + text.len();
        if source.slice(source.lines_around(comment.clone())).trim() == text {
            comment_lines.insert(source.position(comment.start).line);
        }
        let starts = text.match_indices(MARK).map(|(at, _)| comment.start + at);
        directives.extend(starts.filter_map(|start| read(source, &comment, start)));
    }
    let mut passed = 0..0;
    for directive in directives.iter_mut().filter(|directive| directive.line != directive.own_line)
    {
        // The reason may go on for a line, or another tool's directive may stand between.
        let is_passed = |line| {
            source
                .line(line)
                .is_some_and(|at| source.slice(at).trim().is_empty() && skip_blank_lines)
                || comment_lines.contains(&line)
        };
        if !passed.contains(&directive.line) {
            passed = directive.line..directive.line;
            while is_passed(passed.end) {
                passed.end += 1;
            }
        }
        directive.line = passed.end;
    }
    directives
}

fn read(source: &Source, comment: &Span, start: usize) -> Option<Directive> {
    let line = source.lines_around(start..start);
    let lead = source.slice(line.start.max(comment.start)..start).trim_end();
    // A sentence about directives is no directive.
    if !lead.is_empty() && !lead.ends_with(COMMENT_MARKS) {
        return None;
    }
    let written = source.slice(start..line.end.min(comment.end).min(start + MAX_LEN)).trim_end();
    let closed = CLOSERS.iter().find_map(|closer| written.strip_suffix(closer));
    let written = closed.unwrap_or(written).trim_end();
    let body = written.get(MARK.len()..)?.trim_start();
    let (verb, rest) = body.split_at(body.find(char::is_whitespace).unwrap_or(body.len()));
    if !matches!(verb, "allow" | "allow-file") {
        return None;
    }
    let (head, reason) =
        rest.split_once(" --").or_else(|| rest.split_once(" —")).unwrap_or((rest, ""));
    let (names, until) = head.split_once(" until ").unzip();
    let (names, reason) = (names.unwrap_or(head), reason.trim());
    let rules = split_names(names, start + written.len() - rest.len());
    let date = until.map(|date| date.trim().parse::<Date>());
    let error = if rules.is_empty() {
        Some("it names no rule")
    } else if reason.is_empty() || rules.iter().any(|(id, _)| id.contains(char::is_whitespace)) {
        Some("it gives no reason after ` -- `")
    } else {
        matches!(date, Some(Err(_))).then_some("its date is not written like 2027-06-30")
    };

    let lines = source.lines_around(comment.clone());
    let around = [lines.start..comment.start, comment.end..lines.end].map(|at| source.slice(at));
    // JSX wraps a comment in braces.
    let stands_alone = matches!(around.map(str::trim), ["", ""] | ["{", "}"]);
    let own_line = source.position(start).line;
    let is_whole_comment = lines == line
        && comment.len() <= MAX_LEN
        && lead.chars().all(|c| COMMENT_MARKS.contains(&c));
    let removable = match stands_alone {
        true => lines.start..(lines.end + 1).min(source.text().len()),
        false => lines.start + around[0].trim_end().len()..comment.end,
    };
    // Tools share a line comment by repeating its mark, and some look for their word anywhere in one.
    let next = regex!(r"\s(#|//)\s*[@A-Za-z]").captures(written).and_then(|groups| groups.get(1));
    let own = next.map_or(written, |mark| &written[..mark.start()]);
    let removable = match next {
        _ if addresses_a_tool(
            own.split_once(" --").or_else(|| own.split_once(" —")).map_or("", |halves| halves.1),
        ) =>
        {
            None
        }
        Some(mark) => {
            (closed.is_none() && lead == mark.as_str()).then(|| comment.start..start + mark.start())
        }
        None => Some(removable),
    };
    Some(Directive {
        span: start..start + written.len(),
        rules,
        is_for_file: verb == "allow-file",
        until: date.and_then(Result::ok).into(),
        reason: reason.to_owned(),
        error: error.map(str::to_owned),
        own_line,
        line: if stands_alone { source.position(lines.end).line + 1 } else { own_line },
        covers: None,
        removable: removable
            .filter(|_| is_whole_comment && (stands_alone || around[1].trim().is_empty())),
    })
}

fn split_names(names: &str, mut offset: usize) -> Vec<(String, Span)> {
    let mut rules = Vec::new();
    for part in names.split(',') {
        let (id, start) = (part.trim(), offset + part.len() - part.trim_start().len());
        rules.extend((!id.is_empty()).then(|| (id.to_owned(), start..start + id.len())));
        offset += part.len() + 1;
    }
    rules
}
