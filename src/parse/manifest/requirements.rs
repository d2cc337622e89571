//! pip's requirements files.

use super::dependency::{Dependency, Ecosystem, Purpose, Supply};
use super::format::{ManifestFormat, Names, Subject, Syntax, lines};
use super::model::Manifest;
use super::pep508;
use crate::source::path;

pub(super) const REQUIREMENTS: ManifestFormat = ManifestFormat {
    names: Names::Like(is_named_like_one),
    subject: Subject::Dependencies(Ecosystem::Python),
    runner: None,
    syntax: Syntax::Lines(read),
};

const DEV_WORDS: &[&str] =
    &["dev", "develop", "development", "test", "tests", "testing", "lint", "doc", "docs"];

fn is_named_like_one(file: &str) -> bool {
    matches!(path::extension(file), Some("txt" | "in"))
        && (name_words(file).any(|word| word == "requirements")
            || path::file_name(path::parent(file)) == "requirements")
}

fn name_words(file: &str) -> impl Iterator<Item = &str> {
    path::file_name(file).split(['-', '_', '.'])
}

fn read(file: &str, text: &str) -> Manifest {
    let is_dev = name_words(file).any(|word| DEV_WORDS.contains(&word));
    let purpose = if is_dev { Purpose::Dev } else { Purpose::Runtime };
    let mut manifest = Manifest::default();
    // Spaces in place of each continuation keep the offsets.
    for (offset, line) in lines(&text.replace("\\\n", "  ")) {
        let start = offset + line.len() - line.trim_start().len();
        let line = cut_before(line, "#").trim();
        if let Some(included) = option(line, "-r", "--requirement") {
            manifest.includes.push(included.to_owned());
        } else if !line.is_empty() && (!line.starts_with('-') || editable(line).is_some()) {
            match entry(line) {
                Some(("", _)) => {}
                Some((name, supply)) => {
                    let at = start + (name.as_ptr().addr() - line.as_ptr().addr());
                    let dependency = Dependency::new(name, at..at + name.len(), purpose, supply);
                    manifest.dependencies.push(dependency);
                }
                None => manifest.unread.push(start..start + line.len()),
            }
        }
    }
    manifest.is_complete = manifest.includes.is_empty();
    manifest
}

/// A requirement, or an address that names its package, as a part of `line`. A local folder has
/// no name.
pub(super) fn entry(line: &str) -> Option<(&str, Supply)> {
    let line = cut_before(editable(line).unwrap_or(line), "--").trim();
    let is_archive = [".whl", ".zip", ".tar.gz"].iter().any(|suffix| line.ends_with(suffix));
    let requirement = pep508::parse(line).filter(|_| !is_archive || line.contains('@'));
    if requirement.is_some() {
        return requirement;
    }
    let address = line.split_whitespace().next()?;
    let egg = address.split_once("egg=").and_then(|(_, rest)| rest.split(['&', '[', '=']).next());
    let wheel = path::file_name(address.split('#').next()?).strip_suffix(".whl");
    let is_folder = !is_archive
        && (address.starts_with("file:")
            || (!address.contains("://") && (address.starts_with('.') || address.contains('/'))));
    let name = egg.or_else(|| wheel?.split('-').next()).or(is_folder.then_some(""))?;
    Some((name, pep508::supply_at(address)))
}

fn editable(line: &str) -> Option<&str> {
    option(line, "-e", "--editable")
}

fn option<'a>(line: &'a str, short: &str, long: &str) -> Option<&'a str> {
    let value = line.strip_prefix(long).or_else(|| line.strip_prefix(short))?;
    Some(value.trim_start_matches('=').trim())
}

/// Cuts `line` at the first word that starts with `marker`.
pub(super) fn cut_before<'a>(line: &'a str, marker: &str) -> &'a str {
    let starts_word = |at: &usize| *at == 0 || line[..*at].ends_with(char::is_whitespace);
    &line[..line.match_indices(marker).map(|(at, _)| at).find(starts_word).unwrap_or(line.len())]
}
