//! `garbage/hand-rolled`.

use super::{SLUG, assert_repairs, check, flagged, project};
use crate::project::{NONE, Project};

const RULE: &str = "hand-rolled";

/// `lib/slug.ts` has `helper`, with two users, and `path` has `code` in a function.
fn with(helper: &str, path: &str, code: &str) -> Project {
    let user = "import { slug } from \"./slug\";\nexport const own = slug(\"A\");\n";
    let file = format!("export function link(tag: Tag) {{\n  log({code});\n}}\n");
    project(&[
        ("lib/slug.ts", &format!("export {helper}")),
        ("lib/a.ts", user),
        ("lib/b.ts", user),
        (path, &file),
    ])
}

#[test]
fn the_call_is_put_in_with_its_import() {
    let project = with(
        SLUG,
        "lib/tag.ts",
        "tag.name\n    .trim()\n    .toLowerCase()\n    .replace(/ +/g, '-')",
    );
    assert_eq!(
        check(&project, RULE).messages(),
        ["This spells out `slug` of lib/slug.ts:1. Call that."]
    );
    assert_repairs(
        &project,
        RULE,
        &[(
            "lib/tag.ts",
            "import { slug } from \"./slug\";\n\nexport function link(tag: Tag) {\n  log(slug(tag.name));\n}\n",
        )],
    );
}

#[test]
fn it_is_put_in_in_python_go_and_rust() {
    let project = project(&[
        ("app/__init__.py", ""),
        (
            "app/text.py",
            "import re\n\n\ndef slug(name: str) -> str:\n    return re.sub(\" +\", \"-\", name).lower()\n",
        ),
        ("app/one.py", "from app.text import slug\n\nA = slug(\"A\")\n"),
        ("app/two.py", "from app.text import slug\n\nB = slug(\"B\")\n"),
        (
            "app/tag.py",
            "import re\n\n\ndef link(tag):\n    return \"/\" + re.sub(\" +\", \"-\", tag).lower()\n",
        ),
        ("go.mod", "module example.com/m\n"),
        (
            "text/text.go",
            "package text\n\nimport \"strings\"\n\nfunc Slug(s string) string {\n\treturn strings.ReplaceAll(strings.ToLower(s), \" \", \"-\")\n}\n",
        ),
        ("web/a.go", "package web\n\nimport \"example.com/m/text\"\n\nvar A = text.Slug(\"A\")\n"),
        ("web/b.go", "package web\n\nimport \"example.com/m/text\"\n\nvar B = text.Slug(\"B\")\n"),
        (
            "web/c.go",
            "package web\n\nimport \"strings\"\n\nfunc link(tag string) {\n\tlog(strings.ReplaceAll(strings.ToLower(tag), \" \", \"-\"))\n}\n",
        ),
        ("Cargo.toml", "[package]\nname = \"m\"\n"),
        ("src/lib.rs", "mod a;\nmod b;\nmod c;\nmod text;\n"),
        (
            "src/text.rs",
            "pub fn slug(name: &str) -> String {\n    name.trim().to_lowercase().replace(' ', \"-\")\n}\n",
        ),
        ("src/a.rs", "use crate::text::slug;\n\nfn a() {\n    slug(\"A\");\n}\n"),
        ("src/b.rs", "fn b() {\n    crate::text::slug(\"B\");\n}\n"),
        (
            "src/c.rs",
            "fn link(tag: Tag) {\n    log(tag.name.trim().to_lowercase().replace(' ', \"-\"));\n}\n",
        ),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[
            (
                "app/tag.py",
                "from app.text import slug\n\n\ndef link(tag):\n    return \"/\" + slug(tag)\n",
            ),
            (
                "web/c.go",
                "package web\n\nimport \"example.com/m/text\"\n\nfunc link(tag string) {\n\tlog(text.Slug(tag))\n}\n",
            ),
            (
                "src/c.rs",
                "use crate::text::slug;\n\nfn link(tag: Tag) {\n    log(slug(&tag.name));\n}\n",
            ),
        ],
    );
}

#[test]
fn only_what_the_call_would_do_just_so_is_a_match() {
    let helper = |parameter: &str, body: &str| {
        format!("function slug({parameter}) {{\n  return {body};\n}}\n")
    };
    let twice = helper("name: string", "name.startsWith(\"/\") ? name : join(\"/\", name)");
    let spelt = "tag.name.trim().toLowerCase().replace(/ +/g, \"-\")";
    assert_eq!(
        flagged(&check(
            &with(&twice, "lib/c.ts", "tag.id.startsWith(\"/\") ? tag.id : join(\"/\", tag.id)"),
            RULE
        )),
        ["lib/c.ts"]
    );
    for (helper, path, code) in [
        (&*twice, "lib/c.ts", "next().startsWith(\"/\") ? next() : join(\"/\", next())"),
        (&twice, "lib/c.ts", "tag.id.startsWith(\"/\") ? tag.id : join(\"/\", tag.name)"),
        (&twice, "lib/c.ts", "(join) => tag.id.startsWith(\"/\") ? tag.id : join(\"/\", tag.id)"),
        (SLUG, "lib/c.ts", &spelt.replace('-', "_")),
        (SLUG, "lib/c.test.ts", spelt),
        (SLUG, "elsewhere/c.ts", spelt),
        (&SLUG.replace("string", "Title"), "lib/c.ts", spelt),
        (&helper("name: string", "name.trim()"), "lib/c.ts", "tag.name.trim()"),
    ] {
        assert_eq!(check(&with(helper, path, code), RULE).findings(), NONE, "{path}: {code}");
    }
}

#[test]
fn a_helper_with_one_user_is_no_pattern() {
    let project = with(SLUG, "lib/c.ts", "tag.name.trim().toLowerCase().replace(/ +/g, \"-\")");
    assert_eq!(check(project.remove("lib/b.ts"), RULE).findings(), NONE);
}

#[test]
fn a_stray_or_built_user_does_not_widen_a_helpers_reach() {
    let project = with(SLUG, "web/c.ts", "tag.name.trim().toLowerCase().replace(/ +/g, \"-\")");
    let user = "import { slug } from \"../lib/slug\";\nexport const own = slug(\"A\");\n";
    project.write("package.json", "{}");
    assert_eq!(check(project.write("dist/a.js", user), RULE).findings(), NONE);
    assert_eq!(flagged(&check(project.write("web/a.ts", user), RULE)), ["web/c.ts"]);
    assert_eq!(check(project.write("lib/d.ts", user), RULE).findings(), NONE);
}
