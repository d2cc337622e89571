//! A scratch repository, and runs of goldsweep in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const NO_CONSOLE: &str = r#"
message = "Log through the shared logger."
[syntax]
language = ["javascript", "typescript"]
rule = { pattern = "console.log($$$ARGS)" }
"#;

/// A rule with a safe repair.
pub(crate) const NO_OLD: &str = r#"
message = "Call `fresh`."
[syntax]
language = "typescript"
rule = { pattern = "old($A)" }
[repair]
replace = "fresh($A)"
safety = "safe"
[examples]
bad = ["old(1)"]
good = ["fresh(1)"]
"#;

pub(crate) struct Project {
    scratch: TempDir,
}

impl Project {
    /// A folder that is no git repository.
    pub(crate) fn plain() -> Self {
        let project = Self { scratch: TempDir::new().unwrap() };
        fs::create_dir(project.root()).unwrap();
        project
    }

    /// An empty git repository on the branch `main`.
    pub(crate) fn new() -> Self {
        let project = Self::plain();
        project.git(&["init", "-q", "-b", "main"]);
        project
    }

    /// A repository whose one rule, `r`, has this message and this matcher table.
    pub(crate) fn with_matcher(message: &str, table: &str, keys: &str) -> Self {
        let project = Self::new();
        project.rule("r", &format!("message = '{message}'\n[{table}]\n{keys}"));
        project
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.outside("repo")
    }

    /// A path beside the root, which goes away with it.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Copies the files of `folder` into the root.
    pub(crate) fn copy_in(&self, folder: &Path) -> &Self {
        for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                self.write(path.strip_prefix(folder).unwrap(), fs::read(&path).unwrap());
            }
        }
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    pub(crate) fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.root().join(path)).unwrap()
    }

    /// `candidates.json` of a `sweep` with `args`, whose folder is `outside("out")`.
    #[track_caller]
    pub(crate) fn sweep(&self, args: &[&str]) -> Value {
        let out = self.outside("out");
        Run::of(self.command().arg("sweep").arg("--out").arg(&out).args(args)).exits(0);
        serde_json::from_slice(&fs::read(out.join("candidates.json")).unwrap()).unwrap()
    }

    /// Applies the patch of one of that sweep's candidates.
    pub(crate) fn apply(&self, candidate: &Value) {
        let patch = self.outside("out").join(candidate["patch"].as_str().unwrap());
        self.git(&["apply", "--whitespace=nowarn", patch.to_str().unwrap()]);
    }

    pub(crate) fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root().join(path)).unwrap();
        self
    }

    pub(crate) fn rule(&self, id: &str, toml: &str) -> &Self {
        self.write(format!(".goldsweep/rules/{id}.toml"), toml)
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
        self
    }

    /// Runs git in the root, which must succeed, and returns what it printed.
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let run = Run::of(self.program("git").args(args));
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
        run.stdout.trim().to_owned()
    }

    /// Commits everything, and returns the commit's id.
    pub(crate) fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A program in the root, cut off from the settings of whoever runs the tests.
    pub(crate) fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.root()).env_clear();
        command
            .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SYSTEMROOT"));
        command.env("HOME", self.outside("home")).env("GOLDSWEEP_CACHE_DIR", self.outside("cache"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    pub(crate) fn command(&self) -> Command {
        self.program(env!("CARGO_BIN_EXE_goldsweep"))
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(args))
    }

    /// `check --format json` with `args`.
    pub(crate) fn check(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(["check", "--format", "json"]).args(args))
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self {
            code: status.code().unwrap_or_else(|| panic!("killed: {status}\n{stderr}")),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`, wherever its lines were wrapped.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let unwrap = |text: &str| {
            text.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
        };
        let output = format!("{}\n{}", self.stdout, self.stderr);
        assert!(unwrap(&output).contains(&unwrap(text)), "no {text:?} in:\n{output}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("not JSON:\n{}\n{}", self.stdout, self.stderr))
    }

    /// Each finding as `path:line:column rule`.
    #[track_caller]
    pub(crate) fn findings(&self) -> Vec<String> {
        self.each("findings", |finding| {
            let start = &finding["start"];
            format!(
                "{}:{}:{} {}",
                text(&finding["path"]),
                start["line"],
                start["column"],
                text(&finding["rule"])
            )
        })
    }

    #[track_caller]
    pub(crate) fn messages(&self) -> Vec<String> {
        self.each("findings", |finding| text(&finding["message"]).to_owned())
    }

    /// Each problem as `kind path`, or `kind` alone.
    #[track_caller]
    pub(crate) fn problems(&self) -> Vec<String> {
        self.each("problems", |problem| {
            format!("{} {}", text(&problem["kind"]), text(&problem["path"])).trim().to_owned()
        })
    }

    #[track_caller]
    fn each(&self, list: &str, describe: impl Fn(&Value) -> String) -> Vec<String> {
        self.json()[list].as_array().unwrap().iter().map(describe).collect()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// For comparing with an empty list of findings or problems.
pub(crate) const NONE: [&str; 0] = [];

/// Asserts that a generated file of this repository holds `text`; `GOLDSWEEP_UPDATE=1` rewrites it.
#[track_caller]
pub(crate) fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("GOLDSWEEP_UPDATE").is_some() {
        fs::write(&file, text).unwrap();
    }
    let is_current = fs::read_to_string(file).is_ok_and(|saved| saved == text);
    assert!(is_current, "{path} is out of date: run the tests with GOLDSWEEP_UPDATE=1");
}
