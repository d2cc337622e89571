//! The arguments that several commands share.

use std::path::PathBuf;

use jiff::civil::Date;

use super::{misspelt, output};
use crate::repair::environment;
use crate::session::{Failure, Files, Options, Selection, Session};

#[derive(Clone, Default, clap::Args)]
pub(super) struct RuleArgs {
    /// Also load the rule files in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    dirs: Vec<PathBuf>,

    /// Use only these rules (repeatable, or separated by commas)
    #[arg(long, value_name = "ID_OR_GLOB")]
    select: Vec<String>,
}

impl RuleArgs {
    /// With the `ids` that a command takes as operands.
    pub(super) fn selection(&self, ids: &[String]) -> Selection {
        // A glob's braces hold commas of their own.
        let split = |flag: &String| match flag.contains('{') {
            true => vec![flag.clone()],
            false => flag.split(',').map(|id| id.trim().to_owned()).collect(),
        };
        let select = self.select.iter().chain(ids).flat_map(split).collect();
        Selection { dirs: self.dirs.clone(), select, ..Selection::default() }
    }
}

#[derive(Clone, Default, clap::Args)]
pub(super) struct ScanArgs {
    #[command(flatten)]
    pub(super) rules: RuleArgs,

    /// The date by which allows and exemptions expire [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,

    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

impl ScanArgs {
    pub(super) fn options(&self) -> Options {
        Options { rules: self.rules.selection(&[]), today: self.today, no_cache: self.no_cache }
    }

    pub(super) fn open(&self, paths: &[PathBuf], files: Files<'_>) -> Result<Session, Failure> {
        Session::open(paths, &self.options(), files).map_err(|mut failure| {
            // After a flag, a misspelt command arrives as a path.
            let meant = paths.iter().find_map(|path| misspelt::command_meant(path.to_str()?));
            if let Some((error, command)) = failure.0.first_mut().zip(meant) {
                error.help += &format!(" Or did you mean `goldsweep {command}`?");
            }
            failure
        })
    }
}

#[derive(clap::Args)]
pub(super) struct EnvironmentArgs {
    /// Pass this environment variable to the commands, which otherwise get only a few (repeatable)
    #[arg(long, value_name = "NAME", requires = "run_commands", value_delimiter = ',', value_parser = variable_name)]
    pass_env: Vec<String>,
}

impl EnvironmentArgs {
    pub(super) fn apply(&self, runs_commands: bool) {
        for name in if runs_commands { environment::pass(&self.pass_env) } else { Vec::new() } {
            output::note(&format!(
                "Commands do not get {name}, which holds a credential. `--pass-env {name}` gives it."
            ));
        }
    }
}

fn variable_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && !text.contains(['=', '*', ' ']);
    is_name
        .then(|| text.to_owned())
        .ok_or("name one variable, and set its value in the environment")
}

#[derive(clap::Args)]
pub(super) struct OneRule {
    /// A rule, or a draft in .goldsweep/drafts
    pub(super) id: String,

    /// Also look for it in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    pub(super) dirs: Vec<PathBuf>,
}
