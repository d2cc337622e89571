//! `[repair] import`: what `fix` adds and removes in each language, and when it refuses.

mod go;
mod javascript;
mod outputs;
mod python;
mod rust;

use crate::project::Project;

/// A rule, and the files around the one that it repairs.
struct Migration<'a> {
    language: &'a str,
    pattern: &'a str,
    replace: &'a str,
    /// As TOML; empty for none.
    import: &'a str,
    files: &'a [(&'a str, &'a str)],
}

impl Migration<'_> {
    fn rule(&self) -> String {
        let Self { language, pattern, replace, import, .. } = self;
        let import = if import.is_empty() { String::new() } else { format!("import = {import}") };
        // Alone, a call of Go reads as a conversion.
        let pattern = match *language {
            "'go'" => {
                format!("{{ context = 'func f() {{ {pattern} }}', selector = 'call_expression' }}")
            }
            _ => format!("'{pattern}'"),
        };
        format!(
            "message = 'm'\n[syntax]\nlanguage = {language}\nrule = {{ pattern = {pattern} }}\n[repair]\nreplace = '{replace}'\nsafety = 'safe'\n{import}\n"
        )
    }

    fn project(&self) -> Project {
        let project = Project::plain();
        project.rule("r", &self.rule());
        self.files.iter().for_each(|(path, text)| _ = project.write(path, text));
        project
    }

    /// Each row is the text of `path` before and after, or before and `REFUSED` with the reason.
    #[track_caller]
    fn gives(&self, path: &str, rows: &[(&str, &str)]) {
        let mut wrong = Vec::new();
        for (old, expected) in rows {
            let project = self.project();
            let (run, new) =
                (project.write(path, old).run(&["fix", "--format", "json"]), project.read(path));
            let said = run.json()["findings"].to_string();
            let is_right = match expected.strip_prefix("REFUSED ") {
                Some(reason) => new == *old && said.contains(reason),
                None => new == *expected && run.code == 0,
            };
            wrong.extend(
                (!is_right)
                    .then(|| format!("old: {old:?}\nnew: {new:?}\nnot: {expected:?}\n{said}")),
            );
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    }
}
