//! The arguments that name a forge.

use crate::forge::{Forge, Kind};
use crate::session::Failure;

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
