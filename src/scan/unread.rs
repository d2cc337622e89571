//! Names the files that a rule's `files` asks for, and that its matcher cannot read.

use rayon::prelude::*;

use super::Scan;
use crate::finding::{Problem, ProblemKind};
use crate::matcher::Matcher;
use crate::rule::Rule;
use crate::tree::Entry;

pub(super) fn name(scan: &Scan<'_>, rules: &[&Rule]) {
    // The other matchers pick their files by globs of their own.
    let picks_by_type = |rule: &&&Rule| {
        !rule.scope.files.is_empty()
            && (matches!(rule.matcher, Matcher::PerFile(_)) || rule.matcher.check().reads_code())
    };
    let rules: Vec<_> = rules.iter().filter(picks_by_type).collect();
    if rules.is_empty() || scan.options.ignore_scope {
        return;
    }
    let entries =
        scan.entries.par_iter().filter(|entry| entry.is_file() && scan.is_in_focus(entry));
    entries.for_each(|entry| {
        let missing = rules.iter().filter(|rule| misses(scan, rule, entry));
        let ids: Vec<_> = missing.map(|rule| format!("`{}`", rule.id)).collect();
        if !ids.is_empty() {
            let message = format!(
                "not checked by {}: `files` names this file, and the rule cannot read its kind. \
                 Change `files` or the matcher, or add the file to the rule's `exclude`.",
                ids.join(", ")
            );
            scan.shared.problem(Problem::at(&entry.path, ProblemKind::NotRead, message));
        }
    });
}

fn misses(scan: &Scan<'_>, rule: &Rule, entry: &Entry) -> bool {
    let is_named = |name: &str| !rule.matcher.check().reads(name) && rule.scope.singles_out(name);
    rule.scope.covers(entry, is_named, || scan.shared.outline())
        && !scan.in_scope(rule, entry)
        && !rule.exemptions.iter().any(|exemption| exemption.files.is_match(&entry.path))
}
