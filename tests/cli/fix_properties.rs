//! Seeded properties of `fix` and of a sweep's patches, in every encoding and line end.

use fastrand::Rng;

use crate::generated::{self, pick};
use crate::project::{NO_OLD, Project};

/// With `@` for the name of each call that the rule repairs.
fn expression(rng: &mut Rng, depth: usize) -> String {
    match rng.usize(..if depth == 0 { 3 } else { 7 }) {
        0 => "1".to_owned(),
        1 => "'café old(1)'".to_owned(),
        2 => "bold".to_owned(),
        3 => format!("[{},\n\t{}]", expression(rng, depth - 1), expression(rng, depth - 1)),
        _ => format!("@({})", expression(rng, depth - 1)),
    }
}

/// A file as saved, and as it must be afterwards.
fn file(rng: &mut Rng) -> [Vec<u8>; 2] {
    let mut text = String::new();
    for _ in 0..rng.usize(1..8) {
        text += pick(rng, &["", "  ", "\t", "/* ü old(2) */ "]);
        text += &format!("x = {};", expression(rng, 3));
        text += pick(rng, &["\n", "  \n", "\n\n", " ", " // ß\n"]);
    }
    let ends = pick(rng, &[&["\n"][..], &["\r\n"], &["\n", "\r\n"]]);
    let end = |c| if c == '\n' { pick(rng, ends).to_owned() } else { char::to_string(&c) };
    let text: String = text.chars().map(end).collect();
    let form = rng.usize(..5);
    ["old", "fresh"].map(|name| {
        let text = text.replace('@', name);
        let marked = format!("\u{feff}{text}");
        match form {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
            3 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    })
}

fn assert_only_the_names_change(repair: impl Fn(&Project)) {
    for (seed, mut rng) in generated::seeds(2) {
        let project = Project::new();
        let files: Vec<_> =
            (0..40).map(|number| (format!("f{number}.ts"), file(&mut rng))).collect();
        files.iter().for_each(|(name, [old, _])| _ = project.write(name, old));
        project.rule("no-old", NO_OLD).check(&[]).exits(1);
        repair(&project);
        for (name, [_, new]) in &files {
            let [got, wanted] =
                [&project.bytes(name), new].map(|bytes| bytes.escape_ascii().to_string());
            assert_eq!(got, wanted, "seed {seed}, {name}");
        }
    }
}

#[test]
fn fix_changes_no_byte_outside_its_edits() {
    assert_only_the_names_change(|project| _ = project.run(&["fix"]).exits(0));
}

#[test]
fn patches_change_no_byte_outside_their_edits() {
    assert_only_the_names_change(|project| {
        project.sweep(&[])["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|candidate| project.apply(candidate));
    });
}

#[test]
fn fix_twice_equals_once_even_with_rules_that_fight() {
    const NAMES: &[&str] = &["a", "b", "c", "d", "e"];
    for (seed, mut rng) in generated::seeds(8) {
        let project = Project::plain();
        for (number, from) in NAMES.iter().take(3).enumerate() {
            let (to, also) =
                (if number == 0 { "e" } else { pick(&mut rng, NAMES) }, pick(&mut rng, NAMES));
            let wrapped = format!("{to}({also}($A))");
            let replace = if number > 0 && rng.bool() { wrapped } else { format!("{to}($A)") };
            let rule = NO_OLD.replace("fresh($A)", &replace).replace("old(", &format!("{from}("));
            project.rule(&format!("r{number}"), &rule);
        }
        let mut code = "a(0);\n".to_owned();
        (0..6).for_each(|_| code += &format!("{};\n", expression(&mut rng, 3)));
        let name =
            |c| if c == '@' { pick(&mut rng, NAMES).to_owned() } else { char::to_string(&c) };
        let code: String = code.chars().map(name).collect();
        project.write("a.ts", &code).run(&["fix"]);
        let once = project.read("a.ts");
        project.run(&["fix"]);
        assert_ne!(once, code, "seed {seed}");
        assert_eq!(project.read("a.ts"), once, "seed {seed}");
    }
}
