//! Rust.

use super::Migration;

const FILES: &[(&str, &str)] = &[
    (
        "Cargo.toml",
        "[package]\nname = \"m\"\nedition = \"2021\"\n[dependencies]\nlog = \"1\"\n[dev-dependencies]\ninsta = \"1\"\n",
    ),
    ("src/lib.rs", "mod a;\npub mod util;\n"),
    (
        "src/util.rs",
        "mod deep;\nmod hidden;\npub use deep::far;\npub fn fresh() {}\nfn private() {}\npub struct Thing;\n",
    ),
    ("src/util/deep.rs", "pub fn far() {}\n"),
    ("src/util/hidden.rs", "pub fn fresh() {}\n"),
];
const TO_FRESH: Migration<'_> = Migration {
    language: "'rust'",
    pattern: "old($A)",
    replace: "fresh($A)",
    import: "{ name = 'fresh', from = 'src/util.rs' }",
    files: FILES,
};

/// Each row has what stands above a function with the call, before, and after or the reason.
#[track_caller]
fn gives(migration: &Migration<'_>, path: &str, rows: &[(&str, &str)]) {
    for (old, new) in rows {
        let body = format!("fn f() {{ {}; }}\n", migration.replace.replace("$A", "1"));
        let new = if new.starts_with("REFUSED") { new.to_string() } else { format!("{new}{body}") };
        migration.gives(path, &[(&format!("{old}fn f() {{ old(1); }}\n"), &new)]);
    }
}

#[test]
fn the_name_joins_a_use_that_is_always_there() {
    gives(
        &TO_FRESH,
        "src/a.rs",
        &[
            (
                "//! Doc.\n#![allow(unused)]\n\n/// Of f.\n",
                "//! Doc.\n#![allow(unused)]\n\nuse crate::util::fresh;\n\n/// Of f.\n",
            ),
            ("use std::fs;\n\n", "use std::fs;\n\nuse crate::util::fresh;\n\n"),
            ("use crate::util::Thing;\n", "use crate::util::{fresh, Thing};\n"),
            ("use super::util::far;\n", "use super::util::{far, fresh};\n"),
            (
                "use crate::{b::c, util::far};\n",
                "use crate::{\n    b::c,\n    util::{far, fresh},\n};\n",
            ),
            (
                "#[cfg(unix)]\nuse crate::util::far;\n",
                "#[cfg(unix)]\nuse crate::util::far;\nuse crate::util::fresh;\n",
            ),
            (
                "pub use crate::util::far;\n",
                "use crate::util::fresh;\n\npub use crate::util::far;\n",
            ),
            ("use crate::util::*;\n", "use crate::util::*;\n"),
            ("#[cfg(unix)]\nuse crate::util::fresh;\n", "REFUSED only under a `cfg`"),
            ("fn fresh() {}\n", "REFUSED the name `fresh` is taken"),
        ],
    );
    let module = Migration { replace: "util::fresh($A)", ..TO_FRESH };
    gives(
        &module,
        "src/a.rs",
        &[("use crate::b;\nuse crate::c::d;\n", "use crate::c::d;\nuse crate::{b, util};\n")],
    );
    gives(&TO_FRESH, "tests/t.rs", &[("", "use m::util::fresh;\n\n")]);
}

#[test]
fn code_that_not_every_build_has_gets_its_own_import() {
    let tests =
        "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn f() { old(1); }\n}\n";
    TO_FRESH.gives(
        "src/a.rs",
        &[
            (
                tests,
                &tests
                    .replace("*;\n", "*;\n    use crate::util::fresh;\n")
                    .replace("old(", "fresh("),
            ),
            (
                &format!("fn g() {{ old(1); }}\n{tests}"),
                &format!("use crate::util::fresh;\n\nfn g() {{ old(1); }}\n{tests}")
                    .replace("old(", "fresh("),
            ),
            (
                "#[cfg(unix)]\nfn f() {\n    old(1);\n}\n",
                "#[cfg(unix)]\nfn f() {\n    use crate::util::fresh;\n\n    fresh(1);\n}\n",
            ),
        ],
    );
}

#[test]
fn the_path_is_one_that_the_file_may_name() {
    for (replace, import, expected) in [
        ("far($A)", "{ name = 'far', from = 'src/util/deep.rs' }", "use crate::util::far;\n\n"),
        ("util::fresh($A)", "{ name = 'fresh', from = 'crate::util' }", "use crate::util;\n\n"),
        ("env::var($A)", "{ name = 'var', from = 'std::env' }", "use std::env;\n\n"),
        ("info!($A)", "{ name = 'info!', from = 'log' }", "use log::info;\n\n"),
        ("log::info!($A)", "{ name = 'info', from = 'log' }", ""),
        (
            "fresh($A)",
            "{ name = 'fresh', from = 'src/util/hidden.rs' }",
            "REFUSED is not visible from here",
        ),
        (
            "private($A)",
            "{ name = 'private', from = 'src/util.rs' }",
            "REFUSED is not visible from here",
        ),
        ("fresh($A)", "{ name = 'fresh', from = 'other' }", "REFUSED does not declare `other`"),
        ("fresh($A)", "{ name = 'fresh', from = 'insta' }", "REFUSED for every build"),
    ] {
        gives(&Migration { replace, import, ..TO_FRESH }, "src/a.rs", &[("", expected)]);
    }
}

#[test]
fn an_unused_use_goes_unless_it_may_be_a_trait_or_a_submodule_takes_it() {
    let plain = Migration { replace: "drop($A)", import: "", ..TO_FRESH };
    gives(
        &plain,
        "src/a.rs",
        &[
            ("use x::old;\n\n", ""),
            ("use x::{self, old};\n", "use x;\n"),
            ("use x::{a::old, b::c};\n", "use x::b::c;\n"),
            ("use x::{\n    a, // why\n    old,\n};\n", "use x::{\n    a, // why\n};\n"),
            ("pub use x::old;\n", "pub use x::old;\n"),
            (
                "use x::old;\nmod t { use super::*; fn g() { h(old) } }\n",
                "use x::old;\nmod t { use super::*; fn g() { h(old) } }\n",
            ),
        ],
    );
    let files = [FILES, &[("src/a/b.rs", "use super::*;\nconst A: F = old;\n")]].concat();
    gives(
        &Migration { files: &files, ..plain },
        "src/a.rs",
        &[("use x::old;\nmod b;\n", "use x::old;\nmod b;\n")],
    );
    Migration { pattern: "$T::flush($A)", ..plain }.gives(
        "src/a.rs",
        &[
            (
                "use std::io::Write;\nfn f() { Write::flush(1); write!(a, \"\"); }\n",
                "use std::io::Write;\nfn f() { drop(1); write!(a, \"\"); }\n",
            ),
            ("use crate::util::Thing;\nfn f() { Thing::flush(1); }\n", "fn f() { drop(1); }\n"),
        ],
    );
}

#[test]
fn a_use_stays_for_a_doc_link_and_goes_with_the_one_that_took_it_through_super() {
    let plain = Migration { replace: "drop($A)", import: "", ..TO_FRESH };
    for (doc, rest) in [
        ("/// Like [`old`].", "use x::old;\n"),
        ("/// Like [this](old()).", "use x::old;\n"),
        ("/// Like `old` and [`x::old`].", ""),
        ("// Like [`old`].", ""),
    ] {
        let old = format!("use x::old;\n{doc}\nfn f() {{ old(1); }}\n");
        plain.gives("src/a.rs", &[(&old, &format!("{rest}{doc}\nfn f() {{ drop(1); }}\n"))]);
    }
    plain.gives("src/a.rs", &[
        ("use x::old;\nfn f() { old(1); }\nmod t {\n    use super::old;\n    fn g() { old(2); }\n}\n", "fn f() { drop(1); }\nmod t {\n    fn g() { drop(2); }\n}\n"),
        ("use x::old;\nfn f() { old(1); }\nmod t {\n    use super::old;\n    const G: F = old;\n}\n", "use x::old;\nfn f() { drop(1); }\nmod t {\n    use super::old;\n    const G: F = old;\n}\n"),
    ]);
}
