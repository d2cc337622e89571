//! An agent's patch on its way to the fake forge on loopback.

use super::{CART, REPAIR, hire, notes, shop};
use crate::forges::{FakeGithub, Hosted};
use crate::publish::is_draft;
use crate::sweep_handover::{publish, shown};

/// It repairs the shop with a new file, and notes each run.
const WITH_HELPER: &str = r#"echo ran >> "$NOTES"
printf 'import { logger } from "./log";\n\nexport const report = (sum: number) => logger.info(sum);\n' > src/report.ts
swap src/cart.ts 'console.log("total", sum)' 'report(sum)'
swap src/cart.ts 'export function total' 'import { report } from "./report";\n\nexport function total'
"#;

fn start(script: &str) -> (FakeGithub, Hosted) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    hire(shop(&forge.person), script, "verify = 'sh check.sh'");
    forge.push();
    (fake, forge)
}

#[test]
fn it_opens_as_a_draft_that_names_its_author_and_stands_while_its_findings_do() {
    let (_fake, forge) = start(WITH_HELPER);
    forge.night(&[]).exits(0);
    let [pull] = &forge.pulls()[..] else { panic!("not one pull request") };
    let body = pull["body"].as_str().unwrap();
    assert!(is_draft(pull) && body.starts_with("**A coding agent wrote this patch"), "{body}");
    assert!(body.contains("passes with the patch"), "{body}");
    let commit = shown(&forge, pull, &["--name-status", "FETCH_HEAD"]);
    assert!(
        commit.contains("A coding agent wrote")
            && commit.ends_with("M\tsrc/cart.ts\nA\tsrc/report.ts"),
        "{commit}"
    );

    let branches = forge.branches();
    forge.quiet_night();
    assert_eq!((forge.branches(), notes(&forge.person).as_str()), (branches, "ran\n"));

    forge.person.write("src/cart.ts", CART.replace("console.log", "report"));
    forge.push();
    forge.night(&[]).exits(0).says("as obsolete");
    assert!(forge.open_pulls().is_empty() && !forge.branches().contains("goldsweep/"));
}

#[test]
fn one_that_was_turned_down_does_not_return() {
    let (_fake, forge) = start(REPAIR);
    forge.night(&[]).exits(0);
    let pull = &forge.pulls()[0];
    forge.close(pull);
    forge.delete_branch(pull["head"]["ref"].as_str().unwrap());
    forge.night(&[]).exits(0);
    assert!(forge.open_pulls().is_empty());
}

#[test]
fn a_refusal_reaches_the_dashboard_and_opens_nothing() {
    let (_fake, forge) = start("true");
    forge.night(&[]).exits(0).says("changed nothing");
    let issues = forge.issues();
    let page = issues[0]["body"].as_str().unwrap();
    assert!(
        forge.pulls().is_empty()
            && page.contains("The agent changed nothing")
            && page.contains("## Tasks"),
        "{page}"
    );
}

#[test]
fn the_run_that_publishes_proves_it_again_and_runs_nothing() {
    let (_fake, forge) = start(WITH_HELPER);
    let clone = forge.fresh_clone();
    let sweep = clone.sweep(&["--run-commands"]);
    let file = format!("../out/{}", sweep["candidates"][0]["patch"].as_str().unwrap());
    let patch = clone.read(&file);
    let edit = "diff --git a/check.sh b/check.sh\n--- a/check.sh\n+++ b/check.sh\n@@ -1 +1 @@\n-! grep -r broken src\n+true\n";
    for (forged, why) in [
        (patch.replace("+  report(sum);", "+  report(sum); // @ts-ignore"), "directive"),
        (patch.replace("logger.info(sum)", "console.log(sum)"), "has a finding"),
        (patch.replace("+  report(sum);", "+  console[\"log\"](sum);"), "alias"),
        (patch.replace("100644", "100755"), "changes a mode"),
        (patch.replace("100644", "120000"), "changes a mode"),
        (patch.replace("b/src/report.ts", "b/.github/workflows/a.yml"), "cannot take"),
        (patch.replace("b/src/report.ts", "b/../report.ts"), "cannot take"),
        (format!("{patch}{edit}"), "check.sh"),
        (String::new(), "changes nothing"),
    ] {
        publish(&forge, clone.write(&file, forged)).exits(0).says("work was refused").says(why);
        assert!(forge.pulls().is_empty() && !forge.branches().contains("goldsweep/"));
    }

    // Another patch that holds has not been verified.
    publish(&forge, clone.write(&file, patch.replace("info(sum)", "info(\"sum\", sum)"))).exits(0);
    assert!(forge.pulls()[0]["body"].as_str().unwrap().contains("No build or test was run"));
    assert_eq!(notes(&forge.person), "ran\n");
}
