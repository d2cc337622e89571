//! The limits that the Agent Skills specification sets.

use super::{Reading, named};
use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::finding::{Safety, Severity};
use crate::guidance::Kind;
use crate::matcher::Hit;
use crate::parse::data::{Member, Node};
use crate::source::{path, words};

const MAX_CHARS: &[(&str, usize)] = &[("name", 64), ("description", 1024), ("compatibility", 500)];

/// `unknown` holds the fields that no tool documents.
pub(super) fn check(reading: &Reading<'_>, fields: &Node, unknown: &[&Member]) -> Vec<Hit> {
    let too_long = |&(key, limit): &(&str, usize)| {
        let node = fields.get(key)?;
        let length = node.as_str()?.chars().count();
        let message = format!(
            "`{key}` has {length} characters. The Agent Skills specification allows {limit}."
        );
        (length > limit).then(|| {
            named(Tag::LongValue, key, hit(node.span.clone(), reading.severity(), message))
        })
    };
    let mut hits: Vec<_> = MAX_CHARS.iter().filter_map(too_long).collect();
    hits.extend(fields.get("name").and_then(|name| check_name(reading, name)));
    hits.extend(unknown.first().map(|first| {
        let keys: Vec<_> = unknown.iter().map(|member| format!("`{}`", member.key)).collect();
        let message = format!(
            "The Agent Skills specification has no {}, so strict validators refuse this skill. \
             Put fields of your own under `metadata`.",
            words::one_line(&keys.join(" or "), 200)
        );
        named(Tag::UnknownField, "", hit(first.key_span.clone(), Severity::Warning, message))
    }));
    hits
}

fn check_name(reading: &Reading<'_>, node: &Node) -> Option<Hit> {
    let written = &reading.document.text()[node.span.clone()];
    let name = node.as_str().or(node.to_json().is_number().then_some(written))?.trim();
    let roles = reading.document.roles.iter().filter(|role| role.kind == Kind::Skill);
    let folders: Vec<_> = roles.map(|role| path::file_name(path::parent(&role.path))).collect();
    let folder = path::file_name(path::parent(&reading.document.path));
    // At the root the folder's name is that of the checkout. Beyond ASCII, two spellings that
    // differ in their bytes may be one name.
    let is_folder = |folder: &&str| {
        folder.is_empty() || *folder == name || !(folder.is_ascii() || name.is_ascii())
    };
    let shown = words::one_line(name, 80);
    let message = if name.is_empty() {
        return None;
    } else if !is_well_formed(name) {
        format!(
            "The Agent Skills specification allows only lowercase letters, digits and single \
             inner hyphens in a name, and this one is `{shown}`."
        )
    } else if !folders.iter().any(is_folder) {
        format!(
            "The skill is named `{shown}`, and its folder `{folder}`. The Agent Skills \
             specification requires them to be equal."
        )
    } else {
        return None;
    };
    let repair = is_well_formed(folder)
        .then(|| (Safety::Review, vec![(node.span.clone(), folder.to_owned())]));
    Some(named(
        Tag::WrongValue,
        "name",
        Hit { repair, ..hit(node.span.clone(), reading.severity(), message) },
    ))
}

fn is_well_formed(name: &str) -> bool {
    let is_combining = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let is_allowed = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || is_combining(c);
    name.split('-').all(|word| !word.is_empty() && word.chars().all(is_allowed))
}
