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
fn blocks_and_calls_are_found_in_a_syntax_of_the_macros_own() {
    let code = r#"
cfg_if! { if #[cfg(hit (0))] { fn a() { hit(1); } } else { const B: u8 = hit(2); } }
proptest! { #![config(hit (0))] #[test] fn a(x in 0..hit(3)) { hit(4); } }
bitflags! { struct A: u8 { const B = hit(5); } }
fn f() {
    html! { <a b=hit(6) c={hit(7)}>{ hit(8) }<p>{ for hit(9).iter::<Vec<_>>() }</p></a> };
    rsx! { A { b: hit(10), "c" } };
    hashmap! { hit(11) => 1, A(hit(12)) => 2 };
    select! { a = x, if hit(13) => {} A(b) if b == hit(14) => { hit(15) } else => hit(16) }
    m! { a b quote!(hit (0)) macro_rules! n { () => { hit (0) } } c vec![hit(17)] }
    asm!("", hit (0) a => b, in(reg) hit(19));
    cfg_select! { hit (0) => { hit(18) } }
}"#;
    flags_each_hit(&with_pattern("'rust'", "hit($A)", None), "a.rs", code);
}

#[test]
fn tokens_that_may_be_code_or_not_are_named_and_never_matched() {
    let project = with_pattern("'rust'", "Hit($A)", None);
    project.write("arm.rs", "m! { Hit(a) if b => 1, A { b: Hit(c) } = d => 2 }");
    project.write("far.rs", "m! { a b c }\nstruct Hit(u8);");
    project.write("map.rs", "hashmap! { Hit(1) => 1 }");
    project.write("value.rs", "html! { <a b=Hit(1) /> }");
    project.write("variant.rs", "m! { a enum A { Hit(u8) } }");
    for flag in ["--no-cache", "--no-prefilter"] {
        let run = project.check(&[flag]);
        assert_eq!(run.findings(), ["map.rs:1:12 r"]);
        assert_eq!(run.problems(), ["syntax-error value.rs", "syntax-error variant.rs"]);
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
