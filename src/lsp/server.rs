//! The loop that answers the editor, and decides what to check when.
//!
//! It never scans. One job at a time runs in the background, on a snapshot of the open files, and
//! what a job says of a text that has changed meanwhile is dropped.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use gen_lsp_types::{
    CodeAction, CodeActionParams, Diagnostic, DidChangeTextDocumentParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, HoverParams, MessageType,
    PublishDiagnosticsParams, TextDocumentContentChangeEvent, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use rayon::ThreadPool;
use serde::Serialize;
use serde_json::{Value, json};

use super::actions::{Actions, Proofs};
use super::client::{self, Client, NAME};
use super::diagnostics::{Checked, Report};
use super::document::{Document, Snapshot, place_of};
use super::hover;
use super::text::Text;
use super::wire::{self, Incoming};
use crate::session::{Editing, Options, policy_stamp};
use crate::source::words;

/// A check waits this long for the next keystroke.
const TYPING_PAUSE: Duration = Duration::from_millis(120);
/// How often the policy on disk is looked at. Many editors cannot watch files, and none watches
/// outside its workspace.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const PANICKED: &str = "goldsweep failed internally. Please report it.";

enum Event {
    Received(Incoming),
    InputEnded,
    Checked(Report),
    Answered(Snapshot, Result<Vec<CodeAction>, String>),
    WarmedUp,
}

/// Serves until the editor says to exit, or goes away. Returns whether it asked to shut down first.
pub(crate) fn serve(pool: ThreadPool, options: Options) -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    let from_input = sender.clone();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(incoming) = wire::read(&mut input) {
            let _ = from_input.send(Event::Received(incoming));
        }
        let _ = from_input.send(Event::InputEnded);
    })?;
    let mut server = Server::new(pool, options, sender);
    while !server.has_ended {
        let first = events.recv_timeout(server.patience()).ok();
        // All that waits is taken in before any work starts.
        for event in first.into_iter().chain(events.try_iter()) {
            if !server.has_ended && catch_unwind(AssertUnwindSafe(|| server.take(event))).is_err() {
                server.log(MessageType::Error, PANICKED);
            }
        }
        if !server.has_ended {
            server.go_on();
        }
    }
    Ok(server.is_shut_down)
}

/// A root with open files.
struct Project {
    /// When to check it next.
    due: Option<Instant>,
    rule_dirs: Vec<String>,
    stamp: blake3::Hash,
    /// Whether the cache has seen the files since `stamp` changed.
    is_warm: bool,
    /// The URIs of the policy files that have diagnostics, and are not open.
    faulty: BTreeSet<String>,
    remarks: Vec<String>,
}

/// A request for code actions, and the text that its range refers to.
struct Question {
    id: RequestId,
    params: CodeActionParams,
    document: Arc<Document>,
}

enum Job {
    Check(PathBuf),
    /// Without an id once it is cancelled.
    Answer(Option<RequestId>),
    WarmUp,
}

struct Server {
    pool: ThreadPool,
    options: Options,
    sender: Sender<Event>,
    /// `None` before `initialize`.
    client: Option<Client>,
    is_shut_down: bool,
    has_ended: bool,
    /// These three are by URI.
    documents: BTreeMap<String, Arc<Document>>,
    verdicts: HashMap<String, (Arc<Checked>, Arc<Proofs>)>,
    published: HashMap<String, PublishDiagnosticsParams>,
    projects: BTreeMap<PathBuf, Project>,
    questions: VecDeque<Question>,
    job: Option<Job>,
    sequence: u64,
    last_change: Instant,
    next_poll: Instant,
}

type Refusal = (ErrorCode, &'static str);

const OUTDATED: Refusal =
    (ErrorCode::ContentModified, "The text has changed since this was asked.");

impl Server {
    fn new(pool: ThreadPool, options: Options, sender: Sender<Event>) -> Self {
        Self {
            pool,
            options,
            sender,
            client: None,
            is_shut_down: false,
            has_ended: false,
            documents: BTreeMap::new(),
            verdicts: HashMap::new(),
            published: HashMap::new(),
            projects: BTreeMap::new(),
            questions: VecDeque::new(),
            job: None,
            sequence: 0,
            last_change: Instant::now(),
            next_poll: Instant::now(),
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::InputEnded => self.has_ended = true,
            Event::Received(Incoming::Message(Message::Request(request))) => {
                let id = request.id.clone();
                if let Some(answer) = self.request(request).transpose() {
                    self.answer(id, answer);
                }
            }
            Event::Received(Incoming::Message(Message::Notification(notification))) => {
                let Notification { method, params } = notification;
                if self.notification(&method, params).is_err() {
                    self.log(MessageType::Warning, &format!("Ignored a malformed {method}."));
                }
            }
            // Polling makes up for an editor that refuses to watch.
            Event::Received(Incoming::Message(Message::Response(_))) => {}
            Event::Received(Incoming::Malformed(Some(id))) => {
                self.answer(id, Err((ErrorCode::InvalidRequest, "This is no request.")));
            }
            Event::Received(Incoming::Malformed(None)) => {
                self.log(MessageType::Warning, "Ignored a message that could not be read.");
            }
            Event::Checked(report) => {
                if let Some(Job::Check(root)) = self.job.take().filter(|_| !self.is_shut_down) {
                    self.deliver(&root, report);
                }
            }
            Event::Answered(snapshot, actions) => {
                let Some(Job::Answer(Some(id))) = self.job.take() else { return };
                match actions {
                    _ if !snapshot.is_same(&self.snapshot(&snapshot.root)) => {
                        self.answer(id, Err(OUTDATED));
                    }
                    Ok(actions) => self.answer(id, Ok(json!(actions))),
                    Err(why) => self.answer(id, Err((ErrorCode::RequestFailed, why.as_str()))),
                }
            }
            Event::WarmedUp => self.job = None,
        }
    }

    /// `None` if the answer comes later.
    fn request(&mut self, request: Request) -> Result<Option<Value>, Refusal> {
        let Request { id, method, params } = request;
        let invalid = |_| (ErrorCode::InvalidParams, "The parameters do not fit the method.");
        let Some(client) = self.client else {
            if method != "initialize" {
                return Err((ErrorCode::ServerNotInitialized, "Send `initialize` first."));
            }
            return Ok(Some(self.client.insert(Client::new(&params)).greeting()));
        };
        match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "The server is shut down.")),
            "initialize" => Err((ErrorCode::InvalidRequest, "The server is initialized already.")),
            "shutdown" => {
                self.cancel(|_| true);
                self.is_shut_down = true;
                Ok(Some(Value::Null))
            }
            // Editors hold back other servers' hovers for this one, so it waits for no check.
            "textDocument/hover" => {
                let params: HoverParams = serde_json::from_value(params).map_err(invalid)?;
                let place = params.text_document_position_params;
                let verdict = self.verdict(&place.text_document.uri);
                Ok(Some(json!(verdict.and_then(|it| hover::at(&it.0, place.position, client)))))
            }
            "textDocument/codeAction" => {
                let params: CodeActionParams = serde_json::from_value(params).map_err(invalid)?;
                let document = self.documents.get(&params.text_document.uri.0);
                let Some(document) = document.filter(|it| it.place.is_some()).cloned() else {
                    return Ok(Some(json!([])));
                };
                self.questions.push_back(Question { id, params, document });
                Ok(None)
            }
            _ => Err((ErrorCode::MethodNotFound, "goldsweep does not serve this method.")),
        }
    }

    fn notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        self.has_ended |= method == "exit";
        let Some(client) = self.client.filter(|_| !self.is_shut_down) else { return Ok(()) };
        match method {
            "initialized" if client.watches_files => {
                let (id, method) = (NAME.to_owned().into(), "client/registerCapability".to_owned());
                self.send(Request::new(id, method, client::watchers()));
            }
            "textDocument/didOpen" => {
                let item =
                    serde_json::from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let (place, text) = (place_of(&item.uri), Text::new(item.text, client.units));
                if place.is_none() {
                    let remark =
                        format!("{} is no file of a project, and is not checked.", item.uri.0);
                    self.log(MessageType::Info, &remark);
                }
                let (uri, version) = (item.uri, item.version);
                self.put(Document { uri, version, text, place, sequence: 0 }, Duration::ZERO);
            }
            "textDocument/didChange" => {
                let params: DidChangeTextDocumentParams = serde_json::from_value(params)?;
                let uri = params.text_document.text_document_identifier.uri;
                let Some(old) = self.documents.get(&uri.0) else { return Ok(()) };
                let mut new = Document { version: params.text_document.version, ..(**old).clone() };
                for change in params.content_changes {
                    use TextDocumentContentChangeEvent::*;
                    new.text = match change {
                        TextDocumentContentChangePartial(it) => {
                            new.text.replaced(it.range, &it.text)
                        }
                        TextDocumentContentChangeWholeDocument(it) => {
                            Text::new(it.text, client.units)
                        }
                    };
                }
                self.put(new, TYPING_PAUSE);
            }
            "textDocument/didClose" => {
                let params: DidCloseTextDocumentParams = serde_json::from_value(params)?;
                let Some(old) = self.documents.remove(&params.text_document.uri.0) else {
                    return Ok(());
                };
                self.forget(&old);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.next_poll = Instant::now();
                self.projects.values_mut().for_each(|it| _ = it.due.get_or_insert(self.next_poll));
            }
            "$/cancelRequest" => {
                let cancelled: RequestId =
                    serde_json::from_value(params.get("id").cloned().unwrap_or_default())?;
                self.cancel(|id| *id == cancelled);
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes a new version of a file, and has its project checked after `delay`.
    fn put(&mut self, document: Document, delay: Duration) {
        (self.sequence, self.last_change) = (self.sequence + 1, Instant::now());
        if let Some(root) = document.root() {
            let project = self.projects.entry(root.clone()).or_insert_with(|| Project {
                due: None,
                rule_dirs: Vec::new(),
                stamp: policy_stamp(root, &[]),
                is_warm: false,
                faulty: BTreeSet::new(),
                remarks: Vec::new(),
            });
            project.due = Some(self.last_change + delay);
        }
        let document = Document { sequence: self.sequence, ..document };
        self.documents.insert(document.uri.0.clone(), Arc::new(document));
    }

    /// For a file that is no longer among the open ones. Its saved text counts again.
    fn forget(&mut self, document: &Document) {
        self.verdicts.remove(&document.uri.0);
        self.withdraw(&document.uri.0);
        let Some(root) = document.root() else { return };
        if self.snapshot(root).documents.is_empty() {
            let faulty = self.projects.remove(root).map(|project| project.faulty);
            faulty.iter().flatten().for_each(|uri| self.withdraw(uri));
        } else if let Some(project) = self.projects.get_mut(root) {
            project.due = Some(Instant::now());
        }
    }

    fn cancel(&mut self, is_meant: impl Fn(&RequestId) -> bool) {
        let waiting = self.questions.iter().map(|question| question.id.clone());
        let mut ids: Vec<_> = waiting.filter(&is_meant).collect();
        self.questions.retain(|question| !is_meant(&question.id));
        if let Some(Job::Answer(running)) = &mut self.job {
            ids.extend(running.take_if(|id| is_meant(id)));
        }
        for id in ids {
            self.answer(id, Err((ErrorCode::RequestCanceled, "The request was cancelled.")));
        }
    }

    fn snapshot(&self, root: &Path) -> Snapshot {
        Snapshot::new(root, self.documents.values())
    }

    fn is_current(&self, document: &Arc<Document>) -> bool {
        self.documents.get(&document.uri.0).is_some_and(|now| Arc::ptr_eq(now, document))
    }

    fn verdict(&self, uri: &Uri) -> Option<&(Arc<Checked>, Arc<Proofs>)> {
        self.verdicts.get(&uri.0).filter(|(checked, _)| self.is_current(&checked.document))
    }

    /// How long to wait for an event.
    fn patience(&self) -> Duration {
        let is_free = self.job.is_none() && !self.is_shut_down;
        let due = self.projects.values().filter_map(|project| project.due).filter(|_| is_free);
        due.fold(self.next_poll, Instant::min).saturating_duration_since(Instant::now())
    }

    fn go_on(&mut self) {
        if Instant::now() >= self.next_poll {
            if !self.is_shut_down {
                self.poll();
            }
            self.next_poll = Instant::now() + POLL_INTERVAL;
        }
        let Some(client) = self.client.filter(|_| !self.is_shut_down) else { return };
        while self.job.is_none()
            && let Some(question) = self.questions.pop_front()
        {
            self.start_on(question, client);
        }
        if self.job.is_some() {
            return;
        }
        let due = self.projects.iter().filter_map(|(root, project)| Some((project.due?, root)));
        match due.min().map(|(due, root)| (due, root.clone())) {
            Some((due, root)) if due <= Instant::now() => self.start_check(root, client),
            None if self.last_change.elapsed() > POLL_INTERVAL => self.start_warm_up(),
            _ => {}
        }
    }

    fn poll(&mut self) {
        // A new config or repository gives files another root.
        for document in Vec::from_iter(self.documents.values().cloned()) {
            let place = place_of(&document.uri);
            if place != document.place {
                self.documents.remove(&document.uri.0);
                self.forget(&document);
                self.put(Document { place, ..(*document).clone() }, Duration::ZERO);
            }
        }
        for (root, project) in &mut self.projects {
            let stamp = policy_stamp(root, &project.rule_dirs);
            if std::mem::replace(&mut project.stamp, stamp) != stamp {
                project.due.get_or_insert_with(Instant::now);
                project.is_warm = false;
            }
        }
    }

    /// Runs `work` in the background. If it panics, `failed` speaks for it.
    fn start<T: Send + 'static>(
        &mut self,
        job: Job,
        input: T,
        work: impl FnOnce(&T, &Options) -> Event + Send + 'static,
        failed: fn(T) -> Event,
    ) {
        self.job = Some(job);
        let (sender, options) = (self.sender.clone(), self.options.clone());
        self.pool.spawn(move || {
            let event = catch_unwind(AssertUnwindSafe(|| work(&input, &options)));
            let _ = sender.send(event.unwrap_or_else(|_| failed(input)));
        });
    }

    fn start_check(&mut self, root: PathBuf, client: Client) {
        self.projects.entry(root.clone()).and_modify(|project| project.due = None);
        let snapshot = self.snapshot(&root);
        self.start(
            Job::Check(root),
            snapshot,
            move |snapshot, options| Event::Checked(Report::of(snapshot, options, client)),
            |snapshot| Event::Checked(Report::failed(&snapshot, PANICKED)),
        );
    }

    /// A question has its project checked at once, and waits for that.
    fn start_on(&mut self, question: Question, client: Client) {
        let root = question.document.root().filter(|_| self.is_current(&question.document));
        let Some(root) = root.cloned() else { return self.answer(question.id, Err(OUTDATED)) };
        let is_due = self.projects.get(&root).is_some_and(|project| project.due.is_some());
        let verdict = self.verdict(&question.document.uri).filter(|_| !is_due).cloned();
        let Some((checked, proofs)) = verdict else {
            self.questions.push_front(question);
            return self.start_check(root, client);
        };
        let Question { id, params, .. } = question;
        let work = move |snapshot: &Snapshot, options: &Options| {
            let actions = Actions { snapshot, checked: &checked, proofs: &proofs, options, client };
            let actions = actions.at(&params).map_err(|it| it.first_message().to_owned());
            Event::Answered(snapshot.clone(), actions)
        };
        let failed = |snapshot| Event::Answered(snapshot, Err(PANICKED.to_owned()));
        self.start(Job::Answer(Some(id)), self.snapshot(&root), work, failed);
    }

    fn start_warm_up(&mut self) {
        let cold = self.projects.iter_mut().find(|(_, project)| !project.is_warm);
        let Some((root, project)) = cold.filter(|_| !self.options.no_cache) else { return };
        project.is_warm = true;
        let (root, warm_up) = (root.clone(), |root: &PathBuf, options: &Options| {
            Editing::warm_up(root, options);
            Event::WarmedUp
        });
        self.start(Job::WarmUp, root, warm_up, |_| Event::WarmedUp);
    }

    fn deliver(&mut self, root: &Path, report: Report) {
        let Report { documents, faults, remarks, rule_dirs } = report;
        let Some(project) = self.projects.get_mut(root) else { return };
        project.rule_dirs = rule_dirs;
        let were_faulty = std::mem::replace(&mut project.faulty, faults.keys().cloned().collect());
        let said = std::mem::replace(&mut project.remarks, remarks.clone());
        for remark in remarks.iter().filter(|remark| !said.contains(remark)) {
            self.log(MessageType::Info, remark);
        }
        for uri in were_faulty {
            if !faults.contains_key(&uri) && !self.documents.contains_key(&uri) {
                self.withdraw(&uri);
            }
        }
        for (uri, diagnostics) in faults {
            if !self.documents.contains_key(&uri) {
                self.publish(Uri(uri), None, diagnostics);
            }
        }
        for checked in documents {
            if self.is_current(&checked.document) {
                let Document { uri, version, .. } = &*checked.document;
                self.publish(uri.clone(), Some(*version), checked.diagnostics());
                self.verdicts.insert(uri.0.clone(), (Arc::new(checked), Arc::default()));
            }
        }
    }

    fn publish(&mut self, uri: Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
        let params = PublishDiagnosticsParams { uri, version, diagnostics };
        if self.published.get(&params.uri.0) != Some(&params) {
            self.notify("textDocument/publishDiagnostics", &params);
            self.published.insert(params.uri.0.clone(), params);
        }
    }

    fn withdraw(&mut self, uri: &str) {
        if self.published.contains_key(uri) {
            self.publish(uri.into(), None, Vec::new());
            self.published.remove(uri);
        }
    }

    fn log(&mut self, kind: MessageType, message: &str) {
        self.notify(
            "window/logMessage",
            json!({"type": kind, "message": words::printable(message)}),
        );
    }

    fn notify(&mut self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.to_owned(), params));
    }

    fn answer(&mut self, id: RequestId, answer: Result<Value, (ErrorCode, &str)>) {
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, why)) => Response::new_err(id, code as i32, words::printable_line(why)),
        });
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.has_ended |= message.into().write(&mut io::stdout().lock()).is_err();
    }
}
