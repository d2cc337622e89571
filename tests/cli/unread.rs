//! What a rule could not read is named, where that could hide a match.

use crate::embedded::with_pattern;
use crate::project::{NO_CONSOLE, NONE, Project};

#[test]
fn a_file_that_files_singles_out_and_the_rule_cannot_read_is_named() {
    for (files, expected) in [
        ("'src/**'", &[][..]),
        ("'src'", &[]),
        ("['src/*', '*.test.*']", &[]),
        ("'**/*.{js,mdx}'", &["not-read src/b.mdx"]),
        ("['src/**', 'src/README.md']", &[]),
        ("['src/a.js', 'src/README.md']", &["not-read src/README.md"]),
        ("['*.js', '*.mdx']\nexclude = 'b.mdx'", &[]),
        ("['*.js', 'src/run.prod']", &[]),
    ] {
        let project = Project::new();
        project.rule("r", &format!("files = {files}\n{NO_CONSOLE}"));
        for path in ["a.js", "b.mdx", "README.md", "c.test.snap"] {
            project.write(format!("src/{path}"), "a");
        }
        project.write("src/run.prod", "#!/usr/bin/env node\n");
        assert_eq!(project.check(&[]).exits(0).problems(), expected, "{files}");
    }
}

#[test]
fn a_syntax_error_is_told_only_near_text_that_a_rule_needs() {
    let project = with_pattern("'javascript'", "hit($A)", None);
    for (code, line) in [
        ("hit(1);\nlet = = ;\n", None),
        ("function f() {\n  hit(1);\n  let = = ;\n}\n", None),
        ("let = = ;\nf();\nhit(1 @@ 2);\n", Some(3)),
        ("f(\n  hit(1),\n  a @@ b,\n);\n", Some(3)),
    ] {
        let run = project.write("a.js", code).check(&[]);
        assert_eq!(run.problems().len(), usize::from(line.is_some()), "{code}");
        run.says(&line.map(|line| format!("cannot parse line {line}")).unwrap_or_default());
    }
}

#[test]
fn a_syntax_error_in_the_context_that_a_rule_needs_is_told() {
    let rule = "language = 'js'\nrule = { pattern = 'hit()', inside = { pattern = 'around($$$)', stopBy = 'end' } }";
    let project = Project::with_matcher("m", "syntax", rule);
    project.write("a.js", "around(@@, () => {\n  f();\n  hit();\n");
    assert_eq!(project.check(&[]).problems(), ["syntax-error a.js"]);
}

#[test]
fn a_syntax_error_is_told_to_import_rules_only_near_an_import() {
    let project = Project::with_matcher("m", "imports", "ban_packages = 'pg'");
    project.write("a.js", "import a from 'a';\nlet = = ;\n");
    assert_eq!(project.check(&[]).problems(), NONE);
    project.write("a.js", "import { a @@ } from 'pg';\n");
    assert_eq!(project.check(&[]).problems(), ["syntax-error a.js"]);
}
