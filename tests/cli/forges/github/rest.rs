//! The REST API below the repository's own path.

use serde_json::{Value, json};

use super::graphql::node_id;
use super::pages::{page, parameter};
use super::{ACCOUNTS, ACTIONS, Account, Answer, State, refuse, reply};

fn is_pull(thread: &Value) -> bool {
    thread["head"].is_object()
}

fn shown(thread: &Value) -> Value {
    let mut thread = thread.clone();
    thread["node_id"] = node_id(&thread);
    thread
}

impl State {
    pub(super) fn serve_rest(
        &mut self,
        who: Account,
        method: &str,
        path: &str,
        query: &str,
        body: Value,
    ) -> Answer {
        let too_long =
            |key: &str, limit| body[key].as_str().is_some_and(|text| text.chars().count() > limit);
        if too_long("title", 256) || too_long("body", 65_536) {
            return refuse(422, "Validation Failed: too long");
        }
        let newest_first = self.threads.iter().rev();
        match (method, &path.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", []) => {
                reply(200, &json!({"default_branch": "main", "has_issues": self.has_issues}))
            }
            ("GET", ["pulls"]) => {
                page(newest_first.filter(|it| is_pull(it)).map(shown), "pulls", query)
            }
            ("GET", ["issues"]) => {
                let creator = parameter(query, "creator");
                let is_listed = |thread: &&Value| {
                    (self.has_issues || is_pull(thread))
                        && creator.as_deref().is_none_or(|login| thread["user"]["login"] == login)
                };
                page(newest_first.filter(is_listed).map(shown), "issues", query)
            }
            ("GET", ["pulls", "comments"]) => {
                page(self.comments.iter().cloned(), "pulls/comments", query)
            }
            ("GET", ["collaborators", login, "permission"]) => {
                match ACCOUNTS.iter().find(|account| account.login == *login) {
                    _ if !who.may_write() => {
                        refuse(403, "Must have push access to view collaborator permission.")
                    }
                    Some(account) => reply(200, &json!({"permission": account.permission})),
                    None => refuse(404, "It is not a user"),
                }
            }
            ("POST", ["pulls"]) => self.open_pull(who, body),
            ("POST", ["issues"]) if self.has_issues => self.open(who, body),
            ("POST", ["issues"]) => refuse(410, "Issues are disabled for this repo"),
            (_, [list @ ("pulls" | "issues"), number, rest @ ..]) => {
                let exists = |index: &usize| {
                    self.threads.get(*index).is_some_and(|it| *list == "issues" || is_pull(it))
                };
                match number.parse::<usize>().ok().and_then(|it| it.checked_sub(1)).filter(exists) {
                    Some(index) => self.serve_thread(who, (method, rest), index, query, &body),
                    None => refuse(404, "Not Found"),
                }
            }
            _ => refuse(404, "Not Found"),
        }
    }

    fn serve_thread(
        &mut self,
        who: Account,
        request: (&str, &[&str]),
        index: usize,
        query: &str,
        body: &Value,
    ) -> Answer {
        let thread = &self.threads[index];
        match request {
            _ if !self.has_issues && !is_pull(thread) => refuse(410, "Issues are disabled"),
            ("GET", ["events"]) => {
                let own = self.events.iter().filter(|(thread, _)| *thread == index);
                page(own.map(|(_, event)| event.clone()), "events", query)
            }
            _ if !who.may_write() && thread["user"]["login"] != who.login => {
                refuse(403, "Resource not accessible")
            }
            ("PATCH", []) => self.edit(who, index, body),
            ("POST", ["labels"]) => {
                for name in body["labels"].as_array().unwrap() {
                    let label = json!({"name": name});
                    let event = json!({"event": "labeled", "actor": who.user(), "label": label});
                    self.events.push((index, event));
                }
                reply(200, &json!([]))
            }
            ("PUT", ["merge"]) => self.merge(index),
            _ => refuse(404, "Not Found"),
        }
    }

    fn open(&mut self, who: Account, mut thread: Value) -> Answer {
        if thread["title"].as_str().is_none_or(|title| title.trim().is_empty()) {
            return refuse(422, "Validation Failed: the title is missing");
        }
        thread["number"] = (self.threads.len() + 1).into();
        thread["state"] = "open".into();
        thread["user"] = who.user();
        thread["author_association"] = who.association.into();
        self.threads.push(thread.clone());
        reply(201, &shown(&thread))
    }

    fn open_pull(&mut self, who: Account, mut pull: Value) -> Answer {
        let [head, base] = ["head", "base"].map(|side| pull[side].as_str().unwrap().to_owned());
        let is_twin = |thread: &Value| thread["state"] == "open" && thread["head"]["ref"] == head;
        if who.login == ACTIONS.login && !self.lets_actions_open_pulls {
            return refuse(
                403,
                "GitHub Actions is not permitted to create or approve pull requests.",
            );
        } else if !who.may_write() && who.association == "NONE" {
            return refuse(422, "Validation Failed: must be a collaborator");
        } else if self.threads.iter().any(is_twin) {
            return refuse(422, "A pull request already exists");
        } else if !self.has_commits(&format!("{base}..{head}")) {
            return refuse(422, "No commits between the branches");
        } else if pull["draft"] == true && !self.has_drafts {
            return refuse(422, "Draft pull requests are not supported in this repository.");
        }
        for side in ["head", "base"] {
            pull[side] = json!({"ref": pull[side], "repo": {"id": 1}});
        }
        pull["pull_request"] = json!({});
        self.open(who, pull)
    }

    fn edit(&mut self, who: Account, index: usize, fields: &Value) -> Answer {
        let thread = &self.threads[index];
        let state = fields["state"].as_str().filter(|state| thread["state"] != *state);
        let has_lost_branch =
            || thread["head"]["ref"].as_str().is_some_and(|branch| !self.has_commits(branch));
        if state == Some("open") && (thread["merged_at"].is_string() || has_lost_branch()) {
            return refuse(422, "state cannot be changed");
        }
        let thread = &mut self.threads[index];
        // Any other field, such as `draft`, is ignored.
        for key in ["title", "body", "state"].into_iter().filter(|key| fields[key].is_string()) {
            thread[key] = fields[key].clone();
        }
        thread["updated_at"] = jiff::Timestamp::now().to_string().into();
        if let Some(state) = state {
            let is_closed = state == "closed";
            thread["closed_at"] =
                if is_closed { thread["updated_at"].clone() } else { Value::Null };
            let event = if is_closed { "closed" } else { "reopened" };
            self.events.push((index, json!({"event": event, "actor": who.user()})));
        }
        reply(200, &shown(thread))
    }

    fn merge(&mut self, index: usize) -> Answer {
        let pull = &mut self.threads[index];
        if pull["draft"] == true {
            return refuse(405, "Pull Request is still a draft");
        }
        pull["state"] = "closed".into();
        pull["merged_at"] = jiff::Timestamp::now().to_string().into();
        let branch = pull["head"]["ref"].as_str().unwrap().to_owned();
        let tree = self.git.git(&["merge-tree", "--write-tree", "main", &branch]);
        // Squashed, so that the branch's own commit never reaches main.
        let commit = self.git.git(&["commit-tree", "-p", "main", "-m", "squash", &tree]);
        self.git.git(&["update-ref", "refs/heads/main", &commit]);
        reply(200, &json!({"merged": true}))
    }
}
