//! Valid code that a grammar cannot parse, or misreads.
//!
//! Such code is masked, in a copy that only the parser sees, as code that the grammar does know. The
//! tree has the offsets of the true text, which is what every reader takes from it. Gaps are found
//! in plain text, so a mask stays only if it lands in the kind of node for which it was meant.

mod mask;
mod table;
#[cfg(test)]
mod tests;
mod typescript;

use std::borrow::Cow;

use ast_grep_language::SupportLang as Language;
use tree_sitter::{Node, Tree};

use self::mask::{Masked, Site};
pub(crate) use self::typescript::tag_type_arguments;

/// How often a file is parsed again. Each time takes back the masks that did not land.
const MAX_ROUNDS: usize = 4;

/// Whether a CR without an LF ends a line, and so a comment, for the language's own tools.
pub(crate) fn ends_lines_at_cr(language: Language) -> bool {
    use Language::{Bash, Elixir, Go, Haskell, Hcl, Ruby, Rust, Zig};
    !matches!(language, Bash | Elixir | Go | Haskell | Hcl | Ruby | Rust | Zig)
}

/// The best tree that `parse` gives for `text`, reusing an earlier one. `None` if `parse` gave up.
pub(super) fn parse_around(
    language: Language,
    text: &str,
    edited: Option<&Tree>,
    mut parse: impl FnMut(&[u8], Option<&Tree>) -> Option<Tree>,
) -> Option<Tree> {
    let text = without_controls(language, text.as_bytes());
    let mut plain = parse(&text, edited)?;
    if edited.is_some() && plain.root_node().has_error() {
        plain = parse(&text, None)?;
    }
    let root = plain.root_node();
    let mut sites = typescript::sites(language, &text, root);
    if root.has_error() {
        sites.extend(table::sites(language, &text));
    }
    mask::make_disjoint(&mut sites);
    for _ in 0..MAX_ROUNDS {
        if sites.is_empty() {
            break;
        }
        let masked = Masked::new(&text, &sites);
        let mut tree = parse(&masked.text, Some(&masked.edited(&plain)))?;
        // Reused nodes may have been shaped by the recovery from an error that is now gone.
        if tree.root_node().has_error() {
            tree = parse(&masked.text, None)?;
        }
        let landed: Vec<Site> = masked.landed(&tree).cloned().collect();
        if landed.len() == sites.len() {
            if unparsed_len(tree.root_node()) > unparsed_len(root) {
                break;
            }
            masked.restore_offsets(&mut tree);
            return Some(tree);
        }
        sites = landed;
    }
    Some(plain)
}

/// Grammars take a NUL for the end of the file, and most take only an LF for the end of a line.
fn without_controls(language: Language, text: &[u8]) -> Cow<'_, [u8]> {
    let mut masked = Cow::Borrowed(text);
    for at in memchr::memchr2_iter(0, b'\r', text) {
        if text[at] == 0 {
            masked.to_mut()[at] = b' ';
        } else if ends_lines_at_cr(language) && text.get(at + 1) != Some(&b'\n') {
            masked.to_mut()[at] = b'\n';
        }
    }
    masked
}

/// The bytes in errors, and one more for each error.
fn unparsed_len(root: Node<'_>) -> usize {
    let (mut len, mut open) = (0, vec![root]);
    while let Some(node) = open.pop() {
        if node.is_error() || node.child_count() == 0 {
            len += node.byte_range().len() + 1;
        } else if node.has_error() {
            let before = open.len();
            open.extend(node.children(&mut node.walk()).filter(Node::has_error));
            // A missing token may be hidden.
            len += usize::from(open.len() == before);
        }
    }
    if root.has_error() { len } else { 0 }
}
