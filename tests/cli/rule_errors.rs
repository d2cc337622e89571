//! A rule that cannot work is an error that names its place and its fix.

use crate::project::{NO_CONSOLE, Project};

#[track_caller]
fn assert_refused(rule: &str, place: &str, words: &[&str]) {
    let project = Project::plain();
    let run =
        project.rule("r", rule).run(&[]).exits(2).says(&format!(".goldsweep/rules/r.toml:{place}"));
    assert_eq!(words.iter().fold(run, |run, text| run.says(text)).stdout, "");
}

/// The rule object is on line 4.
fn syntax(language: &str, rest: &str) -> String {
    format!("message = 'm'\n[syntax]\nlanguage = '{language}'\n{rest}")
}

#[test]
fn an_unknown_key_is_refused_at_every_depth() {
    assert_refused(&format!("severty = 'note'{NO_CONSOLE}"), "1:1", &["Did you mean `severity`?"]);
    assert_refused(
        &format!("{NO_CONSOLE}[repair]\nreplce = 'x'"),
        "7:1",
        &["Did you mean `replace`?"],
    );
    assert_refused(
        &format!("{NO_CONSOLE}[[exemption]]\nfiles = 'a'\nreason = 'r'\nexpire = 2030-01-01"),
        "9:1",
        &["`expires`"],
    );
    let nested = "rule = { kind = 'call', not = { inside = { kind = 'block', stop_by = 'end' } } }";
    assert_refused(&syntax("python", nested), "4:60", &["Did you mean `stopBy`?"]);
}

#[test]
fn names_that_the_grammar_lacks_are_refused() {
    assert_refused(&syntax("pyton", "rule.kind = 'call'"), "3:12", &["Did you mean `python`?"]);
    assert_refused(&syntax("toml", "rule.kind = 'pair'"), "3:12", &["no grammar for `toml`"]);
    assert_refused(&syntax("go", "rule.kind = 'call_expresion'"), "4:13", &["`call_expression`"]);
    assert_refused(
        &syntax("python", "rule.kind = 'expression'"),
        "4:13",
        &["family of node kinds"],
    );
    let field = "rule = { kind = 'call', has = { field = 'functon', kind = 'identifier' } }";
    assert_refused(&syntax("python", field), "4:41", &["Did you mean `function`?"]);
    assert_refused(&syntax("python", "query = '(cal) @match'"), "4:", &["cal"]);
    assert_refused(
        &syntax("python", "query = '((call) @c (#lua-match? @c \"a\"))'"),
        "4:",
        &["lua-match?"],
    );
}

#[test]
fn a_capture_that_nothing_binds_is_refused() {
    assert_refused(&NO_CONSOLE.replace("logger.", "$ARG."), "2:11", &["Did you mean `ARGS`?"]);
    assert_refused(
        &format!("{NO_CONSOLE}[repair]\nreplace = 'f($X)'"),
        "7:11",
        &["does not capture"],
    );
    assert_refused(
        &syntax("js", "rule.pattern = 'f($A)'\nconstraints.B.regex = 'x'"),
        "5:13",
        &["no pattern captures `$B`"],
    );
}

#[test]
fn a_matcher_that_finds_nothing_or_everything_is_refused() {
    assert_refused(&syntax("js", "rule.regex = 'x'"), "4:", &["does not say which nodes"]);
    assert_refused(
        &syntax("js", "rule = { kind = 'string', pattern = 'f()' }"),
        "4:8",
        &["no node can match"],
    );
    assert_refused(&syntax("js", "rule.pattern = 'if ('"), "4:16", &["does not parse"]);
    assert_refused(&syntax("js", "rule.matches = 'none'"), "4:16", &["there is no util"]);
    assert_refused("message = 'm'\n[text]\nregex = 'a*'", "3:9", &["matches everywhere"]);
    assert_refused("message = 'm'\n[text]\nregex = \"\\bx\"", "3:9", &["backspace"]);
    assert_refused("message = 'm'\n[text]\nregex = 'a(?!b)'", "3:9", &["`unless`"]);
    assert_refused(&format!("files = []{NO_CONSOLE}"), "1:9", &["empty list"]);
}

#[test]
fn a_rule_has_a_message_and_exactly_one_matcher() {
    assert_refused("[text]\nregex = 'a'", "1:1", &["needs `message`"]);
    assert_refused("message = 'm'", "1:1", &["needs one of: text, syntax"]);
    assert_refused(&format!("{NO_CONSOLE}[text]\nregex = 'a'"), "6:2", &["cannot stand together"]);
}

#[test]
fn a_newer_format_is_refused() {
    assert_refused("version = 2\nnew_key = 1", "1:11", &["format version 2", "Upgrade goldsweep."]);
    Project::plain()
        .write("goldsweep.toml", "version = 2")
        .run(&[])
        .exits(2)
        .says("Upgrade goldsweep.");
}

#[test]
fn all_errors_come_in_one_run() {
    let project = Project::plain();
    project.write("goldsweep.toml", "exlude = []").rule("a", "message = ");
    project.rule("b", "message = 'm'\nseverity = 'fatal'\n[text]\nregex = '('");
    project.rule("c", NO_CONSOLE).rule("d/c", NO_CONSOLE);
    let run = project.run(&[]).exits(2).says("5 errors").says("already taken by .goldsweep/rules/");
    run.says("`exclude`").says("invalid TOML").says("`fatal`").says("invalid regex");
}

#[test]
fn a_name_that_matches_no_rule_is_refused() {
    let project = Project::plain();
    project.rule("no-console", NO_CONSOLE);
    project.run(&["--select", "no-consol"]).exits(2).says("Did you mean `no-console`?");
    project.run(&["--select", "team/*"]).exits(2).says("`team/*` matches no rule");
    for config in
        ["select = ['x']", "ignore = ['x']", "[rules.x]", "packs = ['x']", "rule_dirs = ['x']"]
    {
        project.write("goldsweep.toml", config).run(&[]).exits(2).says("goldsweep.toml:1:");
    }
}

#[test]
fn an_ast_grep_rule_in_the_rule_folder_is_not_passed_over() {
    let project = Project::new();
    project.write(".goldsweep/rules/notes.yml", "a: 1\n").run(&[]).exits(0);
    project.write(".goldsweep/rules/a.yml", "id: a\nlanguage: python\nrule:\n  pattern: f()\n");
    project.run(&[]).exits(2).says("goldsweep import");
}

#[test]
fn a_name_that_is_unknown_says_where_to_look() {
    let project = Project::new();
    project
        .write(".goldsweep/drafts/d.toml", "")
        .run(&["test", "d"])
        .exits(2)
        .says("--rules .goldsweep/drafts");
    project.run(&["feedback", "list", "f-1"]).exits(2).says("no event `f-1`");
}
