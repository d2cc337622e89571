//! The part of a call that a rule objects to, and the file that it names for flagged code.

use super::assert_verdicts;
use crate::project::Project;

#[test]
fn an_argument_that_the_rule_objects_to_does_not_survive() {
    let project = Project::new();
    let rule = r#"message = "Do not format values into SQL. Use placeholders and pass the values as parameters."
syntax = { language = "python", rule.pattern = "$C.execute($Q)", constraints.Q = { kind = "string", has.kind = "interpolation" } }
examples = { bad = ['cur.execute(f"DROP {i}")'], good = ['cur.execute("DROP ?", (i,))'] }"#;
    let old = r#"cur.execute(f"SELECT {name}")"#;
    project.rule("sql", rule).write("a.py", format!("def find(cur, name):\n    {old}\n"));
    let cases = [
        (r#"cur.execute("SELECT ?", (name,))"#, ""),
        (r#"query = "SELECT ?"\n    cur.execute(query, (name,))"#, ""),
        (r#"query = f"SELECT {name}"\n    cur.execute(query)"#, "objects to"),
        (r#"cur.execute(f"SELECT {name} LIMIT ?", (1,))"#, "objects to"),
        (r#"cur.execute(str(f"SELECT {name}"))"#, "objects to"),
        (r#"cur.executescript(f"SELECT {name}")"#, "objects to"),
        (r#"cur.execute("SELECT {}".format(name))"#, "line 2"),
        (r#"cur.execute("SELECT " + name + " LIMIT ?", (1,))"#, "still builds"),
    ];
    let cases = cases.map(|(new, why)| (format!("swap a.py '{old}' '{new}'"), why));
    assert_verdicts(&project, "sql", &cases);
}

#[test]
fn a_flagged_argument_is_not_dropped_with_its_call() {
    let rule = r#"message = "Do not make a root context. Take `ctx` from the caller."
syntax = { language = "go", rule = { kind = "call_expression", regex = '^context\.TODO\(\)$' } }"#;
    let direct = "return db.ExecContext(context.TODO(), query)";
    for old in [direct, r"root := context.TODO()\n\treturn db.ExecContext(root, query)"] {
        let project = Project::new();
        let code = format!(
            "package shop\n\nimport \"context\"\n\n\
             func Save(ctx context.Context, db DB, query string) error {{\n\t{}\n}}\n",
            old.replace(r"\n\t", "\n\t")
        );
        project.rule("root", rule).write("a.go", code);
        let cases = [
            ("swap a.go 'context.TODO()' ctx".to_owned(), ""),
            (format!("swap a.go '{old}' 'return db.Exec(query)'"), "drops the flagged argument"),
        ];
        assert_verdicts(&project, "root", &cases);
    }
}

#[test]
fn flagged_code_may_move_to_the_file_that_the_rule_names() {
    let script = |member: &str| {
        format!(
            r#"swap config.ts '}};' '  {member},\n}};'
swap a.ts process.env.URL config.url
swap a.ts export 'import {{ config }} from "./config";\n\nexport'"#
        )
    };
    for (place, why) in [("config.ts", ""), ("one file", "where it is not reported")] {
        let project = Project::new();
        let rule = format!(
            "message = 'Read the environment only in {place}, and use `config` elsewhere.'\n\
             exclude = ['config.ts']\n\
             syntax = {{ language = 'typescript', rule.pattern = 'process.env.$NAME' }}"
        );
        project.rule("env", &rule);
        project.write("config.ts", "export const config = {\n  port: process.env.PORT,\n};\n");
        project.write("a.ts", "export function link() {\n  return process.env.URL;\n}\n");
        let cases = [
            (script("url: process.env.URL"), why),
            (script("url: \"localhost\""), "no longer uses `URL`"),
            (script("url: process.env.OTHER"), "config.ts"),
            (script("url: process.env.URL,\\n  debug: true"), "config.ts"),
        ];
        assert_verdicts(&project, "env", &cases);
    }
}
