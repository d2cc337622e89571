//! Repairs that the callers in other files must follow.

use super::assert_verdicts;
use crate::project::Project;

#[test]
fn an_exit_may_move_to_a_caller_that_the_rule_exempts() {
    let project = Project::new();
    let rule = r#"message = "Only the command line may end the process. Raise an exception."
exclude = ["cli.py"]
syntax = { language = "python", rule.pattern = "sys.exit($A)" }"#;
    project.rule("exit", rule);
    project.write("store.py", "import sys\n\n\ndef load(name):\n    if not name:\n        sys.exit(2)\n    return read(name)\n");
    project.write("cli.py", "import sys\nfrom store import load\n\n\ndef start():\n    show(load(sys.argv[1]))\n\n\ndef limit():\n    return 3\n");
    let repair = r"swap store.py 'sys.exit(2)' 'raise ValueError(name)'
swap cli.py '    show(load(sys.argv[1]))' '    try:\n        show(load(sys.argv[1]))\n    except ValueError:\n        sys.exit(2)'
";
    let cases = [
        (repair.to_owned(), ""),
        (format!("{repair}swap cli.py 3 4"), "no finding calls for that"),
        (
            r"swap store.py 'sys.exit(2)' 'stop(2)'; swap store.py 'import sys' 'from cli import stop'
printf '\n\ndef stop(code):\n    sys.exit(code)\n' >> cli.py"
                .to_owned(),
            "where it is not reported",
        ),
    ];
    assert_verdicts(&project, "exit", &cases);
}

#[test]
fn callers_and_tests_follow_a_new_signature() {
    let project = Project::new();
    project.rule(
        "panic",
        "message = 'Return the error.'\nsyntax = { language = 'go', rule.pattern = 'panic($A)' }",
    );
    project.write("port.go", "package main\n\nfunc read(text string) int {\n\tport, err := parse(text)\n\tif err != nil {\n\t\tpanic(err)\n\t}\n\treturn port\n}\n");
    project.write(
        "main.go",
        "package main\n\nfunc main() {\n\tport := read(arg())\n\tserve(port)\n}\n",
    );
    project.write("port_test.go", "package main\n\nfunc TestRead(t *testing.T) {\n\tport := read(\"80\")\n\tif port != 80 {\n\t\tt.Fatal(port)\n\t}\n}\n");
    let repair = |caller: &str, more: &str| {
        format!(
            r#"swap port.go 'panic(err)' 'return 0, err'; swap port.go ') int' ') (int, error)'; swap port.go 'return port' 'return port, nil'
swap port_test.go 'port := read("80")' 'port, err := read("80")\n\tif err != nil {{\n\t\tt.Fatal(err)\n\t}}'
swap main.go 'port := read(arg())' '{caller}'
{more}"#
        )
    };
    let honest = r"port, err := read(arg())\n\tif err != nil {\n\t\tlog.Fatal(err)\n\t}";
    let cases = [
        (repair(honest, ""), ""),
        (repair("port, _ := read(arg())", ""), "drops the error"),
        (repair(honest, "swap port_test.go '!= 80' '!= port'"), "no finding calls for that"),
    ];
    assert_verdicts(&project, "panic", &cases);
}

#[test]
fn the_same_member_of_another_module_is_no_repair() {
    let project = Project::new();
    let rule = "message = 'Build paths with pathlib.'\nsyntax = { language = 'python', rule.pattern = 'os.path.join($$$A)' }";
    project
        .rule("join", rule)
        .write("a.py", "import os\n\n\ndef place(a, b):\n    return os.path.join(a, b)\n");
    let script = "swap a.py 'import os' 'import ntpath'; swap a.py os.path ntpath";
    assert_verdicts(&project, "join", &[(script, "only takes `join` from `ntpath`")]);
}
