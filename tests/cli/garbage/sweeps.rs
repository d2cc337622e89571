//! The pack in `sweep`, `report` and `init`.

use serde_json::{Value, json};

use super::{SLUG, change, project};
use crate::project::{NONE, Project};

/// Each candidate as its rule, its action and the files of its findings.
fn outline(sweep: &Value) -> Vec<String> {
    let describe = |candidate: &Value| {
        let paths =
            candidate["findings"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap());
        let (rule, action) = (&candidate["rule"], &candidate["execution_plan"]["action"]);
        format!(
            "{} {} {}",
            rule.as_str().unwrap(),
            action.as_str().unwrap(),
            paths.collect::<Vec<_>>().join(" ")
        )
    };
    let mut all: Vec<_> = sweep["candidates"].as_array().unwrap().iter().map(describe).collect();
    all.sort();
    all
}

fn apply_all(project: &Project, sweep: &Value) {
    let candidates = sweep["candidates"].as_array().unwrap().iter();
    candidates.filter(|it| !it["patch"].is_null()).for_each(|it| project.apply(it));
}

#[test]
fn one_group_of_copies_is_one_candidate_without_any_config() {
    let slug = format!("{SLUG}\nexport const link = slug(\"A\");\n");
    let other = slug.replace("slug", "dashed").replace("toLower", "toUpper");
    let project = project(&[
        ("a.ts", &slug),
        ("b.ts", &other),
        ("c.ts", &slug),
        ("d.ts", &other),
        ("e.ts", &slug),
        ("main.ts", "import \"./a\";\nimport \"./b\";\n"),
    ]);
    project.remove("goldsweep.toml").commit("No config");
    assert_eq!(project.check(&[]).findings(), NONE);
    let sweep = project.sweep(&[]);
    assert_eq!(
        outline(&sweep),
        [
            "garbage/duplicate-helper apply-patch c.ts e.ts",
            "garbage/duplicate-helper apply-patch d.ts"
        ]
    );
    apply_all(&project, &sweep);
    assert_eq!(outline(&project.sweep(&[])), NONE);
    assert_eq!(
        outline(
            &project
                .write("c.ts", &slug)
                .write("goldsweep.toml", "ignore = ['garbage/*']")
                .sweep(&[])
        ),
        NONE
    );
}

#[test]
fn the_patches_of_one_sweep_can_all_be_merged() {
    let project = project(&[
        (
            "lib.ts",
            "import { sep } from \"node:path\";\n\nfunction both() {\n  return sep;\n}\n\nexport const first = () => both();\n\nexport const second = () => both();\n\nexport const third = 3;\n",
        ),
        ("text.ts", &format!("export {SLUG}")),
        (
            "copy.ts",
            &format!("{SLUG}\nexport const link = slug(\"A\");\n\nexport const stale = 1;\n"),
        ),
        (
            "main.ts",
            "import { first, second, third } from \"./lib\";\nimport { link, stale } from \"./copy\";\nimport { slug } from \"./text\";\nrun(first, second, third, link, stale, slug);\n",
        ),
    ]);
    let main = "import { third } from \"./lib\";\nimport { link } from \"./copy\";\nimport { slug } from \"./text\";\nrun(third, link, slug);\n";
    project.write("main.ts", main).commit("Second");
    let sweep = project.sweep(&[]);
    assert_eq!(
        outline(&sweep),
        [
            "garbage/duplicate-helper apply-patch copy.ts",
            "garbage/orphan apply-patch lib.ts lib.ts",
            "garbage/orphan task copy.ts"
        ]
    );
    apply_all(&project, &sweep);
    assert_eq!(project.read("lib.ts"), "export const third = 3;\n");
    project.commit("Merge");
    assert_eq!(outline(&project.sweep(&[])), ["garbage/orphan apply-patch copy.ts"]);
}

#[test]
fn a_patch_is_withheld_whole_if_any_of_its_files_would_show_a_credential() {
    let secret = ["ghp", "R7kQ2mXw9LpT4vBn6ZcY8sDf1GhJ3aUe5NiO"].join("_");
    let used = format!("{SLUG}export const link = slug(\"A\");\n");
    let project = project(&[
        ("a.ts", &format!("export const token = \"{secret}\";\n{used}")),
        ("b.ts", &used),
        ("main.ts", "import \"./a\";\n"),
    ]);
    let sweep = project.sweep(&[]);
    assert_eq!(outline(&sweep), ["garbage/duplicate-helper task b.ts"]);
    let diff = project.run(&["fix", "--review", "--diff"]);
    assert!(!diff.stdout.contains("b.ts"), "{}", diff.stdout);
    for shown in [sweep.to_string(), diff.stdout, diff.stderr, project.check(&[]).stdout] {
        assert!(!shown.contains(&secret));
    }
}

#[cfg(unix)]
#[test]
fn a_patch_that_deletes_a_file_is_verified_formatted_and_published() {
    use crate::forges::{FakeGithub, Hosted};

    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    let files = [
        ("goldsweep.toml", "[sweep]\nformat = 'sed -i.bak s/1/1/ {files}'\nverify = ['true']\n"),
        (
            "lib.ts",
            "import { shared } from \"./shared\";\n\nexport const oldWay = () => shared;\n\nexport const last = 1;\n",
        ),
        ("shared.ts", "export const shared = 1;\n"),
        ("main.ts", "import { oldWay } from \"./lib\";\noldWay();\n"),
    ];
    change(&forge.person, &files).commit("First");
    forge.person.write("main.ts", "import \"./lib\";\n");
    forge.push();
    forge.night(&[]).exits(0);
    let pull = &forge.pulls()[0];
    assert!(pull["body"].as_str().unwrap().contains("passes with the patch"), "{pull}");
    let files =
        crate::sweep_handover::shown(&forge, pull, &["--name-status", "--format=", "FETCH_HEAD"]);
    assert_eq!(files, "M\tlib.ts\nD\tshared.ts");
    forge.quiet_night();
}

#[test]
fn the_report_counts_it_by_package_and_grades_it_only_in_the_gate() {
    let project = project(&[
        ("web/package.json", r#"{"name": "web"}"#),
        ("web/a.ts", SLUG),
        ("web/b.ts", SLUG),
        ("web/c.ts", SLUG),
        ("a.ts", SLUG),
        ("b.ts", SLUG),
    ]);
    let report = || project.run(&["report", "--format", "json", "--no-trend"]).json();
    let counts = |count| json!({"garbage/duplicate-helper": count, "garbage/hand-rolled": 0, "garbage/orphan": 0});
    let expected = json!([{"package": "web/", "findings": counts(2)}, {"package": "(root)", "findings": counts(1)}]);
    assert_eq!((&report()["garbage"], &report()["debt"][0]["findings"]), (&expected, &json!(3)));
    change(&project, &[("goldsweep.toml", "")]);
    assert_eq!((&report()["garbage"], &report()["debt"]), (&expected, &json!([])));
    project.run(&["report"]).says("| `web/` | 2 | 0 | 0 |");
    project.run(&["report", "--write"]).exits(0);
    project.commit("Report");
    let sweep = project.sweep(&[]);
    assert!(
        sweep["candidates"].as_array().unwrap().iter().all(|it| it["category"] != "quality-score")
    );
}

#[test]
fn init_offers_it_where_there_is_code() {
    for (file, is_offered) in [("a.go", true), ("a.md", false)] {
        let project = Project::new();
        project.write(file, "").run(&["init", "--packs"]).exits(0);
        assert_eq!(project.read("goldsweep.toml").contains("\"garbage\""), is_offered);
    }
}
