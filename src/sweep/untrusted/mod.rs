//! Proves edits that goldsweep did not make, whoever did, and runs nothing.

mod diff;
mod work;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;
use std::time::Instant;

pub(super) use self::diff::apply;
pub(super) use self::work::{MAX_NEW_LINES, may_remove};
use super::layout;
use crate::finding::Finding;
use crate::gate::Gate;
use crate::matcher::File;
use crate::parse::data::DataFormat;
use crate::parse::directive;
use crate::parse::grammar::Language;
use crate::repair::{self, Repairer, Rewrite};
use crate::repo::ci;
use crate::scan::{Options, Paths};
use crate::source::{Globs, RelPath, Source};
use crate::tree::{CONFIG_FILE, Entry};

/// Beside rules and CI files: what decides which files are checked, how, and by whom.
static GUARDED: LazyLock<Globs> = LazyLock::new(|| {
    let globs = [
        CONFIG_FILE,
        ".goldsweep/",
        ".git{attributes,ignore,modules}",
        "CODEOWNERS",
        "action.{yml,yaml}",
        "/.{github,gitea,forgejo}/actions/",
    ];
    Globs::new(globs).unwrap_or_default()
});

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) repairer: Repairer<'a>,
    /// All that the tree has.
    pub(super) findings: &'a [Finding],
    /// The root's path in its repository.
    pub(super) prefix: &'a str,
}

impl Judge<'_> {
    /// Whether only goldsweep's own repairs may edit this file.
    pub(super) fn is_guarded(&self, path: &str) -> bool {
        let from_top = format!("{}{path}", self.prefix);
        self.repairer.gate.set.is_policy_file(path)
            || GUARDED.is_match(&from_top)
            || ci::is_ci_file(&from_top)
    }

    /// What can be said of one file by itself.
    pub(super) fn admit(&self, path: &RelPath, rewrite: &Rewrite) -> Result<(), String> {
        let refuse = |why: &str| Err(format!("{path} {why}"));
        if self.is_guarded(path) {
            return refuse("is policy or CI");
        }
        let entry = &self.entry(path);
        let Some(new) = &rewrite.new else { return refuse("is deleted") };
        let [old, new] = [&rewrite.old, new].map(|bytes| entry.decode(bytes.clone()));
        let (Ok(old), Ok(new)) = (old, new) else { return refuse("is not text") };
        if directive::count_marks(new.text()) > directive::count_marks(old.text()) {
            return refuse("has a new allow");
        } else if repair::shows_credential(path, rewrite) {
            return refuse("would show a credential in the patch");
        }
        match self.syntax_errors(entry, &old).zip(self.syntax_errors(entry, &new)) {
            Some((before, after)) if after <= before => Ok(()),
            Some(_) => refuse("has a new syntax error"),
            None => refuse("could not be parsed"),
        }
    }

    /// The tree's entry, or one that stands for a new file.
    fn entry(&self, path: &RelPath) -> Entry {
        self.repairer.tree.get(path).cloned().unwrap_or_else(|| Entry::in_memory(path, &[]))
    }

    /// Whether `offered` is goldsweep's `own` repair, up to what a formatter may change.
    pub(super) fn is_layout(
        &self,
        path: &RelPath,
        own: &Rewrite,
        offered: &Rewrite,
    ) -> Result<(), String> {
        let deadline = Instant::now() + self.repairer.gate.set.settings.limits.time_per_file;
        let versions = [own, offered].map(|file| file.new.as_deref().unwrap_or_default());
        layout::compare(path, versions, deadline)
            .map_err(|why| format!("{path} may differ from the repair in more than layout: {why}"))
    }

    fn syntax_errors(&self, entry: &Entry, source: &Source) -> Option<usize> {
        let format = DataFormat::of(&entry.path);
        let in_data =
            usize::from(format.is_some_and(|format| format.parse(source.text()).is_err()));
        let file = File::new(entry, source, &self.repairer.gate.set.settings.limits);
        if file.language() == Some(Language::Markdown) {
            return Some(in_data);
        }
        file.with_code(|code| Ok(in_data + code.trees()?.flaws().len())).ok()
    }

    /// Scans the tree with `files` in it: `repaired` must be gone, and no rule may find more anywhere.
    pub(super) fn rescan<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f RelPath, &'f Rewrite)>,
        repaired: impl IntoIterator<Item = &'f Finding>,
    ) -> Result<(), String> {
        let files: BTreeMap<_, _> = files.into_iter().collect();
        let tree =
            repair::overlay(self.repairer.tree, files.iter().map(|(&path, &file)| (path, file)));
        let focus = Paths(files.keys().map(ToString::to_string).collect());
        let gate = self.repairer.gate;
        let options = Options { focus: Some(&focus), progress: &|_| {}, ..gate.options };
        let outcome = Gate { options, ..gate }.check(&tree);
        for problem in outcome.problems.iter().filter(|problem| problem.kind.fails_run()) {
            if let Some(path) = problem.path.as_ref().filter(|path| files.contains_key(path)) {
                return Err(format!("{path} was {}", problem.message));
            }
        }

        // Edits change the text of the findings that stay, so those are only counted.
        let (mut by_rule, mut by_text) = (HashMap::new(), HashMap::new());
        for finding in self.findings {
            *by_rule.entry((&finding.path, &finding.rule)).or_insert(0) += 1;
        }
        // The rules are not loaded again, so what they say of their own files stands.
        for finding in repaired.into_iter().filter(|finding| !self.is_guarded(&finding.path)) {
            *by_rule.entry((&finding.path, &finding.rule)).or_insert(0) -= 1;
            *by_text.entry((&finding.path, &finding.rule, finding.text_hash)).or_insert(0) -= 1;
        }
        for Finding { path, rule, text_hash, .. } in self.findings {
            by_text.entry((path, rule, *text_hash)).and_modify(|left| *left += 1);
        }
        let is_spent = |left: &mut isize| {
            *left -= 1;
            *left < 0
        };
        for Finding { path, rule, text_hash, location, message, .. } in &outcome.findings {
            let at = || format!("line {}: {}", location.start.line, message.trim_end_matches('.'));
            if by_text.get_mut(&(path, rule, *text_hash)).is_some_and(is_spent) {
                return Err(format!("a finding of `{rule}` is still in {path}, {}", at()));
            } else if by_rule.get_mut(&(path, rule)).is_none_or(is_spent) {
                return Err(format!("`{rule}` has a finding in {path}, {}", at()));
            }
        }
        Ok(())
    }
}
