//! Standard output and standard error: failures, colour, progress and closed pipes.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::escape::Escaping;
use crate::finding::{Problem, Severity};
use crate::report::diagnostic::{Diagnostic, Excerpt, Style};
use crate::session::Failure;
use crate::source::{secrets, words};

pub(super) fn print_failure(Failure(errors): &Failure) {
    let style = style_of(&io::stderr());
    for error in errors {
        let location = error.location.as_deref();
        let diagnostic = Diagnostic {
            severity: Severity::Error,
            heading: String::new(),
            message: error.message.clone(),
            excerpt: location
                .map(|(file, span)| Excerpt::new(&file.name, &file.source, span.clone())),
            help: vec![error.help.clone()],
        };
        to_stderr(&diagnostic.render(style));
    }
    if errors.len() > 1 {
        note(&format!("{} errors; nothing was checked.", errors.len()));
    }
}

/// Names the problems that leave the job undone.
pub(super) fn note_failures(problems: &[Problem]) {
    let failures = problems.iter().filter(|problem| problem.kind.fails_run());
    failures.for_each(|problem| note(&crate::report::problem_line(problem)));
}

/// Writes results in plain text.
pub(super) fn to_stdout(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    to_stdout_rendered(|out| {
        let mut text = Vec::new();
        write(&mut text)?;
        out.write_all(secrets::mask(&String::from_utf8_lossy(&text)).as_bytes())
    })
}

/// Writes one line of results.
pub(super) fn say(text: &str) -> Result<(), Failure> {
    to_stdout(|out| writeln!(out, "{text}"))
}

pub(super) fn json_to_stdout(json: &str) -> Result<(), Failure> {
    to_stdout_rendered(|out| writeln!(out, "{}", secrets::mask_json(json)))
}

/// Writes a format that has masked its text before escaping it. Another mask could harm the escapes.
pub(super) fn to_stdout_rendered(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    to_stdout_verbatim(|out| write(&mut Escaping(out)))
}

/// Writes exact bytes. A reader that has closed the pipe has seen enough, which is no failure.
pub(super) fn to_stdout_verbatim(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(
            format!("cannot write the results: {error}"),
            "Check where standard output leads.",
        )),
        _ => Ok(()),
    }
}

/// Writes a line that is not a result.
pub(super) fn note(text: &str) {
    to_stderr(&words::printable(text));
}

fn to_stderr(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub(super) fn style_of(stream: &impl IsTerminal) -> Style {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_forced =
        |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    let is_screen =
        stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let width = terminal_size::terminal_size()
        .filter(|_| is_screen)
        .map(|(width, _)| usize::from(width.0).clamp(40, 120));
    Style {
        colour: !is_set("NO_COLOR")
            && (is_screen || is_forced("CLICOLOR_FORCE") || is_forced("FORCE_COLOR")),
        width: width.unwrap_or(Style::PLAIN.width),
    }
}

/// A bar on standard error, drawn only on a terminal and only once the run has proved long.
pub(super) struct Progress {
    started: Option<Instant>,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
    template: String,
}

impl Progress {
    const DELAY: Duration = Duration::from_millis(500);

    pub(super) fn new() -> Self {
        Self::counting("checking", "files")
    }

    pub(super) fn counting(doing: &str, things: &str) -> Self {
        Self {
            template: format!("{doing} {{bar:30}} {{pos}}/{{len}} {things}"),
            started: io::stderr().is_terminal().then(Instant::now),
            done: AtomicU64::new(0),
            bar: OnceLock::new(),
        }
    }

    pub(super) fn advance(&self, total: usize) {
        let Some(started) = self.started else { return };
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if started.elapsed() > Self::DELAY {
            let style = || {
                ProgressStyle::with_template(&self.template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            self.bar
                .get_or_init(|| ProgressBar::new(total as u64).with_style(style()))
                .set_position(done.min(total as u64));
        }
    }

    pub(super) fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
