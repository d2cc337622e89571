use super::RoleKind::{self, BuildOutput, Example, Fixture, Product, Test, Vendored};
use super::file_role::Basis::{self, Attribute, Convention, FileName, FolderName, Manifest};
use super::headers::marks_generated;
use crate::repo::Repo;
use crate::store::Cache;
use crate::tree::{Entry, Kind, Tree};

const PLAIN: Basis = Basis::Default;

fn tree_of(files: &[(&str, &str)]) -> Tree {
    Tree::default()
        .overlay(files.iter().map(|(path, text)| Entry::in_memory(path, text.as_bytes())))
}

#[track_caller]
fn assert_roles(files: &[(&str, &str)], cases: &[(&str, RoleKind, Basis)]) {
    let (tree, cache) = (tree_of(files), Cache::off());
    let repo = Repo::new(&tree, &cache);
    for &(path, kind, basis) in cases {
        let role = if path.ends_with('/') { repo.folder_role(path) } else { repo.role(path) };
        assert_eq!(role.map(|role| (role.kind, role.basis)), Ok((kind, basis)), "{path}");
    }
}

#[test]
fn each_language_names_its_tests_in_its_own_way() {
    assert_roles(
        &[],
        &[
            ("a_test.go", Test, FileName),
            ("test_a.go", Product, PLAIN),
            ("pkg/test_a.py", Test, FileName),
            ("conftest.py", Test, FileName),
            ("models/test.py", Product, PLAIN),
            ("latest.py", Product, PLAIN),
            ("a.test.ts", Test, FileName),
            ("a.spec.jsx", Test, FileName),
            ("spec.ts", Product, PLAIN),
            ("openapi.spec.json", Product, PLAIN),
            ("src/tests.rs", Test, FileName),
            ("CartTest.java", Test, FileName),
            ("a.stories.tsx", Example, FileName),
            ("a.min.js", BuildOutput, FileName),
            ("a.test.ts.snap", Fixture, FileName),
        ],
    );
}

#[test]
fn a_convention_is_sure_and_a_folder_name_is_a_guess() {
    let files =
        ["rs/Cargo.toml", "go/go.mod", "go/vendor/modules.txt", "lib/a/.cargo-checksum.json"];
    assert_roles(
        &files.map(|file| (file, "")),
        &[
            ("rs/tests/a.rs", Test, Convention),
            ("rs/examples/a.rs", Example, Convention),
            ("tests/a.rs", Test, FolderName),
            ("tests/examples/", Test, FolderName),
            ("go/pkg/testdata/a_test.go", Fixture, Convention),
            ("testdata/a.go", Fixture, FolderName),
            ("go/vendor/x/a.go", Vendored, Manifest),
            ("lib/a/src/lib.rs", Vendored, Manifest),
            ("apps/vendor/AGENTS.md", Vendored, FolderName),
            ("services/db-snapshots/", Fixture, FolderName),
            ("tests/fixtures/vendor/a.py", Fixture, Convention),
            ("vendor/x/node_modules/a.js", Vendored, Convention),
            ("src/fixtures.ts", Product, PLAIN),
            ("/", Product, PLAIN),
        ],
    );
}

#[test]
fn a_folder_of_sources_is_no_build_output() {
    assert_roles(
        &[
            ("packages/build/a.ts", ""),
            ("package.json", "{}"),
            ("dist/a.js", ""),
            ("cmd/dist/a.go", ""),
        ],
        &[
            ("packages/build/gone.ts", Product, PLAIN),
            ("cmd/dist/a.go", Product, PLAIN),
            ("build/a.js", BuildOutput, FolderName),
            ("dist/a.js", BuildOutput, FolderName),
        ],
    );
}

#[test]
fn a_declared_package_is_the_projects_own() {
    let named = r#"{"name": "a"}"#;
    assert_roles(
        &[
            (
                "package.json",
                r#"{"workspaces": ["vendor/ours", "fixtures/kit", "**/node_modules/*"]}"#,
            ),
            ("vendor/ours/package.json", named),
            ("vendor/theirs/package.json", named),
            ("node_modules/a/package.json", named),
            ("services/db-snapshots/pyproject.toml", "[project]\nname = 'a'"),
            ("services/db-snapshots/fixtures/a/package.json", named),
            ("fixtures/kit/package.json", named),
            ("fixtures/mono/package.json", r#"{"workspaces": ["*"]}"#),
            ("fixtures/mono/a/package.json", named),
            ("fixtures/broken/package.json", "{"),
            ("fixtures/broken/a/package.json", named),
            ("test/fixture/package.json", named),
        ],
        &[
            ("vendor/ours/src/a.ts", Product, PLAIN),
            ("vendor/theirs/a.ts", Vendored, FolderName),
            ("node_modules/a/a.js", Vendored, Convention),
            ("services/db-snapshots/AGENTS.md", Product, PLAIN),
            ("services/db-snapshots/fixtures/a/", Fixture, FolderName),
            ("fixtures/kit/", Product, PLAIN),
            ("fixtures/mono/a/", Fixture, FolderName),
            ("fixtures/broken/a/", Fixture, FolderName),
            ("test/fixture/", Fixture, Convention),
        ],
    );
}

#[test]
fn manifests_declare_tests() {
    assert_roles(
        &[
            (
                "rs/Cargo.toml",
                "[package]\nname = 'a'\n[[test]]\nname = 'all'\npath = 'suite/all.rs'",
            ),
            (
                "pyproject.toml",
                "[tool.pytest.ini_options]\ntestpaths = ['.', 'checks', 'shop', 'src']",
            ),
            ("test_top.py", ""),
            ("checks/test_a.py", ""),
            ("shop/__init__.py", ""),
            ("shop/test_cart.py", ""),
            ("src/lib/test_a.py", ""),
        ],
        &[
            ("rs/suite/all.rs", Test, Manifest),
            ("rs/src/lib.rs", Product, PLAIN),
            ("checks/support/db.py", Test, Manifest),
            ("shop/cart.py", Product, PLAIN),
            ("src/lib/a.py", Product, PLAIN),
            ("main.py", Product, PLAIN),
        ],
    );
}

#[test]
fn a_broken_manifest_leaves_unknown_only_what_it_decides() {
    let tree = tree_of(&[("package.json", "{"), ("vendor/a/package.json", "{}")]);
    let cache = Cache::off();
    let repo = Repo::new(&tree, &cache);
    assert_eq!(repo.role("vendor/a/a.js").unwrap_err().0.path, Some("package.json".into()));
    assert_eq!(repo.is_fixture_or_vendored("vendor/b.js"), Ok(true));
    assert_eq!(repo.is_product_code("src/a.js"), Ok(true));
}

#[test]
fn attributes_follow_gits_precedence() {
    let top = "# a linguist-vendored\nlib/** linguist-vendored\nlib/own/** linguist-vendored=false\n\
        *.ext foreign\n[attr]foreign -diff linguist-vendored\n/one.js linguist-vendored=true\n\
        bare linguist-vendored\nslash/ linguist-vendored\n*.{a,b} linguist-vendored\n\
        \"caf\\303\\251 x/*\" linguist-vendored\napps/vendor/** -linguist-vendored\n\
        build/** -linguist-generated\n[ linguist-vendored\n";
    let inner =
        "mine.js -linguist-vendored\n/vendor/* !linguist-vendored\nplain.js !linguist-vendored\n";
    assert_roles(
        &[(".gitattributes", top), ("lib/.gitattributes", inner)],
        &[
            ("lib/a/b_test.go", Vendored, Attribute),
            ("lib/a/", Vendored, Attribute),
            ("lib/own/a.js", Product, PLAIN),
            ("lib/deep/mine.js", Product, PLAIN),
            ("lib/plain.js", Product, PLAIN),
            ("lib/vendor/a.js", Vendored, FolderName),
            ("x/lib/a.js", Product, PLAIN),
            ("x/a.ext", Vendored, Attribute),
            ("one.js", Vendored, Attribute),
            ("x/one.js", Product, PLAIN),
            ("bare/a.js", Product, PLAIN),
            ("slash/a.js", Product, PLAIN),
            ("x.a", Product, PLAIN),
            ("café x/a.js", Vendored, Attribute),
            ("apps/vendor/a.py", Product, PLAIN),
            ("apps/vendor/tests/a.py", Test, FolderName),
            ("build/a.js", Product, Attribute),
        ],
    );
}

#[test]
fn only_a_leading_comment_marks_a_file_as_generated() {
    let cases = [
        ("a.go", "// Copyright\n\n// Code generated by stringer; DO NOT EDIT.\n\npackage a", true),
        ("a.go", "package a\n\nconst mark = `\n// Code generated by x. DO NOT EDIT.\n`", false),
        ("a.js", "#!/usr/bin/env node\n/**\n * @generated SignedSource\n */", true),
        ("a.js", "// Skips files that are marked @generated.\n", false),
        ("Cargo.lock", "# This file is automatically @generated by Cargo.\n", true),
        ("a.py", "# Generated by the protocol buffer compiler.  DO NOT EDIT!\n", true),
        ("a.py", "\"\"\"\nThis file was auto-generated.\n\"\"\"\n", true),
        ("a.py", "\"\"\"Reads the ids that are\ngenerated by the server.\"\"\"\n", false),
        ("a.ts", "'use strict';\n/* AUTO-GENERATED FILE */", true),
        ("a.ts", "// Auto-generated ids are kept here.\n", false),
        ("a.cs", "// <auto-generated />\n", true),
        ("a.md", "<!-- Generated from a.yaml -->\n# A", true),
        ("a.md", "# Generated from what?\n", false),
        ("a.c", "/* never closed", false),
    ];
    for (file, text, expected) in cases {
        assert_eq!(marks_generated(file, text), expected, "{text}");
    }
}

#[test]
fn an_attribute_overrules_a_header() {
    let mark = "// @generated\n";
    let attributes = "api/** linguist-generated\nedited.go -linguist-generated\n";
    let files = [(".gitattributes", attributes), ("a.go", mark), ("edited.go", mark), ("b.go", "")];
    let (tree, cache) = (tree_of(&files), Cache::off());
    let repo = Repo::new(&tree, &cache);
    for (file, expected) in
        [("a.go", true), ("edited.go", false), ("api/gone.go", true), ("b.go", false)]
    {
        assert_eq!(repo.is_generated(file), Ok(expected), "{file}");
        assert_eq!(repo.is_product_code(file), Ok(!expected), "{file}");
    }
}

#[test]
fn an_absent_attributes_file_leaves_only_its_own_files_unknown() {
    let tree = tree_of(&[("a/b/.gitattributes", "*.js linguist-vendored")])
        .overlay([Entry::new("a/.gitattributes".into(), Kind::Sparse)]);
    let cache = Cache::off();
    let repo = Repo::new(&tree, &cache);
    assert_eq!(repo.role("a/b/x.py").unwrap_err().0.path, Some("a/.gitattributes".into()));
    assert_eq!(repo.is_fixture_or_vendored("a/b/x.js"), Ok(true));
    assert_eq!(repo.is_fixture_or_vendored("c/x.js"), Ok(false));
}
