//! When a stale reference may be given its new name, and whether that needs a review.

use crate::finding::Safety;
use crate::guidance::Document;
use crate::prose::names::is_record_of_the_past;
use crate::repo::history::Removal;
use crate::source::{Span, path};

pub(super) type Repair = (Safety, Vec<(Span, String)>);

/// One way to write the new name in place of the old.
pub(super) struct Rename<'a> {
    /// The old name as it is written.
    pub(super) span: Span,
    pub(super) new: String,
    /// What history says. Without it, the new name is a guess.
    pub(super) removal: Option<&'a Removal>,
    /// The reference surely meant what was renamed, and is spelt from the same folder as before.
    pub(super) is_exact: bool,
}

impl Rename<'_> {
    /// `None` where the text around it names both, since it then tells them apart.
    pub(super) fn repair(self, document: &Document) -> Option<Repair> {
        if is_named_beside(document, &self.span, &self.new) {
            return None;
        }
        // What was put away in an archive is no longer the thing to point to.
        let is_plain = |removal: &Removal| {
            let [old, new] = [Some(&removal.path), removal.moved_to.as_ref()]
                .map(|it| it.is_some_and(|it| is_record_of_the_past(path::parent(it))));
            removal.is_plain_rename && (old || !new)
        };
        let is_safe = self.is_exact && self.removal.is_some_and(is_plain);
        Some((if is_safe { Safety::Safe } else { Safety::Review }, vec![(self.span, self.new)]))
    }
}

/// Whether `new` can stand for `old` in a command or in settings, with no quotes or escapes added.
pub(super) fn needs_no_quoting(old: &str, new: &str) -> bool {
    !new.starts_with('-')
        && new.chars().all(|c| c.is_alphanumeric() || "/._-+@:".contains(c) || old.contains(c))
}

/// A file that took another name as it moved may only resemble the old one.
pub(super) fn keeps_its_name(removal: &Removal) -> bool {
    removal.moved_to.as_ref().is_some_and(|new| path::shared_tail(new, &removal.path) > 0)
}

/// Whether the paragraph, item, row or block that holds `span` has `name` elsewhere.
pub(super) fn is_named_beside(document: &Document, span: &Span, name: &str) -> bool {
    let mut passages = document.claims().passages.iter().map(|passage| &passage.span);
    passages.find(|passage| passage.contains(&span.start)).is_some_and(|passage| {
        let part = |part: Span| document.text().get(part).unwrap_or_default();
        let after = part(span.end..passage.end);
        // A link's label is stale even if its target is not.
        let target =
            after.trim_start_matches('`').strip_prefix("](").and_then(|rest| rest.split_once(')'));
        is_named(part(passage.start..span.start), name)
            || is_named(target.map_or(after, |(_, rest)| rest), name)
    })
}

/// Whether `name` stands in `text` whole, and not as the start of a longer name.
fn is_named(text: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let name = name.trim_start_matches("../").trim_start_matches("./").trim_matches('/');
    !name.is_empty()
        && text.match_indices(name).any(|(at, _)| {
            let after = &text[at + name.len()..];
            !text[..at].ends_with(is_part)
                && !after.strip_prefix(['.', ':']).unwrap_or(after).starts_with(is_part)
        })
}

#[cfg(test)]
mod tests {
    use super::{is_named, needs_no_quoting};

    #[test]
    fn a_name_counts_only_whole() {
        for (text, name, expected) in [
            ("use `src/a.ts`.", "src/a.ts", true),
            ("use src/a.ts.", "../src/a.ts", true),
            ("use src/a.tsx", "src/a.ts", false),
            ("use src/a.ts.map", "src/a.ts", false),
            ("npm run test:unit", "test", false),
            ("see mysrc/a.ts", "src/a.ts", false),
        ] {
            assert_eq!(is_named(text, name), expected, "{text}");
        }
    }

    #[test]
    fn a_new_name_brings_no_syntax_of_its_own() {
        for (old, new, expected) in [
            ("tools/a.sh", "scripts/größe_1.sh", true),
            ("app/[id]/a.ts", "web/[id]/a.ts", true),
            ("tools/a.sh", "R&D/a.sh", false),
            ("tools/a.sh", "my tools/a.sh", false),
            ("tools/a.sh", "-x/a.sh", false),
        ] {
            assert_eq!(needs_no_quoting(old, new), expected, "{new}");
        }
    }
}
