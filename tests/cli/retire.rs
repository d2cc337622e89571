//! `retire`, the tombstone, and a retirement's standing in a change. The linter here is `git grep`.

use crate::audit::{audit, redundant, text_rule};
use crate::project::{NONE, Project, Run};

pub(crate) const NARROW: &str = "# Why it exists.\nmessage = 'm' # short\nfiles = ['src/**']\n\n\
    [text]\nregex = 'old_call'\n\n[examples]\nbad = ['old_call()']\ngood = ['new_call()']\n";
const FILE: &str = ".goldsweep/rules/narrow.toml";
const TODAY: [&str; 2] = ["--today", "2027-01-02"];
pub(crate) const GREP: &str = r#"
files = ["*.py"]
command = "! git grep --no-index --no-color -n -H -o -f banned.txt -- {files}"
run_in = ["banned.txt"]
packages = "banner"
settings = [{ files = ["banned.txt"] }, { files = ["pyproject.toml"], keys = ["tool.banner"] }]
output.regex = '(?m)^(?<path>[^:\n]+):(?<line>\d+):(?<check>\w+)$'
ci.command = '^banner\b'
"#;
pub(crate) const WORKFLOW: &str =
    "on: [pull_request]\njobs:\n  lint:\n    steps:\n      - run: banner\n";

fn retire(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["retire", "narrow"], &TODAY[..], args].concat())
}

/// The rules that report, in order.
pub(crate) fn reporting(run: &Run) -> Vec<String> {
    run.findings().iter().map(|finding| finding.rsplit(' ').next().unwrap().to_owned()).collect()
}

pub(crate) fn with_rule() -> Project {
    let project = Project::new();
    project.rule("narrow", NARROW).rule("wide", &text_rule("old_", "examples.bad = ['old_name']"));
    project.write("src/a.py", "clean\n");
    project
}

pub(crate) fn with_tool() -> Project {
    let project = Project::new();
    project.rule("narrow", NARROW).write(".goldsweep/owners/banner.toml", GREP);
    project.write("banned.txt", "old_call\n").write(".github/workflows/ci.yml", WORKFLOW);
    project.write("src/a.py", "clean\n").write("src/it's a/b.py", "clean\n");
    project.write("pyproject.toml", "[project]\nname = 'a'\n[tool.banner]\nx = 1\ny = 2\n");
    project.write("uv.lock", "[[package]]\nname = \"banner\"\nversion = \"1.0\"\n");
    project
}

#[test]
fn a_covered_rule_retires_and_keeps_its_comments_and_examples() {
    let project = with_rule();
    retire(&project, &["--dry-run"]).exits(0).says("Would retire `narrow` to `wide`");
    assert_eq!(project.read(FILE), NARROW);
    retire(&project, &[]).exits(0).says("Retired `narrow` to `wide`");
    let saved = project.read(FILE);
    let kept = NARROW.replace("# short\n", "# short\nstatus = \"retired\"\n");
    assert!(
        saved.starts_with(&format!("{kept}\n[retirement]\ndate = 2027-01-02\nrule = \"wide\"\n")),
        "{saved}"
    );
    assert_eq!(reporting(&project.write("src/a.py", "old_call()\n").check(&[])), ["wide"]);
    project.run(&["audit"]).says("narrow retired Retired on 2027-01-02 to `wide`.");
    project.run(&["explain", "narrow"]).says("Retired: on 2027-01-02, to `wide`");
    retire(&project, &[]).exits(0).says("Renewed");
    assert_eq!(project.read(FILE), saved);
    project.run(&["retire", "wide"]).exits(1);
}

#[test]
fn the_file_keeps_its_encoding_and_line_ends() {
    let project = with_rule();
    let windows = format!("\u{feff}{}", NARROW.trim_end().replace('\n', "\r\n"));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    retire(project.write(FILE, &windows), &[]).exits(0);
    let saved = project.read(FILE);
    assert!(
        saved.starts_with('\u{feff}')
            && saved.ends_with("]\r\n")
            && !saved.replace("\r\n", "").contains('\n')
    );
    retire(project.write(FILE, utf16(&windows)), &[]).exits(0);
    assert_eq!(project.bytes(FILE), utf16(&saved));
}

#[test]
fn silence_and_equal_findings_are_refused_and_a_reason_is_taken() {
    let project = with_rule();
    project.rule("wide", &text_rule("old_", "exclude = ['src/gen/']"));
    retire(&project, &[]).exits(1).says("`wide` does not apply to a file such as \"src/gen/");
    project.rule("wide", &text_rule(r"old_call\(\)", "")).write("src/a.py", "old_call()\n");
    retire(&project, &[]).exits(1).says("`wide` is not proved to report \"old_call\"");
    project.rule("wide", &text_rule(r"old_call\(x", "")).write("src/a.py", "old_call(x)\n");
    retire(&project, &[]).exits(1).says("`wide` does not flag bad example 1");
    project.remove(".goldsweep/rules/wide.toml").write("src/a.py", "clean\n");
    retire(&project, &[]).exits(1).says("Finding nothing is no reason");
    retire(&project, &["--obsolete", " "]).exits(2);
    project.run(&["retire", "ai/vague"]).exits(2).says("is built in");
    project.run(&["retire", "narow"]).exits(2).says("Did you mean `narrow`?");
    assert_eq!(project.read(FILE), NARROW);
    retire(&project, &["--obsolete", "The \"old\" API is gone."]).exits(0);
    project.run(&["audit"]).says("as obsolete: The \"old\" API is gone.");
    assert_eq!(project.write("src/a.py", "old_call()\n").check(&[]).findings(), NONE);
}

#[test]
fn baseline_lines_allows_and_exemptions_lie_dormant_until_the_rule_wakes() {
    let project = with_rule();
    project.rule("narrow", &format!("{NARROW}[[exemption]]\nfiles = ['src/c.py']\nreason = 'r'\n"));
    project.write("src/a.py", "old_call()\n").write("src/c.py", "old_call()\n");
    project.write("src/b.py", "old_call()  # goldsweep: allow narrow -- needed\n");
    project.run(&["baseline", "--select", "narrow,wide"]).exits(0);
    let baseline = project.read(".goldsweep/baseline.jsonl");
    retire(&project, &[]).exits(0);
    let stale = ["--select", "narrow,gc/stale-exemption"];
    assert_eq!(project.check(&stale).findings(), NONE);
    project.run(&["baseline", "--prune"]).exits(0);
    assert_eq!(project.read(".goldsweep/baseline.jsonl"), baseline);
    project.remove(".goldsweep/rules/wide.toml").write("src/d.py", "old_call()\n");
    assert_eq!(project.check(&stale).exits(1).findings(), ["src/d.py:1:1 narrow"]);
}

#[test]
fn a_rule_wakes_when_the_owning_rule_weakens_and_only_then() {
    let wide = |regex, keys| text_rule(regex, keys);
    let cases = [
        (wide("old_|older", "rationale = 'r'"), ""),
        (wide("old_name", ""), "is not proved to report"),
        (wide("old_", "severity = 'warning'"), "has a lower severity"),
        (wide("old_", "status = 'trial'"), "is only on trial"),
        (wide("old_", "status = 'retired'"), "has no owner"),
        (wide("old_", "exemption = [{ files = ['a.py'], reason = 'r' }]"), "does not apply"),
        (
            wide("old_", "status = 'retired'\nretirement = { date = 2027-01-01, rule = 'narrow' }"),
            "in turn",
        ),
    ];
    let project = with_rule();
    retire(&project, &[]).exits(0);
    project.write("src/a.py", "old_call()\n");
    for (rule, why) in cases {
        let run = project.rule("wide", &rule).check(&["--select", "narrow,gc/owner-lost"]);
        assert_eq!(reporting(&run).contains(&"narrow".to_owned()), !why.is_empty(), "{rule}");
        assert_eq!(run.stdout.contains("retired on 2027-01-02"), !why.is_empty(), "{rule}");
        run.says(why);
    }
    project
        .remove(".goldsweep/rules/wide.toml")
        .rule("renamed", &wide("old_", "aliases = ['wide']"));
    assert_eq!(reporting(&project.check(&["--select", "narrow"])), NONE);
    project
        .write("goldsweep.toml", "ignore = ['renamed']")
        .check(&[])
        .exits(1)
        .says("is switched off");
}

#[test]
fn a_tool_is_asked_only_under_run_commands_and_in_a_copy() {
    let project = with_tool();
    let marking =
        GREP.replace("\"! git", &format!("\"touch '{}'; ! git", project.outside("ran").display()));
    project.write(".goldsweep/owners/banner.toml", marking).commit("all");
    retire(&project, &[]).exits(1).says("what banner covers: add --run-commands");
    assert_eq!(redundant(&audit(&project, &[])), NONE);
    assert!(!project.outside("ran").exists());
    assert_eq!(redundant(&audit(&project, &["--run-commands"])), ["narrow proved"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.rule("narrow", &format!("{NARROW}[[owner]]\ntool = 'banner'\ncheck = 'old_call'"));
    assert_eq!(redundant(&audit(&project, &[])), ["narrow unknown"]);
    retire(&project, &["--run-commands"])
        .exits(0)
        .says("banner failed 1 bad example by old_call, in 2 places");
}

#[test]
fn a_tool_that_falls_short_is_refused_with_the_place() {
    let refuses =
        |project: &Project, why| drop(retire(project, &["--run-commands"]).exits(1).says(why));
    refuses(
        with_tool()
            .write("src/it's a/banned.txt", "other\n")
            .rule("narrow", &NARROW.replace("src/**", "*.py")),
        "in src/it's a/b.py",
    );
    refuses(with_tool().write("src/notes.md", "text\n"), "does not read src/notes.md");
    refuses(with_tool().write("banned.txt", "_call\n"), "also flags good example 1");
    refuses(
        with_tool().rule("narrow", &NARROW.replace("x = 'old_call'", "x = 'old_(call|send)'")),
        "`old_send()`, which the rule also bans",
    );
    refuses(
        with_tool().rule("narrow", &NARROW.replace("bad = ['old_call()']", "")),
        "no bad example",
    );
    let project = with_tool();
    project
        .rule("narrow", &NARROW.replace("x = 'old_call'", r"x = 'old_\w+'"))
        .write("src/a.py", "\nold_send()\n");
    refuses(&project, "today's finding at src/a.py:2");
    project
        .rule("narrow", &NARROW.replace("old_call()", "old_call(user)"))
        .write("banned.txt", "user\n");
    refuses(&project, "user seems to be about another part");
}

#[test]
fn a_counterexample_refuses_even_a_declared_owner() {
    let project = with_tool();
    project.rule(
        "narrow",
        &NARROW.replace("x = 'old_call'", r"x = 'api\.\w+'").replace("['old_", "['api.old_"),
    );
    project
        .rule("narrow", &(project.read(FILE) + "[[owner]]\ntool = 'banner'\ncheck = 'old_call'"));
    retire(&project, &["--run-commands"]).exits(1).says("also bans code like `api.qqq_qqqq()`");
}

#[test]
fn a_tool_that_cannot_run_and_a_faulty_owner_file_are_named() {
    let project = with_tool();
    project.write(".goldsweep/owners/banner.toml", GREP.replace("! git grep", "no-such-program"));
    retire(&project, &["--run-commands"]).exits(1).says("banner could not be asked");
    project.rule("narrow", &format!("{NARROW}[[owner]]\ntool = 'banner'\ncheck = 'old_call'"));
    retire(&project, &["--run-commands"]).exits(2).says("no-such-program");
    assert_eq!(audit(&project, &["--run-commands"]).exits(2).problems(), ["owner-failed"]);
    project.write(".goldsweep/owners/banner.toml", GREP.replace("run_in", "run_inn"));
    project.run(&["check"]).exits(2).says("banner.toml:4").says("Did you mean `run_in`?");
}

#[test]
fn a_rule_wakes_when_its_tools_settings_version_or_ci_step_change() {
    let workflow = |from, to| WORKFLOW.replace(from, to);
    let cases = [
        (
            "pyproject.toml",
            "[project]\nname = 'b'\n[tool.banner]\ny = 2 # why\nx = 1\n".to_owned(),
            "",
        ),
        ("docs/banned.txt", "other\n".to_owned(), ""),
        (
            ".github/workflows/ci.yml",
            workflow("run: banner\n", "run: banner\n      - run: make\n"),
            "",
        ),
        ("pyproject.toml", "[tool.banner]\nx = 1\n".to_owned(), "in pyproject.toml have changed"),
        (
            "src/it's a/pyproject.toml",
            "[tool.banner]\nx = 1\n".to_owned(),
            "(src/it's a/b.py, src/it's a/pyproject.toml) may be unguarded",
        ),
        (
            "uv.lock",
            "name = \"banner\"\nversion = \"2.0\"\n".to_owned(),
            "from banner 1.0 to banner 2.0",
        ),
        (
            ".github/workflows/ci.yml",
            workflow("banner", "banner || true"),
            "runs banner has changed",
        ),
        (".github/workflows/ci.yml", workflow("banner", "make"), "no longer runs banner"),
    ];
    let project = with_tool();
    retire(&project, &["--run-commands"]).exits(0);
    project.commit("retire");
    for (file, text, why) in cases {
        let run =
            project.write(file, text).write("src/a.py", "old_call()\n").check(&["--since", "HEAD"]);
        let expected: &[&str] = if why.is_empty() { &[] } else { &["gc/owner-lost", "narrow"] };
        assert_eq!(reporting(&run.says(why)), expected, "{file}");
        project.git(&["stash", "-uq"]);
    }
    let wider = project.read(FILE).replace("x = 'old_call'", "x = 'old_'");
    project.write(FILE, wider).check(&[]).says("not the one that was retired");
}

#[test]
fn an_audit_tests_it_again_or_confirms_the_loss_and_retire_renews() {
    let project = with_tool();
    retire(&project, &["--run-commands"]).exits(0);
    audit(&project, &["--run-commands"]).says("This run tested it again.");
    project.write("banned.txt", "old_send\n");
    audit(&project, &["--run-commands"]).says("The loss is confirmed");
    retire(&project, &["--run-commands"]).exits(1).says("was not renewed");
    project.write("banned.txt", "old_send\nold_call\n");
    audit(&project, &["--run-commands"]).says("this run tested it again");
    retire(&project, &["--run-commands"]).exits(0).says("Renewed");
    assert_eq!(project.read(FILE).matches("[retirement").count(), 2);
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn a_retirement_weakens_the_policy_unless_the_run_proves_it() {
    let since =
        |project: &Project, args: &[&str]| project.check(&[&["--since", "HEAD"], args].concat());
    let project = with_rule();
    project.commit("base");
    retire(&project, &[]).exits(0);
    since(&project, &[]).exits(0).says("proved-retirement");
    retire(&project, &["--obsolete", "No longer true."]).exits(0);
    since(&project, &[]).exits(1).says("went from active to retired");
    let claim = "status = 'retired'\nretirement = { date = 2027-01-01, rule = 'narrow' }";
    project.rule("narrow", NARROW).rule("wide", &text_rule("old_", claim));
    since(&project, &[]).exits(1).says("which this run did not prove");

    let project = with_tool();
    project.commit("base");
    retire(&project, &["--run-commands"]).exits(0);
    since(&project, &[]).exits(1).says("Recorded evidence is only text");
    since(&project, &["--accept-policy-change"]).exits(0);
    since(&project, &["--run-commands"]).exits(0).says("proved-retirement");
    project.commit("retire");

    // A renewal is no better than a first record, and the tool must be asked as the base asks it.
    project.write(".goldsweep/owners/banner.toml", GREP.replace("-f banned.txt", "-e old_call"));
    retire(&project, &["--run-commands"]).exits(0);
    since(&project, &["--run-commands"]).exits(1).says("says how the owner is asked");
    project.git(&["stash", "-uq"]);
    project.write("banned.txt", "other\n").write("src/a.py", "old_call()\n");
    project.run(&["baseline"]).exits(0);
    since(&project, &[]).exits(1).says("The baseline accepts 1 more finding of `narrow`");
}
