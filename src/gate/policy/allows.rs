//! The inline allows that a change adds, moves or prolongs.

use std::collections::HashMap;

use super::Policy;
use super::weakening::{Kind, Weakening};
use crate::finding::{Notice, TextHash};
use crate::gate::allows;
use crate::parse::directive::Directive;
use crate::source::RelPath;
use crate::tree::Tree;

/// One rule of one well-formed directive.
struct Allow<'a> {
    rule: &'a str,
    directive: &'a Directive,
    /// The line that it covers.
    code: TextHash,
}

/// Returns the weakenings. An allow for one line is only listed, in `notices`.
pub(super) fn review(policy: &Policy<'_>, notices: &mut Vec<Notice>) -> Vec<Weakening> {
    let (change, set) = (policy.change, policy.head.set);
    let read = |tree: &Tree| {
        let paths = change.changed.iter().filter(|path| !set.is_policy_file(path));
        let paths: Vec<_> = paths.filter(|path| !set.settings.exclude.is_match(path)).collect();
        allows::read(tree, paths, set.settings.limits, policy.head.options.cache).0
    };
    let earlier: HashMap<_, _> = read(&change.base).into_iter().collect();
    let mut found = Vec::new();
    for (path, directives) in read(change.head) {
        let old_path = change.old_path(&path);
        let before = earlier.get(old_path).map_or(&[][..], Vec::as_slice);
        let mut before = list(policy, &change.base, old_path, before);
        let mut after = list(policy, change.head, &path, &directives);
        // Those that stayed on their line of code claim their old selves first.
        after.sort_by_key(|new| !before.iter().any(|old| old.code == new.code));
        for Allow { rule, directive, code } in after {
            let is_like = |old: &Allow<'_>| {
                old.rule == rule && old.directive.is_for_file == directive.is_for_file
            };
            let same = before.iter().position(|old| is_like(old) && old.code == code);
            let same = same.or_else(|| {
                before
                    .iter()
                    .position(|old| is_like(old) && old.directive.reason == directive.reason)
            });

            let same = same.map(|index| before.swap_remove(index));
            let rule = rule.to_owned();
            let location = Some((path.clone(), directive.span.clone()));
            let mut list = |kind, message| {
                notices.push(Notice {
                    path: path.clone(),
                    line: directive.own_line,
                    kind,
                    message,
                });
            };
            match same {
                Some(old) if old.directive.until < directive.until => {
                    found.push(Weakening::new(location, Kind::AllowProlonged { rule }));
                }
                Some(old) if old.code == code => {}
                Some(_) => list(
                    "new-allow",
                    format!("allows `{rule}` on other code than before: {}", directive.reason),
                ),
                None if directive.is_for_file && policy.was_enforced(&rule) => {
                    found.push(Weakening::new(location, Kind::AllowedInFile { rule }));
                }
                None => list("new-allow", format!("allows `{rule}`: {}", directive.reason)),
            }
        }
    }
    found
}

fn list<'a>(
    policy: &Policy<'a>,
    tree: &Tree,
    path: &RelPath,
    directives: &'a [Directive],
) -> Vec<Allow<'a>> {
    let set = policy.head.set;
    let source = tree.text_of(path, set.settings.limits.max_file_size);
    let mut allows = Vec::new();
    for directive in directives.iter().filter(|directive| directive.error.is_none()) {
        let line = source.line(directive.line).filter(|_| !directive.is_for_file).unwrap_or(0..0);
        let end =
            if directive.line == directive.own_line { directive.span.start } else { line.end };
        let code = TextHash::of(source.slice(line.start..line.end.min(end)));
        allows.extend(directive.rules.iter().map(|(id, _)| Allow {
            rule: set.get(id).map_or(id, |rule| &rule.id),
            directive,
            code,
        }));
    }
    allows
}
