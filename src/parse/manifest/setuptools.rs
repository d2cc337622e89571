//! setup.cfg, and what setup.py says without being run.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use tree_sitter::Node;

use super::dependency::{Dependency, Ecosystem, Purpose};
use super::format::{ManifestFormat, Names, Subject, Syntax, lines};
use super::model::Manifest;
use super::requirements;
use crate::parse::grammar::{self, Language};

pub(super) const SETUP_CFG: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["setup.cfg"]),
    subject: Subject::Dependencies(Ecosystem::Python),
    runner: None,
    syntax: Syntax::Lines(read_cfg),
};

pub(super) const SETUP_PY: ManifestFormat = ManifestFormat {
    names: Names::Exact(&["setup.py"]),
    syntax: Syntax::Lines(read_py),
    ..SETUP_CFG
};

const PARSE_TIME: Duration = Duration::from_secs(10);

fn purpose_of(key: &str) -> Option<Purpose> {
    match key {
        "install_requires" => Some(Purpose::Runtime),
        "extras_require" => Some(Purpose::Optional),
        "setup_requires" => Some(Purpose::Build),
        "tests_require" => Some(Purpose::Dev),
        _ => None,
    }
}

impl Manifest {
    /// Adds the requirement that `written`, which is at `offset`, holds apart from a comment.
    fn require(&mut self, written: &str, offset: usize, purpose: Purpose) {
        let start = offset + written.len() - written.trim_start().len();
        let entry = requirements::cut_before(written, "#").trim();
        match requirements::entry(entry) {
            _ if entry.is_empty() => {}
            Some(("", _)) => {}
            Some((name, supply)) => {
                let at = start + entry.find(name).unwrap_or(0);
                self.dependencies.push(Dependency::new(name, at..at + name.len(), purpose, supply));
            }
            None => self.unread.push(start..start + entry.len()),
        }
    }

    /// One entry of `package_dir`.
    fn place(&mut self, package: &str, folder: &str) {
        match package {
            "" => self.source_roots.push(folder.to_owned()),
            _ => self.redirects.push((package.to_owned(), folder.to_owned())),
        }
    }
}

fn read_cfg(_: &str, text: &str) -> Manifest {
    let mut manifest = Manifest::default();
    let (mut section, mut key) = ("", String::new());
    for (offset, line) in lines(text) {
        let value = match line.trim() {
            comment if comment.starts_with(['#', ';']) => continue,
            _ if line.starts_with([' ', '\t']) => line,
            header if header.starts_with('[') => {
                (section, key) = (header.trim_matches(['[', ']']), String::new());
                continue;
            }
            _ => {
                let Some((name, value)) = line.split_once(['=', ':']) else { continue };
                key = name.trim().replace('-', "_");
                value
            }
        };
        let purpose = match section {
            "options" => purpose_of(&key),
            "options.extras_require" => Some(Purpose::Optional),
            _ => None,
        };
        manifest.is_complete |= purpose == Some(Purpose::Runtime);
        match (section, key.as_str(), value.trim()) {
            (_, _, "") => {}
            (_, _, value)
                if purpose.is_some()
                    && let Some(files) = value.strip_prefix("file:") =>
            {
                manifest.includes.extend(files.split(',').map(|file| file.trim().to_owned()));
            }
            _ if let Some(purpose) = purpose => {
                manifest.require(value, offset + line.len() - value.len(), purpose);
            }
            ("metadata", "name", name) => manifest.name = Some(name.to_owned()),
            ("options.packages.find", "where", folder) => manifest.place("", folder),
            ("options", "package_dir", entry)
                if let Some((name, folder)) = entry.split_once('=') =>
            {
                manifest.place(name.trim(), folder.trim());
            }
            _ => {}
        }
    }
    manifest.is_complete &= manifest.includes.is_empty();
    manifest
}

fn read_py(_: &str, text: &str) -> Manifest {
    // Programs have modules of this name too.
    if !["setuptools", "distutils", "skbuild"].iter().any(|tool| text.contains(tool)) {
        return Manifest::default();
    }
    let Some(ast) = grammar::parse(Language::Python, text, Instant::now() + PARSE_TIME) else {
        return Manifest { unread: Vec::from_iter(Some(0..0)), ..Manifest::default() };
    };
    let mut script = Script { text, values: HashMap::new(), manifest: Manifest::default() };
    let mut arguments = Vec::new();
    grammar::walk(grammar::root_node(&ast), |node, _| {
        let pair = |key, value| node.child_by_field_name(key).zip(node.child_by_field_name(value));
        match node.kind() {
            "keyword_argument" => {
                arguments.extend(pair("name", "value").map(|(key, it)| (script.code(key), it)));
            }
            "pair" if let Some((key, value)) = pair("key", "value") => {
                arguments.extend(script.string(key).map(|(key, _)| (key, value)));
            }
            "assignment" | "augmented_assignment"
                if let Some((left, value)) = pair("left", "right") =>
            {
                let key = left.child_by_field_name("subscript").and_then(|key| script.string(key));
                arguments.extend(key.map(|(key, _)| (key, value)));
                let name = script.code(left.child_by_field_name("value").unwrap_or(left));
                script.values.entry(name).or_default().push(value);
            }
            "call" if let Some((callee, list)) = pair("function", "arguments") => {
                if let Some((name, "append" | "extend")) = script.code(callee).split_once('.') {
                    script.values.entry(name).or_default().extend(list.named_child(0));
                }
            }
            _ => {}
        }
        true
    });
    for (key, value) in arguments {
        match purpose_of(key) {
            Some(purpose) => script.requirements(value, purpose),
            None if key == "package_dir" => script.folders(value),
            None => {}
        }
    }
    script.manifest
}

struct Script<'a> {
    text: &'a str,
    /// All that is assigned or added to each name.
    values: HashMap<&'a str, Vec<Node<'a>>>,
    manifest: Manifest,
}

impl<'a> Script<'a> {
    fn code(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The content of a plain string, and its offset.
    fn string(&self, node: Node<'_>) -> Option<(&'a str, usize)> {
        let parts: Vec<_> = node.children(&mut node.walk()).collect();
        let (start, end) = (parts.first()?.end_byte(), parts.last()?.start_byte());
        let is_plain =
            node.kind() == "string" && parts.iter().all(|it| it.kind() != "interpolation");
        Some((self.text.get(start..end).filter(|_| is_plain)?, start))
    }

    /// The strings and pairs in `value`, through lists, sums and names, and the code that is neither.
    fn parts(&self, value: Node<'a>) -> Vec<Node<'a>> {
        let (mut parts, mut pending, mut seen) = (Vec::new(), vec![value], HashSet::new());
        while let Some(node) = pending.pop() {
            // Names may lead in a circle.
            if !seen.insert(node.id()) {
                continue;
            }
            match node.kind() {
                "comment" | "none" => {}
                "list"
                | "tuple"
                | "set"
                | "dictionary"
                | "parenthesized_expression"
                | "list_splat"
                | "dictionary_splat" => {
                    pending.extend(node.named_children(&mut node.walk()));
                }
                "binary_operator" if node.child(1).is_some_and(|it| it.kind() == "+") => {
                    pending.extend(node.named_children(&mut node.walk()));
                }
                "identifier" if let Some(values) = self.values.get(self.code(node)) => {
                    pending.extend(values);
                }
                _ => parts.push(node),
            }
        }
        parts.sort_by_key(Node::start_byte);
        parts
    }

    fn requirements(&mut self, value: Node<'a>, purpose: Purpose) {
        self.manifest.is_complete |= purpose == Purpose::Runtime;
        let of_extra = |part: Node<'a>| match part.child_by_field_name("value") {
            Some(list) if part.kind() == "pair" => self.parts(list),
            _ => vec![part],
        };
        let mut parts: Vec<_> = self.parts(value).into_iter().flat_map(of_extra).collect();
        parts.sort_by_key(Node::start_byte);
        parts.dedup();
        for part in parts {
            let Some((text, start)) = self.string(part) else {
                self.manifest.unread.push(part.byte_range());
                continue;
            };
            lines(text).for_each(|(at, line)| self.manifest.require(line, start + at, purpose));
        }
    }

    fn folders(&mut self, value: Node<'a>) {
        for entry in self.parts(value) {
            let part = |field| Some(self.string(entry.child_by_field_name(field)?)?.0);
            if let Some((package, folder)) = part("key").zip(part("value")) {
                self.manifest.place(package, folder);
            }
        }
    }
}
