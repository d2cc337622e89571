//! The three languages that are all called CODEOWNERS.

use std::collections::HashMap;

use lazy_regex::{regex_captures, regex_is_match};
use regex::{Regex, RegexBuilder};

use crate::source::Globs;

const MAX_REGEX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Github,
    Gitlab,
    /// Also Forgejo.
    Gitea,
}

/// Lines of which the last that matches decides, even when it names nobody. A file has the owners
/// that each section gives it.
#[derive(Default)]
pub(super) struct Section {
    lines: Vec<(Pattern, Vec<String>)>,
    /// No line gives these an owner.
    excluded: Vec<Globs>,
}

enum Pattern {
    Glob(Globs),
    Regex { regex: Regex, is_negated: bool },
}

impl Section {
    pub(super) fn owners(&self, path: &str) -> &[String] {
        let matches = |(pattern, _): &&(Pattern, _)| match pattern {
            Pattern::Glob(globs) => globs.is_match(path),
            Pattern::Regex { regex, is_negated } => regex.is_match(path) != *is_negated,
        };
        let is_excluded = self.excluded.iter().any(|globs| globs.is_match(path));
        self.lines.iter().rfind(matches).filter(|_| !is_excluded).map_or(&[], |(_, owners)| owners)
    }
}

impl Dialect {
    /// The one that `text` is written in, if its syntax fits no other. Else `presumed`, as far as
    /// the syntax allows.
    pub(super) fn of(text: &str, presumed: Self) -> Self {
        let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let patterns = || lines().filter_map(|line| line.split_whitespace().next());
        let has_regex = patterns().any(|it| regex_is_match!(r"(^!?|/)\.\*|\.\+|\\\\|\|", it));
        let has_glob = patterns().any(|it| regex_is_match!(r"^!?\*|/\*|/$", it));
        // Only recent versions of Gitea take a leading slash.
        let has_anchor = patterns().any(|it| it.starts_with('/'));
        match presumed {
            _ if lines().any(|line| heading(line).is_some()) && !has_regex => Self::Gitlab,
            Self::Gitea if has_glob && !has_regex => Self::Github,
            _ if has_regex && !has_glob && !has_anchor => Self::Gitea,
            _ => presumed,
        }
    }

    /// A line that is not valid is skipped, as forges do.
    pub(super) fn parse(self, text: &str) -> Vec<Section> {
        match self {
            Self::Github => {
                let lines = text.lines().filter_map(github_line).collect();
                vec![Section { lines, ..Section::default() }]
            }
            Self::Gitlab => gitlab_sections(text),
            // Every line that matches counts.
            Self::Gitea => {
                let section = |line| Section { lines: vec![line], ..Section::default() };
                text.lines().filter_map(gitea_line).map(section).collect()
            }
        }
    }
}

/// A glob, in which a space may be escaped, and the words after it.
fn split_glob(line: &str) -> Option<(String, Vec<String>)> {
    let line = line.replace("\\ ", "\0");
    let mut words = line.split_whitespace();
    let pattern = words.next().filter(|word| !word.starts_with('#'))?.replace('\0', " ");
    Some((pattern, words.map(str::to_owned).collect()))
}

fn github_line(line: &str) -> Option<(Pattern, Vec<String>)> {
    let (pattern, owners) = split_glob(line.split(" #").next()?)?;
    let globs = Globs::new([pattern.replace('[', "\\[")]).ok()?;
    (!pattern.starts_with('!')).then_some((Pattern::Glob(globs), owners))
}

/// A section's name, and its default owners.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (_, name, owners) = regex_captures!(r"^\^?\[([^\]]+)\](?:\[[0-9]*\])?(\s.*|)$", line)?;
    Some((name, owners))
}

fn gitlab_sections(text: &str) -> Vec<Section> {
    let mut sections = vec![Section::default()];
    let mut by_name = HashMap::new();
    let (mut current, mut defaults) = (0, Vec::new());
    // A line has no comment at its end: GitLab takes the mentions from all of it.
    let is_mention = |word: &String| word.contains('@');
    for line in text.lines().map(str::trim) {
        if let Some((name, owners)) = heading(line) {
            current = *by_name.entry(name.to_lowercase()).or_insert(sections.len());
            sections.resize_with(sections.len().max(current + 1), Section::default);
            defaults = owners.split_whitespace().map(str::to_owned).filter(is_mention).collect();
        } else if let Some((pattern, mut owners)) = split_glob(line) {
            let path = pattern.strip_prefix('!').unwrap_or(&pattern);
            // Any path without a leading slash matches at any depth.
            let anywhere = if path.starts_with('/') { "" } else { "**/" };
            let Ok(globs) = Globs::new([format!("{anywhere}{path}")]) else { continue };
            owners.retain(is_mention);
            if path.len() < pattern.len() {
                sections[current].excluded.push(globs);
            } else {
                let owners = if owners.is_empty() { defaults.clone() } else { owners };
                sections[current].lines.push((Pattern::Glob(globs), owners));
            }
        }
    }
    sections
}

fn gitea_line(line: &str) -> Option<(Pattern, Vec<String>)> {
    let (mut words, mut word, mut chars) = (Vec::new(), String::new(), line.chars());
    while let Some(c) = chars.next().filter(|c| *c != '#') {
        match c {
            // So a regex's own backslash is written twice.
            '\\' => word.extend(chars.next()),
            ' ' | '\t' => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    let mut words = words.into_iter().chain([word]).filter(|word| !word.is_empty());
    let pattern = words.next()?;
    let body = pattern.strip_prefix('!').unwrap_or(&pattern);
    let anchored = format!("^{}$", body.strip_prefix('/').unwrap_or(body));
    let regex = RegexBuilder::new(&anchored).size_limit(MAX_REGEX_BYTES).build().ok()?;
    let mention = |name: String| format!("@{}", name.trim_start_matches('@'));
    Some((
        Pattern::Regex { regex, is_negated: pattern.starts_with('!') },
        words.map(mention).collect(),
    ))
}

#[cfg(test)]
mod tests {
    use super::Dialect::{self, Gitea, Github, Gitlab};

    #[test]
    fn the_syntax_outweighs_what_is_presumed() {
        for (text, presumed, dialect) in [
            ("README.md @a", Github, Github),
            ("README.md @a", Gitea, Gitea),
            ("src/.* @a", Github, Gitea),
            (r".*\\.go @a", Gitlab, Gitea),
            ("* @a\n.* @dotfiles", Github, Github),
            ("/.* @dotfiles", Github, Github),
            ("index.* @a\n# .* or a|b", Github, Github),
            ("*.go @a\ndocs/ @b", Gitea, Github),
            ("^[Web][2] @web\nweb/", Github, Gitlab),
            ("[Dd]ocs/ @a", Github, Github),
        ] {
            assert_eq!(Dialect::of(text, presumed), dialect, "{text}");
        }
    }
}
