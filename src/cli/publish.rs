//! `goldsweep sweep --publish`: which forge, and one run against it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::output;
use super::sweep::read_text;
use crate::forge::{Forge, ForgeError, Kind};
use crate::git::{Git, Remote};
use crate::retire::Claims;
use crate::session::Failure;
use crate::source::words;
use crate::store::Scratch;
use crate::sweep::publish::{BRANCH_PREFIX, Memory, Publisher, digest};
use crate::sweep::{Planner, Sweep, Trace};

#[derive(clap::Args)]
#[command(next_help_heading = "Publishing")]
pub(super) struct PublishArgs {
    /// Open pull requests for the checked-out commit, and keep the dashboard issue. The token comes
    /// from GOLDSWEEP_TOKEN, else GITHUB_TOKEN or GITEA_TOKEN
    #[arg(long)]
    pub(super) publish: bool,

    /// Say what would be written to the forge, and write nothing
    #[arg(long, requires = "publish")]
    dry_run: bool,

    /// Take the verdicts of an earlier `sweep --run-commands --out DIR`
    #[arg(long, value_name = "DIR", requires = "publish")]
    from: Option<PathBuf>,

    #[command(flatten)]
    pub(super) forge: ForgeArgs,

    /// The branch that pull requests go into [default: the forge's default branch]
    #[arg(long, value_name = "BRANCH", requires = "publish")]
    base: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct ForgeArgs {
    /// The kind of forge [default: github]
    #[arg(long, value_enum, env = "GOLDSWEEP_FORGE")]
    forge: Option<Kind>,

    /// The address of the forge's web pages [default: GITHUB_SERVER_URL]
    #[arg(long, value_name = "URL", env = "GOLDSWEEP_FORGE_URL", hide_env_values = true)]
    forge_url: Option<String>,

    /// The repository on the forge [default: GITHUB_REPOSITORY]
    #[arg(long, value_name = "OWNER/NAME", env = "GOLDSWEEP_REPO")]
    repo: Option<String>,
}

impl From<ForgeError> for Failure {
    fn from(error: ForgeError) -> Self {
        Self::new(
            error.to_string(),
            "Check the forge's address and kind, and that the token may write contents, pull requests and issues.",
        )
    }
}

impl ForgeArgs {
    /// Only flags and the environment name the forge. There is no default, and no file has a say.
    pub(super) fn open(&self, user: &str) -> Result<Forge, Failure> {
        let variable = |name: &str| {
            std::env::var(name)
                .ok()
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        let missing = |what: &str, help: &str| Failure::new(format!("{user} needs {what}"), help);
        let server = self.forge_url.clone().or_else(|| variable("GITHUB_SERVER_URL"));
        let server = server
            .ok_or_else(|| missing("a forge", "Pass --forge-url, such as https://github.com."))?;
        let api = variable("GITHUB_API_URL").filter(|_| self.forge_url.is_none());
        let is_gitea = api.as_ref().is_some_and(|api| api.ends_with("/api/v1"));
        let kind = self.forge.unwrap_or(if is_gitea { Kind::Gitea } else { Kind::Github });
        let repository = self.repo.clone().or_else(|| variable("GITHUB_REPOSITORY"));
        let repository =
            repository.ok_or_else(|| missing("a repository", "Pass --repo OWNER/NAME."))?;
        let own_name = if kind == Kind::Gitea { "GITEA_TOKEN" } else { "GITHUB_TOKEN" };
        let token = variable("GOLDSWEEP_TOKEN").or_else(|| variable(own_name));
        let token = token
            .ok_or_else(|| missing("a token", &format!("Set GOLDSWEEP_TOKEN or {own_name}.")))?;
        Forge::new(kind, &server, api.as_deref(), &repository, token)
            .map_err(|cause| Failure::new(cause, "Correct --forge-url or --repo."))
    }
}

impl PublishArgs {
    /// What the run named by `--from` found tools to cover.
    pub(super) fn claims(&self, head: Option<&str>) -> Result<Option<Claims>, Failure> {
        let earlier =
            self.from.as_deref().zip(head).map(|(folder, head)| read_verdicts(folder, head));
        Ok(earlier.transpose()?.as_ref().map(crate::sweep::claims_of))
    }

    /// The sweep that was published, and whether all of it was.
    pub(super) fn run(
        &self,
        forge: &Forge,
        (git, head): (&Git, &str),
        planner: &Planner<'_>,
        mut traces: Vec<Trace>,
    ) -> Result<(Sweep, bool), Failure> {
        let earlier = self.from.as_deref().map(|folder| read_verdicts(folder, head)).transpose()?;
        let default = forge.default_branch()?;
        let base = self.base.clone().unwrap_or(default.clone());
        // Each base branch has pull requests and a dashboard of its own.
        let apart = (base != default).then(|| format!("({base})"));
        let scope = git.prefix().to_owned() + apart.as_deref().unwrap_or_default();
        let memory = Memory::recall(forge, &scope, planner.repairer.tree)?;
        traces.splice(0..0, memory.traces.clone());
        let mut sweep = Sweep::plan(planner, traces, &|rule, finding| {
            memory.has_rejected(rule.version(), finding)
        });
        if let Some(base) = &apart {
            sweep
                .candidates
                .iter_mut()
                .for_each(|candidate| candidate.id += &format!("-{}", digest(base)));
        }
        memory.keep_ids(&mut sweep.candidates);
        earlier.iter().for_each(|verdicts| {
            sweep.adopt_verdicts(verdicts, &planner.repairer.gate.set.settings.sweep)
        });

        let scratch = Scratch::new()?;
        let remote = Remote::new(git, scratch.path(), &forge.git_url, &forge.token)?;
        let branches = remote.branches(&base, head, BRANCH_PREFIX)?.ok_or_else(|| {
            Failure::new(
                format!("the checked-out commit is not on the forge's `{base}`"),
                "Check that branch out, or name another with --base.",
            )
        })?;
        let tell = |what: &str| {
            _ = output::to_stdout(|out| writeln!(out, "{}", words::printable_line(what)))
        };
        let publisher = Publisher {
            planner,
            sweep: &sweep,
            memory: &memory,
            forge,
            remote: &remote,
            branches: &branches,
            base: &base,
            head,
            is_partial: planner.is_partial,
            is_dry_run: self.dry_run,
            tell: &tell,
        };
        let errors = publisher.publish();
        for error in &errors {
            output::print_failure(&Failure::new(
                error.to_string().replace(&forge.token, "***"),
                "The next run takes up what is left.",
            ));
        }
        Ok((sweep, errors.is_empty()))
    }
}

fn read_verdicts(folder: &Path, head: &str) -> Result<Value, Failure> {
    let file = folder.join(super::sweep::CANDIDATES_FILE);
    let failed = |cause: &str| {
        Failure::new(
            format!("cannot use {}: {cause}", file.display()),
            "Make it with `goldsweep sweep --run-commands --out DIR` on this commit.",
        )
    };
    let sweep: Value =
        serde_json::from_str(&read_text(&file)?).map_err(|error| failed(&error.to_string()))?;
    match (sweep["version"].as_u64(), sweep["commit"].as_str()) {
        (Some(1), Some(commit)) if commit == head => Ok(sweep),
        (Some(1), _) => Err(failed("it is for another commit")),
        _ => Err(failed("it is not of format version 1")),
    }
}
