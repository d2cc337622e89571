//! Legacy encodings, those that are not read, and lone CRs.

use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use crate::project::{NO_OLD, NONE, Project};

fn with_regex(regex: &str) -> Project {
    let project = Project::new();
    project.rule("r", &format!("message = 'No.'\n[text]\nregex = '{regex}'\n"));
    project
}

#[test]
fn legacy_text_is_matched_and_repaired_in_its_encoding() {
    for (encoding, word, comment) in [
        (SHIFT_JIS, "表示", "このファイルは古い設定を読み込みます"),
        (GBK, "显示", "这个文件用来读取旧的设置"),
        (EUC_KR, "표시", "이 파일은 이전 설정을 읽습니다"),
        (WINDOWS_1251, "вывод", "этот файл читает старые настройки"),
        (WINDOWS_1252, "£", "naïve"),
    ] {
        let code = format!("// {comment}\r\nold('{word}');\r\n");
        let project = with_regex(word);
        project.write("a.ts", encoding.encode(&code).0);
        assert_eq!(project.check(&[]).findings(), ["a.ts:2:6 r"], "{encoding:?}");
        project.rule("r", NO_OLD).run(&["fix"]).exits(0);
        assert_eq!(project.bytes("a.ts"), *encoding.encode(&code.replace("old", "fresh")).0);
    }
}

#[test]
fn a_stray_byte_costs_no_finding_and_survives_a_repair() {
    for bom in ["", "\u{feff}"] {
        let file = |name: &str| {
            [format!("{bom}// café ").as_bytes(), b"\xff\n", name.as_bytes(), b"(1);\n"].concat()
        };
        let project = Project::new();
        project.rule("r", NO_OLD).write("a.ts", file("old"));
        assert_eq!(project.check(&[]).findings(), ["a.ts:2:1 r"]);
        project.run(&["fix"]).exits(0);
        assert_eq!(project.bytes("a.ts"), file("fresh"));
        assert_eq!(
            with_regex("café").write("a.ts", file("old")).check(&[]).findings(),
            ["a.ts:1:4 r"]
        );
    }
}

#[test]
fn a_repair_is_refused_where_it_could_spoil_a_byte() {
    for bytes in [&b"# coding: latin-1\nold(1)\n"[..], b"# -*- coding: gbk -*-\n# \xe9\nold(1)\n"] {
        let project = Project::new();
        let rule = NO_OLD.replace("typescript", "python").replace("fresh($A)", "fresh($A, 'é')");
        project.rule("r", &rule).write("a.py", bytes).run(&["fix"]).exits(1).says("encoding");
        assert_eq!(project.bytes("a.py"), bytes);
    }
}

#[test]
fn a_capture_keeps_its_bytes_wherever_it_goes() {
    for (head, capture) in [
        (&b"# coding: latin-1\n# \xabCAF\xc9\xbb\n"[..], &b"'Gr\xf6\xdfe'"[..]),
        (b"# coding: gbk\n", b"'\xcf\xb5\xcd\xb3\xb4\xed\xce\xf3'"),
        // It does not decode; Shift JIS has other bytes for it too; its line ends differ.
        (b"\xef\xbb\xbf", b"'\xff'"),
        (&*SHIFT_JIS.encode("# このファイルは古い設定を読み込みます\n").0, b"'\x87\x90'"),
        (b"\r\n", b"\'\'\'a\nb\r\nc\'\'\'"),
    ] {
        let rule = NO_OLD.replace("typescript", "python").replace("old($A)", "old($A, $B)");
        let project = Project::new();
        project.rule("r", &rule.replace("fresh($A)", "fresh($B, $A, wait=True)"));
        project
            .write("a.py", [head, b"old(", capture, b", 1)\r\n"].concat())
            .run(&["fix"])
            .exits(0);
        assert_eq!(
            project.bytes("a.py"),
            [head, b"fresh(1, ", capture, b", wait=True)\r\n"].concat()
        );
    }
}

#[test]
fn text_that_cannot_be_decoded_fails_the_run_by_name() {
    let utf32 = |text: &str, bytes: fn(u32) -> [u8; 4]| -> Vec<u8> {
        text.chars().map(u32::from).flat_map(bytes).collect()
    };
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for (name, bytes) in [
        ("UTF-32", utf32("\u{feff}bad\n", u32::to_le_bytes)),
        ("UTF-32", utf32("\u{feff}bad\n", u32::to_be_bytes)),
        ("UTF-32", utf32("bad", u32::to_le_bytes)),
        ("UTF-16 without a BOM", utf16("bad", u16::to_le_bytes)),
        ("UTF-16 without a BOM", utf16("это плохо 😀\r\n", u16::to_be_bytes)),
        ("UTF-16 without a BOM", utf16("使用禁止です\n", u16::to_le_bytes)),
    ] {
        let project = with_regex("bad");
        project.write("a.txt", bytes);
        for _cold_then_cached in 0..2 {
            assert_eq!(project.check(&[]).exits(2).says(name).problems(), ["unreadable a.txt"]);
        }
    }
}

#[test]
fn binary_files_are_no_problem() {
    let (project, mut rng) = (with_regex("bad"), fastrand::Rng::with_seed(1));
    for number in 0..200 {
        let bytes: Vec<_> = (0..number * 4 + 32).map(|_| rng.u8(..)).chain([0, 7]).collect();
        project.write(format!("{number}.bin"), bytes);
    }
    project.write("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").write("zeros", [0; 64]);
    assert_eq!(project.check(&[]).exits(0).problems(), NONE);
}

#[test]
fn a_lone_cr_ends_a_line_where_the_language_says_so() {
    let project = Project::new();
    let languages = "['python', 'typescript', 'go', 'rust']";
    let rule = format!("language = {languages}\nrule = {{ kind = 'identifier', regex = '^old$' }}");
    project.rule("r", &format!("message = 'No.'\n[syntax]\n{rule}\n"));
    project.write("a.py", "a = 1\n# b\rold(1)\n").write("a.ts", "a = 1\n// b\rold(1)\n");
    project.write("a.go", "package a\n// b\rvar old = 1\n").write("a.rs", "// b\rfn old() {}\n");
    assert_eq!(project.check(&[]).findings(), ["a.py:3:1 r", "a.ts:3:1 r"]);
    project.rule("r", NO_OLD).run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ts"), "a = 1\n// b\rfresh(1)\n");
}

#[test]
fn a_torn_character_in_the_ledger_spoils_no_other_line() {
    let project = Project::new();
    project.run(&["feedback", "finding", "Größe"]).exits(0);
    let torn = [&project.bytes(".goldsweep/ledger.jsonl")[..], b"{\"text\": \"\xc3"].concat();
    project.write(".goldsweep/ledger.jsonl", torn).run(&["feedback", "list"]).says("Größe");
}

#[test]
fn code_that_looks_binary_fails_the_run_by_name() {
    let bytes = b"/*\0\0\0\0*/\nbad\n";
    let project = with_regex("bad");
    project.write("a.js", bytes).write("b.dat", bytes);
    assert_eq!(project.check(&[]).exits(2).says("looks binary").problems(), ["unreadable a.js"]);
    project.rule("r", "message = 'No.'\nfiles = '*.dat'\n[text]\nregex = 'bad'");
    assert_eq!(project.check(&[]).exits(2).problems(), ["unreadable b.dat"]);
}
