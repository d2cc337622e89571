//! Inline allows, exemptions and `gc/stale-exemption`.

use crate::project::{NO_CONSOLE, NONE, Project};

fn with_code(code: &str) -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.ts", code);
    project
}

#[test]
fn an_allow_covers_its_own_line_or_the_next_when_it_stands_alone() {
    let project = with_code(
        "console.log(1) // goldsweep: allow r -- demo\n\
         console.log(2)\n\
         /* goldsweep: allow r -- demo */\n\
         console.log(3)\n\
         console.log(4)\n",
    );
    let run = project.check(&[]).exits(1);
    assert_eq!(run.findings(), ["a.ts:2:1 r", "a.ts:5:1 r"]);
    assert_eq!(run.json()["summary"]["suppressed"], 2);
    assert_eq!(project.check(&[]).stdout, run.stdout, "warm");
}

#[test]
fn stacked_allows_and_lists_of_rules_cover_one_line() {
    let project = with_code(
        "// goldsweep: allow r -- a reason\n// that goes on\n// goldsweep: allow s, t -- demo\nconsole.log(x, y)\n",
    );
    project.rule("s", "message = 'm'\n[text]\nregex = 'x,'");
    project.rule("t", "message = 'm'\n[text]\nregex = 'y\\)'");
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
}

#[test]
fn only_a_real_comment_allows() {
    let project = with_code(
        "console.log('// goldsweep: allow r -- demo')\n\
         console.log(2) // write `goldsweep: allow r -- why` to silence it\n",
    );
    assert_eq!(project.check(&[]).findings(), ["a.ts:1:1 r", "a.ts:2:1 r"]);
}

#[test]
fn comments_of_other_kinds_of_file_allow_too() {
    let project = Project::with_matcher("m", "text", "regex = 'bad'");
    let utf16 = "\u{feff}bad = 1  # goldsweep: allow r -- demo\r\n".encode_utf16();
    project
        .write("a.py", utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .write("b.md", "<!-- goldsweep: allow r -- demo -->\n\nbad\n\n`<!-- goldsweep: allow r -- no -->` bad\n")
        .write("c.toml", "# goldsweep: allow r -- demo\nbad = 1\n")
        .write("d.tsx", "<p>\n  {/* goldsweep: allow r -- demo */}\n  bad\n</p>\n")
        .write("e.rs", "/// goldsweep: allow r -- demo\nfn bad() {}\n")
        .write("script", "#!/bin/sh\nbad # goldsweep: allow r -- demo\n");
    assert_eq!(project.check(&["--select", "r,gc/stale-*"]).findings(), ["b.md:5:37 r"]);
}

#[test]
fn allow_file_covers_a_finding_about_the_whole_file() {
    let project = Project::with_matcher("m", "layout", "forbid = '*.py'");
    project.write("a.py", "x = 1\n# goldsweep: allow-file r -- demo\n").write("b.py", "");
    assert_eq!(project.check(&[]).findings(), ["b.py:1:1 r"]);
}

#[test]
fn an_allow_without_a_reason_covers_nothing_and_says_so() {
    for comment in
        ["// goldsweep: allow r", "/* goldsweep: allow r -- */", "// goldsweep: allow r because"]
    {
        let run = with_code(&format!("console.log(1) {comment}\n")).check(&[]).exits(1);
        assert_eq!(run.findings(), ["a.ts:1:1 r", "a.ts:1:19 gc/stale-exemption"]);
        run.says("gives no reason");
    }
}

#[test]
fn an_allow_covers_until_the_end_of_its_last_day() {
    let project = with_code("console.log(1) // goldsweep: allow r until 2030-06-30 -- demo\n");
    assert_eq!(project.check(&["--today", "2030-06-30"]).exits(0).findings(), NONE);
    project.check(&["--today", "2030-07-01"]).exits(1).says("This allow expired on 2030-06-30.");
}

#[test]
fn unused_and_misspelt_allows_are_stale() {
    let project = with_code("// goldsweep: allow r -- demo\nf()\n// goldsweep: allow rr -- demo\n");
    let messages = project.check(&[]).exits(0).messages();
    assert_eq!(
        messages,
        [
            "`r` finds nothing on the line to allow.",
            "There is no rule `rr` to allow. Did you mean `r`?"
        ]
    );
}

#[test]
fn an_allow_is_not_stale_where_its_rule_did_not_fully_run() {
    let project = with_code("// goldsweep: allow r -- demo\nconsole.log(1 +* ) }{\n");
    project.rule("s", "message = 'm'\n[text]\nregex = 'zzz'");
    project.write("b.ts", "// goldsweep: allow r -- demo\nconsole.log(1)\n");
    assert_eq!(project.check(&[]).findings(), NONE);
    assert_eq!(project.check(&["--select", "s,gc/*"]).findings(), NONE);
}

#[test]
fn exemptions_cover_expire_and_go_stale() {
    let project = with_code("console.log(1)\n");
    let exemptions = "[[exemption]]\nfiles = 'a.ts'\nreason = 'demo'\nexpires = 2030-06-30\n\
        [[exemption]]\nfiles = 'cli/'\nreason = 'demo'\n";
    project.rule("r", &format!("{NO_CONSOLE}{exemptions}"));
    let unused = "The exemption for cli/ covers no finding.";
    assert_eq!(project.check(&["--today", "2030-06-30"]).exits(0).messages(), [unused]);
    assert_eq!(project.check(&["--today", "2030-06-30", "a.ts", ".goldsweep"]).messages(), NONE);
    project.check(&["--today", "2030-07-01"]).exits(1).says("for a.ts expired on 2030-06-30");
}

#[test]
fn an_exemption_of_the_config_is_stale_only_if_none_of_its_rules_needs_it() {
    let project = with_code("console.log(1)\n");
    project.rule("r2", "message = 'm'\n[text]\nregex = 'zzz'");
    project
        .write("goldsweep.toml", "[[rules.'{r,r2}'.exemption]]\nfiles = 'a.ts'\nreason = 'demo'\n");
    assert_eq!(project.check(&[]).findings(), NONE);
    assert_eq!(project.check(&["--select", "r2,gc/*"]).findings(), NONE);
    assert_eq!(
        project.write("a.ts", "").check(&[]).findings(),
        ["goldsweep.toml:2:9 gc/stale-exemption"]
    );
}

#[test]
fn the_cache_holds_no_credential_from_an_allow() {
    let token = ["ghp", "Zx81kQp02LmNv73RtYb45WcHd69FgJs1AeUo"].join("_");
    let project = Project::new();
    project.rule("r", NO_CONSOLE);
    for (file, dashes) in [("a.js", "--"), ("b.js", "")] {
        project
            .write(file, format!("// goldsweep: allow r {dashes} token {token}\nconsole.log(1)\n"));
    }
    assert_eq!(project.check(&["--select", "r"]).findings(), ["b.js:2:1 r"]);
    let files = ignore::WalkBuilder::new(project.outside("cache")).standard_filters(false).build();
    let bytes: Vec<_> =
        files.filter_map(|it| std::fs::read(it.unwrap().path()).ok()).flatten().collect();
    let cache = String::from_utf8_lossy(&bytes);
    assert!(cache.contains("token ") && !cache.contains(&token[4..]));
}
