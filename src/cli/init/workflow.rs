//! The shipped GitHub Actions workflows, fitted to a repository.

use lazy_regex::regex_captures;

use crate::git::Git;
use crate::session::{Failure, Project};
use crate::source::{Source, short_hash};
use crate::tree::{self, limits};

/// A release build names the commit that it was made from.
const BUILT_FROM: Option<&str> = option_env!("GOLDSWEEP_INSTALL_FROM");

/// Where a workflow gets goldsweep. Its jobs can write, so nobody must be able to change what is there.
#[derive(Clone)]
pub(super) struct InstallSource {
    url: String,
    commit: String,
}

impl InstallSource {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (_, url, commit) = regex_captures!(
            r"^((?:https://|ssh://(?:[\w.-]+@)?)[\w.:-]+/[\w./~%+-]+)@([0-9a-f]{40}|[0-9a-f]{64})$",
            text.trim()
        )
        .ok_or(
            "write an https:// or ssh:// git URL without a password, `@`, and a commit's full id. \
             A branch or a tag can be moved",
        )?;
        Ok(Self { url: url.to_owned(), commit: commit.to_owned() })
    }

    pub(super) fn of_this_build() -> Option<Self> {
        Self::parse(BUILT_FROM?).ok()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Workflow {
    name: &'static str,
    text: &'static str,
}

pub(super) const GATE: Workflow =
    Workflow { name: "goldsweep", text: include_str!("../../../sarif/upload.yml") };
pub(super) const NIGHTLY: Workflow =
    Workflow { name: "goldsweep-nightly", text: include_str!("../../../sarif/nightly.yml") };

impl Workflow {
    /// The file that runs it for this root, or else a free name. Each root of a repository has its own.
    pub(super) fn path(self, top: &Project, git: &Git) -> String {
        let folder = folder_of(git);
        let endings = [String::new(), format!("-{}", slug(folder)), format!("-{}", label(folder))];
        let paths = endings.map(|ending| format!(".github/workflows/{}{ending}.yml", self.name));
        let is_own = |path: &&String| {
            let bytes = tree::read_file(&top.root.folder.join(path), limits::RULE_FILE).ok();
            bytes.and_then(Source::decode).is_some_and(|source| {
                let is_nightly = source.text().contains("goldsweep sweep");
                working_directory(source.text()) == folder
                    && (**path == paths[0] || is_nightly == (self.name == NIGHTLY.name))
            })
        };
        let found = paths.iter().find(is_own).or_else(|| paths.iter().find(|path| !top.has(path)));
        found.unwrap_or(&paths[2]).clone()
    }

    pub(super) fn fitted(self, git: &Git, source: &InstallSource) -> Result<String, Failure> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let mut changes = vec![
            ("GOLDSWEEP_URL: \"\"", format!("GOLDSWEEP_URL: {}", quoted(&source.url))),
            ("GOLDSWEEP_COMMIT: \"\"", format!("GOLDSWEEP_COMMIT: {}", quoted(&source.commit))),
        ];
        if let Some(branch) = git.default_branch()?.filter(|branch| branch != "main") {
            changes.push(("branches: [main]", format!("branches: [{}]", quoted(&branch))));
        }
        let folder = folder_of(git);
        if folder.contains("${{") {
            return Err(Failure::new(
                format!("GitHub would read the name of `{folder}` as an expression"),
                "Rename the folder.",
            ));
        }
        if folder != "." {
            changes.extend([
                ("\nname: goldsweep", format!("\nname: {} goldsweep", slug(folder))),
                ("group: goldsweep-nightly", format!("group: goldsweep-nightly-{}", label(folder))),
                ("working-directory: .", format!("working-directory: {}", quoted(folder))),
            ]);
        }
        Ok(changes.iter().fold(self.text.to_owned(), |text, (old, new)| text.replace(old, new)))
    }
}

fn folder_of(git: &Git) -> &str {
    git.prefix().strip_suffix('/').unwrap_or(".")
}

fn working_directory(workflow: &str) -> String {
    let value = regex_captures!(r"(?m)^\s*run:\s*working-directory:\s*(.*\S)", workflow);
    let value = value.map_or(".", |(_, value)| value);
    let value = serde_json::from_str(value).unwrap_or_else(|_| value.trim_matches('\'').to_owned());
    value.trim_start_matches("./").trim_end_matches('/').to_owned()
}

fn slug(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    if slug.is_empty() { "root".to_owned() } else { slug }
}

/// As [`slug`], and different for each folder.
fn label(folder: &str) -> String {
    format!("{}-{}", slug(folder), short_hash(folder, 6))
}
