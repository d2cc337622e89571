//! `goldsweep learn`.

use std::path::PathBuf;

use super::Exit;
use super::output::{self, Progress};
use crate::finding::Problem;
use crate::learn::{self, Context};
use crate::report;
use crate::session::{Failure, Files, Options, Project, Selection, Session};
use crate::source::words;

/// Draft rules from the commits that corrected a result, or from guidance
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  goldsweep learn HEAD~1 HEAD\n  \
    goldsweep learn 4f2a91c..HEAD --model some-model --transcript ../chat\n  \
    goldsweep learn --mine --since 2026-01-01\n  \
    goldsweep learn --guidance")]
pub(super) struct Args {
    /// The commit that was corrected, then those that corrected it; or RESULT..FIX
    #[arg(value_name = "COMMIT", required_unless_present_any = ["mine", "guidance"])]
    commits: Vec<String>,

    /// Write the drafts to DIR [default: .goldsweep/drafts]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The model that produced the result, kept verbatim
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// The prompt that produced the result, kept verbatim
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,

    /// A folder with the agent's transcript in Markdown, or that file
    #[arg(long, value_name = "DIR")]
    transcript: Option<PathBuf>,

    /// Add nothing to the ledger
    #[arg(long)]
    no_record: bool,

    /// Rank the corrections that recur in history, and write nothing
    #[arg(long, conflicts_with_all = ["commits", "out", "model", "prompt", "transcript"])]
    mine: bool,

    /// Draft rules from the bans in guidance that nothing enforces
    #[arg(long, conflicts_with_all = ["commits", "mine", "since", "model", "prompt", "transcript"])]
    guidance: bool,

    /// With --mine: read back to this day or revision [default: the last 3000 commits]
    #[arg(long, value_name = "DATE_OR_REF", requires = "mine", conflicts_with = "commits")]
    since: Option<String>,

    /// Also count the rule files in DIR as existing rules (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    dirs: Vec<PathBuf>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: LearnFormat,

    /// Date the ledger's events, and judge expiry, as on this day [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<jiff::civil::Date>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LearnFormat {
    Text,
    Json,
}

impl LearnFormat {
    /// Prints a result, and what could not be read for it.
    pub(super) fn print<T: serde::Serialize>(
        self,
        result: &T,
        text: fn(&T) -> String,
        problems: &[Problem],
    ) -> Result<Exit, Failure> {
        match self {
            Self::Text => output::to_stdout(|out| out.write_all(text(result).as_bytes())),
            Self::Json => output::json_to_stdout(&format!("{:#}", serde_json::json!(result))),
        }?;
        problems.iter().for_each(|problem| output::note(&report::problem_line(problem)));
        let is_incomplete = problems.iter().any(|problem| problem.kind.fails_run());
        Ok(if is_incomplete { Exit::Incomplete } else { Exit::Clean })
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let selection = Selection { dirs: args.dirs.clone(), ..Selection::default() };
    if args.guidance {
        let options = Options { rules: selection, today: args.today, no_cache: false };
        let session = Session::open(&[], &options, Files::WorkTree)?;
        let drafted = learn::guidance::from_guidance(&session, args.out.as_deref())?;
        return args.format.print(&drafted, learn::guidance::text, &drafted.problems);
    }
    let project = Project::here()?;
    let set = project.load(&selection)?;
    let context = Context::new(&project, &set, args.today)?;
    if args.mine {
        let progress = Progress::counting("reading", "commits");
        let mined = learn::mine(context, args.since.as_deref(), &|total| progress.advance(total))?;
        drop(progress);
        return args.format.print(&mined, learn::text::mined, &mined.problems);
    }
    let progress = Progress::new();
    let options = learn::Options {
        commits: &args.commits,
        selection: &selection,
        out: args.out.as_deref(),
        model: args.model.as_deref(),
        prompt: args.prompt.as_deref(),
        transcript: args.transcript.as_deref(),
        record_at: (!args.no_record).then(|| crate::ledger::now(args.today)),
        progress: &|total| progress.advance(total),
    };
    let learned = learn::from_commits(context, &options)?;
    drop(progress);
    if learned.transcript_lacks_list {
        output::note(
            "The transcript has no heading \"Guidance files considered\", so it does not show what was read.",
        );
    }
    for path in learned.kept_files.iter().map(|path| words::printable_line(path)) {
        output::note(&format!(
            "Kept {path}, which differs from the new draft. Delete it to have that."
        ));
    }
    args.format.print(&learned.study, learn::text::study, &learned.study.problems)
}
