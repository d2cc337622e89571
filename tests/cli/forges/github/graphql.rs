//! The two mutations that change a draft's state. GraphQL refuses with 200.

use serde_json::{Value, json};

use super::{Account, Answer, State, reply};

const MUTATIONS: [(&str, bool); 2] =
    [("convertPullRequestToDraft", true), ("markPullRequestReadyForReview", false)];

pub(super) fn node_id(thread: &Value) -> Value {
    format!("PR_kwDO{}", thread["number"]).into()
}

impl State {
    pub(super) fn serve_graphql(&mut self, who: Account, request: &Value) -> Answer {
        let query = request["query"].as_str().unwrap_or_default();
        let Some((name, is_draft)) = MUTATIONS.into_iter().find(|(name, _)| query.contains(name))
        else {
            return reply(
                200,
                &json!({"errors": [{"message": "No such field on type 'Mutation'"}]}),
            );
        };
        let refuse = |kind: &str, message: &str| {
            let errors = json!([{"type": kind, "path": [name], "message": message}]);
            reply(200, &json!({"data": {name: null}, "errors": errors}))
        };
        let is_meant = |thread: &&mut Value| {
            thread["head"].is_object() && node_id(thread) == request["variables"]["id"]
        };
        match self.threads.iter_mut().find(is_meant) {
            None => refuse("NOT_FOUND", "Could not resolve to a node with that global id"),
            _ if !who.may_write() || (who.is_app() && !self.lets_apps_change_drafts) => {
                refuse("FORBIDDEN", "Resource not accessible by integration")
            }
            Some(pull) if pull["state"] != "open" || (is_draft && !self.has_drafts) => {
                refuse("UNPROCESSABLE", "The state cannot be changed")
            }
            Some(pull) => {
                pull["draft"] = is_draft.into();
                reply(200, &json!({"data": {name: {"pullRequest": {"isDraft": is_draft}}}}))
            }
        }
    }
}
