//! Studies a correction, saves its drafts, and records its lessons in the ledger.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::context::Context;
use super::correction::Correction;
use super::lesson::{FileKind, Lesson, Study, Written};
use super::request::Request;
use super::study::study;
use super::transcript::Transcript;
use crate::finding::{Problem, ProblemKind};
use crate::ledger::{Event, Ledger};
use crate::rule::{DRAFT_DIR, Rule};
use crate::session::{Failure, Project, Selection};
use crate::source::secrets;
use crate::store;
use crate::tree::{self, limits};

const EVENT: &str = "lesson";

pub(crate) struct Options<'a> {
    /// The result and then its fixes, or a range.
    pub(crate) commits: &'a [String],
    /// What the context's rules were loaded with.
    pub(crate) selection: &'a Selection,
    /// The folder for drafts, if not the project's own.
    pub(crate) out: Option<&'a Path>,
    pub(crate) model: Option<&'a str>,
    pub(crate) prompt: Option<&'a str>,
    pub(crate) transcript: Option<&'a Path>,
    /// The time of the ledger's new events; `None` to add none.
    pub(crate) record_at: Option<Timestamp>,
    pub(crate) progress: &'a (dyn Fn(usize) + Sync),
}

pub(crate) struct Learned {
    pub(crate) study: Study,
    /// The files that differ from their new drafts, and were left as they are.
    pub(crate) kept_files: Vec<String>,
    /// There is a transcript, but it does not say which guidance was read.
    pub(crate) transcript_lacks_list: bool,
}

pub(crate) fn from_commits(
    context: Context<'_>,
    options: &Options<'_>,
) -> Result<Learned, Failure> {
    let Context { project, set, .. } = context;
    let correction = Correction::resolve(context.git, options.commits)?;
    let transcript = options.transcript.map(Transcript::read).transpose()?;
    let ledger = project.ledger()?;
    let drafts = Drafts { project, out: options.out };
    // A rule that is switched off was meant to prevent something too.
    let everything = project.load(&options.selection.everything(set));
    let is_unused = |rule: &&Rule| !rule.file.is_built_in && set.get(&rule.id).is_none();
    let rules: Vec<_> = set
        .rules
        .iter()
        .chain(everything.iter().flat_map(|all| &all.rules).filter(is_unused))
        .collect();
    let request = Request {
        correction: &correction,
        model: options.model,
        prompt: options.prompt,
        transcript: transcript.as_ref(),
        rules: &rules,
        one_offs: &one_offs(&ledger, &correction),
        is_taken: &|id| set.known_ids.contains(id) || drafts.has_other(id, &correction),
        progress: options.progress,
    };
    let mut study = study(context, &request)?;
    if let Err(failure) = &everything {
        let message = format!(
            "the rules that are switched off were not looked at: {}",
            failure.first_message()
        );
        study.problems.push(Problem::general(ProblemKind::Undetermined, message));
    }

    let mut kept_files = Vec::new();
    for file in study.lessons.iter_mut().flat_map(|lesson| &mut lesson.files) {
        if !drafts.save(file)? {
            kept_files.push(file.path.clone());
        }
    }
    if let Some(at) = options.record_at {
        let new = study.lessons.iter().filter(|lesson| !is_recorded(&ledger, &study, lesson));
        Ledger::append(
            &project.root.folder,
            new.map(|lesson| event(at, &study, lesson)).collect(),
        )?;
    }
    let transcript_lacks_list = transcript.is_some_and(|transcript| !transcript.has_list);
    Ok(Learned { study, kept_files, transcript_lacks_list })
}

/// The folder in which drafts wait for a person.
struct Drafts<'a> {
    project: &'a Project,
    out: Option<&'a Path>,
}

impl Drafts<'_> {
    fn location(&self, name: &str) -> PathBuf {
        self.out.map_or_else(|| self.project.root.folder.join(DRAFT_DIR), Path::to_owned).join(name)
    }

    /// Whether a draft of this id came from another correction.
    fn has_other(&self, id: &str, correction: &Correction) -> bool {
        let file = self.location(&format!("{id}.toml"));
        (self.out.is_some() || self.project.keeps(&file))
            && tree::read_file(&file, limits::USER_INPUT)
                .is_ok_and(|bytes| !correction.is_cited_in(&String::from_utf8_lossy(&bytes)))
    }

    /// Gives the file the path that a person would type, and writes it. Returns `false` if they have
    /// edited it since.
    fn save(&self, file: &mut Written) -> Result<bool, Failure> {
        let location = self.location(&file.path);
        file.path = self.out.unwrap_or(Path::new(DRAFT_DIR)).join(&file.path).display().to_string();
        if self.out.is_none() {
            store::ensure_inside(&self.project.root.folder, &location)?;
        }
        // A rule is proved as it is saved, and its draft holds no credential.
        if file.kind != FileKind::Rule {
            file.text = secrets::mask(&file.text).into_owned();
        }
        match tree::read_file(&location, limits::USER_INPUT) {
            Ok(bytes) => return Ok(bytes == file.text.as_bytes()),
            Err(_) => store::create(&location, file.text.as_bytes())?,
        }
        Ok(true)
    }
}

/// For the key of each one-off of another correction, the commit that fixed it.
fn one_offs(ledger: &Ledger, correction: &Correction) -> HashMap<String, String> {
    let is_earlier = |event: &&Event| {
        event.field("one_off") == true
            && !event.texts("fixes").any(|fix| correction.is_cited_in(fix))
    };
    let entry = |event: &Event| {
        Some((event.text("key")?.to_owned(), event.texts("fixes").last()?.to_owned()))
    };
    ledger.of_kind(EVENT).filter(is_earlier).filter_map(entry).collect()
}

fn is_recorded(ledger: &Ledger, study: &Study, lesson: &Lesson) -> bool {
    let mut events = ledger.of_kind(EVENT);
    events.any(|event| {
        event.text("key") == Some(&lesson.key) && event.texts("fixes").eq(&study.fixes)
    })
}

fn event(at: Timestamp, study: &Study, lesson: &Lesson) -> Event {
    Event::new(EVENT, at)
        .with("key", &*lesson.key)
        .with("summary", &*lesson.summary)
        .with("one_off", lesson.one_off)
        .with("home", serde_json::json!(lesson.home))
        .with("target", lesson.target.clone())
        .with("path", lesson.instances.first().map(|spot| spot.path.clone()))
        .with("instances", lesson.instances.len())
        .with("siblings", lesson.siblings.len())
        .with("result", &*study.result)
        .with("fixes", study.fixes.clone())
        .with("model", study.model.clone())
        .with("prompt", study.prompt.clone())
}
