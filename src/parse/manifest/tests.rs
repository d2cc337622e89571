use super::{Manifest, ManifestFormat};

fn read(file: &str, text: &str) -> Manifest {
    ManifestFormat::of(file).unwrap().parse(file, text).unwrap()
}

#[test]
fn a_file_has_a_format_by_its_name() {
    let cases = [
        ("a/package.json", Some((Some("npm"), "JSON"))),
        ("pnpm-workspace.yaml", Some((None, "YAML"))),
        ("Cargo.toml", Some((Some("cargo"), "TOML"))),
        ("requirements/dev.txt", Some((Some("python"), "text"))),
        ("go.mod", Some((Some("go"), "text"))),
        ("go.work", Some((None, "text"))),
        ("tools/GNUmakefile", Some((None, "text"))),
        ("package.json.bak", None),
        ("package.json/notes.txt", None),
    ];
    for (file, expected) in cases {
        let found = ManifestFormat::of(file)
            .map(|format| (format.dependency_ecosystem().map(<&str>::from), format.title()));
        assert_eq!(found, expected, "{file}");
    }
}

#[test]
fn names_and_members() {
    let cases: &[(&str, &str, Option<&str>, &[&str])] = &[
        ("package.json", r#"{"name": "@a/b", "workspaces": ["p/*"]}"#, Some("@a/b"), &["p/*"]),
        ("package.json", r#"{"workspaces": {"packages": ["a", "!b"]}}"#, None, &["a", "!b"]),
        ("package.json", r#"{"name": 1, "workspaces": true}"#, None, &[]),
        ("package.json", "", None, &[]),
        ("pnpm-workspace.yaml", "packages: ['apps/**']", None, &["apps/**"]),
        ("lerna.json", r#"{"packages": ["libs/*"]}"#, None, &["libs/*"]),
        ("Cargo.toml", "package.name = 'a'", Some("a"), &[]),
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['x/y', 'c/*']\nexclude = ['x']",
            None,
            &["c/*", "!x/**", "x/y"],
        ),
        ("pyproject.toml", "project.name = 'a'\ntool.poetry.name = 'b'", Some("a"), &[]),
        ("pyproject.toml", "tool.poetry.name = 'b'", Some("b"), &[]),
        (
            "pyproject.toml",
            "[tool.uv.workspace]\nmembers = ['p/*']\nexclude = ['p/q']",
            None,
            &["p/*", "!p/q"],
        ),
        ("go.mod", "// module a\nmodule \"x.io/b\" // c", Some("x.io/b"), &[]),
        ("go.mod", "module (\n\tx.io/b\n)", Some("x.io/b"), &[]),
        ("go.work", "go 1.22\nuse ./a\nuse (\n\t./b // c\n)", None, &["./a", "./b"]),
    ];
    for &(file, text, name, members) in cases {
        let manifest = read(file, text);
        assert_eq!(manifest.name.as_deref(), name, "{text}");
        assert_eq!(manifest.members, members, "{text}");
    }
}

#[test]
fn dependencies() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "package.json",
            r#"{"dependencies": {"//": "", "a": "1.2.3"}}"#,
            &["a runtime registry 1.2.3 pinned"],
        ),
        (
            "package.json",
            r#"{"devDependencies": {"a": "npm:@s/b@^2"}}"#,
            &["@s/b dev registry ^2 as a"],
        ),
        ("package.json", r#"{"peerDependencies": {"a": "o/r#main"}}"#, &["a peer git o/r#main"]),
        (
            "package.json",
            r#"{"dependencies": {"a": "link:../a"}}"#,
            &["a runtime path link:../a pinned in ../a"],
        ),
        ("Cargo.toml", "dependencies.a = '1.2.3'", &["a runtime registry 1.2.3"]),
        (
            "Cargo.toml",
            "target.x.build-dependencies.a = { package = 'b', path = 'c' }",
            &["b build path  pinned as a in c"],
        ),
        (
            "Cargo.toml",
            "workspace.dependencies.a = '=1.0.0'",
            &["a workspace registry =1.0.0 pinned"],
        ),
        ("pyproject.toml", "dependency-groups.x = ['a[b]==1; c']", &["a dev registry ==1 pinned"]),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\npython = '3'\na = '^1'",
            &["a runtime registry ^1"],
        ),
        ("dev-requirements.txt", "-r b.txt\na>=1 # c", &["a dev registry >=1"]),
        (
            "go.mod",
            "require x.io/a v1.0.0 // indirect",
            &["x.io/a indirect registry v1.0.0 pinned"],
        ),
    ];
    for &(file, text, expected) in cases {
        let describe = |dependency: &super::Dependency| {
            let supply = &dependency.supply;
            let (purpose, origin) = (<&str>::from(dependency.purpose), <&str>::from(supply.origin));
            let mut words = format!("{} {purpose} {origin} {}", dependency.name, supply.version);
            words.extend(supply.is_pinned.then_some(" pinned"));
            words.extend(supply.is_alias.then(|| format!(" as {}", dependency.key)));
            words.extend(supply.folder.as_ref().map(|folder| format!(" in {folder}")));
            words
        };
        assert_eq!(Vec::from_iter(read(file, text).dependencies.iter().map(describe)), expected);
    }
}

#[test]
fn a_member_inherits_from_the_catalog_that_it_names() {
    let workspace =
        read("pnpm-workspace.yaml", "catalog: {a: ^1}\ncatalogs: {old: {a: 'npm:b@0.9'}}");
    let cases = [
        ("catalog:", Some("a ^1")),
        ("catalog:default", Some("a ^1")),
        ("catalog:old", Some("b 0.9")),
        ("catalog:new", None),
        ("^2", None),
    ];
    for (specifier, expected) in cases {
        let member =
            read("package.json", &format!(r#"{{"dependencies": {{"a": "{specifier}"}}}}"#));
        let found = workspace.inherited(&member.dependencies[0]);
        let found = found.map(|found| format!("{} {}", found.name, found.supply.version));
        assert_eq!(found.as_deref(), expected, "{specifier}");
    }
}

#[test]
fn declared_commands() {
    // Each row gives the names, and whether more can be run than the text shows.
    let cases: &[(&str, &str, &[&str], bool)] = &[
        ("package.json", r#"{"scripts": {"a:b": "x"}, "bin": {"c": "y"}}"#, &["a:b", "c"], false),
        ("Cargo.toml", "package.name = 'a'", &["a"], false),
        (
            "pyproject.toml",
            "project.scripts.a = 'x'\ntool.pdm.scripts.b.cmd = 'y'",
            &["a", "b"],
            false,
        ),
        ("Makefile", "A := b:c\n# d: e\na b: \\\n c\n\techo f: g\nh:: i", &["a", "b", "h"], false),
        ("Makefile", "URL = http://a\n%.o: %.c", &[], false),
        ("Makefile", "$(ALL): a", &["$(ALL)"], true),
        ("Makefile", "$(eval $(call rule,a))", &[], true),
        ("Makefile", ".DEFAULT:", &[".DEFAULT"], true),
        (
            "justfile",
            "x := 'a'\n[doc('b: c')]\n@d e *f:\n  g: h\nalias i := d\nmod? j",
            &["d", "i", "j"],
            false,
        ),
        ("justfile", "set fallback\na:", &["a"], true),
    ];
    for &(file, text, names, is_open) in cases {
        let commands = read(file, text).commands;
        assert_eq!(
            (Vec::from_iter(commands.names()), commands.is_open),
            (names.to_vec(), is_open),
            "{text}"
        );
    }
    let commands = read("Makefile", "test-%:").commands;
    assert_eq!((commands.declares("test-a"), commands.declares("lint-a")), (true, false));
}

#[test]
fn what_a_recipe_runs() {
    let cases: &[(&str, &str, &[&str], &[&str])] = &[
        (
            "Makefile",
            "a: b c # d\n\t@x \\\n y\n\n# e\n\t-z\nb:\n\tw",
            &["b", "c"],
            &["@x   y", "-z"],
        ),
        ("Makefile", "a: b\nc:\n\tx\na: ; y", &["b"], &["y"]),
        (
            "Makefile",
            "T ?= $(BIN)/t\nN = b c\na: $(N)\n\t${T} $(U)\n\t$(MAKE) d",
            &["b", "c"],
            &["t $(U)", "make d"],
        ),
        ("Makefile", "a:\n\tx\nifdef B\n\ty\nendif", &[], &["x"]),
        ("justfile", "b a:\n  x\na p='q': b\n  y\n\n  z", &["b"], &["y", "z"]),
        ("justfile", "alias a := b\nb:\n  x", &["b"], &[]),
    ];
    for &(file, text, needs, lines) in cases {
        let commands = read(file, text).commands;
        let recipe = commands.recipe("a").unwrap();
        assert_eq!(recipe.needs, needs, "{text}");
        assert_eq!(recipe.lines, lines, "{text}");
        assert_eq!(commands.recipe("absent"), None);
    }
    let commands = read("package.json", r#"{"scripts": {"a": "x y"}, "bin": {"b": "z"}}"#).commands;
    assert_eq!((commands.script("a"), commands.script("b")), (Some("x y"), None));
}

#[test]
fn a_manifest_comes_back_from_the_cache_as_it_went_in() {
    let text =
        r#"{"name": "a", "n": [1, -2, 0.5, 1e300, null], "dependencies": {"b": "catalog:"}}"#;
    let manifest = read("package.json", text);
    let recalled: Manifest =
        postcard::from_bytes(&postcard::to_stdvec(&manifest).unwrap()).unwrap();
    assert_eq!(format!("{recalled:?}"), format!("{manifest:?}"));
}
