//! go.mod and go.work.

use super::dependency::{Dependency, Ecosystem, Purpose, Supply};
use super::format::{ManifestFormat, Names, Subject, Syntax, lines};
use super::model::Manifest;
use crate::source::Span;

pub(super) const GO_MOD: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["go.mod"]),
    subject: Subject::Package(Ecosystem::Go),
    runner: None,
    syntax: Syntax::Lines(read),
};

pub(super) const GO_WORK: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["go.work"]),
    subject: Subject::Workspace(Ecosystem::Go),
    runner: None,
    syntax: Syntax::Lines(read),
};

fn read(_: &str, text: &str) -> Manifest {
    let mut manifest = Manifest { is_complete: true, ..Manifest::default() };
    let mut replacements = Vec::new();
    let mut block = None;
    for (offset, line) in lines(text) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words = words(code, offset);
        let (directive, arguments) = match (block, &words[..]) {
            (_, []) => continue,
            (Some(_), [(")", _)]) => {
                block = None;
                continue;
            }
            (None, [(directive, _), ("(", _)]) => {
                block = Some(*directive);
                continue;
            }
            (Some(directive), arguments) => (directive, arguments),
            (None, [(directive, _), arguments @ ..]) => (*directive, arguments),
        };
        match (directive, arguments) {
            (_, [("(", _), (")", _)]) => {}
            ("module", [(name, _), ..]) => {
                manifest.name.get_or_insert_with(|| (*name).to_owned());
            }
            ("use", [(folder, _)]) => manifest.members.push((*folder).to_owned()),
            ("require", [(name, span), (version, _)]) => {
                let is_indirect =
                    comment.split(';').next().is_some_and(|note| note.trim() == "indirect");
                let purpose = if is_indirect { Purpose::Indirect } else { Purpose::Runtime };
                let supply = Supply::registry(version, true);
                manifest.dependencies.push(Dependency::new(name, span.clone(), purpose, supply));
            }
            ("replace", [_, ("=>", _), _, ..] | [_, _, ("=>", _), _, ..]) => {
                replacements.push(arguments.to_vec());
            }
            ("require" | "replace", _) => manifest.unread.push(offset..offset + line.len()),
            _ => {}
        }
    }
    for words in replacements {
        // Only a folder stands without a version.
        if let [(name, _), .., ("=>", _), (folder, _)] = &words[..] {
            manifest.redirects.push(((*name).to_owned(), (*folder).to_owned()));
        }
        replace(&mut manifest.dependencies, &words);
    }
    manifest
}

/// Applies `old [version] => new [version]`. Code still imports a replaced module by its old path,
/// so both count.
fn replace(dependencies: &mut Vec<Dependency>, words: &[(&str, Span)]) {
    let mut sides = words.split(|word| word.0 == "=>");
    let (Some([(old, _), only @ ..]), Some(new)) = (sides.next(), sides.next()) else { return };
    let is_replaced = |dependency: &&mut Dependency| {
        dependency.name == *old
            && only.first().is_none_or(|version| version.0 == dependency.supply.version)
    };
    let Some(replaced) = dependencies.iter_mut().find(is_replaced) else { return };
    match new {
        [(name, span), (version, _)] => {
            replaced.supply = Supply::registry(version, true);
            if name != old {
                let fork =
                    Dependency::new(name, span.clone(), replaced.purpose, replaced.supply.clone());
                dependencies.push(fork);
            }
        }
        _ => {
            replaced.supply = Supply { version: replaced.supply.version.clone(), ..Supply::local() }
        }
    }
}

/// The words of a line, without quotes. A bracket is a word of its own.
fn words(code: &str, offset: usize) -> Vec<(&str, Span)> {
    let mut words = Vec::new();
    let mut rest = code.trim_start();
    while !rest.is_empty() {
        let is_end = |c: char| c.is_whitespace() || matches!(c, '(' | ')');
        let len = match rest.chars().next() {
            Some(quote @ ('"' | '`')) => rest[1..].find(quote).map_or(rest.len(), |at| at + 2),
            _ => rest.find(is_end).unwrap_or(rest.len()).max(1),
        };
        let start = offset + code.len() - rest.len();
        words.push((rest[..len].trim_matches(['"', '`']), start..start + len));
        rest = rest[len..].trim_start();
    }
    words
}
