//! Each limit is refused by name in 2 GB, and costs only its file.

use super::{BASELINE, LEDGER, PATIENT, SKILL, after, with_rule};
use crate::project::{Project, Run};

fn capped(project: &Project, args: &[&str]) -> Run {
    let cap = if cfg!(target_os = "linux") { "ulimit -v 2097152" } else { ":" };
    Run::of(after(project, cap, args).args(["--threads", "2"]))
}

/// Checks `text` beside a sound file with a finding.
fn check(matcher: &str, path: &str, text: &str) -> Run {
    let project = with_rule();
    project.write("goldsweep.toml", PATIENT).write("sound.js", "console.log(1)").write(path, text);
    if !matcher.is_empty() {
        project.rule("own", &format!("message = 'm'\n{matcher}"));
    }
    let run = capped(&project, &["--format", "json"]);
    assert!(run.findings().contains(&"sound.js:1:1 r".to_owned()));
    run
}

#[track_caller]
fn refused(matcher: &str, path: &str, text: &str, limit: &str) {
    let run = check(matcher, path, text).exits(2).says(limit);
    assert!(run.problems().contains(&format!("over-limit {path}")), "{:?}", run.problems());
}

#[test]
fn data_that_is_too_deep_too_large_or_multiplied_by_aliases() {
    let rule = "[data]\npath = '$.a'\nforbidden = true";
    refused(rule, "a.json", &"[".repeat(20_000), "nesting");
    refused(rule, "a.yml", &"- ".repeat(20_000), "128 levels");
    refused(rule, "a.toml", &format!("a = {}", "[".repeat(20_000)), "recurs");
    for path in ["a.json", "a.yml", "a.toml", ".mcp.json"] {
        refused(rule, path, &"1,".repeat(2_000_001), "2000000 separators");
    }
    refused("", ".mcp.json", &"[".repeat(20_000), "nesting");
    let level = |n: usize| format!("l{n}: &l{n} [*l{0}, *l{0}]\n", n - 1);
    refused(
        rule,
        "a.yml",
        &format!("l0: &l0 a\n{}", (1..40).map(level).collect::<String>()),
        "aliases",
    );
    check(rule, "a.yml", &format!("k: {}\"a\"{}", "{? ".repeat(60), ": 1}".repeat(60))).exits(1);
}

#[test]
fn markdown_and_manifests_that_are_too_dense() {
    let marks = format!("@{}", "[".repeat(1_000_000));
    refused("[markdown]\nheadings = ['A']", "a.md", &marks, "punctuation marks");
    refused("[text]\nregex = '@'\nwithin = 'prose'", "a.md", &marks, "punctuation marks");
    refused("", "AGENTS.md", &marks, "punctuation marks");
    for path in ["requirements.txt", "go.mod"] {
        refused("[dependency]\nban = 'pad'", path, &"a\n".repeat(200_001), "200000 separators");
    }
}

#[test]
fn too_many_findings_allows_or_claims() {
    refused("[text]\nregex = '@'", "a.txt", &"@\n".repeat(100_001), "100000 findings");
    refused("", "a.js", &"// goldsweep: allow r -- why\n".repeat(10_001), "10000 inline allows");
    refused("", "AGENTS.md", &"[a](AGENTS.md)\n\n".repeat(5001), "5000 links");
    refused("", "AGENTS.md", &"`sound.js`\n\n".repeat(5001), "5000 paths");
    refused("", "AGENTS.md", &"a".repeat((8 << 20) + 1), "8388608 bytes of guidance");
}

#[test]
#[ignore = "needs a gigabyte of memory"]
fn a_syntax_tree_that_would_fill_the_memory() {
    for unit in ["[", "a<", "1,"] {
        refused(
            "",
            "a.ts",
            &format!("console.log({})", unit.repeat(8 << 20)),
            "for its syntax tree",
        );
    }
}

#[test]
fn a_page_of_many_scripts_is_not_copied_for_each() {
    let page = format!("<script>f({})</script>\n", " ".repeat(1000)).repeat(2000);
    let run = check("", "a.html", &(page + "<script>console.log(1)</script>")).exits(1);
    assert_eq!(run.findings()[0], "a.html:2001:9 r");
}

#[test]
fn long_repeats_in_guidance_are_read_to_their_end() {
    for (path, head, unit, tail) in [
        ("AGENTS.md", "`", "a/", "a.ts`"),
        ("AGENTS.md", "```sh\n", "cd a && ", "\n```"),
        (SKILL, "---\npaths: \"", "{a,b}", "\"\n---"),
        (SKILL, "---\npaths: \"", "**/", "x\"\n---"),
    ] {
        let text = format!("{head}{}{tail}\n\n[a](gone.md)", unit.repeat(1000));
        check("", path, &text).exits(1).says("`gone.md` leads to no file");
    }
}

#[test]
fn a_text_rule_runs_out_of_time_too() {
    let project = Project::with_matcher("m", "text", "regex = '@'");
    project.write("goldsweep.toml", "limits.seconds_per_file = 0").write("a.txt", "@".repeat(1000));
    assert_eq!(project.check(&[]).exits(2).problems(), ["over-limit a.txt"]);
}

#[test]
fn a_rule_that_is_too_large_does_not_load() {
    for (keys, cause) in [
        (r"regex = '(\w{1000}){1000}'".to_owned(), "size limit"),
        (format!("regex = '{}a{}'", "(".repeat(300), ")".repeat(300)), "nested"),
        (format!("regex = 'a' #{}", " ".repeat(8 << 20)), "the limit is 8388608"),
    ] {
        capped(&Project::with_matcher("m", "text", &keys), &["check"])
            .exits(2)
            .says(cause)
            .says("r.toml");
    }
}

#[test]
fn a_huge_baseline_or_ledger_is_not_read() {
    for (path, command) in [(BASELINE, "check"), (LEDGER, "coach")] {
        let project = with_rule();
        project.write(path, "text ".repeat(2000));
        let file = std::fs::File::options().write(true).open(project.root().join(path)).unwrap();
        file.set_len(3 << 30).unwrap();
        capped(&project, &[command]).exits(2).says("the limit is").says(path);
    }
}

#[test]
fn imports_of_guidance_and_of_tsconfig_may_be_long_and_circular() {
    let project = with_rule();
    project.rule("own", "message = 'm'\n[imports]\nno_cycles = true").write("CLAUDE.md", "@d/0.md");
    for n in 0..200 {
        project.write(format!("d/{n}.md"), format!("@{}.md\n", (n + 1) % 200));
        project
            .write(format!("t{n}.json"), format!("{{\"extends\": \"./t{}.json\"}}", (n + 1) % 200));
    }
    project
        .write("tsconfig.json", "{\"extends\": \"./t0.json\"}")
        .write("d/199.md", "@0.md [a](gone.md)");
    project.write("a.ts", "import './b'; import 'c';").write("b.ts", "import './a';");
    let run = capped(&project, &["--format", "compact"]).exits(1);
    run.says("d/199.md:1:11").says("a.ts:1:1: error[own]");
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_costs_its_file_and_shows_none_of_its_text() {
    let project = with_rule();
    for (folder, mark) in [("bad", "TRIPWIRE"), ("good", "")] {
        project.write(format!("{folder}/a.js"), format!("console.log(1) // {mark}"));
        project.write(format!("{folder}/AGENTS.md"), format!("[a](a.md) {mark}"));
        project.write(format!(".claude/commands/{folder}.md"), format!("[a](a.txt) {mark}"));
    }
    let output = project
        .command()
        .args(["--format", "json"])
        .env("GOLDSWEEP_PANIC_ON", "TRIPWIRE")
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!stderr.contains("TRIPWIRE"), "{stderr}");
    let run = Run { code: output.status.code().unwrap(), stdout, stderr }.exits(2);
    let mut blamed = run.problems();
    blamed.retain(|problem| problem.starts_with("internal-error"));
    let paths = [".claude/commands/bad.md", "bad/AGENTS.md", "bad/a.js"];
    assert_eq!(blamed, paths.map(|path| format!("internal-error {path}")));
    assert_eq!(run.findings().iter().filter(|it| it.contains("good")).count(), 3);
    assert_eq!(project.check(&[]).exits(1).findings().len(), 6);
}
