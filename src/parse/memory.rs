//! What tree-sitter holds on this thread. A tree can take a thousand times its text.

use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

#[inline]
pub(crate) fn count(change: isize) {
    HELD.set(HELD.get().wrapping_add(change));
}

/// Only differences mean anything, since a tree may be freed on another thread.
pub(super) fn held() -> isize {
    HELD.get()
}
