//! A repository on a forge on loopback, as its people and its nightly job use it.

mod github;

use std::process::Command;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
pub(crate) use github::{FakeGithub, Refusal};
use serde_json::{Value, json};

use crate::project::{Project, Run};

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// The person of the stories.
    Owner,
    /// May write. On GitHub the membership is private, and on Gitea the token lacks `read:user`.
    Writer,
    /// A collaborator who may only read.
    Reader,
    Outsider,
    /// An ordinary account that a script uses.
    Janitor,
    /// An app on GitHub. Gitea has none, so there it is an account named as a bot.
    Bot,
}

pub(crate) struct Hosted {
    kind: &'static str,
    url: String,
    api: String,
    repository: String,
    /// goldsweep's.
    pub(crate) token: String,
    owner_token: String,
    /// A person's clone.
    pub(crate) person: Project,
}

impl Hosted {
    pub(crate) fn on_fake(fake: &FakeGithub) -> Self {
        let owner = github::token_of(Role::Owner);
        let hosted = Self::new("github", &fake.url, "v3", github::REPOSITORY, &owner);
        Self { token: github::workflow_token(), ..hosted }
    }

    /// A new repository on the server that `.ci/with-gitea.sh` started.
    pub(crate) fn on_gitea() -> Self {
        let variable = |name| std::env::var(name).expect("run this through .ci/with-gitea.sh");
        let (url, name) = (variable("TEST_GITEA_URL"), format!("shop{}", fastrand::u32(..)));
        assert!(url.starts_with("http://127.0.0.1:"));
        let hosted =
            Self::new("gitea", &url, "v1", &format!("bot/{name}"), &variable("TEST_GITEA_TOKEN"));
        assert_eq!(
            hosted
                .send(
                    &hosted.owner(),
                    "POST",
                    "/user/repos",
                    &json!({"name": name, "default_branch": "main"})
                )
                .0,
            201
        );
        hosted
    }

    fn new(kind: &'static str, url: &str, version: &str, repository: &str, token: &str) -> Self {
        let [api, url, repository, token] =
            [&format!("{url}/api/{version}"), url, repository, token].map(str::to_owned);
        let owner_token = token.clone();
        Self { kind, url, api, repository, token, owner_token, person: Project::new() }
    }

    pub(crate) fn is_gitea(&self) -> bool {
        self.kind == "gitea"
    }

    /// The token of an account with this role. On Gitea, each call makes a new account.
    pub(crate) fn token_of(&self, role: Role) -> String {
        let (suffix, permission) = match role {
            _ if !self.is_gitea() => return github::token_of(role),
            Role::Owner => return self.owner_token.clone(),
            Role::Writer | Role::Janitor => ("", Some("write")),
            Role::Reader => ("", Some("read")),
            Role::Bot => ("-bot", Some("write")),
            Role::Outsider => ("", None),
        };
        let name = format!("user{}{suffix}", fastrand::u32(..));
        let password = format!("pass-{}", fastrand::u64(..));
        let account = json!({"username": name, "email": format!("{name}@example.invalid"),
            "password": password, "must_change_password": false});
        assert_eq!(self.send(&self.owner(), "POST", "/admin/users", &account).0, 201);
        if let Some(permission) = permission {
            let rights = json!({"permission": permission});
            assert_eq!(self.call("PUT", &format!("collaborators/{name}"), &rights).0, 204);
        }
        let login = format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")));
        let wanted = json!({"name": "test", "scopes": ["write:repository", "write:issue"]});
        let (_, token) = self.send(&login, "POST", &format!("/users/{name}/tokens"), &wanted);
        token["sha1"].as_str().unwrap().to_owned()
    }

    fn owner(&self) -> String {
        format!("Bearer {}", self.owner_token)
    }

    pub(crate) fn remote(&self) -> String {
        format!(
            "{}/{}.git",
            self.url.replace("//", &format!("//x-access-token:{}@", self.owner_token)),
            self.repository
        )
    }

    /// Commits the person's files to `main`.
    pub(crate) fn push(&self) {
        self.person.commit("work");
        self.person.git(&["push", "-q", &self.remote(), "main"]);
        // Gitea takes a first push in after it has answered.
        self.insist("GET", "pulls", &Value::Null);
    }

    fn insist(&self, method: &str, path: &str, body: &Value) {
        for _ in 0..600 {
            if self.call(method, path, body).0 == 200 {
                return;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("{method} {path} never succeeded");
    }

    fn send(&self, authorization: &str, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.api).replace("/v3/graphql", "/graphql"))
            .header("Authorization", authorization)
            .header("Content-Type", "application/json");
        let mut answer = agent
            .run(
                request
                    .body(if body.is_null() { String::new() } else { body.to_string() })
                    .unwrap(),
            )
            .unwrap();
        (
            answer.status().as_u16(),
            serde_json::from_str(&answer.body_mut().read_to_string().unwrap()).unwrap_or_default(),
        )
    }

    /// A request of the owner's about the repository.
    pub(crate) fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        self.call_as(&self.owner_token, method, path, body)
    }

    pub(crate) fn call_as(
        &self,
        token: &str,
        method: &str,
        path: &str,
        body: &Value,
    ) -> (u16, Value) {
        let path = format!("/repos/{}/{path}", self.repository);
        self.send(&format!("Bearer {token}"), method, path.trim_end_matches('/'), body)
    }

    fn list(&self, what: &str) -> Vec<Value> {
        let page = |page| {
            self.call("GET", &format!("{what}?state=all&page={page}"), &Value::Null)
                .1
                .as_array()
                .cloned()
                .unwrap()
        };
        let mut all: Vec<_> =
            (1..).map(page).take_while(|items| !items.is_empty()).flatten().collect();
        all.sort_by_key(|item| item["number"].as_u64());
        all
    }

    pub(crate) fn pulls(&self) -> Vec<Value> {
        self.list("pulls")
    }

    pub(crate) fn open_pulls(&self) -> Vec<Value> {
        self.pulls().into_iter().filter(|pull| pull["state"] == "open").collect()
    }

    pub(crate) fn issues(&self) -> Vec<Value> {
        self.list("issues").into_iter().filter(|issue| issue["pull_request"].is_null()).collect()
    }

    pub(crate) fn branches(&self) -> String {
        self.person.git(&["ls-remote", "--heads", &self.remote()])
    }

    pub(crate) fn close(&self, pull: &Value) {
        self.close_as(&self.owner_token, pull);
    }

    /// Closes a pull request or an issue.
    pub(crate) fn close_as(&self, token: &str, thread: &Value) {
        let kind = if thread["head"].is_null() { "issues" } else { "pulls" };
        let path = format!("{kind}/{}", thread["number"]);
        assert!(self.call_as(token, "PATCH", &path, &json!({"state": "closed"})).0 < 300);
    }

    /// Gitea takes note of it a moment later, and then closes whatever is open on that branch.
    pub(crate) fn delete_branch(&self, branch: &str) {
        self.person.git(&["push", "-q", &self.remote(), &format!(":{branch}")]);
        let is_noted = || {
            std::thread::sleep(Duration::from_millis(100));
            let (_, feed) = self.call("GET", "activities/feeds", &Value::Null);
            feed.as_array().unwrap().iter().any(|event| event["op_type"] == "delete_branch")
        };
        assert!(!self.is_gitea() || (0..300).any(|_| is_noted()));
    }

    pub(crate) fn mark_stale(&self, token: &str, thread: &Value) {
        if self.is_gitea() {
            self.call("POST", "labels", &json!({"name": "Stale", "color": "#cccccc"}));
        }
        let path = format!("issues/{}/labels", thread["number"]);
        assert_eq!(self.call_as(token, "POST", &path, &json!({"labels": ["Stale"]})).0, 200);
    }

    /// The owner presses "Update branch". `style` is `merge` or `rebase`.
    pub(crate) fn update_branch(&self, pull: &Value, style: &str) {
        if self.is_gitea() {
            let path = format!("pulls/{}/update?style={style}", pull["number"]);
            return self.insist("POST", &path, &Value::Null);
        }
        self.work_on(pull, |clone| _ = clone.git(&[style, "-q", "main"]));
    }

    /// The owner does `work` on a pull request's branch, and pushes it by force.
    pub(crate) fn work_on(&self, pull: &Value, work: impl FnOnce(&Project)) {
        let (clone, branch) = (self.fresh_clone(), pull["head"]["ref"].as_str().unwrap());
        clone.git(&["fetch", "-q", &self.remote(), &format!("{branch}:work")]);
        clone.git(&["switch", "-q", "work"]);
        work(&clone);
        clone.git(&["push", "-qf", &self.remote(), &format!("work:{branch}")]);
    }

    /// The owner presses "Ready for review" on GitHub.
    pub(crate) fn mark_ready(&self, pull: &Value) {
        let query =
            "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) }";
        let request = json!({"query": query, "variables": {"id": pull["node_id"]}});
        assert!(self.send(&self.owner(), "POST", "/graphql", &request).1["errors"].is_null());
    }

    pub(crate) fn merge(&self, pull: &Value) {
        let method = if self.is_gitea() { "POST" } else { "PUT" };
        if !self.is_gitea() {
            self.mark_ready(pull);
        }
        // Gitea refuses until it has looked for conflicts.
        self.insist(method, &format!("pulls/{}/merge", pull["number"]), &json!({"Do": "merge"}));
        self.person.git(&["pull", "-q", "--ff-only", &self.remote(), "main"]);
    }

    /// A clone with every branch, no credentials and no cache, as a nightly job has.
    pub(crate) fn fresh_clone(&self) -> Project {
        let clone = Project::new();
        clone.git(&["fetch", "-q", &self.remote(), "refs/heads/*:refs/remotes/origin/*"]);
        clone.git(&["reset", "-q", "--hard", "origin/main"]);
        clone
    }

    /// goldsweep in `clone` with `args`, and with this forge named.
    pub(crate) fn command(&self, clone: &Project, args: &[&str]) -> Command {
        let mut command = clone.command();
        command.args(args).args([
            "--forge",
            self.kind,
            "--forge-url",
            &self.url,
            "--repo",
            &self.repository,
        ]);
        command.env("GOLDSWEEP_TOKEN", &self.token);
        command
    }

    /// The environment that names this forge in place of flags.
    pub(crate) fn variables(&self) -> [(&str, &str); 4] {
        [
            ("GOLDSWEEP_FORGE", self.kind),
            ("GOLDSWEEP_FORGE_URL", &self.url),
            ("GOLDSWEEP_REPO", &self.repository),
            ("GOLDSWEEP_TOKEN", &self.token),
        ]
    }

    /// Verifies, then publishes.
    pub(crate) fn night(&self, args: &[&str]) -> Run {
        let clone = self.fresh_clone();
        clone.sweep(&["--run-commands"]);
        let run =
            Run::of(self.command(&clone, &["sweep", "--publish", "--from", "../out"]).args(args));
        assert!(!format!("{run:?}{}", clone.read(".git/config")).contains(&self.token));
        assert_eq!(clone.git(&["status", "--porcelain"]) + &clone.git(&["branch"]), "* main");
        run
    }

    /// Runs a night that must write nothing.
    #[track_caller]
    pub(crate) fn quiet_night(&self) {
        let state = || {
            let texts =
                |thread: Value| ["title", "body", "state"].map(|key| thread[key].to_string());
            (
                self.branches(),
                self.pulls().into_iter().chain(self.issues()).map(texts).collect::<Vec<_>>(),
            )
        };
        let before = state();
        let run = self.night(&[]).exits(0);
        let lines = run.stdout.lines().filter(|line| !line.starts_with("no dashboard"));
        assert_eq!(lines.count(), 1, "{}", run.stdout);
        assert_eq!(state(), before);
    }
}
