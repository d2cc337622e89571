//! What `sweep --publish --from` takes from the run that verified, and what it refuses.
#![cfg(unix)]

use serde_json::Value;

use crate::forges::{FakeGithub, Hosted};
use crate::project::{NO_OLD, Project, Run};
use crate::publish::is_draft;
use crate::sweep_format::{TIDY, settings, untidy_rule};

fn start(format: &str, verify: &str) -> (FakeGithub, Hosted) {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    forge.person.rule("no-old", &untidy_rule()).write("goldsweep.toml", settings(format, verify));
    forge.person.write("a.ts", "old(1);\n");
    (fake, forge)
}

pub(crate) fn publish(forge: &Hosted, clone: &Project) -> Run {
    Run::of(&mut forge.command(clone, &["sweep", "--publish", "--from", "../out"]))
}

/// What `git show` with `args` says of the tip of a pull request.
pub(crate) fn shown(forge: &Hosted, pull: &Value, args: &[&str]) -> String {
    forge.person.git(&["fetch", "-q", &forge.remote(), pull["head"]["ref"].as_str().unwrap()]);
    forge.person.git(&[&["show"], args].concat())
}

fn body(pull: &Value) -> &str {
    pull["body"].as_str().unwrap()
}

#[test]
fn the_formatted_patch_is_published_and_a_run_that_cannot_format_leaves_it() {
    let (_fake, forge) = start(TIDY, "! grep -qF '( ' a.ts");
    forge.push();
    forge.night(&[]).exits(0);
    let pull = &forge.pulls()[0];
    assert!(!is_draft(pull), "{}", body(pull));
    assert_eq!(shown(&forge, pull, &["FETCH_HEAD:a.ts"]), "fresh(1);");
    forge.quiet_night();
    let branches = forge.branches();
    Run::of(&mut forge.command(&forge.fresh_clone(), &["sweep", "--publish"])).exits(0);
    assert_eq!((forge.branches(), body(&forge.pulls()[0])), (branches, body(pull)));
}

#[test]
fn a_patch_that_is_more_than_the_formatted_repair_is_refused() {
    let edit = |path: &str| {
        format!(
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-one\n+two\n"
        )
    };
    let replaced = |from: &'static str, to: &'static str| -> Box<dyn Fn(&str) -> String> {
        Box::new(move |patch| patch.replace(from, to))
    };
    let with = |more: String| -> Box<dyn Fn(&str) -> String> {
        Box::new(move |patch| format!("{patch}{more}"))
    };
    let changes = [
        (replaced("fresh(1);", "fresh(1); other();"), "more than layout"),
        (replaced("fresh(1);", "fresh(2);"), "more than layout"),
        (replaced("fresh(1);", "fresh(1); // @ts-nocheck"), "more than layout"),
        (replaced("fresh(1);", "fresh(1); // goldsweep: allow no-old -- x"), "new allow"),
        (replaced("fresh(1);", "fresh(1"), "syntax error"),
        (replaced("fresh(1);", "fresh(1) ;"), "`no-gap` has a finding"),
        (replaced("--- a/", "old mode 100644\nnew mode 100755\n--- a/"), "changes a mode"),
        (replaced("-old(1)", "-old(2)"), "does not apply"),
        (with(edit("other.txt")), "not one of this repair's files"),
        (with(edit(".ci/run")), "not one of this repair's files"),
        (with(edit("link")), "no regular file"),
        (Box::new(|_| String::new()), "not this run's repair"),
    ];
    let (_fake, forge) = start(TIDY, "true");
    forge.person.rule("no-gap", "message = 'm'\nfiles = ['*.ts']\ntext.regex = ' ;'");
    forge.person.write("other.txt", "one\n").write(".ci/run", "one\n").link("link", "other.txt");
    forge.push();
    let clone = forge.fresh_clone();
    let sweep = clone.sweep(&["--run-commands"]);
    let file = format!("../out/{}", sweep["candidates"][0]["patch"].as_str().unwrap());
    let patch = clone.read(&file);
    for (change, why) in changes {
        publish(&forge, clone.write(&file, change(&patch)))
            .exits(0)
            .says("patch was refused")
            .says(why);
        let [pull] = &forge.pulls()[..] else { panic!("not one pull request") };
        assert!(is_draft(pull));
        assert_eq!(shown(&forge, pull, &["FETCH_HEAD:a.ts"]), "fresh( 1 );");
        assert_eq!(shown(&forge, pull, &["--format=", "--name-only", "FETCH_HEAD"]), "a.ts");
    }

    // A list that names a file elsewhere, and a layout that nobody verified.
    let list = clone.read("../out/candidates.json");
    clone.write("../elsewhere.patch", &patch);
    clone.write(
        "../out/candidates.json",
        list.replace(&file["../out/".len()..], "../elsewhere.patch"),
    );
    publish(&forge, &clone).exits(0).says("no file of that run's folder");
    clone
        .write("../out/candidates.json", list)
        .write(&file, patch.replace("fresh(1)", "fresh(1,)"));
    publish(&forge, &clone).exits(0);
    assert!(forge.open_pulls().iter().all(is_draft));
}

#[test]
fn without_a_formatter_only_the_very_same_patch_is_taken() {
    let (_fake, forge) = start("", "");
    forge.person.write("goldsweep.toml", "[sweep]\nverify = 'true'");
    forge.push();
    let clone = forge.fresh_clone();
    let mut sweep = clone.sweep(&["--run-commands"]);
    sweep["candidates"][0]["formatted"] = true.into();
    let file = format!("../out/{}", sweep["candidates"][0]["patch"].as_str().unwrap());
    clone.write(&file, clone.read(&file).replace("( 1 )", "(1)"));
    clone.write("../out/candidates.json", sweep.to_string());
    publish(&forge, &clone).exits(0).says("not this run's repair");
}

#[test]
fn a_draft_for_review_learns_that_it_has_passed() {
    let (_fake, forge) = start("", "");
    forge.person.write("goldsweep.toml", "[sweep]\nverify = 'true'");
    forge.person.rule("no-old", &NO_OLD.replace("\"safe\"", "\"review\""));
    forge.push();
    Run::of(&mut forge.command(&forge.fresh_clone(), &["sweep", "--publish"])).exits(0);
    forge.night(&[]).exits(0);
    let pull = &forge.pulls()[0];
    assert!(is_draft(pull) && body(pull).contains("passes with the patch"), "{}", body(pull));
    forge.quiet_night();
}

#[test]
fn no_formatter_edits_a_ci_file() {
    let (_fake, forge) = start(TIDY, "true");
    forge.person.remove("a.ts").write(".ci/a.ts", "old(1);\n");
    forge.push();
    let clone = forge.fresh_clone();
    let sweep = clone.sweep(&["--run-commands"]);
    let file = format!("../out/{}", sweep["candidates"][0]["patch"].as_str().unwrap());
    let patch = clone.read(&file);
    assert!(patch.contains("+fresh( 1 );"));
    publish(&forge, clone.write(&file, patch.replace("( 1 )", "(1)")))
        .exits(0)
        .says("is policy or CI");
}

#[test]
fn a_formatter_that_changes_more_than_layout_is_named_by_the_run_that_verifies() {
    let (_fake, forge) = start("echo 'more();' >> {files}", "true");
    let run = forge.person.run(&["sweep", "--run-commands"]).exits(0);
    run.says("Publishing will leave the formatter's edits out").says("line 2");
}

#[test]
fn a_verdict_outlives_what_git_converts() {
    let utf16: Vec<_> =
        "\u{feff}old(1);\r\ng();\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (attributes, saved, format) in [
        ("* text eol=crlf", &b"old(1);\r\ng();\r\n"[..], "true"),
        ("*.ts eol=crlf", b"old(1);\r\ng();\r\n", TIDY),
        // This formatter writes LF.
        ("*.ts eol=crlf", b"old(1);\r\ng();\r\n", r"t=$(tr -d '\r' < a.ts); echo $t > a.ts"),
        ("*.ts text eol=crlf working-tree-encoding=UTF-16", &utf16, "true"),
        ("*.ts -text", b"old(1);\r\ng();\r\n", TIDY),
    ] {
        let (_fake, forge) = start(format, "true");
        forge.person.write(".gitattributes", attributes).write("a.ts", saved);
        forge.push();
        let clone = forge.fresh_clone();
        assert!(clone.bytes("a.ts").contains(&b'\r'));
        forge.night(&[]).exits(0);
        let pull = &forge.pulls()[0];
        assert!(!is_draft(pull), "{attributes}: {}", body(pull));
        let stored = shown(&forge, pull, &["FETCH_HEAD:a.ts"]);
        assert_eq!(stored.contains('\r'), attributes.contains("-text"), "{attributes}");
        clone.apply(&clone.sweep(&[])["candidates"][0]);
        clone.check(&[]).exits(0);
    }
}

#[test]
fn a_pull_request_gives_the_advice_and_the_end_of_a_failure_as_text() {
    let token = ["ghp", "Zk3q9XvB7mW2pL8sT4nR6yH1cJ5dF0aGe7Ku"].join("_");
    let (_fake, forge) = start("true", "grep -q old a.ts || { seq 100; cat log.txt; false; }");
    let advice = "[repair]\nguidance = 'Ask @octocat, and pass `options`.'";
    forge.person.rule("no-old", &NO_OLD.replace("[repair]", advice));
    let log =
        format!("```\n<img src=x> <!-- goldsweep {{}} --> @octocat fixes #7\n{token}\nthe end\n");
    forge.person.write("log.txt", log);
    forge.push();
    // The failure is news to a pull request that is open already.
    Run::of(&mut forge.command(&forge.fresh_clone(), &["sweep", "--publish"])).exits(0);
    assert!(body(&forge.pulls()[0]).contains("and pass `options`."));
    let clone = forge.fresh_clone();
    let mut sweep = clone.sweep(&["--run-commands"]);
    let printed = sweep["failures"][0]["output"].as_str().unwrap().to_owned();
    sweep["failures"][0]["output"] =
        format!("{}{token}\n{printed}", "start ".repeat(20_000)).into();
    publish(&forge, clone.write("../out/candidates.json", sweep.to_string())).exits(0);

    let pull = &forge.pulls()[0];
    let (page, _) = body(pull).rsplit_once("<!-- goldsweep ").unwrap();
    assert!(page.len() < 5000 && page.contains("100\n") && page.contains("the end\n"), "{page}");
    for hidden in [&token[4..], "@octocat", "#7", "<!--"] {
        assert!(!page.contains(hidden), "{hidden} in {page}");
    }
    let is_html = |event| {
        matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_))
    };
    assert!(!pulldown_cmark::Parser::new(page).any(is_html), "{page}");
}

#[test]
#[ignore = "needs ruff and rustfmt"]
fn real_formatters_make_pull_requests_that_are_ready() {
    let long = "a_rather_long_name, another_rather_long_name";
    for (language, file, code, format, check) in [
        (
            "python",
            "a.py",
            format!("def f():\n    return old({long})\n"),
            "ruff format --no-cache {files}",
            "ruff format --no-cache --check a.py",
        ),
        (
            "rust",
            "a.rs",
            format!("fn f() {{\n    g(|x| old({long}));\n}}\n"),
            "rustfmt {files}",
            "rustfmt --check a.rs",
        ),
    ] {
        let (_fake, forge) = start(format, check);
        let rule = format!(
            "message = 'm'\nsyntax = {{ language = '{language}', rule.pattern = 'old($$$A)' }}\n\
            repair = {{ safety = 'safe', replace = \"a_name_that_is_far_longer_than_the_old_one_was($$$A, 'x')\" }}"
        );
        forge.person.rule("no-old", &rule).write(file, code);
        forge.push();
        let clone = forge.fresh_clone();
        let mut verify = clone.command();
        // The tests have a home of their own, in which rustup would find no toolchain.
        verify
            .args(["sweep", "--run-commands", "--out", "../out"])
            .envs(std::env::vars_os().filter(|(name, _)| name == "HOME" || name == "RUSTUP_HOME"));
        Run::of(&mut verify).exits(0);
        publish(&forge, &clone).exits(0);
        let pull = &forge.pulls()[0];
        assert!(!is_draft(pull), "{}", body(pull));
        assert!(shown(&forge, pull, &[&format!("FETCH_HEAD:{file}")]).lines().count() > 3);
    }
}
