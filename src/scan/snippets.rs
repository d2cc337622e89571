//! Scans pieces of code that are in no file.

use super::{Options, Outcome, Paths, scan_with};
use crate::finding::Finding;
use crate::rule::{Example, Rule, RuleSet};
use crate::source::RelPath;
use crate::store::Cache;
use crate::tree::{Entry, Tree};

/// Texts under made-up paths. A rule reads them whatever its scope, unless they are `scoped`.
pub(crate) struct Snippets {
    tree: Tree,
    /// The snippets, where the tree holds more than them.
    paths: Option<Paths>,
    /// The paths that a diff is said to touch.
    changed: Option<Vec<RelPath>>,
    added: Vec<RelPath>,
    is_scoped: bool,
}

impl Snippets {
    /// From each path and its text.
    pub(crate) fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        Self { paths: None, ..Self::over(&Tree::default(), files) }
    }

    /// Laid over the files of `tree`, which rules can see, and which are not reported on.
    pub(crate) fn over(
        tree: &Tree,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Self {
        let entries: Vec<_> = files
            .into_iter()
            .map(|(path, text)| Entry::in_memory(path.as_ref(), text.as_ref().as_bytes()))
            .collect();
        let paths = Paths(entries.iter().map(|entry| entry.path.to_string()).collect());
        Self {
            tree: tree.overlay(entries),
            paths: Some(paths),
            changed: None,
            added: Vec::new(),
            is_scoped: false,
        }
    }

    pub(super) fn of_example(example: &Example) -> Self {
        let tree = Tree::default().overlay(example.input.entries());
        let (changed, added) = (example.input.changed.clone(), example.input.added.clone());
        Self { tree, paths: None, changed, added, is_scoped: false }
    }

    /// Whether a rule's `files`, `exclude` and `layer` apply.
    pub(crate) fn scoped(self, is_scoped: bool) -> Self {
        Self { is_scoped, ..self }
    }

    /// Under the settings of `set`. Nothing is cached, since snippets seldom recur.
    pub(crate) fn scan(&self, set: &RuleSet, rules: &[&Rule]) -> Outcome {
        let cache = Cache::off();
        let options = Options {
            paths: self.paths.as_ref(),
            changed: self.changed.as_deref(),
            added: &self.added,
            ignore_scope: !self.is_scoped,
            are_excerpts: true,
            ..Options::new(&cache)
        };
        scan_with(&self.tree, set, rules, options)
    }

    /// What `rule` is seen to flag. Where silence proves something, see the problems of a `scan`.
    pub(crate) fn findings(&self, set: &RuleSet, rule: &Rule) -> Vec<Finding> {
        self.scan(set, &[rule]).findings
    }

    pub(crate) fn into_tree(self) -> Tree {
        self.tree
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Snippets;
    use crate::rule::{Definition, RuleSet};

    #[test]
    fn only_the_snippets_are_reported_and_scope_is_optional() {
        let definition = Definition::new("a", "text", json!({"regex": "bad"}));
        let rule = definition.with("files", "src/**").compile(&[]).ok().unwrap();
        let files = [("a.txt", "bad"), ("src/b.txt", "bad"), ("src/c.txt", "good")];
        let tree = Snippets::new(files).into_tree();
        for (snippets, expected) in [
            (Snippets::new(files), vec!["a.txt", "src/b.txt"]),
            (Snippets::new(files).scoped(true), vec!["src/b.txt"]),
            (Snippets::over(&tree, [("src/c.txt", "bad")]), vec!["src/c.txt"]),
            (Snippets::over(&tree, [("a.txt", "good")]), vec![]),
        ] {
            let findings = snippets.findings(&RuleSet::default(), &rule);
            let paths: Vec<_> = findings.iter().map(|finding| finding.path.as_str()).collect();
            assert_eq!(paths, expected);
        }
    }
}
