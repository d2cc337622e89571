//! A repository on a forge on loopback, as its people and its nightly job use it.

mod github;

use std::process::Command;
use std::time::Duration;

pub(crate) use github::{FakeGithub, Refusal};
use serde_json::{Value, json};

use crate::project::{Project, Run};

pub(crate) struct Hosted {
    kind: &'static str,
    url: String,
    api: String,
    repository: String,
    pub(crate) token: String,
    /// A person's clone.
    pub(crate) person: Project,
}

impl Hosted {
    pub(crate) fn on_fake(fake: &FakeGithub) -> Self {
        Self::new("github", &fake.url, "v3", github::REPOSITORY, github::TOKEN)
    }

    /// A new repository on the server that `.ci/with-gitea.sh` started.
    pub(crate) fn on_gitea() -> Self {
        let variable = |name| std::env::var(name).expect("run this through .ci/with-gitea.sh");
        let (url, name) = (variable("TEST_GITEA_URL"), format!("shop{}", fastrand::u32(..)));
        assert!(url.starts_with("http://127.0.0.1:"));
        let hosted =
            Self::new("gitea", &url, "v1", &format!("bot/{name}"), &variable("TEST_GITEA_TOKEN"));
        assert_eq!(
            hosted.send("POST", "/user/repos", &json!({"name": name, "default_branch": "main"})).0,
            201
        );
        hosted
    }

    fn new(kind: &'static str, url: &str, version: &str, repository: &str, token: &str) -> Self {
        let [api, url, repository, token] =
            [&format!("{url}/api/{version}"), url, repository, token].map(str::to_owned);
        Self { kind, url, api, repository, token, person: Project::new() }
    }

    pub(crate) fn remote(&self) -> String {
        format!(
            "{}/{}.git",
            self.url.replace("//", &format!("//x-access-token:{}@", self.token)),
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

    fn send(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let agent: ureq::Agent =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.api))
            .header("Authorization", format!("Bearer {}", self.token))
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

    /// A request about the repository.
    pub(crate) fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        self.send(method, &format!("/repos/{}/{path}", self.repository), body)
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
        assert!(
            self.call("PATCH", &format!("pulls/{}", pull["number"]), &json!({"state": "closed"})).0
                < 300
        );
    }

    pub(crate) fn merge(&self, pull: &Value) {
        let method = if self.kind == "gitea" { "POST" } else { "PUT" };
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
        assert_eq!(run.stdout.lines().count(), 1, "{}", run.stdout);
        assert_eq!(state(), before);
    }
}
