//! Tells from a file's name alone what it is to which tool.

use std::sync::LazyLock;

use super::plugins::Plugins;
use super::tools::{self, Place};
use super::{Kind, Role, Tool};
use crate::source::{RelPath, path};

/// The places of all tools, sorted for the test that every file of a tree must pass.
struct Index {
    /// Bare names, and paths from the root.
    anywhere: Vec<(Option<Tool>, &'static Place)>,
    in_folders: Vec<(Option<Tool>, &'static Place)>,
    folders: Vec<Folder>,
}

struct Folder {
    name: &'static str,
    tool: Option<Tool>,
    /// As opposed to `.github`, which holds other things too.
    is_for_agents: bool,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let (mut anywhere, mut in_folders, mut folders) = (Vec::new(), Vec::new(), Vec::new());
    for (tool, profile) in tools::profiles() {
        let own = profile.folders.iter();
        folders.extend(own.map(|name| Folder { name, tool, is_for_agents: true }));
        for place in &profile.files {
            let Some(name) = place.folder() else {
                anywhere.push((tool, place));
                continue;
            };
            in_folders.push((tool, place));
            if folders.iter().all(|known| known.name != name) {
                folders.push(Folder { name, tool: None, is_for_agents: false });
            }
        }
    }
    Index { anywhere, in_folders, folders }
});

/// Several only for a file that plugins ship to several tools.
pub(super) fn roles_of(name: &RelPath, plugins: &Plugins) -> Vec<Role> {
    let (file, home) = (path::file_name(name), tool_folder(name));
    let role = |kind, tool, base: &str| Role { kind, tool, path: name.clone(), base: base.into() };
    let is_skill = file == "SKILL.md";
    let is_named = |place: &Place| match place.path.strip_prefix('/') {
        Some(whole) => whole == name.as_str(),
        // Most files differ in their first letter, which is the quickest to see.
        None => {
            let first = place.path.as_bytes().first();
            (first == file.as_bytes().first() || first == Some(&b'*')) && place.matches(file)
        }
    };
    if let Some((tool, place)) = INDEX.anywhere.iter().find(|(_, place)| is_named(place)) {
        // `.claude/CLAUDE.md` speaks for the project, and `.github/CLAUDE.md` for that folder.
        let is_at_home =
            |home: &Home<'_>| home.rest == file && tool.is_some() && home.folder.tool == *tool;
        let base = home.filter(is_at_home).map_or(path::parent(name), |home| home.base);
        return vec![role(place.kind, *tool, base)];
    }
    let in_home = home.and_then(|home| in_tool_folder(home, is_skill).zip(Some(home.base)));
    if let Some(((kind, tool), base)) = in_home {
        let may_be_template = matches!(kind, Kind::Rule | Kind::Command | Kind::Subagent);
        let kind = if may_be_template && is_template(name) { Kind::Template } else { kind };
        return vec![role(kind, tool, base)];
    }
    let (tool, base) = home.map_or((None, ""), |home| (home.folder.tool, home.base));
    if is_template(name) {
        return vec![role(Kind::Template, tool, base)];
    }
    let shipped = plugins.roles_of(name);
    let is_case = || {
        file.ends_with(".md")
            && path::ancestors(name).any(|it| path::file_name(it) == "regressions")
    };
    if !shipped.is_empty() {
        shipped
    } else if is_skill {
        let base = if home.is_some() { base } else { plugins.root_of(name).unwrap_or_default() };
        vec![role(Kind::Skill, tool, base)]
    } else if home.is_none() && is_case() {
        vec![role(Kind::RegressionCase, None, "")]
    } else {
        Vec::new()
    }
}

fn in_tool_folder(home: Home<'_>, is_skill: bool) -> Option<(Kind, Option<Tool>)> {
    let fits = |place: &Place, part| (place.kind == Kind::Skill) == is_skill && place.matches(part);
    let listed = INDEX.in_folders.iter().find(|(_, place)| fits(place, home.local));
    listed.map(|(tool, place)| (place.kind, *tool)).or_else(|| {
        let mut usual = tools::shared().in_any_folder.iter();
        let place = usual.find(|place| home.folder.is_for_agents && fits(place, home.rest))?;
        Some((place.kind, home.folder.tool))
    })
}

/// The folder whose role decides whether this guidance is the repository's own.
pub(super) fn setting_of(role: &Role) -> &str {
    match (tool_folder(&role.path), role.kind) {
        (Some(home), _) => home.base,
        // A skill may be called anything.
        (None, Kind::Skill) => path::parent(path::parent(&role.path)),
        (None, Kind::Template | Kind::RegressionCase) => path::parent(&role.path),
        (None, _) => &role.base,
    }
}

/// A test folder may have instructions and cases of its own; a whole tool set-up there is a fixture.
pub(super) fn may_live_among_tests(role: &Role) -> bool {
    tool_folder(&role.path).is_none()
        && matches!(
            role.kind,
            Kind::Instructions | Kind::Template | Kind::RegressionCase | Kind::NotAFile
        )
}

/// The role of a symlink that stands for one of a tool's folders, or for a skill in it.
pub(super) fn folder_role_of(name: &RelPath) -> Option<Role> {
    let inside = format!("{name}/");
    let home = tool_folder(&inside)?;
    (home.folder.is_for_agents || home.rest.starts_with("skills/")).then(|| Role {
        kind: Kind::NotAFile,
        tool: home.folder.tool,
        path: name.clone(),
        base: home.base.to_owned(),
    })
}

#[derive(Clone, Copy)]
struct Home<'a> {
    base: &'a str,
    folder: &'static Folder,
    /// The path from the folder on, and the path inside it.
    local: &'a str,
    rest: &'a str,
}

/// Splits `name` at its outermost tool folder.
fn tool_folder(name: &str) -> Option<Home<'_>> {
    let mut start: usize = 0;
    for part in name.split_inclusive('/') {
        let hidden = part.strip_suffix('/').filter(|folder| folder.starts_with('.'));
        let known = hidden.and_then(|hidden| INDEX.folders.iter().find(|it| it.name == hidden));
        if let Some(folder) = known {
            let (base, local) = (&name[..start.saturating_sub(1)], &name[start..]);
            return Some(Home { base, folder, local, rest: &local[part.len()..] });
        }
        start += part.len();
    }
    None
}

fn is_template(name: &str) -> bool {
    let Some(stem) = path::file_name(name).strip_suffix(".md") else { return false };
    let stem = stem.to_ascii_lowercase().replace(['-', '.'], "_");
    let is_listed = matches!(&*stem, "pull_request_template" | "plan_template" | "prd_template");
    is_listed || name.starts_with("PRPs/templates/")
}
