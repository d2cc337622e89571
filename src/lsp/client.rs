//! What the editor can do, and what it is told that the server can.

use serde_json::{Value, json};

use crate::tree::CONFIG_FILE;

pub(super) const NAME: &str = "goldsweep";
pub(super) const QUICK_FIX: &str = "quickfix";
pub(super) const FIX_ALL: &str = "source.fixAll.goldsweep";

/// What a position's `character` counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Units {
    Utf8,
    Utf16,
}

#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) units: Units,
    pub(super) shows_markdown: bool,
    pub(super) shows_disabled_actions: bool,
    /// It refuses an edit that was made for another version of a file.
    pub(super) checks_versions: bool,
    pub(super) deletes_files: bool,
    pub(super) watches_files: bool,
}

impl Client {
    /// Only what is needed is read, so that an oddity elsewhere in `initialize` does no harm.
    pub(super) fn new(params: &Value) -> Self {
        let get = |path: &str| params["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| get(path) == true;
        let lists = |path: &str, item: &str| {
            get(path).as_array().is_some_and(|items| items.iter().any(|it| it == item))
        };
        Self {
            units: match lists("/general/positionEncodings", "utf-8") {
                true => Units::Utf8,
                false => Units::Utf16,
            },
            shows_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            shows_disabled_actions: has("/textDocument/codeAction/disabledSupport"),
            checks_versions: has("/workspace/workspaceEdit/documentChanges")
                || lists("/workspace/workspaceEdit/resourceOperations", "delete"),
            deletes_files: lists("/workspace/workspaceEdit/resourceOperations", "delete"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }

    /// The answer to `initialize`.
    pub(super) fn greeting(self) -> Value {
        json!({
            "capabilities": {
                "positionEncoding": if self.units == Units::Utf8 { "utf-8" } else { "utf-16" },
                // Whole texts, so that the two sides cannot drift apart.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": [QUICK_FIX, FIX_ALL]},
                // Each file leads to its own root, so one server can serve any folders.
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
            "serverInfo": {"name": NAME, "version": env!("CARGO_PKG_VERSION")},
        })
    }
}

/// The parameters of `client/registerCapability`.
pub(super) fn watchers() -> Value {
    let globs = [format!("**/{CONFIG_FILE}"), "**/.goldsweep/**".to_owned()];
    json!({"registrations": [{
        "id": NAME,
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": globs.map(|glob| json!({"globPattern": glob}))},
    }]})
}
