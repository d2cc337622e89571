//! The state of one search, as it follows a step into what that calls.

use super::files;
use super::run::{Program, Run, Runs, Variables};
use super::word::{ROOT, Word};
use crate::parse::data::{DataFormat, Node, Value};
use crate::repo::answer::{Answer, Unknown};
use crate::repo::model::Repo;
use crate::source::words::is_listed;
use crate::source::{Source, path};

const MAX_DEPTH: usize = 12;
/// Bounds the work where scripts call each other many times.
const MAX_FOLLOWED: usize = 20_000;
const AT_BASE: &str = "under `pull_request_target` it checks the base branch, unless a plain checkout \
    before it has `ref: ${{ github.event.pull_request.head.sha }}`. Add `pull_request` to `on`";

pub(super) struct Reader<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) repo: &'a Repo<'a>,
    pub(super) runs: Runs,
    pub(super) job: Job,
    /// The scripts that led here.
    trail: Vec<String>,
    followed: usize,
}

/// What the earlier steps of a job leave for the later ones.
#[derive(Default)]
pub(super) struct Job {
    number: usize,
    /// Why the files may no longer be those of the change.
    pub(super) doubt: Option<String>,
    /// It has the base branch, and not the change.
    pub(super) is_at_base: bool,
    pub(super) exported: Variables,
}

impl<'a> Reader<'a> {
    pub(super) fn new(program: &'a Program<'a>, repo: &'a Repo<'a>) -> Self {
        let (runs, job) = Default::default();
        Self { program, repo, runs, job, trail: Vec::new(), followed: 0 }
    }

    pub(super) fn start_job(&mut self) {
        self.job = Job { number: self.job.number + 1, ..Job::default() };
    }

    /// The job fails here if one of its runs so far has changed a file.
    pub(super) fn fail_on_change(&mut self) {
        let earlier = self.runs.found.iter_mut().rev().take_while(|run| run.job == self.job.number);
        earlier.for_each(|run| run.fails_on_change = true);
    }

    /// The answer, unless it is unknown, which is noted.
    pub(super) fn known<T>(&mut self, answer: Answer<T>) -> Option<T> {
        answer.map_err(|unknown| self.runs.unknown.insert(unknown)).ok()
    }

    /// The file's text and its first document.
    pub(super) fn document(&mut self, file: &str, format: DataFormat) -> Option<(Source, Node)> {
        let (source, documents) = self.known(files::data(self.repo, file, format))?;
        Some((source, documents.into_iter().next()?))
    }

    /// The first of `names` that `folder` has.
    pub(super) fn file_among(&self, folder: &str, names: &str) -> Option<String> {
        let mut files = names.split(' ').filter_map(|name| path::join(folder, name));
        files.find(|file| self.repo.tree.get(file).is_some())
    }

    /// Whether these words, from a program's name on, run the one that is looked for.
    pub(super) fn is_program(&self, words: &[Word]) -> bool {
        let Some((first, rest)) = words.split_first() else { return false };
        let rest = rest.iter().map(|word| word.text.as_str());
        let line: Vec<_> = [path::file_name(&first.text)].into_iter().chain(rest).collect();
        self.program.command.is_some_and(|regex| regex.is_match(&line.join(" ")))
            && !line.iter().any(|word| ["--version", "--help"].contains(word))
    }

    pub(super) fn record(&mut self, words: &[Word], at: &Run) {
        let Some((first, rest)) = words.split_first() else { return };
        let way_up = "/..".repeat(at.folder.split('/').filter(|name| !name.is_empty()).count());
        let relative = |text: &str| text.replace(ROOT, &format!(".{way_up}"));
        let rest = rest.iter().map(|word| Word { text: relative(&word.text), ..word.clone() });
        let mut run =
            at.doubted(self.job.is_at_base.then_some(AT_BASE)).doubted(self.job.doubt.as_deref());
        run.words = [Word::plain(path::file_name(&first.text))].into_iter().chain(rest).collect();
        run.variables.values_mut().flatten().for_each(|value| *value = relative(value));
        run.job = self.job.number;
        self.runs.found.push(run);
    }

    pub(super) fn follow(&mut self, name: String, at: &Run, visit: impl FnOnce(&mut Self)) {
        self.followed += 1;
        if self.trail.contains(&name) {
            return;
        }
        if self.trail.len() >= MAX_DEPTH || self.followed >= MAX_FOLLOWED {
            let cause = "not all that it runs is known: its scripts call too many others";
            self.runs.unknown.insert(Unknown::at(&at.file.as_str().into(), cause));
            return;
        }
        self.trail.push(name);
        visit(self);
        self.trail.pop();
    }
}

/// A string, a number or a boolean, as text.
pub(super) fn scalar(node: &Node) -> Option<String> {
    match &node.value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(node.to_json().to_string()),
        _ => None,
    }
}

/// A doubt about the first key of `node` that `known` does not list.
pub(super) fn unknown_key(node: &Node, known: &[&str]) -> Option<String> {
    let is_known = |key: &str| known.iter().any(|list| is_listed(list, key));
    let key = &node.members().iter().find(|member| !is_known(&member.key))?.key;
    Some(format!("with `{key}` it is not known to fail every change. Remove that key"))
}

/// Variables whose values are plain text, unless they name another.
pub(super) fn plain_variables(node: Option<&Node>) -> Variables {
    let members = node.map_or(&[][..], Node::members).iter();
    let value = |node: &Node| scalar(node.get("value").unwrap_or(node));
    let read = members.map(|member| (member.key.clone(), value(&member.node)));
    read.map(|(name, value)| (name, value.filter(|value| !value.contains(['$', '{'])))).collect()
}
