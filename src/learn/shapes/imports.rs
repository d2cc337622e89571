//! A module that was swapped for another, or some of whose names are now taken from another.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Form, Proposal, Shape, Site};
use crate::learn::correction::FileChange;
use crate::learn::pair::Pair;
use crate::learn::syntax::imports::Import;
use crate::parse::grammar::{self, Language};
use crate::source::path;

/// With this many files and names that all moved, the module itself is taken to have moved.
const MIN_FOR_WHOLE_MODULE: usize = 3;

/// One import that the fix removed, and the one that took its place.
struct Swap<'a> {
    index: usize,
    pair: &'a Pair,
    old: &'a Import,
    new: &'a Import,
}

impl Swap<'_> {
    /// The code that uses the import needs no change.
    fn is_drop_in(&self) -> bool {
        self.old.local == self.new.local && self.old.item.is_some() == self.new.item.is_some()
    }

    /// The name in the new module, if it is another.
    fn new_item(&self) -> Option<&str> {
        self.new.item_name().filter(|&item| self.is_drop_in() && self.old.item_name() != Some(item))
    }

    fn leaves_module(&self) -> bool {
        self.pair.new.imports.iter().all(|import| import.module != self.old.module)
    }
}

pub(super) fn propose(pairs: &[Pair], changes: &[FileChange]) -> Vec<Proposal> {
    let mut groups: BTreeMap<_, Vec<Swap<'_>>> = BTreeMap::new();
    for swap in pairs.iter().enumerate().flat_map(|(index, pair)| swaps(index, pair)) {
        let language = grammar::name_of(swap.pair.old.language).replace("tsx", "typescript");
        groups.entry((language, tail(&swap.old.module), swap.is_drop_in())).or_default().push(swap);
    }
    groups.values().flat_map(|swaps| propose_group(swaps, changes)).collect()
}

/// A module's name without the dots that depend on where the importing file is.
fn tail(module: &str) -> &str {
    module.trim_start_matches(['.', '/'])
}

fn swaps(index: usize, pair: &Pair) -> Vec<Swap<'_>> {
    let lacks = |side: &[Import], import: &Import| {
        !side
            .iter()
            .any(|other| other.module == import.module && other.item_name() == import.item_name())
    };
    let removed: Vec<_> =
        pair.old.imports.iter().filter(|import| lacks(&pair.new.imports, import)).collect();
    let added: Vec<_> =
        pair.new.imports.iter().filter(|import| lacks(&pair.old.imports, import)).collect();
    // Where a use of the old name became a use of another import, that one took its place.
    let successor = |old: &Import| {
        pair.diff.edits.iter().find_map(|edit| {
            let (before, after) = edit.old.zip(edit.new).filter(|_| !pair.is_in_import(edit))?;
            pair.old.leaves(before).next().filter(|&id| pair.old.text(id) == old.local)?;
            let name = pair.new.text(pair.new.leaves(after).next()?);
            pair.new.imports.iter().find(|new| new.local == name)
        })
    };
    let swap = |old| {
        let old: &Import = old;
        let same_name = added.iter().copied().find(|new| new.local == old.local);
        let swap = Swap { index, pair, old, new: same_name.or_else(|| successor(old))? };
        let is_other = tail(&old.module) != tail(&swap.new.module) && !tail(&old.module).is_empty();
        (is_other && (swap.is_drop_in() || swap.leaves_module())).then_some(swap)
    };
    removed.into_iter().filter_map(swap).collect()
}

fn propose_group(swaps: &[Swap<'_>], changes: &[FileChange]) -> Vec<Proposal> {
    let Some(first) = swaps.first() else { return Vec::new() };
    let (module, language) = (&first.old.module, first.pair.old.language);
    let items: BTreeSet<_> = swaps.iter().filter_map(|swap| swap.old.item_name()).collect();
    let files: BTreeSet<_> = swaps.iter().map(|swap| swap.index).collect();
    let is_whole = swaps.iter().all(|swap| swap.leaves_module() && swap.new_item().is_none())
        && (swaps.iter().any(|swap| swap.old.item.is_none())
            || items.len().min(files.len()) >= MIN_FOR_WHOLE_MODULE
            || is_gone(module, changes));
    let is_relative = module.starts_with('.');
    let name = format!("{}{}", if is_relative { "[./]+" } else { "" }, regex::escape(tail(module)));
    let Some(mut rule) = module_rule(language, &name) else { return Vec::new() };
    let mut names = vec![tail(module).to_owned()];
    let mut shown = module.clone();
    if !is_whole {
        if items.is_empty() {
            return Vec::new();
        }
        let items = Vec::from_iter(items);
        rule = item_rule(language, &name, &items);
        shown = format!("{} from {module}", items.join(", "));
        names.extend(items.iter().map(|&item| item.to_owned()));
    }
    // Only the swap of a module for one with the same names is a lesson by itself.
    let order = if first.is_drop_in() { 0 } else { super::LOCAL_ORDER };
    let shape = Shape::new(Form::Import, rule, shown, names, order);
    let proposal = |swap: &Swap<'_>| {
        let can_replace = is_whole && swap.is_drop_in() && !swap.new.module.starts_with('.');
        let quote = if language == Language::Go { "\"" } else { "" };
        let site = Site {
            pair: swap.index,
            old: swap.old.statement,
            new: Some(swap.new.statement),
            edits: swap.pair.edits_at(swap.old.statement),
            after: Some(match swap.new_item() {
                Some(item) => format!("{item} from {}", swap.new.module),
                None => swap.new.module.clone(),
            }),
            replace: can_replace.then(|| format!("{quote}{}{quote}", swap.new.module)),
            ..Site::default()
        };
        (shape.clone(), site)
    };
    swaps.iter().map(proposal).collect()
}

/// Whether the fix deleted or moved the module's file.
fn is_gone(module: &str, changes: &[FileChange]) -> bool {
    changes.iter().any(|change| {
        let old = change.file.old.as_ref().map(|old| &old.path);
        let has_left = |&path: &&_| change.file.new.as_ref().is_none_or(|new| new.path != *path);
        old.filter(has_left).is_some_and(|file| is_file_of(module, file))
    })
}

/// Matches the module's name in an import, so that a repair replaces only that.
fn module_rule(language: Language, name: &str) -> Option<Value> {
    let whole = format!("^{name}$");
    Some(match language {
        Language::Go => json!({
            "kind": "interpreted_string_literal",
            "regex": format!("^\"{name}\"$"),
            "inside": {"kind": "import_spec"},
        }),
        Language::Python => json!({
            "kind": if name.starts_with('[') { "relative_import" } else { "dotted_name" },
            "regex": whole,
            "any": [
                {"inside": {"kind": "import_from_statement", "field": "module_name"}},
                {"inside": {"kind": "import_statement", "stopBy": "end"}},
            ],
        }),
        Language::Rust => json!({
            "kind": if name.contains("::") { "scoped_identifier" } else { "identifier" },
            "regex": whole,
            "nthChild": 1,
            "inside": {"kind": "use_declaration", "stopBy": "end"},
        }),
        Language::JavaScript | Language::TypeScript | Language::Tsx => json!({
            "kind": "string_fragment",
            "regex": whole,
            "inside": {"inside": {
                "any": [{"kind": "import_statement"}, {"kind": "export_statement"}],
                "field": "source",
            }},
        }),
        _ => return None,
    })
}

/// Matches each of `items` where it is imported from the module.
fn item_rule(language: Language, module: &str, items: &[&str]) -> Value {
    let items: Vec<_> = items.iter().map(|item| regex::escape(item)).collect();
    let (kind, statement) = match language {
        Language::Python => ("import_from_statement", format!(r"^from\s+{module}\s")),
        Language::Rust => ("use_declaration", format!(r"\buse\s+{module}::")),
        _ => ("import_statement", format!(r#"from\s*["']{module}["']"#)),
    };
    json!({
        "kind": "identifier",
        "regex": format!("^({})$", items.join("|")),
        "inside": {"kind": kind, "regex": statement, "stopBy": "end"},
    })
}

/// Whether the file's path spells the module's name.
pub(in crate::learn) fn is_file_of(module: &str, file: &str) -> bool {
    let wanted = tail(module)
        .trim_start_matches("@/")
        .trim_start_matches("crate::")
        .replace("::", "/")
        .replace('.', "/");
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_index = matches!(path::file_name(stem), "__init__" | "index" | "mod");
    path::ends_with(if is_index { path::parent(stem) } else { stem }, &wanted)
}
