//! Go.

use super::Migration;

const FILES: &[(&str, &str)] = &[
    ("go.mod", "module x.com/m\n\nrequire y.com/go-thing v1.0.0\n"),
    ("internal/log/log.go", "package log\n\nfunc Info(a any) {}\n"),
];
const TO_LOG: Migration<'_> = Migration {
    language: "'go'",
    pattern: "fmt.Println($A)",
    replace: "log.Info($A)",
    import: "{ name = 'Info', from = 'internal/log/log.go' }",
    files: FILES,
};

/// Each row has the imports and the body before, and after or the reason.
#[track_caller]
fn gives(migration: &Migration<'_>, rows: &[[&str; 4]]) {
    let file = |imports: &str, body: &str| match imports {
        "REFUSED" => format!("REFUSED {body}"),
        "" => format!("package a\n\nfunc f() {{ {body} }}\n"),
        _ => format!("package a\n\n{imports}\n\nfunc f() {{ {body} }}\n"),
    };
    for [imports, body, new_imports, new_body] in rows {
        migration.gives("a/a.go", &[(&file(imports, body), &file(new_imports, new_body))]);
    }
}

#[test]
fn the_package_joins_its_group_and_an_unused_one_goes() {
    let (call, new, both) =
        ("fmt.Println(1)", "log.Info(1)", "import (\n\t\"fmt\"\n\n\t\"x.com/m/internal/log\"\n)");
    gives(
        &TO_LOG,
        &[
            ["import \"fmt\"", call, "import \"x.com/m/internal/log\"", new],
            ["import \"fmt\"", "fmt.Println(fmt.Sprint())", both, "log.Info(fmt.Sprint())"],
            [
                "import (\n\t\"fmt\"\n\n\tz \"z.com/z\"\n)",
                call,
                "import (\n\t\"x.com/m/internal/log\"\n\tz \"z.com/z\"\n)",
                new,
            ],
            [
                "import (\n\t\"fmt\"\n\n\tl \"x.com/m/internal/log\"\n)",
                call,
                "import (\n\tl \"x.com/m/internal/log\"\n)",
                "l.Info(1)",
            ],
            [
                "import \"fmt\"",
                "fmt.Println(\"fmt.A\"); fmt := 1; _ = fmt",
                "import \"x.com/m/internal/log\"",
                "log.Info(\"fmt.A\"); fmt := 1; _ = fmt",
            ],
        ],
    );
    gives(
        &Migration { replace: "Info($A)", ..TO_LOG },
        &[["import \"fmt\"", call, "import \"x.com/m/internal/log\"", new]],
    );
    let standard = Migration {
        replace: "errors.New($A)",
        import: "{ name = 'errors', from = 'errors' }",
        ..TO_LOG
    };
    gives(
        &standard,
        &[[
            "import (\n\t\"fmt\"\n\t\"os\"\n)",
            call,
            "import (\n\t\"errors\"\n\t\"os\"\n)",
            "errors.New(1)",
        ]],
    );
    gives(
        &Migration { replace: "println($A)", import: "", ..TO_LOG },
        &[["import (\n\t\"fmt\"\n)", call, "", "println(1)"]],
    );
    let own = (
        "package log\n\nimport \"fmt\"\n\nfunc f() { fmt.Println(1) }\n",
        "package log\n\nfunc f() { Info(1) }\n",
    );
    TO_LOG.gives("internal/log/b.go", &[own]);
}

#[test]
fn an_import_whose_name_is_not_known_is_never_removed() {
    let imports = "import (\n\t\"fmt\"\n\n\t\"y.com/go-thing\"\n)";
    let kept = "import (\n\t\"x.com/m/internal/log\"\n\t\"y.com/go-thing\"\n)";
    gives(&TO_LOG, &[[imports, "fmt.Println(1); other.A()", kept, "log.Info(1); other.A()"]]);
    let last_use = Migration { pattern: "other.A($A)", ..TO_LOG };
    gives(
        &last_use,
        &[[
            "import \"y.com/go-thing\"",
            "other.A(1)",
            "REFUSED",
            "may leave y.com/go-thing unused",
        ]],
    );
}

#[test]
fn cgo_comments_stay_with_their_lines() {
    let old = "package a\n\n// #include <a.h>\nimport \"C\"\n\n//export f\nfunc f() { old(1) }\n";
    let new = old
        .replace("package a\n", "package a\n\nimport \"x.com/m/internal/log\"\n")
        .replace("old(", "log.Info(");
    Migration { pattern: "old($A)", ..TO_LOG }.gives("a/a.go", &[(old, &new)]);
}

#[test]
fn there_is_no_repair_that_the_compiler_would_refuse() {
    let refused = |migration: &Migration<'_>, body, reason| {
        gives(migration, &[["import \"fmt\"", body, "REFUSED", reason]])
    };
    refused(&TO_LOG, "log := 1; fmt.Println(log)", "is taken");
    gives(
        &TO_LOG,
        &[["import (\n\t\"fmt\"\n\t\"log\"\n)", "fmt.Println(log.Ldate)", "REFUSED", "is taken"]],
    );
    for (other, reason) in [
        (("a/b.go", "package a\n\nvar log = 1\n"), "is taken in this package"),
        (("internal/log/b.go", "package log\n\nimport _ \"x.com/m/a\"\n"), "would close a cycle"),
    ] {
        refused(
            &Migration { files: &[FILES, &[other]].concat(), ..TO_LOG },
            "fmt.Println(1)",
            reason,
        );
    }
    let files = [FILES[0], ("b/internal/log/log.go", FILES[1].1)];
    for (import, reason) in [
        ("{ name = 'Info', from = 'b/internal/log' }", "is internal to other code"),
        ("{ name = 'Info', from = 'z.com/log' }", "go.mod does not require z.com/log"),
    ] {
        refused(&Migration { import, files: &files, ..TO_LOG }, "fmt.Println(1)", reason);
    }
}
