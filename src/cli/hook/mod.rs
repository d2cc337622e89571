//! `goldsweep hook`, which answers a coding agent after an edit and when it means to stop.

mod edits;
mod event;
mod found;

use std::path::{Path, PathBuf};

use self::event::{Event, Kind, Stop};
use self::found::Found;
use super::Exit;
use super::args::ScanArgs;
use crate::git::Git;
use crate::guidance::wiring;
use crate::session::{Edit, Failure, Options, Session, Told, Turn, Unfinished};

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
    turn_in(event.folder(), event, options).iter().for_each(Turn::begin);
    let written: Vec<_> = edits.iter().map(|edit| edit.file.clone()).collect();
    let check = |options: &Options| Session::check_edits(edits, event.folder(), options);
    let found = Found::of(check, options, &written, event.folder())?;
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
    let turns: Vec<_> = folders.iter().map(|folder| turn_in(folder, event, options)).collect();
    let find = |(folder, turn): (&&PathBuf, &Option<Turn>)| {
        Unfinished::find(folder, turn.as_ref().and_then(|turn| turn.base(event.opened())))
    };
    let work: Vec<_> = folders.iter().zip(&turns).map(find).collect();
    let written: Vec<_> = work.iter().flatten().flat_map(|it| it.files.clone()).collect();
    let check = |options: &Options| {
        let each = work.iter().flat_map(|work| match work {
            Ok(work) => work.check(options),
            Err(Failure(errors)) => {
                errors.iter().map(|it| Err(Failure::new(&it.message, &it.help))).collect()
            }
        });
        each.collect()
    };
    let found = Found::of(check, options, &written, event.folder())?;
    let end_turn = || turns.iter().flatten().for_each(Turn::begin_anew);

    let home = folders.first().map_or(event.folder(), |folder| folder.as_path());
    let conversation =
        format!("{} {}", event.tool.id(), event.conversation.as_deref().unwrap_or(""));
    let mut told = Told::read(home, &conversation, options);
    if found.items.is_empty() {
        told.forget();
        end_turn();
        return Ok(Exit::Clean);
    }
    // Where events name no conversation, a guard of their own is the better judge.
    let remembers = event.conversation.is_some() || stop.is_retry.is_none();
    let news: Vec<_> =
        found.items.iter().filter(|item| told.add(&item.key) || !remembers).collect();
    let is_saved = remembers && told.save();
    let may_block = stop.is_retry.map_or(is_saved, |is_retry| !is_retry);
    let answers = &event.protocol.answers;
    if may_block && news.iter().any(|item| item.fails) {
        let text = format!(
            "goldsweep checked your change. Repair its errors before you finish. If one \
             is not your work, or the user asked for it, leave it and say so.\n{}",
            found.text
        );
        event.answer(Some(&answers.stop), &text)?;
        return Ok(Exit::Clean);
    }
    end_turn();
    if found.fails() || !news.is_empty() {
        let text =
            format!("goldsweep: the agent's change has this for you to review.\n{}", found.text);
        event.answer(answers.person.as_ref(), &text)?;
    }
    Ok(Exit::Clean)
}

fn turn_in(folder: &Path, event: &Event, options: &Options) -> Option<Turn> {
    Turn::read(folder, event.conversation.as_ref()?, options)
}
