//! Files under a name or in a place that their tool passes over.

use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::drift::{duplicate, search};
use crate::finding::Severity;
use crate::guidance::{AiLayer, Document, Kind, Loader, Role, Tool, tools};
use crate::matcher::{Hit, TreeContext};
use crate::source::{path, words};
use crate::tree::{self, Found, Tree};

pub(super) fn check(tree_context: &TreeContext, document: &Document) -> Vec<Hit> {
    let layer = tree_context.ai_layer();
    let reasons: Option<Vec<_>> =
        document.roles.iter().map(|role| why_not(layer, document, role)).collect();
    let misplaced = reasons
        .and_then(|all| all.into_iter().next())
        .filter(|_| !may_be_pointed_to(tree_context, &document.path))
        .map(|(severity, message)| whole_file(Tag::Misplaced, severity, message));
    let linked = behind_a_symlink(tree_context.repo.tree, &layer.loaders(document));
    [misplaced, linked, shadowed(layer, document)].into_iter().flatten().collect()
}

fn whole_file(tag: Tag, severity: Severity, message: String) -> Hit {
    Hit { identity: tag.identity(), ..hit(0..0, severity, message) }
}

/// Other guidance, or a workflow, may send the agent to a file that no tool loads by itself.
fn may_be_pointed_to(tree_context: &TreeContext, file: &str) -> bool {
    let name = path::file_name(file);
    let name = if name.eq_ignore_ascii_case("skill.md") {
        path::file_name(path::parent(file))
    } else {
        name
    };
    let mut others = tree_context.ai_layer().documents().iter();
    if others.any(|other| *other.path != *file && other.text().contains(name)) {
        return true;
    }
    let workflows = tree_context.repo.tree.below(".github/workflows");
    let left = search::unmentioned_in(tree_context, workflows, vec![name], |_, text, name| {
        text.contains(name)
    });
    tree_context.known(left).is_none_or(|left| left.is_empty())
}

fn why_not(layer: &AiLayer, document: &Document, role: &Role) -> Option<(Severity, String)> {
    if words::is_among("README.md index.md LICENSE.md CHANGELOG.md", path::file_name(&role.path)) {
        return None;
    }
    if role.kind == Kind::Stray {
        return why_stray(layer, document, role);
    }
    let (tool, place) = role.tool.zip(role.place())?;
    if let Some(reason) = &place.unloaded {
        let severity = if tool.profile().second_hand { Severity::Warning } else { Severity::Error };
        return Some((severity, format!("{} {reason}.", tool.name())));
    }
    // It is also how such a file is switched off.
    let off = tool.profile().formats.get(place.format())?.off.as_ref()?;
    let message = format!("{} never loads a file with `{}`.", tool.name(), off.0);
    off.holds(&document.front_matter.as_ref()?.fields).then_some((Severity::Note, message))
}

fn why_stray(layer: &AiLayer, document: &Document, role: &Role) -> Option<(Severity, String)> {
    let (wrong, local) = (&role.path, role.local_path());
    let mut places = role.tool.map_or(tools::shared(), Tool::profile).files.iter();
    if let Some(right) = places.find_map(|it| it.belongs.as_ref().filter(|_| it.fits(wrong, local)))
    {
        let is_superseded = layer.get(right).is_some() && !wrong.ends_with(".json");
        let message = format!("No tool looks for `{wrong}`. It belongs in `{right}`.");
        return (!is_superseded).then_some((Severity::Warning, message));
    }
    let who = role.tool.map_or("Each tool", Tool::name);
    if path::file_name(wrong).eq_ignore_ascii_case("skill.md") {
        let message = format!("{who} looks for `SKILL.md` in capitals, and skips this skill.");
        return Some((Severity::Warning, message));
    }
    let message =
        format!("{who} takes a skill from a folder with a `SKILL.md`, and skips this file.");
    let is_loaded = layer.takes_stray(role);
    (path::parent(local).ends_with("/skills") && document.front_matter.is_some() && !is_loaded)
        .then_some((Severity::Error, message))
}

/// A file that a tool in use finds only as a symlink, which it does not follow.
fn behind_a_symlink(tree: &Tree, loaders: &[Loader<'_>]) -> Option<Hit> {
    let is_skipped = |loader: &Loader<'_>| {
        let name = &loader.role.path;
        let link = || match tree.resolve(path::parent(name)) {
            Found::Folder(folder) => tree.get(&path::join(&folder, path::file_name(name))?),
            _ => None,
        };
        loader.place.skips_symlinks
            && link().is_some_and(|entry| matches!(entry.kind, tree::Kind::Link(_)))
    };
    let is_lost = |tool| loaders.iter().filter(|other| other.tool == tool).all(is_skipped);
    let loader = loaders.iter().find(|loader| loader.is_used() && is_lost(loader.tool))?;
    let advice = if loader.role.kind == Kind::Skill { " Link its folder instead." } else { "" };
    let (tool, link) = (loader.tool.name(), &loader.role.path);
    let message = format!("`{link}` is a symlink to this file, so {tool} skips it.{advice}");
    Some(whole_file(Tag::Symlink, loader.ceiling, message))
}

/// Shared instructions that a tool drops for its own file beside them.
fn shadowed(layer: &AiLayer, document: &Document) -> Option<Hit> {
    let role =
        document.roles.iter().find(|it| it.kind == Kind::Instructions && it.tool.is_none())?;
    let name = path::file_name(&role.path);
    Tool::all().find_map(|tool| {
        let own = tool.profile().files.iter().find(|place| place.hides.as_deref() == Some(name))?;
        let other = layer.get(&path::join(&role.base, &own.path)?)?;
        let is_left_out = other.source.is_some()
            && document.roles.iter().all(|role| role.tool != Some(tool))
            && !other.text().contains(name)
            && !duplicate::is_copy(document, other);
        let mut message = format!("{} reads `{}` in place of this file.", tool.name(), own.path);
        if tool.expands_imports() {
            message += &format!(" Add `@{name}` there.");
        }
        is_left_out.then(|| whole_file(Tag::Shadowed, Severity::Note, message))
    })
}
