//! As much of an editor as the tests need.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::project::Project;

const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Editor {
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// What paths are relative to.
    pub(crate) root: PathBuf,
    /// The version and the text of each open URI.
    buffers: HashMap<String, (i64, String)>,
    next_id: i64,
    /// All that the server has sent.
    pub(crate) received: Vec<Value>,
}

/// Those of an editor that has everything but UTF-8 positions and watched files.
pub(crate) fn capabilities() -> Value {
    json!({
        "textDocument": {"hover": {"contentFormat": ["markdown"]}},
        "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["delete"]}},
    })
}

pub(crate) fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// Fails on any byte that is not the protocol's.
fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    (output.read_line(&mut header).unwrap() > 0).then_some(())?;
    output.read_line(&mut header).unwrap();
    let length = header.strip_prefix("Content-Length: ").and_then(|it| it.strip_suffix("\r\n\r\n"));
    let mut body = vec![0; length.expect(&header).parse().unwrap()];
    output.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

impl Editor {
    pub(crate) fn start(project: &Project) -> Self {
        Self::with(project, &capabilities())
    }

    pub(crate) fn with(project: &Project, capabilities: &Value) -> Self {
        Self::spawn(project, project.command()).initialized(capabilities)
    }

    /// The server starts outside the project, as it does in many editors.
    pub(crate) fn spawn(project: &Project, mut command: Command) -> Self {
        command.args(["lsp", "--stdio"]).current_dir(project.outside(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut stdout)).for_each(|it| _ = sender.send(it));
        });
        let (input, root) = (server.stdin.take(), project.root());
        Self {
            server,
            input,
            output,
            root,
            buffers: HashMap::new(),
            next_id: 0,
            received: Vec::new(),
        }
    }

    pub(crate) fn initialized(mut self, capabilities: &Value) -> Self {
        let answer = self.request("initialize", json!({"capabilities": capabilities}));
        assert_eq!(answer["result"]["serverInfo"]["name"], "goldsweep");
        self.notify("initialized", json!({}));
        self
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.write(&framed(message.to_string().as_bytes()));
    }

    /// Returns the request's id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.next_id += 1;
        let message =
            json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params});
        self.write(&framed(message.to_string().as_bytes()));
        self.next_id
    }

    #[track_caller]
    pub(crate) fn until<T>(&mut self, found: impl Fn(&Self) -> Option<T>) -> T {
        loop {
            if let Some(found) = found(self) {
                return found;
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(message) => self.received.push(message),
                Err(error) => panic!("{error}, after {:#}", json!(self.received)),
            }
        }
    }

    #[track_caller]
    pub(crate) fn answer(&mut self, id: i64) -> Value {
        let is_answer = |it: &&Value| it["id"] == id && it.get("method").is_none();
        self.until(|editor| editor.received.iter().find(is_answer).cloned())
    }

    #[track_caller]
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.answer(id)
    }

    /// `file` is a path, or a URI already.
    pub(crate) fn uri(&self, file: &str) -> String {
        match Url::parse(file) {
            Ok(_) => file.to_owned(),
            Err(_) => Url::from_file_path(self.root.join(file)).unwrap().into(),
        }
    }

    pub(crate) fn open_saved(&mut self, path: &str) -> &mut Self {
        let text = std::fs::read_to_string(self.root.join(path)).unwrap();
        self.open(path, &text)
    }

    pub(crate) fn open(&mut self, file: &str, text: &str) -> &mut Self {
        let uri = self.uri(file);
        let item = json!({"uri": uri, "languageId": "any", "version": 1, "text": text});
        self.buffers.insert(uri, (1, text.to_owned()));
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        self
    }

    pub(crate) fn change(&mut self, file: &str, text: &str) -> &mut Self {
        let uri = self.uri(file);
        let version = self.buffers[&uri].0 + 1;
        self.buffers.insert(uri.clone(), (version, text.to_owned()));
        let document = json!({"uri": uri, "version": version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
        self
    }

    pub(crate) fn close(&mut self, file: &str) -> &mut Self {
        let uri = self.uri(file);
        self.buffers.remove(&uri);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        self
    }

    pub(crate) fn text(&self, file: &str) -> &str {
        &self.buffers[&self.uri(file)].1
    }

    /// The parameters of each publication for `file`, so far.
    pub(crate) fn publications(&self, file: &str) -> Vec<&Value> {
        let uri = self.uri(file);
        let all =
            self.received.iter().filter(|it| it["method"] == "textDocument/publishDiagnostics");
        all.map(|it| &it["params"]).filter(|params| params["uri"] == uri).collect()
    }

    fn published(&self, file: &str) -> Vec<Value> {
        let last = self.publications(file).pop();
        last.map(|params| params["diagnostics"].as_array().unwrap().clone()).unwrap_or_default()
    }

    /// Those of an open file, once all that was sent has been checked: a request for actions waits
    /// for that.
    #[track_caller]
    pub(crate) fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        self.actions_of(file, (0, 0), json!(["refactor"]));
        self.published(file)
    }

    /// Each as `line:character code`, counted from 0.
    #[track_caller]
    pub(crate) fn places(&mut self, file: &str) -> Vec<String> {
        self.diagnostics(file).iter().map(place).collect()
    }

    /// Asks nothing, and waits until `file` has these.
    #[track_caller]
    pub(crate) fn awaits(&mut self, file: &str, places: &[&str]) {
        self.until(|editor| {
            editor.published(file).iter().map(place).eq(places.iter().copied()).then_some(())
        });
    }

    pub(crate) fn ask_for_actions(&mut self, file: &str, at: (u32, u32), only: Value) -> i64 {
        let at = json!({"line": at.0, "character": at.1});
        let params = json!({
            "textDocument": {"uri": self.uri(file)},
            "range": {"start": at, "end": at},
            "context": {"diagnostics": [], "only": only},
        });
        self.ask("textDocument/codeAction", params)
    }

    #[track_caller]
    pub(crate) fn actions_of(&mut self, file: &str, at: (u32, u32), only: Value) -> Vec<Value> {
        let id = self.ask_for_actions(file, at, only);
        let answer = self.answer(id);
        answer["result"].as_array().unwrap_or_else(|| panic!("{answer}")).clone()
    }

    /// The quick fix on this line whose title starts with `verb`.
    #[track_caller]
    pub(crate) fn quick_fix(&mut self, file: &str, line: u32, verb: &str) -> Option<Value> {
        let actions = self.actions_of(file, (line, 0), json!(["quickfix"]));
        actions.into_iter().find(|action| action["title"].as_str().unwrap().starts_with(verb))
    }

    #[track_caller]
    pub(crate) fn hover(&mut self, file: &str, at: (u32, u32)) -> Value {
        self.diagnostics(file);
        let position = json!({"line": at.0, "character": at.1});
        let params = json!({"textDocument": {"uri": self.uri(file)}, "position": position});
        self.request("textDocument/hover", params)["result"]["contents"].take()
    }

    /// Makes an action's edits, with UTF-16 positions. Files that are not open are edited on disk.
    #[track_caller]
    pub(crate) fn apply(&mut self, action: &Value) -> &mut Self {
        for change in action["edit"]["documentChanges"].as_array().unwrap() {
            let uri = change["uri"].as_str().or(change["textDocument"]["uri"].as_str()).unwrap();
            let file = Url::parse(uri).unwrap().to_file_path().unwrap();
            let version = &change["textDocument"]["version"];
            match self.buffers.get(uri) {
                _ if change["kind"] == "delete" => std::fs::remove_file(file).unwrap(),
                Some((current, text)) => {
                    assert_eq!(version, current);
                    self.change(uri, &edited(text, &change["edits"]));
                }
                None => {
                    assert!(version.is_null());
                    let text = std::fs::read_to_string(&file).unwrap();
                    std::fs::write(file, edited(&text, &change["edits"])).unwrap();
                }
            }
        }
        self
    }

    /// Closes the server's input, and returns its exit code and standard error.
    pub(crate) fn leave(&mut self) -> (i32, String) {
        self.input = None;
        self.ended()
    }

    fn ended(&mut self) -> (i32, String) {
        let mut stderr = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        self.received.extend(self.output.iter());
        (self.server.wait().unwrap().code().unwrap(), stderr)
    }

    #[track_caller]
    pub(crate) fn shut_down(&mut self) {
        assert_eq!(self.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
        self.notify("exit", Value::Null);
        assert_eq!(self.ended(), (0, String::new()));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn place(diagnostic: &Value) -> String {
    let start = &diagnostic["range"]["start"];
    format!("{}:{} {}", start["line"], start["character"], diagnostic["code"].as_str().unwrap())
}

pub(crate) fn edited(text: &str, edits: &Value) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |position: &Value| {
        let [line, character] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let lines = text.split_inclusive('\n').take(line);
        lines.map(|line| line.encode_utf16().count()).sum::<usize>() + character
    };
    for edit in edits.as_array().unwrap().iter().rev() {
        let span = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(span, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
