//! Lists, opens and edits pull requests, and turns them into drafts and back.

use std::collections::HashMap;

use serde_json::json;

use super::people::Authors;
use super::{Forge, ForgeError, Kind, MEMORY_OPENER, Thread};

/// Gitea, and GitHub where it makes no draft, mark one by its title. Gitea knows both forms.
const DRAFT_MARKS: [&str; 2] = ["WIP:", "[WIP]"];

/// A pull request's title.
#[derive(Clone, Copy)]
pub(crate) struct Title<'a> {
    pub(crate) words: &'a str,
    pub(crate) has_draft_mark: bool,
}

impl<'a> Title<'a> {
    pub(crate) fn parse(title: &'a str) -> Self {
        let after = |mark: &&str| {
            let (start, rest) = title.split_at_checked(mark.len())?;
            start.eq_ignore_ascii_case(mark).then(|| rest.trim_start())
        };
        let words = DRAFT_MARKS.iter().find_map(after);
        Self { words: words.unwrap_or(title), has_draft_mark: words.is_some() }
    }
}

impl std::fmt::Display for Title<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.has_draft_mark {
            write!(out, "{} ", DRAFT_MARKS[0])?;
        }
        out.write_str(self.words)
    }
}

impl Forge {
    /// Those that hold a memory and can be believed, oldest first. Read access can be enough to
    /// open one from the repository's own branches, so its author must have write access, or have been
    /// the first to propose that branch under `prefix`. So an account that has since left still counts.
    pub(crate) fn pulls_with_memory(&self, prefix: &str) -> Result<Vec<Thread>, ForgeError> {
        let size = if self.kind == Kind::Github { "per_page=100" } else { "limit=50" };
        let mut all = self.client.list(&format!("{}/pulls?state=all&{size}", self.repository))?;
        all.retain(|pull| pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"]);
        all.sort_by_key(|pull| pull["number"].as_u64());
        // One that is opened meanwhile shifts the pages.
        all.dedup_by_key(|pull| pull["number"].as_u64());
        let (mut authors, mut firsts, mut pulls) = (Authors::new(self), HashMap::new(), Vec::new());
        for pull in &all {
            // Once a branch is deleted, Gitea has its name only in the label.
            let mut names =
                ["ref", "label"].into_iter().filter_map(|key| pull["head"][key].as_str());
            let (branch, author) =
                (names.find(|name| name.starts_with(prefix)), &pull["user"]["login"]);
            let is_first =
                branch.is_some_and(|name| *firsts.entry(name).or_insert(author) == author);
            if let Some(thread) = Thread::read(pull).filter(|it| it.body.contains(MEMORY_OPENER))
                && (is_first || authors.is_writer(pull)?)
            {
                pulls.push(thread);
            }
        }
        Ok(pulls)
    }

    pub(crate) fn open_pull(
        &self,
        [head, base]: [&str; 2],
        words: &str,
        body: &str,
        is_draft: bool,
    ) -> Result<u64, ForgeError> {
        let fields = |has_draft_mark| {
            let title = Title { words, has_draft_mark }.to_string();
            json!({"title": title, "head": head, "base": base, "body": body})
        };
        if self.kind == Kind::Github {
            let mut fields = fields(false);
            fields["draft"] = is_draft.into();
            match self.create("pulls", fields) {
                // Some plans have no drafts.
                Err(ForgeError::Refused { status: 422, message })
                    if is_draft && message.contains("Draft") => {}
                result => return result,
            }
        }
        self.create("pulls", fields(is_draft))
    }

    pub(crate) fn edit_pull(
        &self,
        number: u64,
        title: &str,
        body: &str,
        closes: bool,
    ) -> Result<(), ForgeError> {
        let mut fields = json!({"title": title, "body": body});
        if closes {
            fields["state"] = "closed".into();
        }
        self.client.write("PATCH", &format!("{}/pulls/{number}", self.repository), fields).map(drop)
    }

    /// Whether the pull request is a draft by more than its title.
    pub(crate) fn is_real_draft(&self, pull: &Thread) -> bool {
        self.kind == Kind::Github && pull.is_draft
    }

    /// Makes a real draft of a pull request, or ends that. Returns whether the forge did: Gitea has
    /// no such state, and GitHub refuses some tokens and plans.
    pub(crate) fn set_draft(&self, pull: &Thread, is_draft: bool) -> Result<bool, ForgeError> {
        if self.kind != Kind::Github {
            return Ok(false);
        }
        let name =
            if is_draft { "convertPullRequestToDraft" } else { "markPullRequestReadyForReview" };
        let query = format!(
            "mutation($id: ID!) {{ {name}(input: {{pullRequestId: $id}}) {{ pullRequest {{ isDraft }} }} }}"
        );
        match self.client.graphql(json!({"query": query, "variables": {"id": pull.node_id}})) {
            Err(ForgeError::Refused { status: 403 | 404, .. }) => Ok(false),
            answer => Ok(answer?["data"][name]["pullRequest"]["isDraft"] == is_draft),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Title;

    #[test]
    fn a_draft_mark_is_no_part_of_the_words() {
        for (text, words, is_marked) in [
            ("WIP: Repair", "Repair", true),
            ("[wip] Repair", "Repair", true),
            ("Wipe it", "Wipe it", false),
            ("abcé", "abcé", false),
        ] {
            let title = Title::parse(text);
            assert_eq!((title.words, title.has_draft_mark), (words, is_marked));
        }
    }
}
