//! GitLab's pipelines.

use std::collections::BTreeMap;

use super::expression::{Value, evaluate};
use super::reader::{Reader, plain_variables, unknown_key};
use super::run::{Filter, Run};
use super::shell::Shell;
use crate::parse::data::{self, DataFormat, Member, Node};
use crate::source::words::is_listed;

const NOT_JOBS: &str =
    "default include stages variables workflow image services cache before_script after_script";
const JOB_KEYS: &str = "script before_script after_script extends stage image services cache \
    artifacts tags variables needs dependencies rules only except when allow_failure interruptible \
    retry timeout coverage resource_group parallel id_tokens";
const MAX_FILES: usize = 50;
const MAX_EXTENDS: usize = 11;
/// Bounds the work where templates extend each other many times.
const MAX_MERGES: usize = 200;

/// Each top-level key, with the file and the line where it was last written.
type Entries = BTreeMap<String, (String, usize, Node)>;

impl Reader<'_> {
    pub(super) fn gitlab(&mut self, file: &str) {
        let mut entries = Entries::new();
        self.include(file, &mut entries, &mut Vec::new());
        let top = |key: &str| entries.get(key).map(|entry| &entry.2);
        let workflow = top("workflow").and_then(|workflow| workflow.get("rules"));
        let mut jobs: Vec<_> =
            entries.iter().filter(|entry| !is_listed(NOT_JOBS, entry.0)).collect();
        jobs.sort_by_key(|job| job.0.starts_with('.'));
        let found = self.runs.found.len();
        for (name, (file, line, job)) in jobs {
            // A template is named only if no job takes it up.
            if name.starts_with('.') && self.runs.found.len() > found {
                break;
            }
            let job = extended(job, &entries, 0, &mut 0);
            let hidden = "its job is hidden, and never runs. Remove the `.` from its name";
            let mut at = Run { file: file.clone(), line: *line, ..Run::default() }
                .doubted(name.starts_with('.').then_some(hidden))
                .doubted(unknown_key(&job, &[JOB_KEYS]));
            at.variables.extend(
                [top("variables"), job.get("variables")].into_iter().flat_map(plain_variables),
            );
            let before = job
                .get("before_script")
                .or(top("default").and_then(|all| all.get("before_script")));
            let mut lines = Vec::new();
            for node in [before.or(top("before_script")), job.get("script")].into_iter().flatten() {
                flatten(node, &entries, 0, &mut lines);
            }
            // Without rules that ask for them, a merge request has no pipelines of its own.
            let asks =
                workflow.is_some() || job.get("rules").is_some() || job.get("only").is_some();
            for is_merge_request in [true, false].into_iter().filter(|is_it| asks || !is_it) {
                let pipeline = Pipeline { is_merge_request };
                let at = workflow.map_or(at.clone(), |rules| pipeline.ruled(rules, None, &at));
                self.start_job();
                self.script(&lines.join("\n"), Shell::new(true, true), &pipeline.guard(&job, &at));
            }
        }
    }

    fn include(&mut self, file: &str, entries: &mut Entries, seen: &mut Vec<String>) {
        if seen.len() >= MAX_FILES || seen.iter().any(|other| other == file) {
            return;
        }
        seen.push(file.to_owned());
        let Some((source, document)) = self.document(file, DataFormat::Yaml) else { return };
        for item in document.items_at(&["include"]).iter().chain(document.get("include")) {
            let local = item.text_at(&["local"]).filter(|_| item.members().len() == 1);
            if let Some(name) = item.as_str().or(local) {
                self.include(name.trim_start_matches('/'), entries, seen);
            }
        }
        for Member { key, key_span, node } in document.members() {
            let node = entries.get(key).map_or(node.clone(), |old| merged(&old.2, node));
            entries
                .insert(key.clone(), (file.to_owned(), source.position(key_span.start).line, node));
        }
    }
}

/// The job with what it extends. A template from elsewhere leaves a key that is not known.
fn extended(job: &Node, entries: &Entries, depth: usize, merges: &mut usize) -> Node {
    let mut whole = Node { span: 0..0, value: data::Value::Map(Vec::new()) };
    for name in job.texts_at(&["extends"]) {
        *merges += 1;
        let parent = match entries.get(name).filter(|_| depth < MAX_EXTENDS && *merges < MAX_MERGES)
        {
            Some(entry) => extended(&entry.2, entries, depth + 1, merges),
            None => {
                let member =
                    Member { key: format!("extends: {name}"), key_span: 0..0, node: whole.clone() };
                Node { span: 0..0, value: data::Value::Map(vec![member]) }
            }
        };
        whole = merged(&whole, &parent);
    }
    merged(&whole, job)
}

/// Tables are merged key by key, and all else is replaced.
fn merged(old: &Node, new: &Node) -> Node {
    if old.members().is_empty() || new.members().is_empty() {
        return new.clone();
    }
    let kept = old.members().iter().filter(|member| new.get(&member.key).is_none()).cloned();
    let changed = new.members().iter().map(|member| Member {
        node: old.get(&member.key).map_or(member.node.clone(), |old| merged(old, &member.node)),
        ..member.clone()
    });
    Node { span: new.span.clone(), value: data::Value::Map(kept.chain(changed).collect()) }
}

/// The lines of a script, through nested lists and `!reference`.
fn flatten(node: &Node, entries: &Entries, depth: usize, lines: &mut Vec<String>) {
    let keys: Vec<_> = node.items().iter().filter_map(Node::as_str).collect();
    let referred = keys.split_first().filter(|(_, rest)| !rest.is_empty());
    match referred.and_then(|(name, rest)| entries.get(*name)?.2.at(rest)) {
        _ if depth > MAX_EXTENDS || lines.len() > MAX_MERGES => {}
        Some(other) => flatten(other, entries, depth + 1, lines),
        None => {
            lines.extend(node.as_str().map(str::to_owned));
            node.items().iter().for_each(|item| flatten(item, entries, depth + 1, lines));
        }
    }
}

/// A pipeline of an open merge request: its own, or that of its branch.
struct Pipeline {
    is_merge_request: bool,
}

impl Pipeline {
    fn guard(&self, job: &Node, at: &Run) -> Run {
        let refs = if self.is_merge_request { "merge_requests" } else { "branches pushes" };
        let mut at = match job.get("rules") {
            Some(rules) => self.ruled(rules, Some(job), at),
            None => at.doubted(outcome(job, None)),
        };
        if let Some(only) = job.get("only") {
            let names: Vec<_> = only.get("refs").unwrap_or(only).strings().collect();
            let is_named = names.iter().any(|name| is_listed(refs, name.0))
                || names.is_empty() && !self.is_merge_request;
            let doubt = "`only` keeps it from some changes. Add `merge_requests` there";
            at = at
                .doubted((!is_named).then_some(doubt))
                .doubted(unknown_key(only, &["refs changes"]));
            at.filters.extend(changes(only));
        }
        let is_plain = |except: &Node| {
            except.members().is_empty()
                && except.strings().all(|name| is_listed("tags schedules main master", name.0))
        };
        let doubt = "`except` keeps it from some changes. Remove that key";
        at.doubted(job.get("except").filter(|except| !is_plain(except)).map(|_| doubt))
    }

    /// The first rule that may hold decides.
    fn ruled(&self, rules: &Node, job: Option<&Node>, at: &Run) -> Run {
        for rule in rules.items() {
            let written = rule.text_at(&["if"]).unwrap_or("true");
            let holds = evaluate(written, &|name| self.value_of(name, at));
            let doubt =
                unknown_key(rule, &["if changes when allow_failure"]).or(outcome(rule, job));
            match holds.truth() {
                Some(false) => {}
                // If it holds, the job blocks; if not, a later rule decides.
                None if doubt.is_none() && rule.get("changes").is_none() => {}
                _ => {
                    let mut at = holds.guard(&format!("if: {written}"), at).doubted(doubt);
                    at.filters.extend(changes(rule));
                    return at;
                }
            }
        }
        at.doubted(Some("its `rules` do not hold for every change. Add one for merge requests"))
    }

    fn value_of(&self, name: &str, at: &Run) -> Value {
        let only_if = |is_set: bool| if is_set { Value::Other("*") } else { Value::of("") };
        match name.trim_start_matches('$') {
            "CI_PIPELINE_SOURCE" => {
                Value::of(if self.is_merge_request { "merge_request_event" } else { "push" })
            }
            "CI_MERGE_REQUEST_ID" | "CI_MERGE_REQUEST_IID" => only_if(self.is_merge_request),
            "CI_COMMIT_BRANCH" => only_if(!self.is_merge_request),
            "CI_COMMIT_REF_NAME" | "CI_OPEN_MERGE_REQUESTS" => only_if(true),
            "CI_COMMIT_TAG" => only_if(false),
            "CI_DEFAULT_BRANCH" => Value::of("default"),
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME" => {
                Value::of(if self.is_merge_request { "default" } else { "" })
            }
            name => at.variables.get(name).cloned().flatten().map_or(Value::Unknown, Value::Text),
        }
    }
}

/// Why a job does not block, going by a rule and then by the job's own keys.
fn outcome(rule: &Node, job: Option<&Node>) -> Option<String> {
    let get = |key: &str| rule.get(key).or(job.and_then(|job| job.get(key)));
    if get("allow_failure").is_some_and(|allows| allows.value != data::Value::Bool(false)) {
        return Some("`allow_failure` hides its failure. Remove that key".to_owned());
    }
    let when = get("when")?.as_str().filter(|when| !is_listed("on_success always", when))?;
    Some(format!("`when: {when}` keeps it from running. Remove that key"))
}

fn changes(holder: &Node) -> Option<Filter> {
    let changes = holder.get("changes")?;
    let patterns = changes.get("paths").unwrap_or(changes).strings().map(|item| item.0);
    Some(Filter::of_globs("its job's `changes`", patterns))
}
