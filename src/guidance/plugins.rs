//! The plugins that a repository ships, and the files that belong to each.

use std::collections::{BTreeMap, HashMap};

use super::tools::profile::Plugin;
use super::{Kind, Role, Tool};
use crate::parse::data::{Node, parse_json};
use crate::source::{RelPath, path};
use crate::tree::Tree;

/// By root and tool, the files and folders that a manifest names besides the usual ones.
#[derive(Default)]
pub(super) struct Plugins(HashMap<String, BTreeMap<Tool, Vec<(String, Kind)>>>);

impl Plugins {
    /// A manifest that cannot be read is itself guidance, and is reported as that.
    pub(super) fn of(tree: &Tree, max_size: u64) -> Self {
        let mut plugins = Self::default();
        for (tool, plugin) in Tool::all().filter_map(|it| Some((it, it.profile().plugin.as_ref()?)))
        {
            for entry in tree.entries().iter().filter(|entry| entry.is_file()) {
                let base_of = |local: &str| path::above(&entry.path, local);
                let source = || tree.source(entry, max_size).unwrap_or_default();
                let data = || parse_json(source().text()).ok();
                if let Some(root) = base_of(&plugin.manifest) {
                    plugins.add(tool, plugin, root, data().as_ref());
                } else if let Some(base) = plugin.marketplace.as_deref().and_then(base_of) {
                    data().iter().for_each(|list| plugins.add_listed(tool, plugin, base, list));
                } else if let Some(sign) = &plugin.sign
                    && let Some(root) = base_of(&sign.path)
                    && source().text().contains(&sign.holds)
                {
                    plugins.add(tool, plugin, root, None);
                }
            }
        }
        plugins
    }

    fn add_listed(&mut self, tool: Tool, plugin: &Plugin, base: &str, marketplace: &Node) {
        let home = marketplace.text_at(&["metadata", "pluginRoot"]).unwrap_or_default();
        for listed in marketplace.items_at(&["plugins"]) {
            // Any other source is somewhere else.
            let Some(source) = listed.text_at(&["source"]) else { continue };
            let home = if source.starts_with('.') { "" } else { home };
            if let Some(root) = path::join(base, &format!("{home}/{source}")) {
                self.add(tool, plugin, &root, Some(listed));
            }
        }
    }

    fn add(&mut self, tool: Tool, plugin: &Plugin, root: &str, manifest: Option<&Node>) {
        let named = self.0.entry(root.to_owned()).or_default().entry(tool).or_default();
        for (key, kind) in &plugin.keys {
            let paths = manifest.into_iter().flat_map(|manifest| manifest.texts_at(&[key]));
            named.extend(paths.filter_map(|written| Some((path::join(root, written)?, *kind))));
        }
    }

    /// The root of the nearest plugin.
    pub(super) fn root_of<'a>(&self, name: &'a str) -> Option<&'a str> {
        path::ancestors(name).find(|folder| self.0.contains_key(*folder))
    }

    pub(super) fn roles_of(&self, name: &RelPath) -> Vec<Role> {
        let may_be_shipped =
            !self.0.is_empty() && (name.ends_with(".md") || name.ends_with(".json"));
        let Some(root) = may_be_shipped.then(|| self.root_of(name)).flatten() else {
            return Vec::new();
        };
        let local = name[root.len()..].trim_start_matches('/');
        let is_skill = path::file_name(name) == "SKILL.md";
        let is_named = |(named, kind): &&(String, Kind)| match kind {
            Kind::Settings => named == name.as_str(),
            _ => name.ends_with(".md") && path::is_within(name, named),
        };
        let role = |(&tool, named): (&Tool, &Vec<(String, Kind)>)| {
            let usual = tool.profile().plugin.iter().flat_map(|plugin| &plugin.files);
            let usual = usual.filter(|place| place.matches(local)).map(|place| place.kind);
            let mut kinds = usual.chain(named.iter().filter(is_named).map(|named| named.1));
            let kind = kinds.find(|kind| (*kind == Kind::Skill) == is_skill)?;
            Some(Role { kind, tool: Some(tool), path: name.clone(), base: root.to_owned() })
        };
        self.0.get(root).into_iter().flatten().filter_map(role).collect()
    }
}
