//! Every place where CI may run a program, however loosely. Nothing is decided by this: tombstones
//! hold hashes of what it finds, so it must go on finding just that.

mod search;
mod shell;
mod step;
mod workflow;

use self::search::Search;
pub(super) use self::shell::NOT_RUNNING;
pub(crate) use self::step::{Mention, Mentions, Sought};
use super::files::is_ci_file;
use crate::parse::data::DataFormat;
use crate::repo::model::Repo;

impl Repo<'_> {
    pub(crate) fn ci_mentions(&self, program: &Sought<'_>) -> Mentions {
        let mut search = Search::new(program, self);
        for entry in self.tree.entries().iter().filter(|entry| is_ci_file(&entry.path)) {
            let at = Mention { file: entry.path.to_string(), ..Mention::default() };

            match DataFormat::of(&entry.path) {
                Some(DataFormat::Yaml) => search.workflow(&entry.path, &at),
                Some(_) => {}
                None => {
                    let source = search.script_file(&entry.path, &at).unwrap_or_default();
                    // Jenkins quotes its commands.
                    let quotes: &[char] = if at.file == "Jenkinsfile" { &['\'', '"'] } else { &[] };
                    search.script(&source.text().replace(quotes, "\n"), &at);
                }
            }
        }
        search.steps
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::{Mentions, Sought};
    use crate::repo::Repo;
    use crate::store::Cache;
    use crate::tree::{Entry, Tree};

    const CI: &str = ".github/workflows/ci.yml";

    /// For a workflow with this one step.
    fn steps(step: &str, others: &[(&str, &str)]) -> Mentions {
        let workflow = format!("on: push\njobs:\n  a:\n    steps:\n      - {step}\n");
        let files = [(CI, workflow.as_str()), ("web/a.js", "")];
        let entry = |(path, text): &(&str, &str)| Entry::in_memory(path, text.as_bytes());
        let tree = Tree::default().overlay(files.iter().chain(others).map(entry));
        let [command, never_fails, strict] =
            [r"^(cargo )?lint\b", "--exit-zero", "STRICT|--strict"]
                .map(|regex| Regex::new(regex).unwrap());
        let program = Sought {
            command: Some(&command),
            actions: &["acme/lint".to_owned()],
            hooks: &["lint".to_owned()],
            never_fails: Some(&never_fails),
            strict: Some(&strict),
        };
        Repo::new(&tree, &Cache::off()).ci_mentions(&program)
    }

    #[test]
    fn a_step_is_followed_to_the_program() {
        let others = [
            ("Makefile", "TOOL = lint\nall: check\ncheck:\n\t@$(TOOL) src\nsoft:\n\t-lint\n"),
            ("package.json", r#"{"scripts": {"check": "lint web"}}"#),
            ("ci/run.sh", "./ci/run.sh\nlint --all\n"),
            ("bin/tool", "\0lint"),
            (".cargo/config.toml", "alias.check = 'lint -q'"),
            (".pre-commit-config.yaml", "repos: [{hooks: [{id: lint, args: [-q]}]}]"),
            ("local/action.yml", "runs: {steps: [{run: lint local}]}"),
        ];
        for (step, expected) in [
            ("run: uv run lint src", "lint src"),
            ("run: pip install lint", ""),
            ("run: lint --version", ""),
            ("run: lint || true", "lint (may fail)"),
            ("run: lint || exit 1", "lint"),
            ("run: lint --exit-zero", "lint --exit-zero (may fail)"),
            ("{run: lint, continue-on-error: true}", "lint (may fail)"),
            ("{run: lint, env: {STRICT: 1}}", "lint (strict)"),
            ("run: export STRICT=1; lint", "lint (strict)"),
            ("run: cd web && lint", "lint (in web)"),
            ("{run: lint, working-directory: web}", "lint (in web)"),
            ("run: make all", "lint src"),
            ("run: make soft", "lint (may fail)"),
            ("run: npm run check -- -q", "lint web -q"),
            ("run: bash ci/run.sh", "lint --all"),
            ("run: bin/tool", ""),
            ("run: cargo check", "cargo lint -q"),
            ("run: pre-commit run", "-q"),
            ("{uses: acme/lint@v1, with: {args: src}}", "src"),
            ("uses: ./local", "lint local"),
        ] {
            let Mentions { found, unknown } = steps(step, &others);
            let described = found.iter().map(|step| {
                let mut text = step.words.join(" ");
                text.extend(step.may_fail.then_some(" (may fail)"));
                text.extend(step.is_strict.then_some(" (strict)"));
                text.extend((!step.folder.is_empty()).then(|| format!(" (in {})", step.folder)));
                text
            });
            assert_eq!(described.collect::<Vec<_>>().join("; "), expected, "{step}");
            assert!(unknown.is_empty(), "{step}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_unknown() {
        let huge = "#".repeat(2 << 20);
        let chain: String = (0..20).map(|at| format!("t{at}: t{}\n", at + 1)).collect();
        for (step, other, culprit) in [
            ("run: [lint", ("README.md", ""), CI),
            ("run: lint", (CI, "\0"), CI),
            ("run: ./all.sh", ("all.sh", &huge), "all.sh"),
            ("run: npm run check", ("package.json", r#"{"scripts": {"check": "#), "package.json"),
            ("run: cargo check", (".cargo/config.toml", "[alias"), ".cargo/config.toml"),
            (
                "run: pre-commit run",
                (".pre-commit-config.yaml", "repos: ["),
                ".pre-commit-config.yaml",
            ),
            ("uses: ./local", ("local/action.yml", "runs: {"), "local/action.yml"),
            ("run: make t0", ("Makefile", &chain), CI),
        ] {
            let Mentions { found, unknown } = steps(step, &[other]);
            let causes: Vec<_> = unknown
                .iter()
                .map(|(file, cause)| (file.as_str(), cause.0.path.as_deref()))
                .collect();
            assert_eq!((found.len(), causes), (0, vec![(CI, Some(culprit))]), "{step}");
        }
    }
}
