//! Words that were meant as a command. Without this they are paths for the default command.

use std::path::Path;

use clap::CommandFactory;

use crate::session::Failure;
use crate::source::words;

/// What other tools call our commands.
const SYNONYMS: &[(&str, &str)] = &[
    ("lint", "check"),
    ("scan", "check"),
    ("run", "check"),
    ("setup", "init"),
    ("list", "rules"),
    ("version", "--version"),
];

/// The command that `word` most likely stands for, unless a file has that name.
pub(super) fn command_meant(word: &str) -> Option<String> {
    Path::new(word).symlink_metadata().err()?;
    let cli = super::Cli::command();
    let names: Vec<_> = cli.get_subcommands().map(clap::Command::get_name).collect();
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == word).map(|(_, ours)| *ours);
    let completed = || names.iter().copied().find(|name| word.len() > 2 && name.starts_with(word));
    synonym
        .or_else(|| words::closest(word, names.iter().copied()))
        .or_else(completed)
        .map(Into::into)
}

/// The refusal of a first argument that is no command, if it is a plain word and no path either.
pub(super) fn refusal(word: &str) -> Option<Failure> {
    let is_word = word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || c == '-');
    let error = Path::new(word).symlink_metadata().err()?;
    (is_word && error.kind() == std::io::ErrorKind::NotFound).then(|| {
        let help = match command_meant(word) {
            Some(command) => format!("Did you mean `goldsweep {command}`?"),
            None => "`goldsweep --help` lists the commands.".to_owned(),
        };
        Failure::new(format!("`{word}` is not a command or a path"), help)
    })
}
