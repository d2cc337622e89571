//! Built-in rules whose matchers were mended keep the versions that users have stored.

use crate::project::Project;

#[test]
fn mended_rules_keep_the_versions_of_the_first_release() {
    let project = Project::new();
    project
        .write("goldsweep.toml", "packs = ['go', 'python', 'rust', 'typescript']")
        .write("a.py", "import os  # noqa\n@pytest.mark.skip\ndef test_a(): go()\n")
        .write("a_test.go", "package a\nfunc TestA(t *testing.T) { t.Skip() } //nolint\n")
        .write("a.rs", "#![allow(warnings)]\n")
        .write("a.ts", "it.only('a', run);\nit.skip('b', run);\nrun(); // @ts-ignore\n")
        .commit("base");
    let sweep = project.sweep(&[]);
    let candidates = sweep["candidates"].as_array().unwrap();
    for (rule, version) in [
        ("go/blanket-nolint", "f7172cdc1079"),
        ("go/skipped-test", "8f794261b227"),
        ("python/blanket-suppression", "e4399ddbcf24"),
        ("python/skipped-test", "b3cb3863a906"),
        ("rust/blanket-allow", "0c1446e28869"),
        ("typescript/blanket-suppression", "4de642daebd0"),
        ("typescript/focused-test", "145fd299f997"),
        ("typescript/skipped-test", "7eecfb8a4589"),
    ] {
        assert!(candidates.iter().any(|candidate| candidate["rule_version"] == version), "{rule}");
    }
}
