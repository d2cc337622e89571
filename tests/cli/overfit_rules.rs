//! `gc/overfit` on rule files.

use std::path::Path;

use crate::project::{NONE, Project, Run};

const RULE: &str = ".goldsweep/rules/r.toml";

fn shop(rule: &str) -> Project {
    let project = Project::new();
    project.write(
        "src/cart/checkout.ts",
        "function pay(orderTotal) {\n  return round(orderTotal, 2);\n}\n",
    );
    project
        .write("src/cart/basket.ts", "round(price, 2);\n")
        .write("src/tax/vat.ts", "round(rate, 2);\n");
    project.rule("r", &format!("message = 'Money is whole cents.'\n{rule}"));
    project
}

fn syntax(pattern: &str) -> String {
    format!("[syntax]\nlanguage = 'typescript'\nrule = {{ pattern = '{pattern}' }}\n")
}

fn check(project: &Project) -> Run {
    project.check(&["--select", "gc/overfit"])
}

#[test]
fn a_copied_statement_is_shown_by_experiment_and_generalised_by_its_repair() {
    let text = "[text]\nregex = 'round\\(orderTotal, 2\\)'\n".to_owned();
    for matcher in [syntax("round(orderTotal, 2)"), text] {
        let rest = "[repair]\nreplace = 'cents(orderTotal)'\n[examples]\nbad = ['round(orderTotal, 2)']\ngood = ['round(x)']\n";
        let project = shop(&format!("{matcher}{rest}"));
        let run =
            check(&project).says("catches 1 of 3 instances").says("misses its own bad examples");
        assert_eq!(run.json()["findings"][0]["severity"], "warning");
        project.run(&["fix", "--review", "--select", "gc/overfit"]).exits(0);
        assert_eq!(check(&project).findings(), NONE);
        project.run(&["test"]).exits(0);
        project.run(&["fix", "--review"]).exits(0);
        assert_eq!(project.read("src/tax/vat.ts"), "cents(rate);\n");
    }
}

#[test]
fn a_name_that_a_good_example_depends_on_is_the_point_of_the_rule() {
    let project =
        shop(&(syntax("round(orderTotal, 2)") + "[examples]\ngood = ['round(ratio, 2)']\n"));
    assert_eq!(check(&project).findings(), NONE);
}

#[test]
fn a_scope_drawn_round_one_file_is_widened() {
    let project = shop(&format!("files = ['src/cart/checkout.ts']\n{}", syntax("round($A, 2)")));
    project.check(&[]).says("catches 1 of 3 instances");
    project.run(&["fix", "--review", "--select", "gc/overfit"]).exits(0);
    assert!(project.read(RULE).contains("files = [\"src/**\"]"));
}

#[test]
fn a_narrow_folder_with_siblings_outside_is_for_the_audit_unless_the_rule_explains_it() {
    let project = shop(&format!("files = ['src/cart/**']\n{}", syntax("round($A, 2)")));
    assert!(!project.check(&[]).stdout.contains("gc/overfit"));
    project.run(&["audit"]).says("catches 2 of 3 instances");
    project.write(RULE, project.read(RULE).replace("Money", "In the cart, money"));
    assert_eq!(check(&project).findings(), NONE);
}

#[test]
fn tickets_dates_and_homes_are_flagged_in_scopes_and_never_in_provenance() {
    for line in [
        "files = ['src/PAY-310/**']",
        "exclude = ['**/*issue_4417*']",
        "exclude = ['logs/2026-03-04/']",
        "exclude = ['/Users/priya/shop/**']",
        "exclude = ['src/cart/rounding_hotfix.ts']",
    ] {
        assert_eq!(
            check(&shop(&format!("{line}\n{}", syntax("round($A, 2)")))).findings().len(),
            1,
            "{line}"
        );
    }
    let project =
        shop(&format!("provenance = ['PAY-310', '2026-03-04']\n{}", syntax("round($A, 2)")));
    assert_eq!(check(&project).findings(), NONE);
}

#[test]
fn the_author_can_say_once_that_the_path_is_the_point() {
    let allow = "# goldsweep: allow gc/overfit -- only this file talks to the bank";
    let project =
        shop(&format!("{allow}\nfiles = ['src/cart/checkout.ts']\n{}", syntax("round($A, 2)")));
    assert_eq!(project.check(&[]).findings(), ["src/cart/checkout.ts:2:10 r"]);
}

#[test]
fn no_cookbook_or_built_in_rule_is_flagged() {
    let (project, home) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for folder in ["docs/cookbook", "rules/packs"] {
        let files = ignore::Walk::new(home.join(folder)).map(|entry| entry.unwrap().into_path());
        for file in
            files.filter(|file| file.extension().is_some_and(|extension| extension == "toml"))
        {
            let text = std::fs::read_to_string(&file).unwrap().replacen(
                "id = \"",
                "id = \"copy/",
                usize::from(folder == "rules/packs"),
            );
            project
                .write(Path::new(".goldsweep/rules").join(file.strip_prefix(home).unwrap()), text);
        }
    }
    assert_eq!(check(&project).exits(0).messages(), NONE);
}

#[test]
fn a_context_and_a_boundary_are_no_incident() {
    let context = "[syntax]\nlanguage = 'go'\nrule.pattern = { context = 'func f() { os.Exit($A) }', selector = 'call_expression' }";
    let boundary = format!("files = ['src/cart/**']\n{}", syntax("db.commit()"));
    for rule in [context, &boundary] {
        assert_eq!(check(shop(rule).write("src/infra/a.ts", "db.commit();\n")).messages(), NONE);
    }
}
