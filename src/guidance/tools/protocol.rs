//! How a tool talks to its hooks, and how one is written into its settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// One way in which a tool sends events and takes answers.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Protocol {
    /// Fields that tell its events from other tools' of the same name.
    pub(crate) signs: Vec<String>,
    /// The event that a field shows, where events do not say their names.
    pub(crate) unnamed: BTreeMap<String, String>,
    /// The events after a tool call. The hook is installed for the first, as with `stop`.
    pub(crate) edit: Vec<String>,
    /// The events after an edit whose answers it does not read.
    pub(crate) unanswered: Vec<String>,
    /// The events at the end of a turn.
    pub(crate) stop: Vec<String>,
    /// The tools that are known to edit files.
    pub(crate) edit_tools: Vec<String>,
    pub(crate) answers: Answers,
}

/// JSON in which `$TEXT` stands for the findings, and `$EVENT` for the event's name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Answers {
    /// Tells the agent, and keeps the edit's result.
    pub(crate) edit: Value,
    /// The same for an error, where there is a stronger form.
    pub(crate) failed_edit: Option<Value>,
    /// Sends the agent back to work.
    pub(crate) stop: Value,
    /// Tells the person, and lets the agent stop.
    pub(crate) person: Option<Value>,
}

/// The keys in the input of a tool that edits.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Arguments {
    /// A path, or a list of them.
    pub(crate) paths: Vec<String>,
    /// A list of edits, each with these same keys.
    pub(crate) lists: Vec<String>,
    /// Text in the format of `apply_patch`.
    pub(crate) patches: Vec<String>,
    /// The text that was replaced, and what replaced it.
    pub(crate) old: Vec<String>,
    pub(crate) new: Vec<String>,
    /// The whole new text.
    pub(crate) whole: Vec<String>,
    /// JSON pointers into the event, to the whole old text.
    pub(crate) originals: Vec<String>,
}

/// A hook, as it is written into settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entry {
    /// It selects the tools that edit.
    pub(crate) matcher: String,
    /// It says `type = "command"`.
    pub(crate) is_typed: bool,
    /// What the file must give as its `version`.
    pub(crate) version: Option<u64>,
    /// It goes where the other hooks are, even if that is not the usual file.
    pub(crate) joins_others: bool,
    /// What is left for the person to do, to follow the tool's name.
    pub(crate) needs: Option<String>,
}

/// The two times at which goldsweep is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Edit,
    Stop,
}

impl Protocol {
    /// The events of that moment whose answers count.
    pub(crate) fn events(&self, moment: Moment) -> &[String] {
        match moment {
            Moment::Edit => &self.edit,
            Moment::Stop => &self.stop,
        }
    }
}
