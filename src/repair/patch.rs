//! Rewrites as a patch that `git apply` takes. It works on bytes, so any encoding and line end holds.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag};

use super::Rewrite;
use crate::source::RelPath;

pub(super) const CONTEXT_LINES: usize = 3;

/// `prefix` is the root's path in its repository.
pub(crate) fn patch(files: &BTreeMap<RelPath, Rewrite>, prefix: &str) -> Vec<u8> {
    patch_adding(files, prefix, |_| false)
}

/// The same, where some of the files do not exist yet.
pub(crate) fn patch_adding(
    files: &BTreeMap<RelPath, Rewrite>,
    prefix: &str,
    is_new: impl Fn(&RelPath) -> bool,
) -> Vec<u8> {
    let mut out = Vec::new();
    for (path, Rewrite { old, new }) in
        files.iter().filter(|(_, rewrite)| !rewrite.changes_nothing())
    {
        let [a, b] = ["a/", "b/"]
            .map(|side| quoted(&[side.as_bytes(), prefix.as_bytes(), path.as_bytes()].concat()));
        // Git ends a name that holds a space with a tab.
        let end = if a.contains(' ') { "\t" } else { "" };
        out.extend(format!("diff --git {a} {b}\n").bytes());
        out.extend(match new {
            Some(_) if is_new(path) => {
                format!("new file mode 100644\n--- /dev/null\n+++ {b}{end}\n").into_bytes()
            }
            Some(_) => format!("--- {a}{end}\n+++ {b}{end}\n").into_bytes(),
            // Git only warns if the file has another mode.
            None => format!("deleted file mode 100644\n--- {a}{end}\n+++ /dev/null\n").into_bytes(),
        });
        let [old, new] = [old.as_slice(), new.as_deref().unwrap_or_default()]
            .map(|bytes: &[u8]| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        let ops = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        for hunk in similar::group_diff_ops(ops, CONTEXT_LINES) {
            out.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
            for op in hunk {
                if op.tag() == DiffTag::Equal {
                    push_lines(&mut out, b' ', &old[op.old_range()]);
                } else {
                    push_lines(&mut out, b'-', &old[op.old_range()]);
                    push_lines(&mut out, b'+', &new[op.new_range()]);
                }
            }
        }
    }
    out
}

fn push_lines(out: &mut Vec<u8>, mark: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(mark);
        out.extend(*line);
        if !line.ends_with(b"\n") {
            out.extend(b"\n\\ No newline at end of file\n");
        }
    }
}

/// A name as git spells it.
fn quoted(name: &[u8]) -> String {
    let is_plain = |byte: &u8| (b' '..0x7f).contains(byte) && !b"\"\\".contains(byte);
    let spell = |byte: &u8| {
        if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
    };
    let text: String = name.iter().map(spell).collect();
    if name.iter().all(is_plain) { text } else { format!("\"{text}\"") }
}
