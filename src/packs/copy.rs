//! Turns a rule of a pack into the file that a repository keeps.
//!
//! The copy spells its ids in full, so whatever reads a rule file needs to know nothing of packs.

use crate::rule::{self, LockedFile, Parts, Rule, Status, Successor, toml_string};
use crate::source::{Source, short_hash};
use crate::tree::CONFIG_FILE;

const HASH_LEN: usize = 20;

pub(super) struct Copied {
    pub(super) bytes: Vec<u8>,
    pub(super) aliases: Vec<String>,
    pub(super) locked: LockedFile,
}

/// The hashes that the lock file holds: of the text, and of the status.
pub(super) fn hashes(parts: &Parts) -> [String; 2] {
    [&parts.rest, &parts.meaning].map(|text| short_hash(text, HASH_LEN))
}

/// `is_sibling` tells the ids and aliases of the pack's rules.
pub(super) fn of(rule: &Rule, pack: &str, is_sibling: impl Fn(&str) -> bool) -> Option<Copied> {
    let prefixed = |id: &str| format!("{pack}/{id}");
    let (document, id) = (rule.definition.document(), prefixed(&rule.id));
    // Any other successor must not be taken for a namesake in this repository.
    let is_built_in = |id: &str| {
        let prefix = id.split_once('/').map(|(prefix, _)| prefix);
        !is_sibling(id) && prefix.is_some_and(|it| rule::built_in_prefixes().contains(it))
    };
    let successor = document.at(&["retirement", "rule"]);
    let successor = successor.filter(|node| !node.as_str().is_some_and(is_built_in));
    let nodes = [document.get("id"), document.get("aliases"), successor];
    let mut names: Vec<_> = nodes.into_iter().flatten().flat_map(|node| node.strings()).collect();
    names.sort_by_key(|(_, span)| std::cmp::Reverse(span.start));
    let mut text = rule.file.source.text().to_owned();
    for (name, span) in names {
        text.replace_range(span, &toml_string(&prefixed(name)));
    }
    let quoted = toml_string(&id);
    let own_id = document.get("id").map_or(format!("id = {quoted}\n"), |_| String::new());
    let mut bytes = format!(
        "# A copy from the shared pack {pack}, which `goldsweep packs update` replaces.\n\
        # To change the rule here, add [rules.{quoted}] to {CONFIG_FILE}.\n{own_id}{text}"
    )
    .into_bytes();

    // That a linter covers the rule is true of the pack's repository, and says nothing of this one.
    let record = rule.retirement.as_ref();
    let is_local = |it: &Successor| it.tool().is_some();
    if let Some(record) = record.filter(|record| is_local(&record.successor)) {
        let status = if rule.status == Status::Retired { record.was } else { rule.status };
        bytes = rule::restate(&bytes, status.name(), None)?;
    }
    let [text, status] = hashes(&Parts::of(&Source::decode(bytes.clone())?)?);
    let aliases = rule.aliases.iter().map(|alias| prefixed(alias)).collect();
    Some(Copied { bytes, aliases, locked: LockedFile { id, text, status } })
}
