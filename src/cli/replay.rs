//! `goldsweep replay`.

use std::path::PathBuf;

use super::Exit;
use super::learn::{self, LearnFormat};
use super::output::{Failure, Progress};
use super::project::{Project, RuleArgs};
use crate::learn::{DRAFT_DIR, replay, text};
use crate::rule::{self, Rule, RuleSet};

/// Run a rule over history, without checking anything out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep replay no-console --since 2026-01-01")]
pub(super) struct Args {
    #[command(flatten)]
    rule: OneRule,

    /// Go back to this day or revision [default: the last 1000 commits]
    #[arg(long, value_name = "DATE_OR_REF")]
    since: Option<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: LearnFormat,
}

#[derive(clap::Args)]
pub(super) struct OneRule {
    /// A rule, or a draft in .goldsweep/drafts
    pub(super) id: String,

    /// Also look for it in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    dirs: Vec<PathBuf>,
}

impl OneRule {
    /// The repository's settings, with this rule alone.
    pub(super) fn load(&self, project: &Project) -> Result<RuleSet, Failure> {
        rule::check_id(&self.id).map_err(|cause| Failure::new(cause, "Name one rule."))?;
        let mut args = RuleArgs {
            dirs: self.dirs.clone(),
            select: vec![self.id.clone()],
            ..RuleArgs::default()
        };
        project.load(&args).or_else(|failure| {
            if !project.has(DRAFT_DIR) {
                return Err(failure);
            }
            let drafts = project.root.folder.join(DRAFT_DIR);
            if !project.keeps(&drafts) {
                let message =
                    format!("{DRAFT_DIR} is a symlink that leads outside the root, or into .git");
                return Err(Failure::new(message, "Name the real folder with --rules."));
            }
            args.dirs.push(drafts);
            project.load(&args)
        })
    }

    pub(super) fn get<'a>(&self, set: &'a RuleSet) -> Result<&'a Rule, Failure> {
        set.get(&self.id).ok_or_else(|| {
            Failure::new(
                format!("there is no rule `{}`", self.id),
                "`goldsweep rules --all` lists them.",
            )
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let project = Project::here()?;
    let set = args.rule.load(&project)?;
    let progress = Progress::counting("replaying", "commits");
    let limit = if args.since.is_some() { usize::MAX } else { 1000 };
    let (context, rule) = (learn::context(&project, &set, None)?, args.rule.get(&set)?);
    let replay =
        replay::replay(context, rule, args.since.as_deref(), limit, &|total| progress.advance(total))?;
    drop(progress);
    args.format.print(&replay, text::replay, &replay.problems)
}
