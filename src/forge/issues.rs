//! Finds, opens and edits issues.

use serde_json::{Value, json};

use super::people::Authors;
use super::{Forge, ForgeError, Kind, Thread, encode};

pub(crate) enum FoundIssue {
    Some(Thread),
    None,
    /// The repository has no issues of its own.
    SwitchedOff,
}

impl Forge {
    /// The oldest issue that `is_wanted` and whose author may write; an open one before a closed one.
    /// Those of `likely_author` come first, which spares a walk through all the others.
    pub(crate) fn find_issue(
        &self,
        likely_author: Option<&str>,
        is_wanted: impl Fn(&Thread) -> bool,
    ) -> Result<FoundIssue, ForgeError> {
        if self.client.get(&self.repository)?["has_issues"] == false {
            return Ok(FoundIssue::SwitchedOff);
        }
        let mut authors = Authors::new(self);
        for state in ["open", "closed"] {
            for author in likely_author.map(Some).into_iter().chain([None]) {
                let all = match self.issues(state, author) {
                    // The account is gone.
                    Err(ForgeError::Refused { status: 404 | 422, .. }) if author.is_some() => {
                        continue;
                    }
                    Err(ForgeError::Refused { status: 404 | 410, .. }) => {
                        return Ok(FoundIssue::SwitchedOff);
                    }
                    all => all?,
                };
                let issues = all.iter().filter(|issue| issue["pull_request"].is_null());
                let read = |issue| Some((Thread::read(issue).filter(&is_wanted)?, issue));
                let mut wanted: Vec<_> = issues.filter_map(read).collect();
                wanted.sort_by_key(|(thread, _)| thread.number);
                for (thread, issue) in wanted {
                    if authors.is_writer(issue)? {
                        return Ok(FoundIssue::Some(thread));
                    }
                }
            }
        }
        Ok(FoundIssue::None)
    }

    fn issues(&self, state: &str, author: Option<&str>) -> Result<Vec<Value>, ForgeError> {
        // Without `type`, Gitea answers with pull requests where there are no issues to be had.
        let (filter, by) = match self.kind {
            Kind::Github => ("per_page=100", "creator"),
            Kind::Gitea => ("limit=50&type=issues", "created_by"),
        };
        let by = author.map(|login| format!("&{by}={}", encode(login))).unwrap_or_default();
        self.client.list(&format!("{}/issues?state={state}&{filter}{by}", self.repository))
    }

    pub(crate) fn open_issue(&self, title: &str, body: &str) -> Result<u64, ForgeError> {
        self.create("issues", json!({"title": title, "body": body}))
    }

    pub(crate) fn edit_issue(
        &self,
        number: u64,
        body: &str,
        reopens: bool,
    ) -> Result<(), ForgeError> {
        let mut fields = json!({"body": body});
        if reopens {
            fields["state"] = "open".into();
        }
        self.client
            .write("PATCH", &format!("{}/issues/{number}", self.repository), fields)
            .map(drop)
    }
}
