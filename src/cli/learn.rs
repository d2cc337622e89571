//! `goldsweep learn`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Exit;
use super::output::{self, Progress};
use crate::finding::Problem;
use crate::learn::{
    self, Context, Correction, DRAFT_DIR, Lesson, Refusal, Request, Study, Transcript, Written,
};
use crate::ledger::{self, Event, Ledger};
use crate::rule::{Rule, RuleSet};
use crate::session::{Failure, Project, Selection};
use crate::source::{Source, words};
use crate::tree::limits;
use crate::{report, store, tree};

const EVENT: &str = "lesson";

/// Draft rules from the commits that corrected a result
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  goldsweep learn HEAD~1 HEAD\n  \
    goldsweep learn 4f2a91c..HEAD --model some-model --transcript ../chat\n  \
    goldsweep learn --mine --since 2026-01-01")]
pub(super) struct Args {
    /// The commit that was corrected, then those that corrected it; or RESULT..FIX
    #[arg(value_name = "COMMIT", required_unless_present = "mine")]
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

    /// With --mine: read back to this day or revision [default: the last 1000 commits]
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
        output::to_stdout(|out| match self {
            Self::Text => out.write_all(text(result).as_bytes()),
            Self::Json => writeln!(out, "{:#}", serde_json::json!(result)),
        })?;
        problems.iter().for_each(|problem| output::note(&report::problem_line(problem)));
        Ok(if problems.is_empty() { Exit::Clean } else { Exit::Incomplete })
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.message, refusal.help)
    }
}

pub(super) fn context<'a>(
    project: &'a Project,
    set: &'a RuleSet,
    today: Option<jiff::civil::Date>,
) -> Result<Context<'a>, Failure> {
    Ok(Context { git: project.git()?, set, builtins: &project.builtins, today: ledger::day(today) })
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let selection = Selection { dirs: args.dirs.clone(), ..Selection::default() };
    let set = project.load(&selection)?;
    let context = context(&project, &set, args.today)?;
    if args.mine {
        let progress = Progress::counting("reading", "commits");
        let limit = if args.since.is_some() { usize::MAX } else { 1000 };
        let mined =
            learn::mine(context, args.since.as_deref(), limit, &|total| progress.advance(total))?;
        drop(progress);
        return args.format.print(&mined, learn::text::mined, &mined.problems);
    }
    let correction = Correction::resolve(context.git, &args.commits)?;
    let transcript = args.transcript.as_deref().map(read_transcript).transpose()?;
    let ledger = Ledger::read(&project.root.folder)?;
    let is_of_this = |text: &str| correction.fixes.iter().any(|fix| text.contains(&fix.commit.id));
    let out = args.out.clone().unwrap_or_else(|| project.root.folder.join(DRAFT_DIR));

    // A rule that is switched off was meant to prevent something too.
    let everything = project.load(&selection.everything(&set)).unwrap_or_default();
    let unused = everything
        .rules
        .iter()
        .filter(|rule| !rule.file.is_built_in && set.get(&rule.id).is_none());
    let rules: Vec<&Rule> = set.rules.iter().chain(unused).collect();
    let is_taken = |id: &str| {
        let file = out.join(format!("{id}.toml"));
        if args.out.is_none() && !project.keeps(&file) {
            return false;
        }
        let draft = tree::read_file(&file, limits::USER_INPUT);
        set.known_ids.contains(id)
            || draft.is_ok_and(|bytes| !is_of_this(&String::from_utf8_lossy(&bytes)))
    };
    let one_offs = ledger
        .of_kind(EVENT)
        .filter(|event| event.field("one_off") == true && !event.texts("fixes").any(is_of_this));
    let one_offs: HashMap<_, _> = one_offs
        .filter_map(|event| {
            Some((event.text("key")?.to_owned(), event.texts("fixes").last()?.to_owned()))
        })
        .collect();
    let progress = Progress::new();
    let request = Request {
        correction: &correction,
        model: args.model.as_deref(),
        prompt: args.prompt.as_deref(),
        transcript: transcript.as_ref(),
        rules: &rules,
        one_offs: &one_offs,
        is_taken: &is_taken,
        progress: &|total| progress.advance(total),
    };
    let mut study = learn::study(context, &request)?;
    drop(progress);

    for file in study.lessons.iter_mut().flat_map(|lesson| &mut lesson.files) {
        save(&project, args.out.as_deref(), file)?;
    }
    if !args.no_record {
        let is_new = |lesson: &&Lesson| {
            !ledger.of_kind(EVENT).any(|event| {
                event.text("key") == Some(&lesson.key) && event.texts("fixes").eq(&study.fixes)
            })
        };
        let events = study.lessons.iter().filter(is_new).map(|lesson| event(&study, lesson, args));
        Ledger::append(&project.root.folder, events.collect())?;
    }
    args.format.print(&study, learn::text::study, &study.problems)
}

/// Writes the file, unless a person has edited it since, and gives it the path that they would type.
fn save(project: &Project, out: Option<&Path>, file: &mut Written) -> Result<(), Failure> {
    let shown = out.unwrap_or(Path::new(DRAFT_DIR)).join(&file.path);
    let real = if out.is_some() { shown.clone() } else { project.root.folder.join(&shown) };
    file.path = shown.display().to_string();
    if out.is_none() {
        store::ensure_inside(&project.root.folder, &real)?;
    }
    match tree::read_file(&real, limits::USER_INPUT) {
        Ok(bytes) if bytes == file.text.as_bytes() => {}
        Ok(_) => output::note(&format!(
            "Kept {}, which differs from the new draft. Delete it to have that.",
            words::printable_line(&file.path)
        )),
        Err(_) if out.is_some() => store::create(&real, file.text.as_bytes())?,
        Err(_) => project.create(&file.path, file.text.as_bytes())?,
    }
    Ok(())
}

fn event(study: &Study, lesson: &Lesson, args: &Args) -> Event {
    Event::new(EVENT, ledger::now(args.today))
        .with("key", &*lesson.key)
        .with("summary", &*lesson.summary)
        .with("one_off", lesson.one_off)
        .with("home", serde_json::json!(lesson.home))
        .with("target", lesson.target.clone())
        .with("path", lesson.instances.first().map(|spot| spot.path.clone()))
        .with("instances", lesson.instances.len())
        .with("siblings", lesson.siblings.len())
        .with("result", &*study.result)
        .with("fixes", study.fixes.clone())
        .with("model", args.model.clone())
        .with("prompt", args.prompt.clone())
}

fn read_transcript(path: &Path) -> Result<Transcript, Failure> {
    let unreadable = |path: &Path, cause: String| {
        Failure::new(
            format!("cannot read the transcript {}: {cause}", path.display()),
            "Give the folder that holds transcript.md.",
        )
    };
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let entries = path.read_dir().map_err(|error| unreadable(path, error.to_string()))?;
        files = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| {
            file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        });
        // A brief beside it lists only some of the files.
        files.sort_by_key(|file| (!file.ends_with("transcript.md"), file.clone()));
    }
    let mut transcript = Transcript::default();
    for file in &files {
        let bytes = tree::read_file(file, limits::USER_INPUT)
            .map_err(|error| unreadable(file, error.to_string()))?;
        transcript.add(
            Source::decode(bytes)
                .ok_or_else(|| unreadable(file, "it is not text".to_owned()))?
                .text(),
        );
    }
    if !transcript.has_list {
        output::note(
            "The transcript has no heading \"Guidance files considered\", so it does not show what was read.",
        );
    }
    Ok(transcript)
}
