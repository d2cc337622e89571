//! Repairs that span files, put together by hand.

use serde_json::json;

use super::{Repaired, Repairer, patch};
use crate::finding::{Change, Edit, Location, Need, Repair, Safety, TextHash};
use crate::gate::{Gate, NoReview};
use crate::rule::{Definition, RuleSet};
use crate::scan::Options;
use crate::source::Source;
use crate::store::Cache;
use crate::tree::{Entry, Tree};

const COPY: &str = "function slug(a) { return a; }\n";

fn edit(text: &str, old: &str, new: &str) -> Edit {
    let start = text.find(old).unwrap();
    let location = Location::new(&Source::new(text), start..start + old.len());
    Edit { location, text: new.to_owned(), replaces: TextHash::of(old), copied: Vec::new() }
}

fn change(path: &str, edits: Vec<Edit>, deletes: Option<&str>) -> Change {
    Change { path: path.to_owned(), edits, needs: Vec::new(), deletes: deletes.map(TextHash::of) }
}

/// Makes `repair` for the one `slug` in copy.ts. `banned` may not be written anywhere.
fn make(files: &[(&str, &str)], repair: Repair) -> (Repaired, Option<String>) {
    let tree = Tree::default()
        .overlay(files.iter().map(|(path, text)| Entry::in_memory(path, text.as_bytes())));
    let (mut set, cache) = (RuleSet::default(), Cache::off());
    let copy =
        Definition::new("copy", "text", json!({"regex": "function slug"})).with("files", "copy.ts");
    for rule in [copy, Definition::new("ban", "text", json!({"regex": "banned"}))] {
        set.put(rule.compile(&[]).ok().unwrap());
    }
    let (options, today) = (Options::new(&cache), jiff::civil::date(2026, 1, 1));
    let gate = Gate { set: &set, reviewed: None, reviewer: &NoReview, options, today };
    let mut findings = gate.check(&tree).findings;
    findings[0].repair = Some(repair);
    let repaired =
        Repairer { gate, tree: &tree, reload: &|_| None }.repair_all(&findings, |_| true);
    let refusal = repaired.refusal(&findings[0]).map(str::to_owned);
    (repaired, refusal)
}

fn text(repaired: &Repaired, path: &str) -> Option<String> {
    repaired.files[&path.into()].new.clone().map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_copied_helper_gives_way_to_an_import_of_the_kept_one() {
    let helper = "function slug(a) { return trim(a); }\n";
    let copy = format!("import {{ trim }} from \"./trim\";\n\n{helper}export const b = slug(1);\n");
    let files = [
        ("copy.ts", &*copy),
        ("kept.ts", &format!("export {COPY}")),
        ("trim.ts", "export function trim() {}"),
    ];
    let needs = vec![Need::new("slug", "kept.ts", None, "slug")];
    let (repaired, refusal) =
        make(&files, Repair { needs, ..Repair::new(Safety::Safe, vec![edit(&copy, helper, "")]) });
    assert_eq!(refusal, None);
    let expected = "import { slug } from \"./kept\";\n\nexport const b = slug(1);\n";
    assert_eq!(text(&repaired, "copy.ts").unwrap(), expected);
}

#[test]
fn a_file_is_deleted_together_with_the_edits_of_its_importers() {
    let (copy, user) = (format!("export {COPY}"), "import { slug } from \"./copy\";\nslug(1);\n");
    let files = [("copy.ts", &*copy), ("kept.ts", &copy), ("user.ts", user)];
    let repair = |held: &str, new: Option<&str>| {
        let edits = new.map(|new| change("user.ts", vec![edit(user, "\"./copy\"", new)], None));
        let elsewhere =
            [change("copy.ts", Vec::new(), Some(held))].into_iter().chain(edits).collect();
        Repair { elsewhere, ..Repair::new(Safety::Safe, Vec::new()) }
    };
    let (repaired, refusal) = make(&files, repair(&copy, Some("\"./kept\"")));
    assert_eq!(
        (refusal, repaired.linked.concat().len(), text(&repaired, "copy.ts")),
        (None, 2, None)
    );
    assert_eq!(text(&repaired, "user.ts").unwrap(), user.replace("copy", "kept"));
    let patch = String::from_utf8(patch(&repaired.files, "")).unwrap();
    assert!(
        patch.contains(&format!("--- a/copy.ts\n+++ /dev/null\n@@ -1 +0,0 @@\n-{copy}")),
        "{patch}"
    );

    for (held, new, reason) in [
        (&*copy, None, "user.ts still imports copy.ts"),
        (&copy, Some("\"./banned\""), "it would break `ban`"),
        (&copy, Some("\"./kept"), "syntax error"),
        ("other", Some("\"./kept\""), "has changed"),
    ] {
        let (repaired, refusal) = make(&files, repair(held, new));
        assert!(
            repaired.files.is_empty() && refusal.as_ref().unwrap().contains(reason),
            "{refusal:?}"
        );
    }
}
