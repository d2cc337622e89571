//! What `init` detects, and the files that it writes for that.

use std::collections::BTreeSet;

use super::skill;
use crate::guidance::{AiLayer, Kind, Tool};
use crate::parse::grammar::{self, Language};
use crate::repo::imports::Family;
use crate::rule::GARBAGE_PACK;
use crate::source::{Globs, words};
use crate::tree::{Tree, limits};

pub(super) struct Detected {
    pub(super) packs: Vec<String>,
    pub(super) tools: Vec<Tool>,
    guidance_files: usize,
}

impl Detected {
    pub(super) fn in_tree(tree: &Tree) -> Self {
        let pack_of = |path: &str| match grammar::language_of(path)? {
            Language::TypeScript | Language::Tsx | Language::JavaScript => Some("typescript"),
            language => Some(grammar::name_of(language)),
        };
        let used: BTreeSet<_> =
            tree.entries().iter().filter_map(|entry| pack_of(&entry.path)).collect();
        let mut packs: Vec<_> = crate::rule::pack_names().into_iter().collect();
        packs.retain(|pack| used.contains(pack.as_str()) || pack.parse::<Language>().is_err());
        let has_code = tree.entries().iter().any(|entry| Family::of(&entry.path).is_some());
        packs.retain(|pack| has_code || pack != GARBAGE_PACK);
        let layer = AiLayer::of(tree, &Globs::default(), limits::CONTEXT);
        let tools = Tool::all().filter(|&tool| is_used(tool, tree, &layer)).collect();
        Self { packs, tools, guidance_files: layer.documents().len() }
    }

    pub(super) fn describe(&self) -> String {
        let languages = self.packs.iter().filter(|pack| pack.parse::<Language>().is_ok());
        let list = |names: Vec<&str>| match names.is_empty() {
            true => "none found".to_owned(),
            false => names.join(", "),
        };
        format!(
            "Languages with a pack: {}.\nAgent tools: {} ({} of guidance).",
            list(languages.map(String::as_str).collect()),
            list(self.tools.iter().map(|tool| tool.name()).collect()),
            words::count(self.guidance_files, "file"),
        )
    }
}

/// goldsweep's own skill is no sign, or a second run would find more tools than the first.
fn is_used(tool: Tool, tree: &Tree, layer: &AiLayer) -> bool {
    let mut roles = layer.documents().iter().flat_map(|document| &document.roles);
    // A review bot reads its vendor's folder too, and a plugin is for other people.
    let has_files = roles.any(|role| {
        role.tool == Some(tool)
            && !matches!(role.kind, Kind::Review | Kind::Stray)
            && !role.is_in_plugin()
    });
    let is_sign = |sign: &String| {
        let own = skill::path_in(sign);
        tree.get(sign).is_some() || tree.below(sign).iter().any(|entry| *entry.path != *own)
    };
    let is_ignored_set_up = |folder: &String| {
        tree.below(folder).is_empty() && tree.folder().is_some_and(|it| it.join(folder).is_dir())
    };
    let profile = tool.profile();
    has_files || profile.signs.iter().any(is_sign) || profile.folders.iter().any(is_ignored_set_up)
}

pub(super) fn text(packs: &[String], are_on: bool) -> String {
    let comment = if are_on { "" } else { "# " };
    format!(
        "# Rules live in .goldsweep/rules. The built-in ai/* and gc/* rules need no setting.\n\
         version = 1\n\
         \n# Opt-in rules; `goldsweep rules --all` lists them.\n\
         {comment}packs = {packs:?}\n\
         \n# Files that no rule should read.\n\
         # exclude = [\"vendor/\", \"*.min.js\"]\n\
         \n# Rules to switch off, or to adjust.\n\
         # ignore = [\"ai/vague\"]\n\
         # [rules.\"ai/dead-link\"]\n\
         # severity = \"warning\"\n"
    )
}
