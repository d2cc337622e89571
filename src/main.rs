//! The `goldsweep` binary.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    share_allocator_with_tree_sitter();
    goldsweep::run(std::env::args_os())
}

/// tree-sitter allocates every node, and parsing is most of a scan's cost.
#[expect(unsafe_code, reason = "tree-sitter has no safe way to set its allocator")]
fn share_allocator_with_tree_sitter() {
    let allocator = tree_sitter::Allocator {
        malloc: libmimalloc_sys::mi_malloc,
        calloc: libmimalloc_sys::mi_calloc,
        realloc: libmimalloc_sys::mi_realloc,
        free: libmimalloc_sys::mi_free,
    };
    // SAFETY: the four functions are one allocator, no other thread exists yet, and tree-sitter
    // has allocated nothing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
