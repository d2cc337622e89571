//! The strings in a tool's settings. Any of them may be a path that it skips, or a name that it allows.

use std::time::Instant;

use lazy_regex::regex;
use regex::Regex;

use super::setup::Setup;
use super::tool::Tool;
use crate::matcher::Limits;
use crate::parse::data::{DataFormat, Node};
use crate::parse::grammar;
use crate::repo::Repo;
use crate::source::{Globs, path};
use crate::tree::limits;

const MAX_LEN: usize = 200;
const MAX_VALUES: usize = 24;

pub(super) struct Named {
    pub(super) file: String,
    /// The keys that lead to it.
    keys: Vec<String>,
    pub(super) text: String,
}

pub(super) fn all(setup: &Setup, repo: &Repo<'_>) -> Vec<Named> {
    let (tool, mut all) = (&setup.tool, Vec::new());
    // What git ignores is never committed.
    let is_ignore_file = |file: &&str| {
        path::file_name(file) != ".gitignore"
            && tool.ignore_files.iter().any(|name| name == path::file_name(file))
    };
    let ignore_files =
        repo.tree.entries().iter().map(|entry| entry.path.as_str()).filter(is_ignore_file);
    for file in setup.settings.keys().map(String::as_str).chain(ignore_files) {
        // Settings that cannot be read refuse the retirement when they are to be watched.
        let Ok(Some(source)) = repo.text(file, limits::SETTINGS) else { continue };
        let mut add = |keys: &[String], text: &str| {
            if text.len() <= MAX_LEN && !text.is_empty() && !text.contains(char::is_whitespace) {
                all.push(Named {
                    file: file.to_owned(),
                    keys: keys.to_vec(),
                    text: text.to_owned(),
                });
            }
        };
        let documents = DataFormat::of(file).and_then(|format| format.parse(source.text()).ok());
        let parts = tool
            .settings
            .iter()
            .find(|kind| kind.files.is_match(file))
            .map_or(&[][..], |kind| &kind.keys);
        match documents.as_ref().and_then(|documents| documents.first()) {
            Some(whole) if parts.is_empty() => in_data(whole, &mut Vec::new(), &mut add),
            Some(whole) => {
                let parts =
                    parts.iter().filter_map(|key| whole.at(&key.split('.').collect::<Vec<_>>()));
                parts.for_each(|part| in_data(part, &mut Vec::new(), &mut add));
            }
            None if grammar::language_of(file).is_some() => in_code(file, source.text(), &mut add),
            None => source.text().lines().for_each(|line| add(&[], line.trim())),
        }
    }
    for step in setup.steps.iter().filter(|step| step.doubt.is_none()) {
        let file = path::join(&step.run.folder, "its command line").unwrap_or_default();
        let values = step
            .flags
            .iter()
            .flat_map(|word| word.text.rsplit('=').take(1).flat_map(|list| list.split([',', ':'])));
        all.extend(values.map(|text| Named {
            file: file.clone(),
            keys: Vec::new(),
            text: text.to_owned(),
        }));
    }
    all
}

/// A formatter's settings say nothing of what is checked.
fn in_data(node: &Node, keys: &mut Vec<String>, add: &mut impl FnMut(&[String], &str)) {
    node.as_str().into_iter().for_each(|text| add(keys, text));
    node.items().iter().for_each(|item| in_data(item, keys, add));
    for member in node.members().iter().filter(|member| !member.key.starts_with("format")) {
        if member.key.contains(['/', '*', '.']) {
            add(keys, &member.key);
        }
        keys.push(member.key.clone());
        in_data(&member.node, keys, add);
        keys.pop();
    }
}

fn in_code(file: &str, text: &str, add: &mut impl FnMut(&[String], &str)) {
    let deadline = Instant::now() + Limits::default().time_per_file;
    let Some(ast) =
        grammar::language_of(file).and_then(|language| grammar::parse(language, text, deadline))
    else {
        return;
    };
    let mut keys: Vec<(usize, String)> = Vec::new();
    grammar::walk(grammar::root_node(&ast), |node, depth| {
        keys.retain(|key| key.0 < depth);
        if let Some(key) = node.child_by_field_name("key") {
            keys.push((depth, text[key.byte_range()].trim_matches(['\'', '"']).to_owned()));
        } else if node.kind() == "string_fragment" {
            add(
                &keys.iter().map(|key| key.1.clone()).collect::<Vec<_>>(),
                &text[node.byte_range()],
            );
        }
        true
    });
}

/// The names in the options of `checks`.
pub(super) fn option_values(all: &[Named], tool: &Tool, checks: &[String]) -> Vec<String> {
    let is_about = |key: &String| {
        tool.options.is_match(key) || checks.iter().any(|check| Tool::is_called(check, key))
    };
    let options = all.iter().filter(|named| named.keys.iter().any(is_about));
    let mut values = tool.values.clone();
    for word in options.flat_map(|named| regex!(r"[\w@][\w./-]*").find_iter(&named.text)) {
        if !values.iter().any(|value| value == word.as_str()) {
            values.push(word.as_str().to_owned());
        }
    }
    values.truncate(MAX_VALUES);
    values
}

impl Named {
    /// The first of a pair of paths that this matches, as a regex or a glob, while it misses the second.
    pub(super) fn telling_apart<'a>(&self, pairs: &[(&'a str, String)]) -> Option<&'a str> {
        let glob = self.text.trim_start_matches('!');
        let (regex, globs) = (Regex::new(&self.text).ok(), Globs::new([glob]).unwrap_or_default());
        let holds = |file: &str| {
            let file =
                file.strip_prefix(path::parent(&self.file)).unwrap_or(file).trim_start_matches('/');
            globs.is_match(file) || regex.as_ref().is_some_and(|regex| regex.is_match(file))
        };
        pairs.iter().find(|(host, other)| holds(host) && !holds(other)).map(|pair| pair.0)
    }
}
