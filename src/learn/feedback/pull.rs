//! Review comments, and how pull requests ended, from the forge.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use super::Recorder;
use crate::forge::{Comment, Forge, ForgeError, Pull};
use crate::ledger::{Event, Ledger};
use crate::prose::review::{self, Weight};
use crate::session::Failure;
use crate::source::{short_hash, words};
use crate::sweep::sweep_event;

const FIRST_REACH: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A comment bears the time at which it was drafted, and may be published days later.
const OVERLAP: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_COMMENT_CHARS: usize = 500;

pub(crate) struct Pulled {
    pub(crate) added: Vec<Event>,
    pub(crate) since: Timestamp,
    /// How many comments of outsiders were not taken.
    pub(crate) left_out: usize,
}

impl Recorder {
    /// Without `since`, it goes on from the last event that was pulled.
    pub(crate) fn pull(
        &self,
        ledger: &Ledger,
        forge: &Forge,
        since: Option<Date>,
        all_authors: bool,
    ) -> Result<Pulled, Failure> {
        let (Self { project, at }, source) = (self, forge.name().to_lowercase());
        let last = ledger.events.iter().rfind(|event| event.text("source") == Some(&source));
        let usual = last.map_or(at.checked_sub(FIRST_REACH), |last| last.at.checked_sub(OVERLAP));
        let given = since.map(|day| jiff::tz::Offset::UTC.to_timestamp(day.into()));
        let since = given.unwrap_or(usual).unwrap_or(Timestamp::UNIX_EPOCH);

        let failed = |error: ForgeError| {
            Failure::new(
                error.to_string(),
                "Check the forge's address and kind, and that the token may read pull requests and issues. Nothing was recorded.",
            )
        };
        let pulls = forge.pulls_updated_since(since).map_err(failed)?;
        let comments = forge.review_comments(since, &pulls).map_err(failed)?;
        let (comments, outsiders): (Vec<_>, Vec<_>) =
            comments.iter().partition(|comment| comment.is_trusted || all_authors);

        let root = project.root.prefix();
        let findings = comments
            .into_iter()
            .filter_map(|comment| Some((comment.id.to_string(), finding(comment, root)?)));
        // The same id from every clone, so that branches which both pulled merge to one event.
        let mark = |(name, event): (String, Event)| {
            let hash = short_hash(format!("{source} {name}"), 12);
            let id = format!("{:.1}-{hash}", event.kind());
            event.with("id", id).with("source", &*source)
        };
        let endings = endings(forge, &pulls, ledger, root, &source).map_err(failed)?;
        let mut events: Vec<_> = findings.chain(endings).map(mark).collect();
        events.sort_by(|a, b| (a.at, a.id()).cmp(&(b.at, b.id())));
        let added = self.record(events)?;

        Ok(Pulled { added, since, left_out: outsiders.len() })
    }
}

/// `None` for praise, and for a file outside the root.
fn finding(comment: &Comment, root: &str) -> Option<Event> {
    let severity = match review::weight(&comment.body)? {
        Weight::Praise => return None,
        Weight::Minor => "low",
        Weight::Normal => "medium",
        Weight::Grave => "high",
    };
    let event = Event::new("finding", comment.at)
        .with("run", format!("pull/{}", comment.pull))
        .with("artifact", comment.path.strip_prefix(root)?)
        .with("line", comment.line)
        .with("found_by", "review")
        .with("severity", severity)
        .with("finding", words::one_line(&comment.body, MAX_COMMENT_CHARS));
    Some(event.with("url", comment.url.clone()))
}

/// A `sweep` event for each of the sweep's pull requests whose state is news, and a `run` for each
/// other that has closed. Each comes with a name that tells it from all others.
fn endings(
    forge: &Forge,
    pulls: &[Pull],
    ledger: &Ledger,
    root: &str,
    source: &str,
) -> Result<Vec<(String, Event)>, ForgeError> {
    let runs: HashSet<_> = ledger.of_kind("run").filter_map(|event| event.text("run")).collect();
    let sweeps = ledger.of_kind("sweep").filter(|event| event.text("source") == Some(source));
    let known: HashMap<_, _> =
        sweeps.filter_map(|event| event.number("pull").zip(event.text("outcome"))).collect();
    let ending = |pull: &Pull, of_sweep: Option<Event>| {
        let (number, run) = (pull.thread.number, format!("pull/{}", pull.thread.number));
        if let Some(event) = of_sweep {
            let is_news = event.text("outcome") != Some(known.get(&number).unwrap_or(&"reopened"));
            return is_news
                .then(|| (format!("{run} {} {}", event.at, event.field("outcome")), event));
        }
        let closed = pull.closed.filter(|_| !pull.thread.is_open && !runs.contains(&*run))?;
        let outcome = if pull.thread.is_merged { "merged" } else { "closed" };
        let event = Event::new("run", closed).with("run", &*run).with("flow", "pull-request");
        Some((run, event.with("outcome", outcome)))
    };
    let endings = pulls.iter().map(|pull| Ok(ending(pull, sweep_event(forge, pull, root)?)));
    endings.filter_map(Result::transpose).collect()
}
