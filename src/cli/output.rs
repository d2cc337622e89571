//! Standard output and standard error: failures, colour, progress and closed pipes.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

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

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn is_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub(super) fn style_of(stream: &impl IsTerminal) -> Style {
    let is_forced =
        |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    let is_screen = is_screen(stream);
    let width = terminal_size::terminal_size()
        .filter(|_| is_screen)
        .map(|(width, _)| usize::from(width.0).clamp(40, 120));
    Style {
        colour: !is_set("NO_COLOR")
            && (is_screen || is_forced("CLICOLOR_FORCE") || is_forced("FORCE_COLOR")),
        width: width.unwrap_or(Style::PLAIN.width),
    }
}

/// One line on standard error that says what a long run is doing. It is drawn only on a terminal,
/// and only once the run has proved long.
pub(super) struct Progress {
    state: Arc<ProgressState>,
    /// The thread that draws, and what ends it when dropped.
    drawer: Mutex<Option<(mpsc::Sender<()>, JoinHandle<()>)>>,
}

struct ProgressState {
    line: ProgressBar,
    doing: Mutex<String>,
    things: String,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    pub(super) fn new() -> Self {
        Self::counting("checking", "files")
    }

    pub(super) fn counting(doing: &str, things: &str) -> Self {
        let state = Arc::new(ProgressState {
            line: ProgressBar::hidden(),
            doing: Mutex::new(doing.to_owned()),
            things: things.to_owned(),
            done: AtomicUsize::new(0),
            total: AtomicUsize::new(0),
        });
        // Git sets the first for its hooks. pre-commit gives its hooks a terminal, and records it.
        let is_in_hook = ["GIT_EXEC_PATH", "PRE_COMMIT"].into_iter().any(is_set);
        let start = || {
            let ((end, ended), state) = (mpsc::channel(), state.clone());
            Some((end, std::thread::Builder::new().spawn(move || state.draw(&ended)).ok()?))
        };
        let drawer = (is_screen(&io::stderr()) && !is_in_hook).then(start).flatten();
        Self { state, drawer: Mutex::new(drawer) }
    }

    /// One more of `total` things is done.
    pub(super) fn advance(&self, total: usize) {
        self.state.total.store(total, Ordering::Relaxed);
        self.state.done.fetch_add(1, Ordering::Relaxed);
    }

    /// Starts another part of the work, with a count of its own.
    pub(super) fn step(&self, doing: &str) {
        *self.state.doing.lock() = words::printable_line(doing);
        self.state.total.store(0, Ordering::Relaxed);
        self.state.done.store(0, Ordering::Relaxed);
    }

    /// Takes the line away while `print` runs.
    pub(super) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.state.line.suspend(print)
    }

    pub(super) fn clear(&self) {
        if let Some((end, thread)) = self.drawer.lock().take() {
            drop(end);
            _ = thread.join();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

impl ProgressState {
    const DELAY: Duration = Duration::from_millis(500);
    const TICK: Duration = Duration::from_millis(100);

    fn draw(&self, ended: &mpsc::Receiver<()>) {
        let goes_on = |pause| ended.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout);
        if !goes_on(Self::DELAY) {
            return;
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        self.line.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        self.line.set_draw_target(ProgressDrawTarget::stderr());
        loop {
            self.line.set_message(self.text());
            self.line.tick();
            if !goes_on(Self::TICK) {
                break;
            }
        }
        self.line.finish_and_clear();
    }

    /// What follows the counted work, such as the rules that span files, has no count.
    fn text(&self) -> String {
        let [done, total] = [&self.done, &self.total].map(|it| it.load(Ordering::Relaxed));
        let doing = self.doing.lock();
        match done < total {
            true => format!("{doing}: {done} of {total} {}", self.things),
            false => doing.clone(),
        }
    }
}
