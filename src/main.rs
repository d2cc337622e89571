//! The `goldsweep` binary.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    parser_allocator::install();
    goldsweep::run(std::env::args_os())
}

/// tree-sitter allocates every node, and parsing is most of a scan's cost and memory.
#[expect(unsafe_code, reason = "tree-sitter has no safe way to set its allocator")]
mod parser_allocator {
    use std::ffi::c_void;

    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc, mi_usable_size};

    pub(super) fn install() {
        let allocator = tree_sitter::Allocator { malloc, calloc, realloc, free };
        // SAFETY: the four functions are one allocator, no other thread exists yet, and tree-sitter
        // has allocated nothing.
        unsafe { tree_sitter::set_allocator(Some(allocator)) };
    }

    /// # Safety
    /// `block` is null, or mimalloc's and not yet freed. C's contract for the four says as much.
    unsafe fn counted(block: *mut c_void, sign: isize) -> *mut c_void {
        goldsweep::count_parser_memory(sign * unsafe { mi_usable_size(block) }.cast_signed());
        block
    }

    unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
        unsafe { counted(mi_malloc(size), 1) }
    }

    unsafe extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
        unsafe { counted(mi_calloc(count, size), 1) }
    }

    unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
        unsafe { counted(mi_realloc(counted(block, -1), size), 1) }
    }

    unsafe extern "C" fn free(block: *mut c_void) {
        unsafe { mi_free(counted(block, -1)) }
    }
}
