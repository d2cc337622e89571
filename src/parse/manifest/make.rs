//! Makefiles.

use super::commands::{Commands, Runner, split_rule};
use super::format::{ManifestFormat, Names, Subject, Syntax};
use super::model::Manifest;

pub(super) const MAKEFILE: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["GNUmakefile", "makefile", "Makefile"]),
    subject: Subject::Commands,
    runner: Some(Runner::Make),
    syntax: Syntax::Lines(read),
};

/// Bounds what filling in variables adds to a recipe.
const MAX_VALUE_LEN: usize = 200;

fn read(_: &str, text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let commands = &mut manifest.commands;
    commands.variables.insert("MAKE".to_owned(), "make".to_owned());
    let mut is_in_recipe = false;
    for line in text.replace("\\\n", " ").lines() {
        if line.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        if line.starts_with('\t') {
            if is_in_recipe {
                commands.add_line(line);
            }
            continue;
        }
        // A conditional ends the recipe too: the lines after it are not sure to run.
        is_in_recipe = false;
        if let Some((name, value)) = plain_variable(line) {
            commands.variables.entry(name.to_owned()).or_insert(value);
        }
        let mut words = line.split_whitespace();
        match (words.next(), split_rule(line)) {
            (Some("include" | "-include" | "sinclude"), None) => {
                let files = words.take_while(|word| !word.starts_with('#'));
                manifest
                    .includes
                    .extend(files.map(|file| file.trim_matches(['\'', '"']).to_owned()));
            }
            (_, Some((targets, rest))) if !targets.contains('=') => {
                add_rule(commands, targets, rest);
                is_in_recipe = true;
            }
            _ => commands.is_open |= line.contains("$(eval"),
        }
    }
    manifest
}

fn add_rule(commands: &mut Commands, targets: &str, rest: &str) {
    commands.is_open |= targets.contains('$') || targets.trim() == ".DEFAULT";
    for target in targets.split_whitespace() {
        match target.split_once('%') {
            Some((start, end)) => commands.patterns.push((start.to_owned(), end.to_owned())),
            None => commands.declare(target),
        }
    }
    let (needs, first_line) = rest.split_once(';').unwrap_or((rest, ""));
    commands.start_recipe(targets, needs);
    commands.add_line(first_line);
}

fn plain_variable(line: &str) -> Option<(&str, String)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches([':', '?', ' ']);
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let value = value.trim().replace("$(MAKE)", "make");
    // What stands before the last `/` is a folder of tools, often another variable.
    let value = if value.contains('$') { value.rsplit('/').next()? } else { &value };
    (is_plain && !value.contains('$') && value.len() < MAX_VALUE_LEN)
        .then(|| (name, value.to_owned()))
}
