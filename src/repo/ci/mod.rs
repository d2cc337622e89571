//! Finds the CI steps that run a program, through scripts, make targets and pre-commit hooks.

mod search;
mod shell;
mod step;
mod workflow;

use self::search::Search;
pub(crate) use self::step::{Program, Step};
use super::model::Repo;
use crate::parse::data::DataFormat;
use crate::source::Globs;

const CI_FILES: &[&str] = &[
    "/.{github,gitea,forgejo}/workflows/*.{yml,yaml}",
    "/.{gitlab-ci,travis,drone,woodpecker,cirrus}.{yml,yaml}",
    "/.{gitlab,circleci,buildkite,woodpecker,azure-pipelines}/**/*.{yml,yaml}",
    "/{azure-pipelines,bitbucket-pipelines}*.{yml,yaml}",
    "/Jenkinsfile",
    "/.ci/*",
];
impl Repo<'_> {
    /// Sorted.
    pub(crate) fn ci_steps(&self, program: &Program<'_>) -> Vec<Step> {
        let globs = Globs::new(CI_FILES).unwrap_or_default();
        let mut search = Search::new(program, self);
        for entry in self
            .tree
            .entries()
            .iter()
            .filter(|entry| entry.is_file() && globs.is_match(&entry.path))
        {
            let at = Step { file: entry.path.to_string(), ..Step::default() };
            let text = search.text(&entry.path);
            match DataFormat::of(&entry.path) {
                Some(DataFormat::Yaml) => search.workflow(&text, &at),
                Some(_) => {}
                // Jenkins quotes its commands.
                None if at.file == "Jenkinsfile" => {
                    search.script(&text.replace(['\'', '"'], "\n"), &at);
                }
                None => search.script(&text, &at),
            }
        }
        search.found.into_iter().collect()
    }
}
