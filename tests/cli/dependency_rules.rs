//! `[dependency]`.

use crate::project::{NONE, Project};

fn with_rule(keys: &str) -> Project {
    Project::with_matcher("$PACKAGE $KIND", "dependency", keys)
}

/// The packages of one manifest that a rule flags.
fn flagged(keys: &str, path: &str, text: &str) -> String {
    let run = Project::with_matcher("$PACKAGE", "dependency", keys).write(path, text).check(&[]);
    assert_eq!(run.problems(), NONE);
    run.messages().join(" ")
}

#[test]
fn an_npm_alias_is_the_package_behind_it() {
    let project = with_rule("ban = ['*crypt*', '@x/*']\nexcept = 'libcrypt'");
    let manifest = r#"{"dependencies": {"//": ["note"], "libcrypt": "1", "crypto": "npm:safe@1",
"hash": "npm:bcrypt@^5"},
"peerDependencies": {"y": "npm:@x/y"}}"#;
    let run = project.write("package.json", manifest).check(&[]).exits(1);
    assert_eq!(run.findings(), ["package.json:2:1 r", "package.json:3:22 r"]);
    assert_eq!(run.messages(), ["bcrypt runtime", "@x/y peer"]);
}

#[test]
fn cargo_renames_are_followed_through_the_workspace() {
    let project = Project::new();
    project.rule("r", "message = '$KIND $VERSION'\nfiles = 'a/'\n[dependency]\nban = 'open-ssl'");
    project.write(
        "Cargo.toml",
        "[workspace.dependencies]\ntls = { package = 'open_ssl', version = '2' }",
    );
    let member = "[dependencies]\ntls.workspace = true\nopen_ssl = { package = 'other' }\n\
                  [target.'cfg(unix)'.build-dependencies.x]\npackage = 'Open_SSL'\nversion = '3'";
    let run = project.write("a/Cargo.toml", member).check(&[]);
    assert_eq!(run.findings(), ["a/Cargo.toml:2:1 r", "a/Cargo.toml:4:40 r"]);
    assert_eq!(run.messages(), ["runtime 2", "build 3"]);

    let run = project.remove("Cargo.toml").check(&[]).says("no workspace defines `tls`");
    assert_eq!(run.problems(), ["not-followed a/Cargo.toml"]);
}

#[test]
fn python_names_are_normalised_in_every_table() {
    let text = "[project]\ndependencies = ['Py.Crypto[a] >=1; os_name==\"nt\"', 'pycrypto']\n\
        optional-dependencies.x = ['py_crypto @ https://example.invalid/a.zip']\n\
        [dependency-groups]\na = ['PY--CRYPTO', { include-group = 'b' }]\n\
        [build-system]\nrequires = ['py-crypto (>=1)']\n\
        [tool.poetry.group.x.dependencies]\nPy_Crypto = '^1'";
    let run = with_rule("ban = 'py-crypto'").write("pyproject.toml", text).check(&[]);
    let expected = [
        "Py.Crypto runtime",
        "py_crypto optional",
        "PY--CRYPTO dev",
        "py-crypto build",
        "Py_Crypto dev",
    ];
    assert_eq!(run.messages(), expected);
}

#[test]
fn requirements_files_are_read_as_pip_reads_them() {
    let text = "# a\n--index-url https://example.invalid\n-e .\n./local\n  a==1 \\\r\n --hash=sha256:0\n\
        b # c\n-e git+https://example.invalid/x.git@main#egg=d\nwheels/e_f-1.0-py3-none-any.whl\n";
    let project = with_rule("ban = '*'");
    let run = project.write("requirements/test.txt", text).check(&[]);
    assert_eq!(run.messages(), ["a dev", "b dev", "d dev", "e_f dev"]);
    assert_eq!(run.findings()[0], "requirements/test.txt:5:3 r");
    assert_eq!(run.problems(), NONE);

    project.write("requirements.txt", "-r requirements/test.txt\n-r more.txt\nnot a package\n");
    let run = project.write("more.txt", "g").check(&[]).says("line 3");
    assert_eq!(run.problems(), ["syntax-error requirements.txt", "not-followed requirements.txt"]);
}

#[test]
fn go_modules_include_replacements_but_not_indirect_ones() {
    let text = "module m\nrequire x.io/a v1.0.0\nrequire(\n\t\"x.io/b\" v1.0.0 // indirect\n\
        \t// x.io/c v1.0.0\n\tx.io/d v1.0.0\n)\nexclude x.io/e v1.0.0\n\
        replace (\n\tx.io/a => x.io/fork v2.0.0\n\tx.io/d v1.0.0 => ../d\n\tx.io/f => x.io/g v1.0.0\n)\n";
    assert_eq!(flagged("ban = 'x.io/*'", "go.mod", text), "x.io/a x.io/d x.io/fork");
    assert_eq!(flagged("ban = '*'\nkinds = 'indirect'", "go.mod", text), "x.io/b");
    assert_eq!(flagged("ban = '*'\nsources = 'path'", "go.mod", text), "x.io/d");
}

#[test]
fn pinned_means_what_each_ecosystem_means() {
    let npm = r#"{"dependencies": {"a": "1.2.3", "b": "^1.2.3", "c": "1.2", "d": "workspace:*",
        "e": "npm:x@1.0.0-rc.1", "f": "o/r#main", "g": "github:o/r#0123abc", "h": "1.0.0-a || 2"},
        "peerDependencies": {"i": "^1"}}"#;
    let cargo = "[dependencies]\na = '=1.2.3'\nb = '1.2.3'\nc = { path = 'c' }\n\
        d = { git = 'u', rev = '0123abc' }\ne = { git = 'u', tag = 'v1' }";
    let python = "project.dependencies = ['a==1.2', 'b==1.*', 'c', 'd', 'e>=1,!=2']\n\
        tool.uv.sources.d = { workspace = true }\n\
        [tool.poetry.dependencies]\npython = '^3'\nf = '1.2'\ng = { version = '~1' }";
    assert_eq!(flagged("pinned = true", "package.json", npm), "b c f h");
    assert_eq!(flagged("pinned = true", "Cargo.toml", cargo), "b e");
    assert_eq!(flagged("pinned = true", "pyproject.toml", python), "b c e g");
    assert_eq!(flagged("pinned = false", "Cargo.toml", cargo), "a d");
    assert_eq!(
        flagged("allow = ['a', 'b']\nsources = ['registry', 'path']", "Cargo.toml", cargo),
        "c"
    );
    assert_eq!(flagged("version = '^='\npackages = ['a', 'b']", "Cargo.toml", cargo), "b");
}

#[test]
fn catalogs_are_resolved_and_can_name_the_packages() {
    let manifest = r#"{"dependencies": {"a": "catalog:", "b": "1.0.0", "c": "catalog:old", "d": "npm:a@1.0.0"}}"#;
    let drawn = "packages = { files = 'pnpm-workspace.yaml', path = '$.catalog', keys = true }";
    for (keys, expected) in [
        ("pinned = true".to_owned(), "c runtime"),
        ("ban = ['b', 'c']\nskip_inherited = true".to_owned(), "b runtime"),
        (format!("inherited = true\n{drawn}"), "b runtime"),
    ] {
        let project = with_rule(&keys);
        project.write(
            "pnpm-workspace.yaml",
            "catalog: {a: 1.0.0, b: 1.0.0}\ncatalogs: {old: {c: ^1}}",
        );
        assert_eq!(project.write("p/package.json", manifest).check(&[]).messages(), [expected]);
    }
}

#[test]
fn require_asks_only_manifests_that_list_a_whole_package() {
    let project =
        Project::with_matcher("$PACKAGE", "dependency", "require = 'log'\nwhen = '!@.private'");
    project
        .write("Cargo.toml", "[workspace]")
        .write("a/Cargo.toml", "[package]\n[dependencies]\nlog = '1'")
        .write("b/Cargo.toml", "[package]\n[dependencies]\nlog = { package = 'other' }")
        .write("c/package.json", r#"{"type": "module"}"#)
        .write("d/package.json", r#"{"name": "d", "private": true}"#)
        .write("e/pyproject.toml", "[project]\ndynamic = ['dependencies']");
    assert_eq!(project.check(&[]).findings(), ["b/Cargo.toml:1:1 r"]);
}

#[test]
fn a_broken_manifest_is_never_clean() {
    let run = with_rule("ban = 'a'").write("package.json", "{\"dependencies\": {").check(&[]);
    assert_eq!(run.exits(2).problems(), ["unreadable package.json"]);
}

#[test]
fn rules_that_cannot_work_do_not_load() {
    for (keys, error) in [
        ("ecosystem = 'npm'", "needs one of"),
        ("ban = 'lodash@4'", "not a package name"),
        ("ban = 'a'\npackages = 'b'", "does not go with"),
        ("require = 'a*'", "takes no `*`"),
        ("ban = 'a'\nkinds = 'devs'", "Did you mean `dev`?"),
        ("ban = 'a'\necosystem = 'go'\nwhen = '@.a'", "go.mod is neither"),
    ] {
        with_rule(keys).run(&["check"]).exits(2).says(error);
    }
}

#[test]
fn setup_cfg_and_setup_py_are_read() {
    let project = Project::with_matcher("$PACKAGE $KIND", "dependency", "ban = 'bad*'");
    project.write(
        "a/setup.cfg",
        "[flake8]\ninstall_requires = bad0\n[options]\ninstall_requires =\n  good\n  # bad0\n  \
         bad1>=1; python_version<'4'  # why\n[options.extras_require]\nx = bad2\n",
    );
    project.write(
        "b/setup.py",
        "from setuptools import setup\nBASE = ['bad3==1', 'good']\nBASE.append('bad4')\n\
         setup(name='bad0', install_requires=BASE + ['bad5'], extras_require={'bad0': ['bad6']})\n",
    );
    project.write("app/setup.py", "configure(install_requires=['bad0'])\n");
    let run = project.check(&[]).exits(1);
    let runtime = ["bad3 runtime", "bad4 runtime", "bad5 runtime"];
    let expected = [&["bad1 runtime", "bad2 optional"][..], &runtime, &["bad6 optional"]].concat();
    assert_eq!(run.messages(), expected);
    assert_eq!(run.findings()[0], "a/setup.cfg:7:3 r");
    assert_eq!(run.problems(), NONE);

    project.write("b/setup.py", "import setuptools\nsetuptools.setup(install_requires=read())\n");
    assert_eq!(project.check(&[]).problems(), ["syntax-error b/setup.py"]);
}

#[test]
fn a_setup_file_that_lists_no_dependencies_lacks_none() {
    let project = Project::with_matcher("$PACKAGE", "dependency", "require = 'ruff'");
    project
        .write("setup.cfg", "[flake8]\n")
        .write("setup.py", "import setuptools\nsetuptools.setup()\n");
    project.check(&[]).exits(0);
}
