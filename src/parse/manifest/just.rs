//! justfiles.

use super::commands::{Runner, split_rule};
use super::format::{ManifestFormat, Names, Subject, Syntax};
use super::model::Manifest;

pub(super) const JUSTFILE: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["justfile", "Justfile", ".justfile"]),
    subject: Subject::Commands,
    runner: Some(Runner::Just),
    syntax: Syntax::Lines(read),
};

fn read(_: &str, text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let commands = &mut manifest.commands;
    let mut is_in_recipe = false;
    for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim().is_empty()) {
        if line.starts_with([' ', '\t']) {
            if is_in_recipe {
                commands.add_line(line);
            }
            continue;
        }
        is_in_recipe = false;
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or_default().trim_start_matches('@');
        match (first.trim_end_matches('?'), split_rule(line)) {
            // A comment, or an attribute of the next recipe.
            _ if first.starts_with(['#', '[']) => {}
            ("import", None) => {
                let file = words.next().map(|file| file.trim_matches(['\'', '"']).to_owned());
                manifest.includes.extend(file);
            }
            ("mod", None) => words.take(1).for_each(|name| commands.declare(name)),
            ("alias", None) => {
                if let Some((name, recipe)) = line[first.len()..].split_once(":=") {
                    commands.declare(name.trim());
                    commands.start_recipe(name, recipe.split('#').next().unwrap_or_default());
                }
            }
            ("set", None) => commands.is_open |= line.contains("fallback"),
            (_, Some((_, needs))) => {
                let name = first.split(':').next().unwrap_or_default();
                commands.declare(name);
                commands.start_recipe(name, needs);
                is_in_recipe = true;
            }
            _ => {}
        }
    }
    manifest
}
