//! `linguist-generated` and `linguist-vendored` in one `.gitattributes`, read as git reads it.

use std::collections::HashMap;

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::source::path;

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Generated,
    Vendored,
}

/// What a line says of each [`Attribute`]. `Some(None)` is `!name`, which takes back what earlier
/// lines and outer files said.
type Settings = [Option<Option<bool>>; 2];

pub(super) struct AttributesFile {
    pub(super) path: String,
    globs: GlobSet,
    /// For each of `globs`.
    settings: Vec<Settings>,
    macros: HashMap<String, Settings>,
}

impl AttributesFile {
    /// `top` is the root's file, which alone may define macros.
    pub(super) fn parse(
        file: &str,
        text: &str,
        top: Option<&Self>,
    ) -> Result<Self, globset::Error> {
        let lines = || text.lines().filter_map(split_line);
        let mut macros = HashMap::new();
        for (pattern, rest) in lines().filter(|_| path::parent(file).is_empty()) {
            if let Some(name) = pattern.strip_prefix("[attr]") {
                macros.insert(name.to_owned(), settings_of(rest, &macros));
            }
        }
        let (mut globs, mut settings) = (GlobSetBuilder::new(), Vec::new());
        for (pattern, rest) in lines().filter(|(pattern, _)| !pattern.starts_with("[attr]")) {
            let line = settings_of(rest, top.map_or(&macros, |top| &top.macros));
            if let Some(glob) = (line != [None; 2]).then(|| compile(&pattern)).flatten() {
                globs.add(glob);
                settings.push(line);
            }
        }
        Ok(Self { path: file.to_owned(), globs: globs.build()?, settings, macros })
    }

    /// What the last line that matches `file` and names the attribute says.
    pub(super) fn get(&self, attribute: Attribute, file: &str) -> Option<Option<bool>> {
        if self.settings.iter().all(|line| line[attribute as usize].is_none()) {
            return None;
        }
        let relative = file.strip_prefix(path::parent(&self.path))?.trim_start_matches('/');
        let matches = self.globs.matches(relative);
        matches.into_iter().rev().find_map(|line| self.settings[line][attribute as usize])
    }
}

/// The pattern, which may be quoted, and the attributes.
fn split_line(line: &str) -> Option<(String, &str)> {
    let line = line.trim_start();
    let Some(quoted) = line.strip_prefix('"') else {
        let (pattern, rest) = line.split_once([' ', '\t']).filter(|_| !line.starts_with('#'))?;
        return Some((pattern.to_owned(), rest));
    };
    let (mut pattern, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, tail) = match *rest {
            [] => return None,
            [b'"', ..] => break,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ref tail @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), tail)
            }
            [b'\\', b't', ref tail @ ..] => (b'\t', tail),
            [b'\\', byte, ref tail @ ..] | [byte, ref tail @ ..] => (byte, tail),
        };
        pattern.push(byte);
        rest = tail;
    }
    Some((String::from_utf8_lossy(&pattern).into_owned(), &quoted[quoted.len() - rest.len() + 1..]))
}

fn settings_of(attributes: &str, macros: &HashMap<String, Settings>) -> Settings {
    let mut settings = [None; 2];
    for word in attributes.split_whitespace() {
        let (name, value) = match (word.strip_prefix('-'), word.strip_prefix('!')) {
            (Some(name), _) => (name, Some(false)),
            (_, Some(name)) => (name, None),
            _ => match word.split_once('=') {
                Some((name, value)) => (name, Some(value != "false")),
                None => (word, Some(true)),
            },
        };
        match (name, macros.get(word)) {
            ("linguist-generated", _) => settings[Attribute::Generated as usize] = Some(value),
            ("linguist-vendored", _) => settings[Attribute::Vendored as usize] = Some(value),
            (_, Some(set)) => settings = [set[0].or(settings[0]), set[1].or(settings[1])],
            _ => {}
        }
    }
    settings
}

/// `None` for a pattern that git matches to no file: a negated one, a folder's, or a broken one.
fn compile(pattern: &str) -> Option<Glob> {
    if pattern.starts_with('!') || pattern.ends_with('/') {
        return None;
    }
    let mut glob = String::from(if pattern.contains('/') { "" } else { "**/" });
    let mut is_escaped = false;
    for c in pattern.strip_prefix('/').unwrap_or(pattern).chars() {
        // Git has no `{a,b}`.
        if matches!(c, '{' | '}') && !is_escaped {
            glob.push('\\');
        }
        glob.push(c);
        is_escaped = c == '\\' && !is_escaped;
    }
    GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build().ok()
}
