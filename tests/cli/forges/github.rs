//! A stateful stand-in for GitHub on loopback, with real git behind it.

use std::io::Write;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

use crate::project::Project;

pub(super) const REPOSITORY: &str = "acme/shop";
pub(super) const TOKEN: &str = "fake-7c1e5b0d94a3";
/// Small, so that every story pages.
const PAGE_SIZE: usize = 2;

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
    /// Review comments, as the repository-wide list gives them.
    pub(crate) comments: Vec<Value>,
    pub(crate) refusals: Vec<Refusal>,
    /// goldsweep's own, as method and path.
    pub(crate) requests: Vec<String>,
}

type Answer = (u16, Vec<(&'static str, String)>, Vec<u8>);

impl FakeGithub {
    pub(crate) fn start() -> Self {
        let git = Project::plain();
        git.git(&["init", "-q", "--bare", "-b", "main"]);
        let state =
            State { git, threads: vec![], comments: vec![], refusals: vec![], requests: vec![] };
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
        let basic = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}"));
        if ![format!("Bearer {TOKEN}"), format!("Basic {basic}")]
            .contains(&header(request, "Authorization"))
        {
            return (
                401,
                vec![("WWW-Authenticate", "Basic realm=\"git\"".to_owned())],
                br#"{"message":"Bad credentials"}"#.into(),
            );
        }
        let (method, url) = (request.method().as_str(), request.url());
        let Some(url) = url.strip_prefix("/api/v3") else { return self.serve_git(request, &body) };
        let body = serde_json::from_slice(&body).unwrap_or_default();
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let Some(path) = path.strip_prefix(&format!("/repos/{REPOSITORY}")) else {
            return refuse(404, "Not Found");
        };
        if header(request, "User-Agent").starts_with("goldsweep") {
            log(method, url, &body);
            let line = format!("{method} {path}");
            self.requests.push(line.clone());
            if let Some(index) =
                self.refusals.iter().position(|refusal| line.starts_with(refusal.to))
            {
                let Refusal { status, headers, message, .. } = self.refusals.remove(index);
                return (status, headers, refuse(status, &message).2);
            }
        }
        let too_long =
            |key: &str, limit| body[key].as_str().is_some_and(|text| text.chars().count() > limit);
        if too_long("title", 256) || too_long("body", 65_536) {
            return refuse(422, "Validation Failed: too long");
        }
        match (method, &path.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", []) => reply(200, &json!({"default_branch": "main"})),
            ("GET", ["pulls"]) => {
                page(self.threads.iter().rev().filter(|thread| thread["head"].is_object()), query)
            }
            ("GET", ["issues"]) => page(self.threads.iter().rev(), query),
            ("GET", ["pulls", "comments"]) => page(self.comments.iter(), query),
            ("POST", ["pulls"]) => self.open_pull(body),
            ("POST", ["issues"]) => self.open(body),
            ("PATCH", ["pulls" | "issues", number]) => {
                let thread = self.thread(number);
                body.as_object()
                    .unwrap()
                    .iter()
                    .for_each(|(key, value)| thread[key] = value.clone());
                thread["updated_at"] = jiff::Timestamp::now().to_string().into();
                if body["state"] == "closed" {
                    thread["closed_at"] = thread["updated_at"].clone();
                }
                reply(200, thread)
            }
            ("PUT", ["pulls", number, "merge"]) => self.merge(number),
            _ => refuse(404, "Not Found"),
        }
    }

    fn thread(&mut self, number: &str) -> &mut Value {
        &mut self.threads[number.parse::<usize>().unwrap() - 1]
    }

    fn open(&mut self, mut thread: Value) -> Answer {
        thread["number"] = (self.threads.len() + 1).into();
        thread["state"] = "open".into();
        thread["user"] = json!({"login": "github-actions[bot]", "type": "Bot"});
        thread["author_association"] = "NONE".into();
        self.threads.push(thread.clone());
        reply(201, &thread)
    }

    fn open_pull(&mut self, mut pull: Value) -> Answer {
        if self
            .threads
            .iter()
            .any(|thread| thread["state"] == "open" && thread["head"]["ref"] == pull["head"])
        {
            return refuse(422, "A pull request already exists");
        }
        let range = format!("main..{}", pull["head"].as_str().unwrap());
        if self.git.program("git").args(["rev-list", &range]).output().unwrap().stdout.is_empty() {
            return refuse(422, "No commits between the branches");
        }
        for side in ["head", "base"] {
            pull[side] = json!({"ref": pull[side], "repo": {"id": 1}});
        }
        pull["pull_request"] = json!({});
        self.open(pull)
    }

    fn merge(&mut self, number: &str) -> Answer {
        let pull = self.thread(number);
        pull["state"] = "closed".into();
        pull["merged_at"] = jiff::Timestamp::now().to_string().into();
        let branch = pull["head"]["ref"].as_str().unwrap().to_owned();
        let tree = self.git.git(&["merge-tree", "--write-tree", "main", &branch]);
        // Squashed, so that the branch's own commit never reaches main.
        let commit = self.git.git(&["commit-tree", "-p", "main", "-m", "squash", &tree]);
        self.git.git(&["update-ref", "refs/heads/main", &commit]);
        reply(200, &json!({"merged": true}))
    }

    fn serve_git(&self, request: &Request, body: &[u8]) -> Answer {
        let Some(url) = request.url().strip_prefix(&format!("/{REPOSITORY}.git")) else {
            return refuse(404, "Not Found");
        };
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let mut backend = self.git.program("git");
        backend.arg("http-backend").env("GIT_PROJECT_ROOT", self.git.root()).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REMOTE_USER", "bot"),
            ("PATH_INFO", path),
            ("QUERY_STRING", query),
            ("REQUEST_METHOD", request.method().as_str()),
            ("CONTENT_TYPE", &header(request, "Content-Type")),
            ("HTTP_CONTENT_ENCODING", &header(request, "Content-Encoding")),
        ]);
        let mut child = backend
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(body);
        let output = child.wait_with_output().unwrap().stdout;
        let Some(end) = memchr::memmem::find(&output, b"\r\n\r\n") else {
            return refuse(500, "git failed");
        };
        let head = String::from_utf8_lossy(&output[..end]);
        let kind =
            head.lines().find_map(|line| line.strip_prefix("Content-Type: ")).unwrap_or_default();
        (200, vec![("Content-Type", kind.to_owned())], output[end + 4..].to_vec())
    }
}

fn page<'a>(items: impl Iterator<Item = &'a Value>, query: &str) -> Answer {
    let parameter = |name| {
        query
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1)
    };
    let state = parameter("state").unwrap_or("open");
    let items: Vec<_> = items
        .filter(|item| state == "all" || item["state"].is_null() || item["state"] == state)
        .collect();
    let number: usize = parameter("page").map_or(1, |text| text.parse().unwrap());
    let mut answer =
        reply(200, &json!(items.chunks(PAGE_SIZE).nth(number - 1).unwrap_or_default()));
    if number * PAGE_SIZE < items.len() {
        answer.1.push(("Link", format!("<?page={}>; rel=\"next\"", number + 1)));
    }
    answer
}
