//! The files that a tool call edited, and what its arguments tell of their earlier text.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::guidance::tools;
use crate::session::{Before, Edit};

/// `is_edit` says whether the tool is known to edit, if the event names one. Any other tool counts
/// if its `input` holds new text. `None` for what should have named a file.
pub(super) fn of(
    event: &Value,
    input: &Value,
    is_edit: Option<bool>,
    folder: &Path,
) -> Option<Vec<Edit>> {
    let keys = &tools::shared().hooks.arguments;
    // Copilot CLI sends its arguments as text: JSON, or a bare patch.
    let parsed = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let input = parsed.as_ref().unwrap_or(input);
    let mut files = Files::default();
    files.add_arguments(input, &[]);
    if files.0.is_empty() {
        let texts = keys.patches.iter().map(|key| &input[key]).chain([input]);
        let mut patches = texts.filter_map(Value::as_str);
        // A shell line may quote a patch, and run it in any folder.
        let is_patch = |text: &&str| is_edit == Some(true) || text.trim_start().starts_with("*** ");
        if patches.any(|patch| is_patch(&patch) && files.add_patch(patch)) {
            return Some(files.into_edits(folder));
        }
        let is_other = is_edit.map_or(input.get("command").is_some(), |is_edit| !is_edit);
        return is_other.then(Vec::new);
    }
    let writes =
        keys.new.iter().chain(&keys.whole).chain(&keys.lists).any(|it| input.get(it).is_some());
    if (is_edit == Some(false) && !writes) || input["command"] == "view" {
        return Some(Vec::new());
    }
    let mut edits = files.into_edits(folder);
    let original = keys.originals.iter().find_map(|pointer| event.pointer(pointer)?.as_str());
    if let (Some(original), [edit]) = (original, &mut edits[..]) {
        edit.before = Before::Text(original.to_owned());
    }
    Some(edits)
}

/// On Windows, Cursor writes `/C:/work`.
pub(super) fn native(path: &str) -> PathBuf {
    let has_drive = |rest: &&str| cfg!(windows) && rest.as_bytes().get(1) == Some(&b':');
    path.strip_prefix('/').filter(has_drive).unwrap_or(path).into()
}

type Replacement = (String, String);

/// Each path as written, with its replacements if the edit was nothing else.
#[derive(Default)]
struct Files(Vec<(String, Option<Vec<Replacement>>)>);

impl Files {
    fn entry(&mut self, path: &str) -> &mut Option<Vec<Replacement>> {
        let at = self.0.iter().position(|(known, _)| known == path).unwrap_or_else(|| {
            self.0.push((path.to_owned(), Some(Vec::new())));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    fn add(&mut self, path: &str, replacement: Option<Replacement>) {
        match (self.entry(path), replacement) {
            (Some(known), Some(replacement)) => known.push(replacement),
            (known, _) => *known = None,
        }
    }

    /// An item of a list of edits may leave its paths to the `outer` arguments.
    fn add_arguments(&mut self, input: &Value, outer: &[&str]) {
        let keys = &tools::shared().hooks.arguments;
        let values = keys.paths.iter().map(|key| &input[key]);
        let values = values.flat_map(|it| it.as_array().into_iter().flatten().chain([it]));
        let own: Vec<_> = values.filter_map(Value::as_str).filter(|it| !it.is_empty()).collect();
        let paths = if own.is_empty() { outer } else { &own };
        let list =
            keys.lists.iter().find_map(|key| input[key].as_array().filter(|it| !it.is_empty()));
        match list {
            Some(list) => list.iter().for_each(|item| self.add_arguments(item, paths)),
            None => {
                let text = |keys: &[String]| {
                    keys.iter().find_map(|key| Some(input[key].as_str()?.to_owned()))
                };
                paths.iter().for_each(|path| self.add(path, text(&keys.old).zip(text(&keys.new))));
            }
        }
    }

    /// Whether it names a file. One that it deletes is left to the check of the whole change.
    fn add_patch(&mut self, patch: &str) -> bool {
        let (mut file, mut has_files) = (None::<&str>, false);
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for line in patch.lines().chain(["*** End Patch"]) {
            let header = line.strip_prefix("*** ");
            if header.is_none() && !line.starts_with("@@") {
                let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
                old.extend((mark != "+").then_some(text));
                new.extend((mark != "-").then_some(text));
                continue;
            }
            if let Some(file) = file.filter(|_| old != new) {
                self.add(file, Some((old.join("\n"), new.join("\n"))));
            }
            old.clear();
            new.clear();
            let Some((action, path)) = header.and_then(|it| it.split_once(':')) else { continue };
            has_files = true;
            file = (action == "Update File").then_some(path.trim());
            match action {
                "Update File" => _ = self.entry(path.trim()),
                "Add File" | "Move to" => self.add(path.trim(), None),
                _ => {}
            }
        }
        has_files
    }

    fn into_edits(self, folder: &Path) -> Vec<Edit> {
        let edit = |(path, replaced): (String, Option<_>)| Edit {
            file: folder.join(native(&path)),
            before: replaced.map_or(Before::Unknown, Before::Replaced),
        };
        self.0.into_iter().map(edit).collect()
    }
}
