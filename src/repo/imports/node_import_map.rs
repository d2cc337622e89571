//! Deno's import maps.

use super::files::Files;
use crate::source::path;

/// What the nearest map that has `name` puts in its place, and the folder of that map.
pub(super) fn expand<'a>(files: &Files<'a>, from: &str, name: &str) -> Option<(&'a str, String)> {
    path::ancestors(from).find_map(|folder| {
        let config =
            files.find(folder, "deno.json").or_else(|| files.find(folder, "deno.jsonc"))?;
        let file = match files.settings(config)?.text_at(&["importMap"]) {
            Some(map) => files.find(folder, map)?,
            None => config,
        };
        let document = files.settings(file)?;
        let entries = document.members_at(&["imports"]).iter().filter_map(|entry| {
            let (rest, target) = (name.strip_prefix(&entry.key)?, entry.node.as_str()?);
            let is_package = target.starts_with("npm:") || target.starts_with("jsr:");
            (rest.is_empty() || entry.key.ends_with('/') || is_package && rest.starts_with('/'))
                .then_some((rest, target))
        });
        let (rest, target) = entries.min_by_key(|(rest, _)| rest.len())?;
        Some((path::parent(files.path(file)), format!("{target}{rest}")))
    })
}
