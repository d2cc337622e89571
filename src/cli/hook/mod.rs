//! `goldsweep hook`, which answers a coding agent after an edit and when it means to stop.

mod edits;
mod event;

use std::path::Path;

use self::event::{Event, Kind, Stop};
use super::Exit;
use super::args::ScanArgs;
use super::output;
use super::results::render;
use crate::finding::{ProblemKind, Severity};
use crate::git::Git;
use crate::guidance::wiring;
use crate::report::{self, Report, ReportFormat};
use crate::scan::Outcome;
use crate::session::{Edit, Failure, Options, Session, Told};

/// Tell a coding agent what its edit broke or, when it means to stop, what its whole change did
#[derive(clap::Args)]
#[command(
    after_help = "The agent's event comes on standard input. `goldsweep init --agents` sets it up.\n\n\
    Examples:\n  echo '{\"tool_input\": {\"file_path\": \"src/a.ts\"}}' | goldsweep hook\n  \
    echo '{\"hook_event_name\": \"Stop\", \"stop_hook_active\": false}' | goldsweep hook"
)]
pub(super) struct Args {
    #[command(flatten)]
    scan: ScanArgs,

    /// Do nothing for a tool that borrows these settings and has the hook in its own too
    #[arg(long)]
    defer: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let (event, options) = (Event::read()?, args.scan.options());
    if args.defer && wiring::has_own_hook(event.tool, event.folder(), event.moment()) {
        return Ok(Exit::Clean);
    }
    match &event.kind {
        Kind::Edit { edits, is_answered } => after_edit(&event, edits, *is_answered, &options),
        Kind::Stop(stop) if stop.was_cut_short => Ok(Exit::Clean),
        Kind::Stop(stop) => at_stop(&event, stop, &options),
    }
}

fn after_edit(
    event: &Event,
    edits: &[Edit],
    is_answered: bool,
    options: &Options,
) -> Result<Exit, Failure> {
    let found = Found::of(Session::check_edits(edits, event.folder(), options), event.folder())?;
    if !found.items.is_empty() {
        let answers = &event.protocol.answers;
        let form = answers.failed_edit.as_ref().filter(|_| found.fails()).unwrap_or(&answers.edit);
        let text = format!("goldsweep checked this edit.\n{}", found.text);
        event.answer(is_answered.then_some(form), &text)?;
    }
    Ok(Exit::Clean)
}

/// Errors send the agent back once. All else is for the person.
fn at_stop(event: &Event, stop: &Stop, options: &Options) -> Result<Exit, Failure> {
    let repositories =
        event.folders.iter().filter_map(|it| Git::containing(&it.canonicalize().ok()?));
    let mut folders: Vec<_> = event.folders.iter().collect();
    let mut tops: Vec<_> = repositories.map(|git| git.top().to_owned()).collect();
    tops.sort();
    tops.dedup();
    // A workspace may hold folders outside git, and several of one repository.
    if folders.len() > 1 && !tops.is_empty() {
        folders = tops.iter().collect();
    }
    let mut checked = Vec::new();
    for folder in &folders {
        checked
            .extend(Session::check_uncommitted(folder, options).unwrap_or_else(|it| vec![Err(it)]));
    }
    let found = Found::of(checked, event.folder())?;

    let home = folders.first().map_or(event.folder(), |folder| folder.as_path());
    let conversation =
        format!("{} {}", event.tool.id(), stop.conversation.as_deref().unwrap_or(""));
    let mut told = Told::read(home, &conversation, options);
    if found.items.is_empty() {
        told.forget();
        return Ok(Exit::Clean);
    }
    // Where events name no conversation, a guard of their own is the better judge.
    let remembers = stop.conversation.is_some() || stop.is_retry.is_none();
    let news: Vec<_> =
        found.items.iter().filter(|item| told.add(&item.key) || !remembers).collect();
    let is_saved = remembers && told.save();
    let may_block = stop.is_retry.map_or(is_saved, |is_retry| !is_retry);
    let answers = &event.protocol.answers;
    if may_block && news.iter().any(|item| item.fails) {
        let text = format!(
            "goldsweep checked the uncommitted change. Repair its errors before you finish. If one \
             is not your work, or the user asked for it, leave it and say so.\n{}",
            found.text
        );
        event.answer(Some(&answers.stop), &text)?;
    } else if found.fails() || !news.is_empty() {
        let text = format!("goldsweep: the uncommitted change still has this.\n{}", found.text);
        event.answer(answers.person.as_ref(), &text)?;
    }
    Ok(Exit::Clean)
}

/// What there is to say, of all the roots that were checked.
#[derive(Default)]
struct Found {
    text: String,
    items: Vec<Item>,
}

/// A finding, or a part that was not checked.
struct Item {
    key: String,
    fails: bool,
}

impl Found {
    /// A root that cannot be checked is a failure, unless another has findings: an answer counts only
    /// with exit code 0, so then it is a part of that.
    fn of(
        checked: Vec<Result<(Session, Outcome), Failure>>,
        folder: &Path,
    ) -> Result<Self, Failure> {
        let (mut found, mut errors) = (Self::default(), Vec::new());
        for result in checked {
            match result {
                Ok((session, outcome)) => found.add(&session, outcome, folder)?,
                Err(failure) => errors.extend(failure.0),
            }
        }
        if found.items.is_empty() && !errors.is_empty() {
            return Err(Failure(errors));
        }
        found.text.extend(errors.iter().map(|error| format!("Not checked: {}\n", error.message)));
        output::print_failure(&Failure(errors));
        Ok(found)
    }

    fn add(
        &mut self,
        session: &Session,
        mut outcome: Outcome,
        folder: &Path,
    ) -> Result<(), Failure> {
        outcome.problems.retain(|it| it.kind.fails_run() || it.kind == ProblemKind::NotFollowed);
        if outcome.findings.is_empty() && outcome.problems.is_empty() {
            return Ok(());
        }
        let Session { set, tree, project, .. } = session;
        let root = project.root.folder.display();
        if !folder.canonicalize().is_ok_and(|folder| folder == project.root.folder) {
            self.text += &format!("In {root}:\n");
        }
        let report = Report { outcome: &outcome, rules: set, tree, prefix: "", category: "" };
        self.text += &String::from_utf8_lossy(&render(&report, ReportFormat::Agent)?);
        self.items.extend(outcome.findings.iter().map(|finding| Item {
            key: format!("{root} {} {}", finding.path, finding.fingerprint),
            fails: finding.severity == Severity::Error && !finding.trial,
        }));
        let unchecked = outcome.problems.iter().map(report::problem_line);
        self.items
            .extend(unchecked.map(|line| Item { key: format!("{root} {line}"), fails: false }));
        Ok(())
    }

    fn fails(&self) -> bool {
        self.items.iter().any(|item| item.fails)
    }
}
