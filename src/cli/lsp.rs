//! `goldsweep lsp`.

use super::{Exit, STACK_SIZE};
use crate::session::{Failure, Options};

/// Serve findings and repairs to an editor, as a language server on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep lsp")]
pub(super) struct Args {
    /// Changes nothing: some editors pass it to every server
    #[arg(long)]
    stdio: bool,

    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    // This thread waits for the editor, so the checks get threads of their own.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = threads.stack_size(STACK_SIZE).build().map_err(std::io::Error::other);
    let options = Options { no_cache: args.no_cache, ..Options::default() };
    match pool.and_then(|pool| crate::lsp::serve(pool, options)) {
        Ok(was_shut_down) => Ok(if was_shut_down { Exit::Clean } else { Exit::Failed }),
        Err(error) => Err(Failure::new(
            format!("the language server cannot start: {error}"),
            "Ask for fewer threads with --threads.",
        )),
    }
}
