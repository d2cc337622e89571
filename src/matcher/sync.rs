//! `[sync]`: the values drawn from one place agree with those drawn from others.

use std::collections::BTreeSet;

use super::place::{Drawn, Place};
use super::{Captures, Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::source::RelPath;

/// A message has room for no more.
const MAX_EXPECTED: usize = 20;

struct Agreement {
    from: Place,
    /// Each is compared with `from` on its own.
    to: Vec<Place>,
    /// Whether `to` may hold values that `from` lacks.
    is_subset: bool,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&["from", "to", "relation"])?;
    let from = table.require("from").and_then(Place::read);
    let written = table.get("from").map(|from| from.node.to_json());
    let to = table.require("to").and_then(|field| {
        field.one_or_more(|item| {
            if written == Some(item.node.to_json()) {
                return item
                    .error("this is `from` again, so it always agrees", "Name the other place.");
            }
            Place::read(item)
        })
    });
    let relation =
        table.read("relation", |field| field.choice(&[("equal", false), ("subset", true)]));
    let agreement = Agreement { from: from?, to: to?, is_subset: relation.unwrap_or(false) };
    Some(Matcher::WholeTree(Box::new(agreement)))
}

impl Check for Agreement {
    fn reads(&self, path: &str) -> bool {
        self.to.iter().chain([&self.from]).any(|place| place.reads(path))
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&["VALUE", "OTHER", "EXPECTED"])
    }
}

impl TreeMatcher for Agreement {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let Some(from) = self.from.draw_some(tree_context) else { return Vec::new() };
        let mut hits = Vec::new();
        for place in &self.to {
            let Some(to) = place.draw(tree_context) else { continue };
            let extra = if self.is_subset {
                Vec::new()
            } else {
                strays(&to, &from, &self.from, tree_context)
            };
            // One value, such as a version, that is wrong over there is not also missing there.
            if extra.is_empty() || values(&from).len() > 1 {
                hits.extend(strays(&from, &to, place, tree_context));
            }
            hits.extend(extra);
        }
        hits
    }
}

fn values(drawn: &[Drawn]) -> BTreeSet<&str> {
    drawn.iter().map(|one| one.value.as_str()).collect()
}

/// The values of `these` that are not among `those`, which were drawn from `other`.
fn strays(
    these: &[Drawn],
    those: &[Drawn],
    other: &Place,
    tree_context: &TreeContext<'_>,
) -> Vec<(RelPath, Hit)> {
    let (known, other) = (values(those), other.name());
    let shown: BTreeSet<_> = those.iter().map(|one| one.shown.as_str()).collect();
    let expected = shown.into_iter().take(MAX_EXPECTED).collect::<Vec<_>>().join(", ");
    let is_checked =
        |path: &RelPath| tree_context.files.binary_search_by(|entry| entry.path.cmp(path)).is_ok();
    let strays = these.iter().filter(|one| !known.contains(&*one.value) && is_checked(&one.path));
    let hit = |one: &Drawn| {
        let identity = Identity::Text(format!("{}\0{other}", one.value));
        let hit = Hit { identity, ..Hit::at(one.span.clone()) }.capturing("VALUE", &one.value);
        (one.path.clone(), hit.capturing("OTHER", &other).capturing("EXPECTED", &expected))
    };
    strays.map(hit).collect()
}
