//! An agent's event: whose it is, what it says, and how it is answered.

use std::cmp::Reverse;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::edits;
use crate::cli::output;
use crate::guidance::Tool;
use crate::guidance::tools::protocol::{Moment, Protocol};
use crate::session::{Edit, Failure};
use crate::source::{Source, words};

pub(super) struct Event {
    pub(super) tool: Tool,
    pub(super) protocol: &'static Protocol,
    name: String,
    /// Where the agent works.
    pub(super) folders: Vec<PathBuf>,
    pub(super) kind: Kind,
    pub(super) conversation: Option<String>,
    transcript: Option<PathBuf>,
}

pub(super) enum Kind {
    /// After a tool call, which may have edited nothing.
    Edit {
        edits: Vec<Edit>,
        is_answered: bool,
    },
    Stop(Stop),
}

pub(super) struct Stop {
    /// Whether a hook has already prolonged this turn, if the event says.
    pub(super) is_retry: Option<bool>,
    /// The person interrupted the turn, or it failed.
    pub(super) was_cut_short: bool,
}

impl Event {
    pub(super) fn read() -> Result<Self, Failure> {
        let event = read_json().map_err(|cause| {
            let help = "Run it as an agent's hook: `goldsweep init --agents` sets that up.";
            Failure::new(format!("standard input holds no hook event: {cause}"), help)
        })?;
        let called = text_at(&event, &["tool_name", "toolName"]);
        let (tool, protocol, name) = recognise(&event, called)?;
        let folders = folders_of(&event);
        let kind = if protocol.stop.contains(&name) {
            Kind::Stop(Stop::of(&event))
        } else {
            let is_answered = protocol.edit.contains(&name);
            let input = ["tool_input", "toolArgs"].iter().find_map(|key| event.get(key));
            let input = input.or((!is_answered).then_some(&event)).unwrap_or(&Value::Null);
            let is_edit = called.map(|called| protocol.edit_tools.iter().any(|it| it == called));
            let folder = folders.first().map_or(Path::new("."), PathBuf::as_path);
            let edits = edits::of(&event, input, is_edit, folder).ok_or_else(|| {
                let what = words::one_line(called.unwrap_or(&name), 80);
                Failure::new(
                    format!("the event of `{what}` names no file, so the edit was not checked"),
                    "The tool may have changed its events. Upgrade goldsweep, or report this.",
                )
            })?;
            Kind::Edit { edits, is_answered }
        };
        let conversation =
            text_at(&event, &["session_id", "sessionId", "conversation_id"]).map(str::to_owned);
        let transcript = text_at(&event, &["transcript_path", "transcriptPath"]).map(edits::native);
        Ok(Self { tool, protocol, name, folders, kind, conversation, transcript })
    }

    /// When the conversation began, going by the age of its transcript's file.
    pub(super) fn opened(&self) -> Option<SystemTime> {
        self.transcript.as_ref()?.metadata().ok()?.created().ok()
    }

    pub(super) fn folder(&self) -> &Path {
        self.folders.first().map_or(Path::new("."), PathBuf::as_path)
    }

    pub(super) fn moment(&self) -> Moment {
        if matches!(self.kind, Kind::Stop(_)) { Moment::Stop } else { Moment::Edit }
    }

    /// Where the protocol has no `form` for it, the text goes to the tool's log.
    pub(super) fn answer(&self, form: Option<&Value>, text: &str) -> Result<(), Failure> {
        match form {
            Some(form) => output::json_to_stdout(&self.fill(form, text).to_string())?,
            None => output::note(text.trim_end()),
        }
        Ok(())
    }

    fn fill(&self, form: &Value, text: &str) -> Value {
        match form {
            Value::Object(fields) => {
                fields.iter().map(|(key, form)| (key.clone(), self.fill(form, text))).collect()
            }
            _ if form == "$TEXT" => text.into(),
            _ if form == "$EVENT" => self.name.as_str().into(),
            _ => form.clone(),
        }
    }
}

impl Stop {
    fn of(event: &Value) -> Self {
        let guards = ["stop_hook_active", "stopHookActive", "loop_count"].map(|key| &event[key]);
        // What is not plainly a first stop counts as a later one.
        let is_retry = guards.iter().filter(|it| !it.is_null()).map(|&it| *it != false && *it != 0);
        Self {
            is_retry: is_retry.max(),
            was_cut_short: matches!(event["status"].as_str(), Some("aborted" | "error")),
        }
    }
}

/// Several tools share the names of events. Their own fields tell them apart, and else the tool that
/// was `called`.
fn recognise(
    event: &Value,
    called: Option<&str>,
) -> Result<(Tool, &'static Protocol, String), Failure> {
    let said = text_at(event, &["hook_event_name", "hookEventName"]);
    let protocols = || {
        Tool::all().flat_map(|tool| tool.profile().hooks.protocols.iter().map(move |it| (tool, it)))
    };
    let fitting = protocols().filter_map(|(tool, protocol)| {
        let mut known = protocol.edit.iter().chain(&protocol.unanswered).chain(&protocol.stop);
        let name = match said {
            Some(said) => known.find(|name| *name == said)?,
            None => protocol.unnamed.iter().find(|(key, _)| event.get(key).is_some())?.1,
        };
        Some((tool, protocol, name.clone()))
    });
    let rank = |(_, protocol, _): &(Tool, &Protocol, String)| {
        Reverse((
            protocol.signs.iter().any(|sign| event.get(sign).is_some()),
            protocol.edit_tools.iter().any(|tool| Some(tool.as_str()) == called),
            protocol.signs.is_empty(),
            // Cursor's `subagentStop` is Copilot's too, which would not say its name.
            protocol.unnamed.is_empty(),
        ))
    };
    fitting.min_by_key(rank).ok_or_else(|| {
        let mut known: Vec<_> = Vec::new();
        for name in
            protocols().flat_map(|(_, it)| it.edit.first().into_iter().chain(it.stop.first()))
        {
            known.extend((!known.contains(&name.as_str())).then_some(name.as_str()));
        }
        let message = match said {
            Some(name) => {
                format!("goldsweep does not answer the event `{}`", words::one_line(name, 80))
            }
            None => "standard input holds no hook event: it has no `hook_event_name`".to_owned(),
        };
        let help = format!("Nothing was checked. Run the hook on one of: {}.", known.join(", "));
        Failure::new(message, help)
    })
}

/// Cursor gives its workspace in place of a `cwd`, and VS Code may give neither.
fn folders_of(event: &Value) -> Vec<PathBuf> {
    let roots = event["workspace_roots"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let named: Vec<_> =
        text_at(event, &["cwd"]).into_iter().chain(roots).map(edits::native).collect();
    if named.is_empty() {
        vec![std::env::current_dir().unwrap_or_else(|_| ".".into())]
    } else {
        named
    }
}

fn text_at<'a>(event: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| event[key].as_str().filter(|text| !text.is_empty()))
}

fn read_json() -> Result<Value, String> {
    if io::stdin().is_terminal() {
        return Err("it is a terminal".to_owned());
    }
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::stdin(), &mut bytes).map_err(|error| error.to_string())?;
    let source = Source::decode(bytes).unwrap_or_default();
    serde_json::from_str(source.text()).map_err(|error| error.to_string())
}
