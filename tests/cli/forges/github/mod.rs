//! A stateful stand-in for GitHub on loopback, with real git behind it. It refuses what GitHub does.

mod git;
mod graphql;
mod pages;
mod rest;

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use super::Role;
use crate::project::Project;

pub(super) const REPOSITORY: &str = "acme/shop";

pub(crate) struct FakeGithub {
    pub(crate) url: String,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

/// Given once, to goldsweep's next request whose method and path start with `to`.
pub(crate) struct Refusal {
    pub(crate) to: &'static str,
    pub(crate) status: u16,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) message: String,
}

pub(crate) struct State {
    git: Project,
    /// Issues and pull requests share their numbers.
    pub(crate) threads: Vec<Value>,
    /// Closings, reopenings and labels, each with its thread's number.
    events: Vec<(usize, Value)>,
    /// Review comments, as the repository-wide list gives them.
    pub(crate) comments: Vec<Value>,
    pub(crate) refusals: Vec<Refusal>,
    /// goldsweep's own, as method and path.
    pub(crate) requests: Vec<String>,
    pub(crate) has_issues: bool,
    /// The plan has draft pull requests.
    pub(crate) has_drafts: bool,
    /// "Allow GitHub Actions to create and approve pull requests".
    pub(crate) lets_actions_open_pulls: bool,
    /// An app may use the draft mutations, which takes more than `pull-requests: write`.
    pub(crate) lets_apps_change_drafts: bool,
}

#[derive(Clone, Copy)]
struct Account {
    login: &'static str,
    permission: &'static str,
    /// As others see it.
    association: &'static str,
}

/// A workflow's own token. Like every app here, it lacks the permission for workflows.
const ACTIONS: Account = Account::new("github-actions[bot]", "write", "NONE");
const OWNER: Account = Account::new("ann", "admin", "MEMBER");
/// A member who keeps that private.
const WRITER: Account = Account::new("hidden", "write", "CONTRIBUTOR");
const READER: Account = Account::new("reader", "read", "MEMBER");
/// Everyone may read a public repository.
const OUTSIDER: Account = Account::new("outsider", "read", "NONE");
const JANITOR: Account = Account::new("janitor", "write", "COLLABORATOR");
const STALE_APP: Account = Account::new("stale[bot]", "write", "NONE");
const ACCOUNTS: [Account; 7] = [ACTIONS, OWNER, WRITER, READER, OUTSIDER, JANITOR, STALE_APP];

impl Account {
    const fn new(login: &'static str, permission: &'static str, association: &'static str) -> Self {
        Self { login, permission, association }
    }

    fn token(self) -> String {
        format!("fake-7c1e5b0d94a3-{}", self.login.replace("[bot]", ""))
    }

    fn is_app(self) -> bool {
        self.login.ends_with("[bot]")
    }

    fn may_write(self) -> bool {
        self.permission != "read"
    }

    fn user(self) -> Value {
        json!({"login": self.login, "type": if self.is_app() { "Bot" } else { "User" }})
    }
}

pub(super) fn workflow_token() -> String {
    ACTIONS.token()
}

pub(super) fn token_of(role: Role) -> String {
    let account = match role {
        Role::Owner => OWNER,
        Role::Writer => WRITER,
        Role::Reader => READER,
        Role::Outsider => OUTSIDER,
        Role::Janitor => JANITOR,
        Role::Bot => STALE_APP,
    };
    account.token()
}

type Answer = (u16, Vec<(&'static str, String)>, Vec<u8>);

impl FakeGithub {
    pub(crate) fn start() -> Self {
        let state = State {
            git: git::repository(),
            threads: vec![],
            events: vec![],
            comments: vec![],
            refusals: vec![],
            requests: vec![],
            has_issues: true,
            has_drafts: true,
            lets_actions_open_pulls: true,
            lets_apps_change_drafts: true,
        };
        let (state, server) =
            (Arc::new(Mutex::new(state)), Arc::new(Server::http("127.0.0.1:0").unwrap()));
        let fake = Self {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            state: state.clone(),
        };
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (status, headers, body) = state.lock().unwrap().answer(&mut request);
                let mut response = Response::from_data(body).with_status_code(status);
                headers.iter().for_each(|(name, value)| {
                    response.add_header(Header::from_bytes(*name, value.as_str()).unwrap())
                });
                // The client may have been killed.
                let _ = request.respond(response);
            }
        });
        fake
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for FakeGithub {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn header(request: &Request, name: &'static str) -> String {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.to_string())
        .unwrap_or_default()
}

fn reply(status: u16, value: &Value) -> Answer {
    (status, Vec::new(), value.to_string().into_bytes())
}

fn refuse(status: u16, message: &str) -> Answer {
    reply(status, &json!({"message": message}))
}

/// For `.ci/validate_requests.py`.
fn log(method: &str, url: &str, body: &Value) {
    if let Some(path) = std::env::var_os("TEST_GITHUB_REQUEST_LOG") {
        let mut file = std::fs::OpenOptions::new().create(true).append(true).open(path).unwrap();
        file.write_all(
            format!("{}\n", json!({"method": method, "url": url, "body": body})).as_bytes(),
        )
        .unwrap();
    }
}

impl State {
    fn answer(&mut self, request: &mut Request) -> Answer {
        let mut body = Vec::new();
        let _ = request.as_reader().read_to_end(&mut body);
        let is_asking = |account: &Account| {
            let token = account.token();
            let basic = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{token}"));
            [format!("Bearer {token}"), format!("Basic {basic}")]
                .contains(&header(request, "Authorization"))
        };
        let Some(who) = ACCOUNTS.into_iter().find(is_asking) else {
            let challenge = ("WWW-Authenticate", "Basic realm=\"git\"".to_owned());
            return (401, vec![challenge], refuse(401, "Bad credentials").2);
        };
        let (method, agent) = (request.method().as_str(), header(request, "User-Agent"));
        let url = match request.url().strip_prefix("/api/v3") {
            Some("/graphql") => return refuse(404, "Not Found"),
            Some(url) => url,
            None if request.url() == "/api/graphql" => "/graphql",
            None => return self.serve_git(who, request, &body),
        };
        if agent.is_empty() {
            return refuse(403, "Please make sure your request has a User-Agent header");
        }
        let body = serde_json::from_slice(&body).unwrap_or_default();
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let inside = path.strip_prefix(&format!("/repos/{REPOSITORY}"));
        if agent.starts_with("goldsweep") {
            log(method, url, &body);
            let line = format!("{method} {}", inside.unwrap_or(path));
            self.requests.push(line.clone());
            if let Some(index) =
                self.refusals.iter().position(|refusal| line.starts_with(refusal.to))
            {
                let Refusal { status, headers, message, .. } = self.refusals.remove(index);
                return (status, headers, refuse(status, &message).2);
            }
        }
        match (method, inside) {
            (_, Some(path)) => self.serve_rest(who, method, path, query, body),
            ("POST", None) if path == "/graphql" => self.serve_graphql(who, &body),
            _ => refuse(404, "Not Found"),
        }
    }
}
