//! The rule file that `new` writes. It loads and passes its examples as it stands.

use super::toml_string;
use crate::parse::grammar::Language;

pub(crate) fn starter(id: &str, language: Option<&str>) -> String {
    let (matcher, bad) = match language {
        None => (
            "[text]\nregex = '\\bold_name\\b'\n# within = \"code\"  # or comments, strings, prose"
                .to_owned(),
            "old_name(value)".to_owned(),
        ),
        Some(name) => {
            let (rule, bad) = syntax_sample(name.parse().ok());
            (
                format!("[syntax]\nlanguage = {}\nrule = {{ {rule} }}", toml_string(name)),
                bad.to_owned(),
            )
        }
    };
    format!(
        "id = {id}\n\
         message = \"Say what to do instead.\"\n\
         rationale = \"Say what goes wrong otherwise.\"\n\
         severity = \"error\"  # or warning, note\n\
         status = \"trial\"    # reports and fails nothing; make it \"active\" when its findings are right\n\
         # files = [\"src/**\"]\n\
         # exclude = [\"**/generated/**\"]\n\
         \n{matcher}\n\
         \n[repair]\n\
         guidance = \"Say how to repair a finding.\"\n\
         \n[examples]\n\
         bad = [{bad}]\n\
         good = [{good}]\n",
        id = toml_string(id),
        good = toml_string(&bad.replace("old_name", "new_name")),
        bad = toml_string(&bad),
    )
}

/// A rule object that finds `old_name`, and code in which it does.
fn syntax_sample(language: Option<Language>) -> (&'static str, &'static str) {
    const CALL: &str = "pattern = \"old_name($$$ARGS)\"";
    match language {
        Some(Language::Bash) => ("pattern = \"old_name $$$ARGS\"", "old_name value"),
        Some(Language::C | Language::Cpp) => (CALL, "void f() { old_name(value); }"),
        Some(Language::CSharp | Language::Java) => {
            (CALL, "class A { void f() { old_name(value); } }")
        }
        Some(Language::Css) => {
            ("kind = \"class_name\", regex = '^old_name$'", ".old_name { color: red; }")
        }
        Some(Language::Dart) => {
            ("kind = \"identifier\", regex = '^old_name$'", "void f() { old_name(value); }")
        }
        Some(Language::Go) => (CALL, "func f() { old_name(value) }"),
        Some(Language::Haskell) => {
            ("kind = \"variable\", regex = '^old_name$'", "f = old_name value")
        }
        Some(Language::Hcl) => ("kind = \"identifier\", regex = '^old_name$'", "old_name = 1"),
        Some(Language::Html) => {
            ("kind = \"attribute_name\", regex = '^old_name$'", "<a old_name></a>")
        }
        Some(Language::Json) => {
            ("kind = \"string_content\", regex = '^old_name$'", "{\"old_name\": 1}")
        }
        Some(Language::Markdown) => ("kind = \"atx_heading\", regex = 'old_name'", "# old_name\n"),
        Some(Language::Nix) => ("kind = \"identifier\", regex = '^old_name$'", "old_name value"),
        Some(Language::Php) => (CALL, "<?php old_name($value);"),
        Some(Language::Rust) => (CALL, "fn f() { old_name(value); }"),
        Some(Language::Solidity) => (
            "kind = \"identifier\", regex = '^old_name$'",
            "contract A { function f() public { old_name(1); } }",
        ),
        Some(Language::Yaml) => ("pattern = \"old_name: $VALUE\"", "old_name: 1"),
        Some(Language::Zig) => {
            ("kind = \"identifier\", regex = '^old_name$'", "fn f() void { old_name(1); }")
        }
        _ => (CALL, "old_name(value)"),
    }
}
