//! Whether a patch would show a credential. A masked patch would not apply, so it is withheld.

use similar::{Algorithm, DiffOp};

use super::Rewrite;
use super::patch::CONTEXT_LINES;
use crate::source::{Source, secrets};

/// It asks the whole file, since a hunk may lack the name or the header that marks a credential.
pub(crate) fn shows_credential(path: &str, rewrite: &Rewrite) -> bool {
    if secrets::holds(path) {
        return true;
    }
    let saved = [&rewrite.old[..], rewrite.new.as_deref().unwrap_or_default()];
    let sources = saved.map(|bytes| {
        Source::decode(bytes.to_vec())
            .unwrap_or_else(|| Source::new(String::from_utf8_lossy(bytes)))
    });
    if sources.iter().all(|source| source.credentials(&(0..source.text().len())).is_empty()) {
        return false;
    }
    // In UTF-16, a patch also ends a line inside some characters.
    let line_ends = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
    if saved
        .iter()
        .zip(&sources)
        .any(|(bytes, source)| line_ends(bytes) != line_ends(source.text().as_bytes()))
    {
        return true;
    }
    let shows = |op: &DiffOp| {
        sources.iter().zip([op.old_range(), op.new_range()]).any(|(source, lines)| {
            lines
                .filter_map(|index| source.line(index + 1))
                .any(|line| !source.credentials(&line).is_empty())
        })
    };
    let [old, new] =
        saved.map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let ops = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    similar::group_diff_ops(ops, CONTEXT_LINES).iter().flatten().any(shows)
}
