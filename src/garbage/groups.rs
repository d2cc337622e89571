//! Go's declarations in brackets, which must not be left empty.

use lazy_regex::regex;

use crate::source::Span;

/// The group that holds the offset `at`, with the comment above it, and the part between its brackets.
pub(super) fn around(text: &str, at: usize) -> Option<(Span, Span)> {
    let groups = regex!(r"(?m)^(?://.*\n)*(?:var|const|type) \(\r?\n((?:[\t ].*\n|\r?\n)*)\)");
    groups.captures_iter(text).find_map(|group| {
        let (whole, inside) = (group.get(0)?.range(), group.get(1)?.range());
        inside.contains(&at).then_some((whole, inside))
    })
}
