//! The commit that added a rule's record of retirement.

use serde_json::Value;

use crate::git::{Git, GitError, Objects, Walk};
use crate::parse::data;
use crate::rule::Rule;
use crate::source::Source;
use crate::tree::{Tree, limits};

/// How many later edits of the rule's file are walked past.
const MAX_EDITS: usize = 100;

pub(super) struct Origin {
    /// The oldest commit that is known to have the record.
    pub(super) commit: String,
    /// Its parent is known not to.
    pub(super) is_sure: bool,
}

fn record_in(text: &str) -> Option<[Value; 2]> {
    let document = data::parse_toml(text).ok()?;
    Some([document.get("status")?.to_json(), document.get("retirement")?.to_json()])
}

/// Whether the rule was retired just so in `tree`. One from outside the repository always was.
pub(super) fn is_recorded_in(tree: &Tree, rule: &Rule) -> bool {
    rule.file.path.as_ref().is_none_or(|file| {
        record_in(tree.text_of(file, limits::RULE_FILE).text())
            == record_in(rule.file.source.text())
    })
}

/// `tip` has the record. The rule's file is followed through edits and renames.
pub(super) fn find(git: &Git, tip: &str, rule: &Rule) -> Result<Origin, GitError> {
    let mut origin = Origin { commit: tip.to_owned(), is_sure: false };
    let Some(mut file) = rule.file.path.as_ref().map(ToString::to_string) else {
        return Ok(origin);
    };
    let (objects, record) = (Objects::new(git), record_in(rule.file.source.text()));
    let mut from = tip.to_owned();
    for _ in 0..MAX_EDITS {
        let walk = Walk { limit: Some(1), paths: std::slice::from_ref(&file), ..Walk::default() };
        let Some(edit) = git.log(&[&from], walk)?.pop() else { break };
        origin.commit = edit.commit.id;
        let Some(parent) = edit.parent else {
            return Ok(Origin { is_sure: !git.is_shallow()?, ..origin });
        };
        let changes = git.logged(&origin.commit)?.map(|whole| whole.files).unwrap_or_default();
        let own = changes
            .into_iter()
            .find(|change| change.new.as_ref().is_some_and(|new| *new.path == file));
        let Some(old) = own.and_then(|change| change.old) else {
            return Ok(Origin { is_sure: true, ..origin });
        };
        let Ok(Some(bytes)) = objects.content(&old.object, limits::RULE_FILE) else { break };
        if record_in(Source::decode(bytes).unwrap_or_default().text()) != record {
            return Ok(Origin { is_sure: true, ..origin });
        }
        (from, file) = (parent, old.path.to_string());
    }
    Ok(origin)
}
