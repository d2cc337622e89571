use super::Runner;
use super::toolchain::Toolchain;
use crate::repo::{Repo, Unknown};
use crate::store::Cache;
use crate::tree::{Entry, Kind, Tree};

fn tree(files: &[(&str, &str)]) -> Tree {
    Tree::default()
        .overlay(files.iter().map(|(path, text)| Entry::in_memory(path, text.as_bytes())))
}

fn described(unknown: Unknown) -> String {
    format!("{}: {}", unknown.0.path.unwrap(), unknown.0.message)
}

#[test]
fn a_manifest_that_is_there_and_says_nothing_is_unknown() {
    let cases = [
        (Entry::in_memory("package.json", b"{\n,,}"), "JSON is invalid at line 2"),
        (Entry::in_memory("Cargo.toml", b"\n\n[package"), "TOML is invalid at line 3"),
        (Entry::in_memory("Makefile", b"\0\0\x01\x02\0\xff\0"), "it is not text"),
        (Entry::new("go.mod".into(), Kind::Sparse), "sparse checkout"),
        (Entry::new("justfile".into(), Kind::Link("../justfile".into())), "leaves the repository"),
    ];
    for (entry, cause) in cases {
        let (path, tree, cache) =
            (entry.path.clone(), Tree::default().overlay([entry]), Cache::off());
        let repo = Repo::new(&tree, &cache);
        let said = described(repo.manifest(&path).err().unwrap());
        assert!(said.starts_with(&*path) && said.contains(cause), "{said}");
        assert!(repo.manifest(&format!("absent/{path}")).unwrap().is_none());
    }
}

#[test]
fn includes_add_their_commands() {
    let cases = [
        ("include a.mk a.mk # c", vec!["a", "b"], false),
        ("-include made.mk\nc:", vec!["c"], true),
        ("include $(RULES)", vec![], true),
        ("include ../../outside.mk", vec![], true),
    ];
    for (text, names, is_open) in cases {
        let files = [
            ("x/Makefile", text),
            ("x/a.mk", "include b.mk\na:"),
            ("x/b.mk", "include a.mk Makefile\nb:"),
        ];
        let (tree, cache) = (tree(&files), Cache::off());
        let file = Repo::new(&tree, &cache).manifest_in("x", Runner::Make).unwrap().unwrap();
        assert_eq!(
            (Vec::from_iter(file.commands.names()), file.commands.is_open),
            (names, is_open),
            "{text}"
        );
    }
}

#[test]
fn a_workspace_has_the_members_that_it_lists() {
    let cargo = "[workspace]\nmembers = ['c/*', 'x/kept']\nexclude = ['c/old', 'x']";
    let cases: &[(&str, &str, &[&str], &[&str])] = &[
        (
            "w/package.json",
            r#"{"workspaces": ["p/*", "!p/b"]}"#,
            &["w/p/a"],
            &["w/p/b", "w/p/a/a", "w", "p/a", "wp/a"],
        ),
        ("w/pnpm-workspace.yaml", "packages: ['./p/**/']", &["w/p/a", "w/p/a/b"], &["w/q"]),
        ("w/Cargo.toml", cargo, &["w/c/a", "w/x/kept"], &["w/c/old", "w/x/a"]),
        ("w/pyproject.toml", "tool.uv.workspace.members = ['p']", &["w/p"], &["w/p/a", "w/a/p"]),
        ("w/go.work", "use (\n.\n./a\n)", &["w", "w/a"], &["w/b"]),
    ];
    for &(file, text, members, others) in cases {
        // The broken manifests are elsewhere, so they are not read.
        let tree = tree(&[(file, text), ("package.json", "{"), ("w/p/a/package.json", "{")]);
        let layout = Repo::new(&tree, &Cache::off()).layout("w").unwrap();
        let listed =
            members.iter().chain(others).copied().filter(|folder| layout.has_member(folder));
        assert_eq!(Vec::from_iter(listed), members, "{file}");
        assert!(!layout.is_package);
    }
}

#[test]
fn a_layout_has_the_declared_tests_or_says_why_not() {
    let tree = tree(&[
        ("a/Cargo.toml", "package.name = 'a'\n[[test]]\npath = './checks/all.rs'"),
        ("a/pyproject.toml", "tool.pytest.ini_options.testpaths = ['qa']"),
        ("b/package.json", r#"{"workspaces": ["["]}"#),
    ]);
    let cache = Cache::off();
    let repo = Repo::new(&tree, &cache);
    let layout = repo.layout("a").unwrap();
    assert!(layout.is_package);
    assert_eq!(layout.test_paths, ["a/checks/all.rs", "a/qa"]);
    assert!(described(repo.layout("b").err().unwrap()).contains("no valid glob"));
    assert_eq!(["a", "b", ""].map(|folder| repo.is_package_root(folder)), [true, true, false]);
}

#[test]
fn pinned_versions() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "uv.lock",
            "name = \"lint\"\nversion = \"1.2\"\nname = \"other\"\nversion = \"3\"",
            &["lint 1.2"],
        ),
        ("requirements-dev.txt", "lint==1.2\nlint-a==3\nmylint==4", &["lint 1.2", "lint-a 3"]),
        ("a/package.json", r#"{"devDependencies": {"lint": "^9.1"}}"#, &["lint ^9.1"]),
        ("package-lock.json", r#""node_modules/lint": { "version": "9.1.0""#, &["lint 9.1.0"]),
        ("pnpm-lock.yaml", "  lint@9.1.0:", &["lint 9.1.0"]),
        ("yarn.lock", "lint@^9:\n  version \"9.1.0\"", &["lint 9.1.0"]),
        (".tool-versions", "lint 1.2", &["lint 1.2"]),
        ("notes.txt", "lint==1.2", &[]),
    ];
    for &(file, text, expected) in cases {
        let pins = Repo::new(&tree(&[(file, text)]), &Cache::off()).pins("lint(?:-a)?");
        assert_eq!(
            Vec::from_iter(pins.into_iter().flat_map(|pins| pins.unwrap().versions)),
            expected,
            "{file}"
        );
    }
    let sparse = Tree::default().overlay([Entry::new("uv.lock".into(), Kind::Sparse)]);
    assert!(Repo::new(&sparse, &Cache::off()).pins("lint")[0].is_err());
}

#[test]
fn a_rival_tool_needs_every_manifest_that_could_speak_for_the_named_one() {
    let cases = [
        (("a/package.json", "{}"), "npm", Ok(Some("pnpm"))),
        (("a/package.json", "{}"), "pnpm", Ok(None)),
        (("a/package.json", r#"{"packageManager":"npm@10"}"#), "npm", Ok(None)),
        (("a/package.json", "{"), "npm", Err(())),
        (("a/package.json", "{"), "pnpm", Ok(None)),
        (("a/package.json", "{"), "poetry", Ok(Some("uv"))),
        (("b/package.json", "{"), "npm", Ok(Some("pnpm"))),
        (("package.json", r#"{"scripts": {"test": "vitest"}}"#), "jest", Ok(Some("vitest"))),
    ];
    for (file, tool, expected) in cases {
        let (tree, cache) = (tree(&[file, ("pnpm-lock.yaml", ""), ("uv.lock", "")]), Cache::off());
        let rival = Toolchain::of(&Repo::new(&tree, &cache)).rival_of(tool, "a");
        assert_eq!(rival.map(|rival| Some(rival?.0)).map_err(drop), expected, "{file:?} {tool}");
    }
}
