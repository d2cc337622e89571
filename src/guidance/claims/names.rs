//! The names of skills, commands and subagents.

use super::At;
use crate::guidance::front_matter::FrontMatter;
use crate::prose::names::is_placeholder;
use crate::prose::sentence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callable {
    Skill,
    Command,
    Subagent,
}

#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(crate) at: At,
    pub(crate) name: String,
    pub(crate) kind: Callable,
}

/// "`/name`", "the `name` skill" or "the subagent `name`".
pub(super) fn reference(text: &str, at: &At) -> Option<Reference> {
    let written = text[at.span.clone()].split(' ').next()?;
    let name = written.trim_start_matches(['/', '$', '@']);
    let is_called = |noun| sentence::calls_it(text, &at.span, noun);
    let kind = if is_called("skill") {
        Callable::Skill
    } else if is_called("subagent") || is_called("agent") {
        Callable::Subagent
    } else {
        written.starts_with('/').then_some(Callable::Command)?
    };
    let start = at.span.start + written.len() - name.len();
    let at = At { span: start..start + name.len(), passage: at.passage };
    is_callable_name(name).then(|| Reference { at, name: name.to_owned(), kind })
}

/// The skills that a subagent preloads, and the subagent that a skill runs in.
pub(super) fn in_front_matter(front: &FrontMatter) -> Vec<Reference> {
    let mut found = Vec::new();
    for (key, kind) in [("skills", Callable::Skill), ("agent", Callable::Subagent)] {
        for node in
            front.fields.get(key).into_iter().flat_map(|value| value.items().iter().chain([value]))
        {
            let names = node.as_str().into_iter().flat_map(|list| list.split(',').map(str::trim));
            found.extend(names.filter(|name| is_callable_name(name)).map(|name| Reference {
                at: At { span: node.span.clone(), passage: None },
                name: name.to_owned(),
                kind,
            }));
        }
    }
    found
}

/// A name with `:` belongs to a plugin, which may be installed from elsewhere.
fn is_callable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
        && !is_placeholder(name)
}
