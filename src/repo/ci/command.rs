//! One command: the launchers that pass on an exit status, and the programs that run others.

use lazy_regex::regex;

use super::files;
use super::mentions::NOT_RUNNING;
use super::reader::Reader;
use super::run::Run;
use super::shell::{Shell, shell_of};
use super::word::{self, Options, Word};
use crate::parse::data::DataFormat;
use crate::source::path;
use crate::source::words::is_listed;

const UV: &str = "--frozen --locked --no-sync --no-project --isolated --active --dev --no-dev \
    --only-dev --all-extras --all-groups --all-packages --no-default-groups --offline -q --quiet \
    --no-progress --no-cache --exact --with= --with-requirements= --from= --group= --only-group= \
    --extra= --python= -p= --package= --project= --directory=";

/// The words that start each, its flags, and how many operands come before the command.
const LAUNCHERS: &[(&str, &str, usize)] = &[
    ("uv run", UV, 0),
    ("uv tool run", UV, 0),
    ("uvx", UV, 0),
    ("poetry run", "", 0),
    ("pdm run", "", 0),
    ("pipenv run", "", 0),
    ("pipx run", "--spec=", 0),
    ("pixi run", "--frozen --locked -e= --environment=", 0),
    ("hatch run", "", 0),
    ("rye run", "", 0),
    ("python -m", "", 0),
    ("python3 -m", "", 0),
    ("npx", "-y --yes --no --no-install -q --quiet -p= --package=", 0),
    ("pnpx", "", 0),
    ("bunx", "--bun", 0),
    ("corepack", "", 0),
    ("cross-env", "", 0),
    ("go run", "-mod=mod -mod=readonly", 0),
    ("go tool", "", 0),
    ("rustup run", "", 1),
    ("mise exec --", "", 0),
    ("mise x --", "", 0),
    ("nix develop -c", "", 0),
    ("nix develop --command", "", 0),
    ("env", "", 0),
    ("exec", "", 0),
    ("time", "-p", 0),
    ("nice", "-n=", 0),
    ("timeout", "", 1),
];

impl Reader<'_> {
    pub(super) fn command(&mut self, words: &[Word], at: &Run) {
        let Some((first, rest)) = words.split_first() else { return };
        let name = path::file_name(&first.text);
        let own_file = at.resolve(first).filter(|file| self.repo.tree.get(file).is_some());
        if let Some(file) = own_file.filter(|_| first.text.contains('/')) {
            if !self.script_file(file, None, rest, at) {
                self.wrapper(words, at);
            }
            return;
        }
        if self.is_program(words) {
            return self.record(words, at);
        }
        if let Some(found) = regex!(r"^\$\{\w+\}(.+)").captures(name).filter(|_| !first.is_known) {
            let doubt = format!("`{}` is computed as it runs. Write it out", first.text);
            return self
                .command(&[&[Word::plain(&found[1])], rest].concat(), &at.doubted(Some(doubt)));
        }
        match name.split('@').next().unwrap_or(name) {
            "bash" | "sh" | "zsh" | "dash" => self.subshell(rest, at),
            "npm" | "pnpm" | "yarn" | "bun" => self.package_manager(name, rest, at),
            "turbo" | "nx" | "lerna" => self.monorepo_runner(name, rest, at),
            "run-s" | "run-p" | "npm-run-all" => self.run_all(rest, at),
            "make" => self.make(rest, at),
            "just" => self.just(rest, at),
            "task" => self.task(rest, at),
            "poe" | "poethepoet" => self.poe(rest, at),
            "tox" => self.tox(rest, at),
            "pre-commit" | "pre_commit" | "prek" => self.pre_commit(rest, at),
            "cargo" => self.cargo_alias(rest, at),
            "rm" | "mv" | "sed" | "tee" | "truncate" => {
                let in_place = rest.iter().any(|word| word.text.starts_with("-i"));
                self.note_changes(if name != "sed" || in_place { rest } else { &[] }, at);
            }
            "cp" | "ln" => self.note_changes(&rest[rest.len().saturating_sub(1)..], at),
            "git"
                if rest
                    .first()
                    .is_some_and(|verb| is_listed("checkout switch reset restore", &verb.text)) =>
            {
                self.spoil("may check out other files", at);
            }
            "git"
                if at.doubt.is_none()
                    && at.folder.is_empty()
                    && regex!(r"^ 'diff' '--(exit-code|quiet)'$").is_match(&word::spelt(rest)) =>
            {
                self.fail_on_change();
            }
            _ => self.launcher(words, at),
        }
    }

    /// Later runs in the job do not see what was committed, if they rest on one of `targets`.
    pub(super) fn note_changes(&mut self, targets: &[Word], at: &Run) {
        let mut files = targets.iter().filter_map(|word| at.resolve(word));
        if let Some(file) = files.find(|file| !file.is_empty() && (self.program.is_input)(file)) {
            self.spoil(&format!("changes {file}"), at);
        }
    }

    pub(super) fn spoil(&mut self, what: &str, at: &Run) {
        let Run { file, line, .. } = at;
        self.job.doubt.get_or_insert(format!(
            "before it, {file}:{line} {what}. Run it on the files as they were committed"
        ));
    }

    fn launcher(&mut self, words: &[Word], at: &Run) {
        let starts = |launcher: &str| {
            let mut texts = words.iter().map(|word| path::file_name(&word.text));
            launcher.split(' ').all(|name| texts.next() == Some(name))
        };
        let Some((launcher, flags, skipped)) = LAUNCHERS.iter().find(|row| starts(row.0)) else {
            return self.wrapper(words, at);
        };
        let options = Options::leading(&words[launcher.split(' ').count()..], flags);
        let mut at = at.doubted(options.doubt(launcher));
        at = options.values("--directory").fold(at, |at, folder| at.moved_to(folder));
        let mut command = options.operands.get(*skipped..).unwrap_or_default();
        while let Some((word, rest)) = command.split_first()
            && let Some(found) = regex!(r"(?s)^(\w+)=(.*)").captures(&word.text)
        {
            at.variables.insert(found[1].to_owned(), word.is_known.then(|| found[2].to_owned()));
            command = rest;
        }
        self.follow(format!("{launcher}{}", word::spelt(command)), &at, |reader| {
            reader.command(command, &at);
        });
    }

    /// Any other command. It may start the program, and then nothing is known of what it passes on.
    fn wrapper(&mut self, words: &[Word], at: &Run) {
        let is_operand = |word: &Word| word.text != "docker" && is_listed(NOT_RUNNING, &word.text);
        let count = words.iter().take_while(|word| !is_operand(word)).count();
        if let Some(index) = (1..count).find(|index| self.is_program(&words[*index..])) {
            let doubt = format!(
                "it is started through `{}`, which is not known to pass on the files and the exit status. Run it directly",
                words[0].text
            );
            self.record(&words[index..], &at.doubted(Some(doubt)));
        }
    }

    fn subshell(&mut self, words: &[Word], at: &Run) {
        let is_flag =
            |word: &&Word| word.text.starts_with('-') || is_listed("pipefail errexit", &word.text);
        let (flags, operands) = words.split_at(words.iter().take_while(is_flag).count());
        let Some((first, arguments)) = operands.split_first() else { return };
        let has = |letter: char| {
            flags
                .iter()
                .any(|flag| regex!(r"^-\w+$").is_match(&flag.text) && flag.text.contains(letter))
        };
        let mut shell = Shell::default();
        shell.set(flags.iter().map(|flag| flag.text.as_str()));
        if has('c') {
            shell.arguments = arguments.get(1..).unwrap_or_default().to_vec();
            self.follow(first.text.clone(), at, |reader| reader.script(&first.text, shell, at));
        } else if let Some(file) = at.resolve(first).filter(|_| !has('n')) {
            self.script_file(file, Some(shell), arguments, at);
        }
    }

    /// Without a `shell`, the file's first line names one. Says whether it is a shell script.
    fn script_file(
        &mut self,
        file: String,
        shell: Option<Shell>,
        words: &[Word],
        at: &Run,
    ) -> bool {
        let Some(source) = self.known(files::script(self.repo, &file)).flatten() else {
            return false;
        };
        let Some(mut shell) = shell.or_else(|| shell_of(source.text())) else { return false };
        (shell.file, shell.arguments) = (Some(file.clone()), words.to_vec());
        self.follow(file, at, |reader| reader.script(source.text(), shell, at));
        true
    }

    fn cargo_alias(&mut self, words: &[Word], at: &Run) {
        let Some((name, rest)) = words.split_first() else { return };
        let Some((_, config)) = self.document(".cargo/config.toml", DataFormat::Toml) else {
            return;
        };
        let alias: Vec<_> = config.texts_at(&["alias", &name.text]).collect();
        if !alias.is_empty() {
            let line = format!("cargo {}{}", alias.join(" "), word::spelt(rest));
            self.follow(format!("cargo {}", name.text), at, |reader| {
                reader.script(&line, Shell::default(), at);
            });
        }
    }
}
