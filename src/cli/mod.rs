//! The command line: one file per command, and all printing and exit codes.

mod args;
mod audit;
mod baseline;

mod check;
mod coach;
mod completions;
mod escape;
mod explain;
mod feedback;
mod fix;
mod forge;
mod hook;
mod import;
mod init;
mod learn;
mod ledger;
mod lsp;
mod misspelt;
mod new;
mod output;
mod packs;

mod pre_commit;
mod promote;

mod replay;
mod report;
mod results;
mod retire;
mod rules;
mod schema;
mod sweep;
mod test;
mod try_rule;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::session::Failure;
use crate::source::secrets;

/// Syntax trees can nest very deeply, and ast-grep follows them by recursion. Unused stack costs
/// address space only.
const STACK_SIZE: usize = 64 << 20;

/// Checks code and agent guidance against your team's rules, and proposes repairs.
#[derive(Parser)]
#[command(
    name = "goldsweep",
    version,
    after_help = "Without a command, goldsweep runs `check`.\n\n\
        Exit codes: 0 passed, 1 errors were found or a test failed, 2 the job could not be done in full.\n\n\
        Examples:\n  \
        goldsweep                      Check this repository. It needs no setup\n  \
        goldsweep init                 Set it up for your team\n  \
        goldsweep sweep                See which repairs are worth making first\n  \
        goldsweep --sarif out.sarif    Check, and write a log for code scanning"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to work with [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Init(init::Args),
    Baseline(baseline::Args),
    Fix(fix::Args),
    Sweep(sweep::Args),
    Audit(audit::Args),
    Retire(retire::Args),
    Test(test::Args),
    Try(try_rule::Args),
    New(new::Args),
    Import(import::Args),
    Packs(packs::Args),
    Rules(rules::Args),
    Explain(explain::Args),
    Learn(learn::Args),
    Replay(replay::Args),
    Promote(promote::Args),
    Feedback(feedback::Args),
    Coach(coach::Args),
    Report(report::Args),
    Hook(hook::Args),
    Lsp(lsp::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(completions::ManArgs),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean = 0,
    Failed = 1,
    Incomplete = 2,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    crate::store::survive_size_limit();
    let args = match with_default_command(args) {
        Ok(args) => args,
        Err(failure) => {
            output::print_failure(&failure);
            return ExitCode::from(Exit::Incomplete as u8);
        }
    };
    let is_hook = first_operand(&args).is_some_and(|command| command == "hook");
    let exit = match Cli::try_parse_from(args) {
        Ok(cli) => without_panics(|| execute(cli)).unwrap_or_else(|failure| {
            output::print_failure(&failure);
            Exit::Incomplete
        }),
        Err(error) => {
            // The message may quote an argument.
            match error.render().to_string() {
                text if error.use_stderr() && secrets::holds(&text) => {
                    output::note(text.trim_end())
                }
                _ => _ = error.print(),
            }
            if error.use_stderr() { Exit::Incomplete } else { Exit::Clean }
        }
    };
    // An agent takes 2 as an order to go on working, and would get it at each stop. Code 1 goes to
    // the person.
    ExitCode::from(if is_hook { exit.min(Exit::Failed) } else { exit } as u8)
}

/// Turns a panic that no file was blamed for into a failure.
fn without_panics(work: impl FnOnce() -> Result<Exit, Failure>) -> Result<Exit, Failure> {
    // A panic's message may quote a scanned file, with its credentials and control characters.
    let wants_more = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
    std::panic::set_hook(Box::new(move |panic| {
        let location = panic.location().map(ToString::to_string).unwrap_or_default();
        output::note(&format!("goldsweep panicked at {location}"));
        if wants_more {
            let message = panic.payload_as_str().unwrap_or_default();
            output::note(&format!("{message}\n{}", std::backtrace::Backtrace::force_capture()));
        }
    }));
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let help = "Please report it, with the output of a run with RUST_BACKTRACE=1.";
        Err(Failure::new("goldsweep failed internally", help))
    })
}

/// The first argument that is no global option.
fn first_operand(args: &[OsString]) -> Option<String> {
    let mut rest = args.iter().skip(1).map(|arg| arg.to_string_lossy());
    loop {
        let arg = rest.next()?;
        let is_global = |flag: &str| {
            Cli::command().get_arguments().any(|global| global.get_long() == flag.split('=').next())
        };
        if !arg.strip_prefix("--").is_some_and(is_global) {
            return Some(arg.into_owned());
        }
        if !arg.contains('=') {
            rest.next();
        }
    }
}

/// Inserts `check` unless a command is named, before or after global options.
fn with_default_command(mut args: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let is_command = |arg: &str| {
        ["help", "-h", "--help", "-V", "--version"].contains(&arg)
            || Cli::command().find_subcommand(arg).is_some()
    };
    let first = first_operand(&args);
    if !first.as_deref().is_some_and(is_command) {
        first.as_deref().and_then(misspelt::refusal).map_or(Ok(()), Err)?;
        args.insert(args.len().min(1), "check".into());
    }
    Ok(args)
}

fn execute(cli: Cli) -> Result<Exit, Failure> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, NonZeroUsize::get))
        .stack_size(STACK_SIZE)
        .build();
    let pool = pool.map_err(|error| {
        Failure::new(format!("cannot start threads: {error}"), "Ask for fewer with --threads.")
    })?;
    pool.install(|| match cli.command {
        Command::Check(args) => check::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Baseline(args) => baseline::run(&args),
        Command::Feedback(args) => feedback::run(&args),
        Command::Coach(args) => coach::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Man(_) => completions::man(),
        Command::Hook(args) => hook::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Sweep(args) => sweep::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Learn(args) => learn::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Promote(args) => promote::run(&args),
        Command::Retire(args) => retire::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Try(args) => try_rule::run(&args),
        Command::New(args) => new::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Packs(args) => packs::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Explain(args) => explain::run(&args),
    })
}
