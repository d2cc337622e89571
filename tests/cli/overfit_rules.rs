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

/// Each repository of a file of cases, with its title.
fn cases(name: &str) -> Vec<(String, Project)> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/overfit").join(name);
    let build = |case: &str| {
        let (project, mut parts) = (Project::new(), case.split("\n--- "));
        let title = parts.next().unwrap().to_owned();
        for part in parts {
            let (head, text) = part.split_once('\n').unwrap_or((part, ""));
            match head.strip_prefix("commit ") {
                Some(subject) => _ = project.commit(subject),
                None => {
                    _ = project.write(if head == "rule" { RULE } else { head }, format!("{text}\n"))
                }
            }
        }
        (title, project)
    };
    std::fs::read_to_string(file).unwrap().split("\n### ").skip(1).map(build).collect()
}

#[test]
fn each_kind_of_overfitting_is_a_warning_that_names_it() {
    let wrong = cases("overfitted.txt").into_iter().filter_map(|(title, project)| {
        let run = check(&project);
        let finding = serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap_or_default();
        let finding = &finding["findings"][0];
        let said = format!("{} {}", finding["message"], finding["evidence"]).replace('\\', "");
        let is_right =
            finding["severity"] == "warning" && said.contains(title.split_once(": ").unwrap().1);
        (!is_right).then(|| format!("{title}: {said} {}", run.stderr))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), NONE);
}

#[test]
fn what_is_the_point_of_a_rule_is_left_alone() {
    let wrong = cases("sound.txt").into_iter().flat_map(|(title, project)| {
        project.run(&["test"]).exits(0);
        check(&project).messages().into_iter().map(move |message| format!("{title}: {message}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), NONE);
}

#[test]
fn a_shallow_clone_ties_no_rule_to_a_commit() {
    let project = shop(&syntax("floor($A)"));
    project.write("src/cart/checkout.ts", "floor(1);\n").commit("Start");
    let rule = format!("files = ['src/cart/checkout.ts']\n{}", project.read(RULE));
    project
        .remove(RULE)
        .write("src/cart/checkout.ts", "cents(1);\n")
        .rule("s", &rule)
        .commit("Fix");
    check(&project).says("the commit that it was written for");
    project.write(".git/shallow", project.git(&["rev-parse", "HEAD"]) + "\n");
    assert_eq!(project.check(&["--select", "gc/overfit", "--no-cache"]).findings(), NONE);
}

#[test]
fn no_repair_is_offered_that_would_spread_the_one_statements_replacement() {
    let rest = "[repair]\nreplace = 'order.cents'\n";
    let run = check(&shop(&(syntax("round(orderTotal, 2)") + rest))).says("catches 1 of 3");
    assert!(run.json()["findings"][0]["repair"].is_null());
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
        let run = check(&project)
            .says("catches 1 of 3 instances")
            .says("passes its examples, and finds 2 more");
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

#[test]
fn a_word_that_the_fix_kept_is_a_guess_unless_the_fix_went_further() {
    for (other, severity) in [("", "note"), ("track('logout');\n", "warning")] {
        let project = Project::new();
        let before = format!("track('signup');\n{other}");
        project.write("a.ts", &before).commit("Start");
        project.write("a.ts", before.replace("track(", "track(consent, "));
        let rule =
            syntax("track(\"signup\")").replace("'track(\"signup\")'", "\"track('signup')\"");
        project.rule("r", &format!("message = 'Ask first.'\n{rule}")).commit("Fix");
        assert_eq!(check(&project).json()["findings"][0]["severity"], severity);
    }
}

#[test]
fn a_verdict_points_at_its_finding_and_does_not_repeat_it() {
    let run = shop(&syntax("round(orderTotal, 2)")).run(&["audit", "r"]).says("See the finding at");
    assert_eq!(run.stdout.matches("is tied to").count(), 1);
}

#[test]
fn one_guess_about_a_fix_is_a_note_and_two_are_a_warning() {
    for (pattern, before, after, severity) in [
        ("$A == index", "a == index", "g(a)", "note"),
        ("form.on(\"save\")", "form.on(\"save\")", "form.once(\"save\")", "warning"),
    ] {
        let (project, code) =
            (Project::new(), |it| format!("function f(form, index) {{\n{it};\n}}\n"));
        project.write("a.ts", code(before)).commit("Start");
        project.write("a.ts", code(after));
        project.rule("r", &format!("message = 'It leaks.'\n{}", syntax(pattern))).commit("Fix");
        assert_eq!(check(&project).json()["findings"][0]["severity"], severity, "{pattern}");
    }
}
