//! Who may write to the repository, and whether a person or a bot closed a thread.

use std::collections::HashMap;

use serde_json::Value;

use super::{Forge, ForgeError, Kind, Thread, encode};
use crate::source::words;

/// The account behind a workflow's own token on Gitea and Forgejo.
const ACTIONS_USER_ID: i64 = -2;

/// Judges the authors of issues and comments, and asks the forge once about each.
pub(super) struct Authors<'a> {
    forge: &'a Forge,
    /// By login. `None` where the forge would not say.
    may_write: HashMap<String, Option<bool>>,
}

impl<'a> Authors<'a> {
    pub(super) fn new(forge: &'a Forge) -> Self {
        Self { forge, may_write: HashMap::new() }
    }

    /// Whether the author of `item` is an installed app, or has write access.
    pub(super) fn is_writer(&mut self, item: &Value) -> Result<bool, ForgeError> {
        let user = &item["user"];
        // Gitea lists its administrators among no repository's people.
        if is_app(user) || user["is_admin"] == true {
            return Ok(true);
        }
        let Some(login) = user["login"].as_str() else { return Ok(is_associated(item)) };
        if !self.may_write.contains_key(login) {
            self.may_write.insert(login.to_owned(), self.ask(login)?);
        }
        Ok(self.may_write[login].unwrap_or_else(|| is_associated(item)))
    }

    /// Whether the author is a writer, a member or a collaborator. GitHub's word for that leaves out
    /// the members who keep it private.
    pub(super) fn is_insider(&mut self, item: &Value) -> Result<bool, ForgeError> {
        Ok(is_associated(item) || self.is_writer(item)?)
    }

    fn ask(&self, login: &str) -> Result<Option<bool>, ForgeError> {
        let Forge { client, repository, kind, .. } = self.forge;
        match kind {
            Kind::Github => {
                let path = format!("{repository}/collaborators/{}/permission", encode(login));
                // Everyone has `read` on a public repository.
                let writes = |answer: Value| {
                    matches!(answer["permission"].as_str(), Some("admin" | "maintain" | "write"))
                };
                Ok(client.get_if_allowed(&path)?.map(writes))
            }
            // Only administrators may ask for a permission, but anyone for those who can be assigned.
            Kind::Gitea => {
                let is_meant = |user: &Value| user["login"] == login;
                let writers = client.items(&format!("{repository}/assignees"))?;
                let is_own = || client.get_if_allowed("/user").map(|own| own.iter().any(is_meant));
                Ok(Some(writers.iter().any(is_meant) || is_own()?))
            }
        }
    }
}

fn is_app(user: &Value) -> bool {
    user["type"] == "Bot" || user["id"] == ACTIONS_USER_ID
}

fn is_associated(item: &Value) -> bool {
    matches!(item["author_association"].as_str(), Some("OWNER" | "MEMBER" | "COLLABORATOR"))
}

impl Forge {
    /// Whether its last closing was a bot's. One that the forge ascribes to nobody is a person's.
    pub(crate) fn was_closed_by_bot(&self, thread: &Thread) -> Result<bool, ForgeError> {
        let issue = format!("{}/issues/{}", self.repository, thread.number);
        let events = match self.kind {
            Kind::Github => self.client.list(&format!("{issue}/events?per_page=100")),
            // With no page named, Gitea gives them all.
            Kind::Gitea => self.client.items(&format!("{issue}/timeline")),
        };
        match events {
            Err(ForgeError::Refused { status: 404 | 410, .. }) => Ok(false),
            events => Ok(ends_with_a_bots_closing(&events?)),
        }
    }
}

/// A bot that runs with an ordinary account, as most do on Gitea, shows in that account's name, or
/// in the stale label that it put on first.
fn ends_with_a_bots_closing(events: &[Value]) -> bool {
    let Some(end) = events.iter().rposition(|it| it["event"] == "closed" || it["type"] == "close")
    else {
        return false;
    };
    let closer = actor(&events[end]);
    let Some(login) = closer["login"].as_str() else { return false };
    let is_about_staleness = |event: &&Value| {
        let label = event["label"]["name"].as_str().unwrap_or_default();
        words::of_name(label).any(|word| word.eq_ignore_ascii_case("stale"))
    };
    let is_reopening = |event: &&Value| event["event"] == "reopened" || event["type"] == "reopen";
    let mut since_opening = events[..end].iter().rev().take_while(|event| !is_reopening(event));
    // Gitea has one type for both, and the body "1" where the label was added.
    let has_marked = since_opening.find(is_about_staleness).is_some_and(|event| {
        (event["event"] == "labeled" || event["body"] == "1") && actor(event)["login"] == login
    });
    let last_word = words::of_name(login).skip(1).last();
    is_app(closer) || has_marked || last_word.is_some_and(|word| words::is_among("bot robot", word))
}

fn actor(event: &Value) -> &Value {
    event.get("actor").unwrap_or(&event["user"])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::ends_with_a_bots_closing;

    /// `WHO:WHAT`, as GitHub and as Gitea give it. `+x` and `-x` add and remove a label.
    fn event(text: &str) -> [Value; 2] {
        let (login, what) = text.split_once(':').unwrap();
        let (github, gitea, body) = match what.as_bytes()[0] {
            b'+' => ("labeled", "label", "1"),
            b'-' => ("unlabeled", "label", ""),
            b'c' => ("closed", "close", ""),
            _ => ("reopened", "reopen", ""),
        };
        let label = json!(what.strip_prefix(['+', '-']).map(|name| json!({"name": name})));
        let (kind, id) = if login == "app" { ("Bot", -2) } else { ("User", 7) };
        let user = |user: Value| if login.is_empty() { Value::Null } else { user };
        [
            json!({"event": github, "label": label, "actor": user(json!({"login": login, "type": kind}))}),
            json!({"type": gitea, "label": label, "body": body, "user": user(json!({"login": login, "id": id}))}),
        ]
    }

    #[test]
    fn only_the_last_closing_counts() {
        for (story, is_bots) in [
            ("", false),
            (":close", false),
            ("ann:close", false),
            ("talbot:close", false),
            ("app:close", true),
            ("acme-bot:close", true),
            ("app:close ann:reopen ann:close", false),
            ("ann:close ann:reopen app:close", true),
            ("janitor:+lifecycle/stale janitor:+old janitor:close", true),
            ("app:+Stale ann:close", false),
            ("ann:+wontfix ann:close", false),
            ("ann:+Stale ann:-Stale ann:close", false),
            ("ann:+Stale ann:close ann:reopen ann:close", false),
        ] {
            for forge in 0..2 {
                let events: Vec<_> =
                    story.split_whitespace().map(|text| event(text)[forge].clone()).collect();
                assert_eq!(ends_with_a_bots_closing(&events), is_bots, "{story} {forge}");
            }
        }
    }
}
