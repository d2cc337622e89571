//! `goldsweep completions` and `goldsweep man`, both made of the definitions behind `--help`.

use std::io;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::output;
use super::{Cli, Exit};
use crate::session::Failure;

/// Print the script that completes goldsweep's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(goldsweep completions bash)\n  \
    goldsweep completions fish > ~/.config/fish/completions/goldsweep.fish")]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the manual page, which covers every command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  goldsweep man > ~/.local/share/man/man1/goldsweep.1")]
pub(super) struct ManArgs {}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut without_help_commands(Cli::command()),
        "goldsweep",
        &mut script,
    );
    output::to_stdout_rendered(|out| out.write_all(&script))?;
    Ok(Exit::Clean)
}

pub(super) fn man() -> Result<Exit, Failure> {
    let mut cli = without_help_commands(Cli::command());
    cli.build();
    let mut page = Vec::new();
    output::to_stdout_rendered(|out| {
        let man = Man::new(cli.clone());
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        page.extend(b".SH DESCRIPTION\n");
        examples(&cli, &mut page)?;
        man.render_options_section(&mut page)?;
        cli.get_subcommands().try_for_each(|command| section(command, &mut page))?;
        // Each part repeats the definition of the apostrophe, which the page needs once.
        let (page, preamble) = (String::from_utf8_lossy(&page), Roff::new().render());
        write!(out, "{preamble}{}", page.replace(&preamble, ""))
    })?;
    Ok(Exit::Clean)
}

/// `help` would repeat every other command.
fn without_help_commands(command: Command) -> Command {
    command.disable_help_subcommand(true)
}

fn section(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("SH", [title.as_str()]).text([roman(about + ".")]).to_writer(page)?;
    let (man, mut parts) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut parts)?;
    man.render_options_section(&mut parts)?;
    page.extend(String::from_utf8_lossy(&parts).replace("\n.SH ", "\n.SS ").bytes());
    examples(command, page)?;
    command.get_subcommands().try_for_each(|inner| section(inner, page))
}

/// What `--help` ends with. Its indented lines are commands, and are not filled.
fn examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut roff = Roff::new();
    for paragraph in
        command.get_after_help().map(ToString::to_string).unwrap_or_default().split("\n\n")
    {
        let is_code = paragraph.contains("\n  ");
        roff.control("PP", []).control(if is_code { "nf" } else { "fi" }, []);
        paragraph.lines().for_each(|line| _ = roff.text([roman(line)]));
        roff.control("fi", []);
    }
    roff.to_writer(page)
}
