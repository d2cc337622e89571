//! Code actions: the repairs that prove themselves, and allows.

use std::collections::{HashMap, HashSet};

use gen_lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, CodeActionTriggerKind,
    DeleteFile, DocumentChange, Edit, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentEdit, TextDocumentIdentifier, TextEdit, Uri, WorkspaceEdit,
};
use parking_lot::Mutex;

use super::client::{Client, FIX_ALL, QUICK_FIX};
use super::diagnostics::{Checked, Shown};
use super::document::{Document, Snapshot};
use super::text::{Text, without_bom};
use crate::finding::Finding;
use crate::gate::new_allow;
use crate::session::{Editing, Failure, Options, Rewrites};
use crate::source::{RelPath, Source, words};

/// Each costs a proof, and a selection may cover the whole file.
const MAX_FINDINGS: usize = 8;

/// The repairs that were tried since the last check, by their findings' fingerprints. Editors ask
/// again at each move of the cursor.
#[derive(Default)]
pub(super) struct Proofs(Mutex<HashMap<Vec<String>, Result<Fix, String>>>);

#[derive(Clone)]
struct Fix {
    edit: WorkspaceEdit,
    /// What it does beyond editing the file of its finding.
    elsewhere: Vec<String>,
}

pub(super) struct Actions<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) checked: &'a Checked,
    pub(super) proofs: &'a Proofs,
    pub(super) options: &'a Options,
    pub(super) client: Client,
}

impl Actions<'_> {
    pub(super) fn at(&self, params: &CodeActionParams) -> Result<Vec<CodeAction>, Failure> {
        let only = params.context.only.as_ref().filter(|only| !only.is_empty());
        let asks = |kind: &str| {
            let covers = |asked: &CodeActionKind| {
                let rest = kind.strip_prefix(asked.as_str());
                asked.as_str().is_empty()
                    || rest.is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            only.is_none_or(|only| only.iter().any(covers))
        };
        let near = if asks(QUICK_FIX) { self.near(params.range) } else { Vec::new() };
        let repairable: Vec<_> = near.iter().filter(|it| it.finding.repair.is_some()).collect();
        let mut groups: Vec<_> = repairable.iter().map(|it| vec![&it.finding]).collect();
        // An editor that only decides on its light bulb shows no source actions.
        let is_glance =
            only.is_none() && params.context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
        if asks(FIX_ALL) && !is_glance {
            let all = self.checked.shown.iter().filter(|it| it.is_routine).map(|it| &it.finding);
            groups.extend(Some(all.collect::<Vec<_>>()).filter(|all| !all.is_empty()));
        }
        let mut fixes = self.prove(&groups)?.into_iter();
        let repairs = repairable.iter().zip(fixes.by_ref());
        let mut actions: Vec<_> = repairs.filter_map(|(it, fix)| self.repair(it, fix)).collect();
        let mut lines = HashSet::new();
        let distinct = near
            .iter()
            .filter(|it| lines.insert((&it.finding.rule, it.finding.location.start.line)));
        actions.extend(distinct.filter_map(|shown| self.allow(shown)));
        actions.extend(fixes.flatten().map(|fix| CodeAction {
            title: "Make all of goldsweep's safe repairs in this file".to_owned(),
            kind: Some(FIX_ALL.into()),
            edit: Some(fix.edit),
            ..CodeAction::default()
        }));
        Ok(actions)
    }

    /// The findings that `range` touches or, without any, those on its lines.
    fn near(&self, Range { start, end }: Range) -> Vec<&Shown> {
        let within = |start, end| -> Vec<_> {
            self.checked
                .shown
                .iter()
                .filter(|it| it.touches(start, end))
                .take(MAX_FINDINGS)
                .collect()
        };
        let touched = Some(within(start, end)).filter(|touched| !touched.is_empty());
        touched.unwrap_or_else(|| {
            within(Position { character: 0, ..start }, Position { character: u32::MAX, ..end })
        })
    }

    /// One answer for each group.
    fn prove(&self, groups: &[Vec<&Finding>]) -> Result<Vec<Result<Fix, String>>, Failure> {
        let key =
            |group: &Vec<&Finding>| Vec::from_iter(group.iter().map(|it| it.fingerprint.clone()));
        let mut proofs = self.proofs.0.lock();
        let mut seen = HashSet::new();
        let is_new =
            |group: &&Vec<&Finding>| !proofs.contains_key(&key(group)) && seen.insert(key(group));
        let new: Vec<_> = groups.iter().filter(is_new).cloned().collect();
        if !new.is_empty() {
            let mut editing = self.snapshot.open(self.options).editing?;
            for (group, rewrites) in new.iter().zip(editing.repair(&new)?) {
                proofs.insert(key(group), rewrites.and_then(|it| self.fix(&editing, &it)));
            }
        }
        let fixes = groups.iter().filter_map(|group| proofs.get(&key(group)).cloned()).collect();
        // A file that is not open has no version by which to tell that it has changed.
        proofs.retain(|_, fix| fix.as_ref().map_or(true, |fix| fix.elsewhere.is_empty()));
        Ok(fixes)
    }

    fn fix(&self, editing: &Editing, rewrites: &Rewrites) -> Result<Fix, String> {
        let own = &self.checked.document;
        if let Some((path, rewrite)) = rewrites.first_key_value().filter(|_| rewrites.len() == 1)
            && let Some(new) = rewrite.new.as_ref().filter(|_| own.path() == Some(path))
        {
            let edits = edits(&own.text, path, &rewrite.old, new)?;
            return Ok(Fix { edit: self.edit_of_own(edits), elsewhere: Vec::new() });
        }
        let is_deleting = rewrites.values().any(|rewrite| rewrite.new.is_none());
        if !self.client.checks_versions || (is_deleting && !self.client.deletes_files) {
            return Err("this editor cannot change several files safely, or delete one".to_owned());
        }
        let (mut changes, mut deletions, mut elsewhere) = (Vec::new(), Vec::new(), Vec::new());
        for (path, rewrite) in rewrites {
            let is_own = own.path() == Some(path);
            let open: Option<&Document> =
                if is_own { Some(own) } else { self.snapshot.at(path).map(|it| &**it) };
            let uri = open.map(|open| open.uri.clone()).or_else(|| self.snapshot.uri(path));
            let uri = uri.ok_or_else(|| format!("{path} has no URI"))?;
            let Some(new) = &rewrite.new else {
                if !editing.is_saved(path) {
                    return Err(format!("it would delete {path}, which has unsaved changes"));
                }
                deletions.push(DeleteFile { uri, options: None, annotation_id: None });
                elsewhere.push(format!("deletes {path}"));
                continue;
            };
            let edits = match (open, str::from_utf8(&rewrite.old)) {
                (Some(open), _) => edits(&open.text, path, &rewrite.old, new)?,
                (None, Ok(saved)) => {
                    let text = Text::new(without_bom(saved).to_owned(), self.client.units);
                    edits(&text, path, &rewrite.old, new)?
                }
                (None, Err(_)) => return Err(format!("{path} is not UTF-8, and must be open")),
            };
            changes.push(versioned(uri, open.map(|open| open.version), edits));
            elsewhere.extend((!is_own).then(|| format!("edits {path}")));
        }
        changes.extend(deletions.into_iter().map(DocumentChange::DeleteFile));
        let edit = WorkspaceEdit { document_changes: Some(changes), ..WorkspaceEdit::default() };
        Ok(Fix { edit, elsewhere })
    }

    fn edit_of_own(&self, edits: Vec<TextEdit>) -> WorkspaceEdit {
        let (uri, version) = (self.checked.document.uri.clone(), self.checked.document.version);
        let mut edit = WorkspaceEdit::default();
        match self.client.checks_versions {
            true => edit.document_changes = Some(vec![versioned(uri, Some(version), edits)]),
            false => edit.changes = Some([(uri, edits)].into()),
        }
        edit
    }

    fn repair(&self, shown: &Shown, fix: Result<Fix, String>) -> Option<CodeAction> {
        let finding = &shown.finding;
        let is_safe = finding.repair.as_ref().map(|_| finding.has_safe_repair())?;
        let mut remarks = Vec::from_iter((!is_safe).then(|| "review the result".to_owned()));
        remarks.extend(fix.iter().flat_map(|fix| fix.elsewhere.clone()));
        let title = match remarks.is_empty() {
            true => format!("Repair {}", finding.rule),
            false => {
                format!("Repair {} ({})", finding.rule, words::one_line(&remarks.join("; "), 160))
            }
        };
        let action = quick_fix(&title, shown);
        match fix {
            Ok(Fix { edit, .. }) => {
                Some(CodeAction { edit: Some(edit), is_preferred: Some(is_safe), ..action })
            }
            Err(why) => self.client.shows_disabled_actions.then(|| {
                let reason = words::printable_line(&format!("The repair is refused: {why}."));
                CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action }
            }),
        }
    }

    fn allow(&self, shown: &Shown) -> Option<CodeAction> {
        let text = Some(&self.checked.document.text).filter(|_| shown.rule.takes_allows)?;
        let (at, allow) = new_allow(&shown.finding, &text.source())?;
        let edit = self.edit_of_own(vec![text.insertion(at, &allow).ok()?]);
        let title = format!("Allow {} here, with a reason", shown.finding.rule);
        Some(CodeAction { edit: Some(edit), ..quick_fix(&title, shown) })
    }
}

fn quick_fix(title: &str, shown: &Shown) -> CodeAction {
    CodeAction {
        title: words::printable_line(title),
        kind: Some(QUICK_FIX.into()),
        diagnostics: Some(vec![shown.diagnostic.clone()]),
        ..CodeAction::default()
    }
}

/// From the bytes that were proved to the edits of `text`, which must be what the proof began with.
fn edits(text: &Text, path: &RelPath, old: &[u8], new: &[u8]) -> Result<Vec<TextEdit>, String> {
    let decode = |bytes: &[u8]| Source::decode(bytes.to_vec()).map(Source::with_cr_line_ends);
    match decode(old).zip(decode(new)).filter(|(old, _)| old.text() == text.source().text()) {
        Some((_, new)) => Ok(text.edits_to(&new)?),
        None => Err(format!("{path} has changed since it was read")),
    }
}

fn versioned(uri: Uri, version: Option<i32>, edits: Vec<TextEdit>) -> DocumentChange {
    DocumentChange::TextDocumentEdit(TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            version,
            text_document_identifier: TextDocumentIdentifier { uri },
        },
        edits: edits.into_iter().map(Edit::TextEdit).collect(),
    })
}
