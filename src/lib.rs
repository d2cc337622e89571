//! goldsweep checks a repository's code and its agent guidance against declarative rules.
//!
//! The command line is the product, and [`run`] is all that the library promises.
//! `docs/architecture.md` describes the modules.

mod cli;
mod coach;
mod drift;
mod finding;
mod forge;
mod garbage;
mod gate;
mod git;
mod guidance;
mod health;
mod learn;
mod ledger;
mod lsp;
mod matcher;
mod packs;
mod parse;
mod prose;
mod repair;
mod repo;
mod report;
mod retire;
mod rule;
mod scan;
mod session;
mod source;
mod store;
mod sweep;
mod tree;

/// Runs goldsweep with `args`, of which the first is the program's name, and returns its exit code:
/// 0 when clean, 1 on findings, 2 when the job could not be done in full.
pub fn run(
    args: impl IntoIterator<Item = impl Into<std::ffi::OsString>>,
) -> std::process::ExitCode {
    cli::run(args.into_iter().map(Into::into).collect())
}

/// For the binary, whose allocator tells how many bytes tree-sitter takes or gives back.
#[doc(hidden)]
#[inline]
pub fn count_parser_memory(change: isize) {
    parse::memory::count(change);
}
