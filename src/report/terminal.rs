//! The default format, for a person: findings by rule, with each rule's advice once.

use std::collections::HashSet;
use std::io::{self, Write};

use super::diagnostic::{Diagnostic, Excerpt, Style};
use super::groups::{self, Entry, Group};
use super::overview::Overview;
use super::{Report, level_text, notice_line, problem_line};
use crate::finding::{Evidence, Finding, Problem, Severity};
use crate::source::{RelPath, Source, words};

/// With up to this many entries, each has its excerpt. With more, only each rule's first has.
const FEW_ENTRIES: usize = 10;
/// How many problems of one kind are spelt out, if they fail the run and if they do not.
const MAX_GRAVE_PROBLEMS: usize = 20;
const MAX_HARMLESS_PROBLEMS: usize = 2;
/// A shorter piece of code beside a place would say nothing.
const MIN_SNIPPET_LEN: usize = 20;

/// The choices of the one who reads this format.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) style: Style,
    /// Group no messages, and leave nothing out.
    pub(crate) shows_all: bool,
    /// The lowest severity that fails the run.
    pub(crate) fails_from: Severity,
    pub(crate) overview: Option<&'a Overview>,
}

impl View<'_> {
    pub(crate) const PLAIN: Self =
        Self { style: Style::PLAIN, shows_all: false, fails_from: Severity::Error, overview: None };
}

pub(super) fn write(report: &Report<'_>, view: View<'_>, out: &mut dyn Write) -> io::Result<()> {
    let group = |findings| match view.shows_all {
        true => Group::in_full(findings),
        false => Group::shortened(findings, view.fails_from),
    };
    let rules = groups::by_rule(report.outcome.findings.iter());
    let groups: Vec<_> = rules.into_iter().map(group).collect();
    let entries = groups.iter().flat_map(|group| &group.entries);
    let fails = |entry: &Entry<'_>| entry.first.fails(view.fails_from);
    let (all, failing) = (entries.clone().count(), entries.filter(|entry| fails(entry)).count());
    let is_full = |index: usize, entry: &Entry<'_>| {
        view.shows_all || index == 0 || (if fails(entry) { failing } else { all }) <= FEW_ENTRIES
    };
    let mut page = Page::new(report, view.style, "`--all` shows them", out);
    groups.iter().try_for_each(|group| page.group(group, &is_full))?;
    if page.lacks_excerpts {
        writeln!(out, "Repeats are grouped. `--all` shows each finding with its details.\n")?;
    }
    report
        .outcome
        .notices
        .iter()
        .try_for_each(|notice| writeln!(out, "{}", notice_line(notice)))?;
    super::verdicts::write(report, out)?;
    write_problems(&report.outcome.problems, view.shows_all, out)?;
    let guidance_files = view.overview.map_or(0, |overview| overview.guidance_files);
    writeln!(out, "{}\n{}", report.checked_line(guidance_files), report.found_line())?;
    let next = view.overview.and_then(|overview| overview.next.as_deref());
    next.map_or(Ok(()), |next| writeln!(out, "{next}"))
}

/// The errors alone, without excerpts or advice. `rest` says how to see those that find no room.
pub(crate) fn write_errors(
    report: &Report<'_>,
    style: Style,
    rest: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let errors = report.outcome.findings.iter().filter(|finding| finding.fails(Severity::Error));
    let mut page = Page::new(report, style, rest, out);
    groups::by_rule(errors).into_iter().try_for_each(|findings| {
        page.group(&Group::shortened(findings, Severity::Error), &|_, _| false)
    })
}

/// Those that fail the run come last.
fn write_problems(problems: &[Problem], shows_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut problems: Vec<_> = problems.iter().collect();
    problems.sort_by_key(|problem| (problem.kind.fails_run(), problem.kind));
    for same_kind in problems.chunk_by(|a, b| a.kind == b.kind) {
        let kind = same_kind[0].kind;
        let limit = if kind.fails_run() { MAX_GRAVE_PROBLEMS } else { MAX_HARMLESS_PROBLEMS };
        let count = same_kind.len();
        let (shown, rest) =
            same_kind.split_at(if shows_all { count } else { groups::listed(count, limit) });
        shown.iter().try_for_each(|problem| writeln!(out, "{}", problem_line(problem)))?;
        if !rest.is_empty() {
            let (kind, more) = (kind.name(), rest.len());
            writeln!(out, "problem[{kind}] and {more} more; `--all` shows them")?;
        }
    }
    Ok(())
}

/// Writes findings.
struct Page<'a> {
    report: &'a Report<'a>,
    style: Style,
    /// How to see what is left out.
    rest: &'a str,
    out: &'a mut dyn Write,
    /// The file that was read last, since the next finding is often in it too.
    open: Option<(RelPath, Option<Source>)>,
    /// Whether some finding was given by its place alone.
    lacks_excerpts: bool,
}

impl<'a> Page<'a> {
    fn new(report: &'a Report<'a>, style: Style, rest: &'a str, out: &'a mut dyn Write) -> Self {
        Self { report, style, rest, out, open: None, lacks_excerpts: false }
    }

    fn group(
        &mut self,
        group: &Group<'_>,
        is_full: &dyn Fn(usize, &Entry<'_>) -> bool,
    ) -> io::Result<()> {
        // The severity of the list of short entries that is under way.
        let mut list = None;
        for (index, entry) in group.entries.iter().enumerate() {
            let (severity, is_full) = (entry.first.severity, is_full(index, entry));
            let goes_on = !is_full && list == Some(severity);
            if index > 0 && !goes_on {
                writeln!(self.out)?;
            }
            match is_full {
                true => self.full_entry(entry, index == 0)?,
                false => self.short_entry(entry, !goes_on)?,
            }
            list = (!is_full).then_some(severity);
        }
        self.count_left_out("  ", &group.left_out)?;
        writeln!(self.out)
    }

    fn full_entry(&mut self, entry: &Entry<'_>, has_advice: bool) -> io::Result<()> {
        const INDENT: &str = "        ";
        let (finding, report) = (entry.first, self.report);
        let diagnostic = diagnostic(report, finding, self.source(finding), has_advice);
        write!(self.out, "{}", diagnostic.render(self.style))?;
        for (index, other) in entry.others.iter().enumerate() {
            self.place(if index == 0 { "  also: " } else { INDENT }, other)?;
            for evidence in other.evidence.iter().filter(|it| !finding.evidence.contains(it)) {
                writeln!(
                    self.out,
                    "{INDENT}  {}",
                    words::printable_line(&evidence_line(evidence))
                )?;
            }
        }
        self.count_left_out(INDENT, &entry.left_out)
    }

    fn short_entry(&mut self, entry: &Entry<'_>, has_heading: bool) -> io::Result<()> {
        const INDENT: &str = "      ";
        let finding = entry.first;
        let diagnostic = Diagnostic {
            severity: finding.severity,
            heading: if has_heading { heading(finding) } else { String::new() },
            message: finding.message.clone(),
            excerpt: None,
            help: Vec::new(),
        };
        write!(self.out, "{}", diagnostic.render(self.style))?;
        [finding].iter().chain(&entry.others).try_for_each(|it| self.place(INDENT, it))?;
        self.count_left_out(INDENT, &entry.left_out)
    }

    /// `path:line:column`, and the code there.
    fn place(&mut self, lead: &str, finding: &Finding) -> io::Result<()> {
        self.lacks_excerpts = true;
        let (span, start) = (&finding.location.span, finding.location.start);
        let mut line = format!("{lead}{}", finding.path);
        if *span != (0..0) {
            line += &format!(":{}:{}", start.line, start.column);
        }
        let room = self.style.width.saturating_sub(line.chars().count() + 2);
        // The built-in checks name their subject, and the rest of its line is mostly prose.
        let is_of_code = self.report.rule(finding).is_some_and(|rule| rule.table != "builtin");
        let source = (is_of_code && room >= MIN_SNIPPET_LEN).then(|| self.source(finding));
        let snippet = source.flatten().and_then(|source| {
            let span = source.clamp(span.clone());
            let end = source.line(start.line)?.end.clamp(span.start, span.start + 4 * room);
            Some(words::one_line(&source.shown(span.start..end), room))
        });
        line.extend(snippet.map(|code| format!("  {code}")));
        writeln!(self.out, "{}", words::printable_line(line.trim_end()))
    }

    /// "and 12 more warnings in 3 files".
    fn count_left_out(&mut self, indent: &str, findings: &[&Finding]) -> io::Result<()> {
        if findings.is_empty() {
            return Ok(());
        }
        let counts = super::by_severity(findings.iter().copied(), "more ");
        let files: HashSet<_> = findings.iter().map(|finding| &finding.path).collect();
        let files = words::count(files.len(), "file");
        writeln!(self.out, "{indent}and {counts} in {files}; {}", self.rest)
    }

    /// `None` if the finding is about a whole file, or that cannot be read.
    fn source(&mut self, finding: &Finding) -> Option<&Source> {
        if finding.location.span == (0..0) {
            return None;
        }
        if self.open.as_ref().is_none_or(|(path, _)| *path != finding.path) {
            self.open = Some((finding.path.clone(), self.report.source(&finding.path)));
        }
        self.open.as_ref()?.1.as_ref()
    }
}

fn heading(finding: &Finding) -> String {
    format!("{}[{}]", level_text(finding), finding.rule)
}

fn evidence_line(evidence: &Evidence) -> String {
    let line = evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
    let location = evidence.path.as_ref().map(|path| format!(" ({path}{line})"));
    format!("Evidence: {}{}", evidence.message, location.unwrap_or_default())
}

fn diagnostic(
    report: &Report<'_>,
    finding: &Finding,
    source: Option<&Source>,
    has_advice: bool,
) -> Diagnostic {
    let rule = report.rule(finding).filter(|_| has_advice);
    let mut help: Vec<_> = finding.evidence.iter().map(evidence_line).collect();
    help.extend(
        rule.and_then(|rule| rule.rationale.as_deref())
            .map(|why| format!("Why: {}", words::one_line(why, 600))),
    );
    help.extend(
        rule.and_then(|rule| rule.repair.guidance.as_deref())
            .map(|how| format!("Repair: {}", words::one_line(how, 600))),
    );
    if let Some([edit]) = finding.repair.as_ref().map(|repair| &repair.edits[..]) {
        help.push(match words::one_line(&edit.text, 160) {
            text if text.is_empty() => "Suggested: remove it".to_owned(),
            text => format!("Suggested: {text}"),
        });
    }
    help.extend(
        finding
            .repair
            .iter()
            .flat_map(|repair| &repair.needs)
            .map(|need| format!("It needs {need}.")),
    );
    let excerpt =
        source.map(|source| Excerpt::new(&finding.path, source, finding.location.span.clone()));
    let location = if excerpt.is_none() { format!(" {}", finding.path) } else { String::new() };
    Diagnostic {
        severity: finding.severity,
        heading: heading(finding) + &location,
        message: finding.message.clone(),
        excerpt,
        help,
    }
}
