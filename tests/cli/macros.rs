//! The arguments of Rust's macros are matched as code.

use crate::embedded::{flags_each_hit, with_pattern};
use crate::project::Project;

#[test]
fn arguments_that_parse_are_matched_once() {
    // `hit (` stands where there is no expression.
    let code = r#"
macro_rules! m { (hit ($a:expr)) => { hit (0) }; }
#[attribute(hit (0))]
fn f() {
    println!("é hit (0) {a}", hit(1), a = hit(2));
    assert!(vec![a::b![m!{ hit(3) }]; hit(4)].is_empty());
    m! { let a = hit(5); if a { hit(6) } }
    thread_local!(static A: u8 = hit(7));
    info!(a = %hit(8), ?b, |c, d| hit(9), "text");
    json!({ "a": [{ "b": hit(10) }], "c": hit(11) });
    select! { a = hit(12) => { hit(13) } hit (0) = b => hit(14), }
    matches!(hit(15), hit (_) if hit(16));
    stringify!(hit (0)); quote::quote! { hit (0) };
    html! { <a b=hit (0) /> }
}"#;
    flags_each_hit(&with_pattern("'rust'", "hit($A)", None), "a.rs", code);
    let code = "fn f() { a!(hit(1), b!(c!(hit(2)))); }";
    for matcher in
        ["rule = { kind = 'identifier', regex = '^hit$' }", "query = '(call_expression) @match'"]
    {
        let project =
            Project::with_matcher("m", "syntax", &format!("language = 'rust'\n{matcher}"));
        flags_each_hit(&project, "a.rs", code);
    }
}

#[test]
fn the_context_of_an_argument_is_that_of_its_macro() {
    let code = "fn f() { a!(b!(X(1))); assert!(b!(Y(2))); }\nmod tests { fn g() { a!(Z(3)); } }";
    for (relation, hits) in [
        ("not.inside = { kind = 'mod_item', stopBy = 'end' }", "XY"),
        ("inside = { kind = 'function_item', regex = '^fn g', stopBy = 'end' }", "Z"),
        ("not.inside = { pattern = 'assert!($$$)', stopBy = 'end' }", "XZ"),
        ("inside = { pattern = 'a!($$$)', stopBy = { kind = 'macro_invocation' } }", "Z"),
        ("not.inside = { kind = 'arguments, call_expression', stopBy = 'end' }", "XYZ"),
    ] {
        let matcher = format!("language = 'rust'\n[syntax.rule]\npattern = '$F($A)'\n{relation}");
        let project = Project::with_matcher("$F", "syntax", &matcher);
        assert_eq!(project.write("a.rs", code).check(&[]).messages().concat(), hits, "{relation}");
    }
}

#[test]
fn a_repair_in_a_macro_is_proved_on_its_arguments() {
    let code = "fn f() { a!(\"{}\", b!(hit(c + d))); }\n";
    for (replace, outcome) in [
        ("new($A)", Ok("new(c + d)")),
        ("$A * 2", Ok("(c + d) * 2")),
        ("new($A) +", Err("would no longer parse")),
    ] {
        let project = with_pattern("'rust'", "hit($A)", Some(replace));
        project.write("a.rs", code).run(&["fix"]).says(outcome.err().unwrap_or_default());
        assert_eq!(
            project.read("a.rs"),
            code.replace("hit(c + d)", outcome.unwrap_or("hit(c + d)"))
        );
    }
}

#[test]
fn macros_nested_past_the_limit_are_not_clean() {
    let project = with_pattern("'rust'", "hit($A)", None);
    project.write("a.rs", format!("fn f() {{ {}hit(1){} }}", "m!(".repeat(70), ")".repeat(70)));
    assert_eq!(project.check(&[]).exits(2).problems(), ["over-limit a.rs"]);
}
