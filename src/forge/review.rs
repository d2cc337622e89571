//! What happened in review: comments on code, and how pull requests ended. Nothing is written.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::Value;

use super::people::Authors;
use super::{Forge, ForgeError, Kind, Thread};

pub(crate) struct Pull {
    pub(crate) thread: Thread,
    pub(crate) updated: Option<Timestamp>,
    pub(crate) closed: Option<Timestamp>,
    /// Its branch is in the repository itself, where only people with write access can make one.
    pub(crate) is_own: bool,
}

/// The first comment of a conversation about some lines.
pub(crate) struct Comment {
    pub(crate) id: u64,
    pub(crate) pull: u64,
    pub(crate) at: Timestamp,
    /// From the repository's top level.
    pub(crate) path: String,
    pub(crate) line: Option<u64>,
    pub(crate) body: String,
    pub(crate) url: Option<String>,
    /// Its author may write, or is a member, a collaborator or an installed app.
    pub(crate) is_trusted: bool,
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

impl Comment {
    fn read(value: &Value, pull: u64, is_trusted: bool) -> Option<Self> {
        let text = |key: &str| value[key].as_str().map(str::to_owned);
        let line = |keys: [&str; 2]| {
            keys.iter().find_map(|key| value[key].as_u64().filter(|line| *line > 0))
        };
        // GitHub's `position` counts the lines of a diff, and Gitea's those of the file.
        let is_github = value.get("line").or(value.get("author_association")).is_some();
        Some(Self {
            id: value["id"].as_u64()?,
            pull,
            at: time(&value["created_at"])?,
            path: text("path")?,
            line: line(if is_github {
                ["line", "original_line"]
            } else {
                ["position", "original_position"]
            }),
            body: text("body")?,
            url: text("html_url"),
            is_trusted,
        })
    }
}

impl Forge {
    /// `OWNER/NAME`.
    pub(crate) fn name(&self) -> &str {
        self.repository.trim_start_matches("/repos/")
    }

    pub(crate) fn pulls_updated_since(&self, since: Timestamp) -> Result<Vec<Pull>, ForgeError> {
        let order = match self.kind {
            Kind::Github => "sort=updated&direction=desc&per_page=100",
            Kind::Gitea => "sort=recentupdate&limit=50",
        };
        let is_recent = |pull: &Value| time(&pull["updated_at"]).is_none_or(|at| at >= since);
        let all = self
            .client
            .list_while(&format!("{}/pulls?state=all&{order}", self.repository), is_recent)?;
        let read = |value: &Value| {
            Some(Pull {
                thread: Thread::read(value)?,
                updated: time(&value["updated_at"]),
                closed: time(&value["merged_at"]).or(time(&value["closed_at"])),
                is_own: value["head"]["repo"]["id"] == value["base"]["repo"]["id"],
            })
        };
        Ok(all.iter().filter(|pull| is_recent(pull)).filter_map(read).collect())
    }

    /// `pulls` are those updated `since`.
    pub(crate) fn review_comments(
        &self,
        since: Timestamp,
        pulls: &[Pull],
    ) -> Result<Vec<Comment>, ForgeError> {
        let mut comments = match self.kind {
            Kind::Github => self.github_comments(since)?,
            Kind::Gitea => self.gitea_comments(pulls)?,
        };
        comments.retain(|comment| comment.at >= since);
        Ok(comments)
    }

    fn github_comments(&self, since: Timestamp) -> Result<Vec<Comment>, ForgeError> {
        let all = self
            .client
            .list(&format!("{}/pulls/comments?since={since:.0}&per_page=100", self.repository))?;
        let (mut authors, mut comments) = (Authors::new(self), Vec::new());
        for value in all.iter().filter(|comment| comment["in_reply_to_id"].is_null()) {
            let address = value["pull_request_url"].as_str().unwrap_or_default();
            if let Some(Ok(pull)) = address.rsplit('/').next().map(str::parse) {
                comments.extend(Comment::read(value, pull, authors.is_insider(value)?));
            }
        }
        Ok(comments)
    }

    /// Gitea lists comments only review by review, and a reply is a later comment on the same line.
    fn gitea_comments(&self, pulls: &[Pull]) -> Result<Vec<Comment>, ForgeError> {
        let (mut authors, mut comments) = (Authors::new(self), Vec::new());
        for number in pulls.iter().map(|pull| pull.thread.number) {
            let reviews = format!("{}/pulls/{number}/reviews", self.repository);
            let mut found = Vec::new();
            // This list has no `Link` header, so only an empty page shows its end.
            for review in self.client.list_to_empty_page(&format!("{reviews}?limit=50"))? {
                let is_published = review["state"] != "PENDING" && review["comments_count"] != 0;
                if let Some(id) = review["id"].as_u64().filter(|_| is_published) {
                    for value in self.client.items(&format!("{reviews}/{id}/comments"))? {
                        found.extend(Comment::read(&value, number, authors.is_insider(&value)?));
                    }
                }
            }
            found.sort_by_key(|comment| comment.id);
            let mut places = HashSet::new();
            comments.extend(
                found
                    .into_iter()
                    .filter(|comment| places.insert((comment.path.clone(), comment.line))),
            );
        }
        Ok(comments)
    }
}
