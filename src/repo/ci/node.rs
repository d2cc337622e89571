//! Package scripts, through the package managers and the runners of monorepos.

use std::sync::Arc;

use super::reader::Reader;
use super::run::{Run, glob};
use super::shell::Shell;
use super::word::{self, Options, Word};
use crate::parse::data::DataFormat;
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::path;
use crate::source::words::is_listed;

const COMMON: &str = "-s --silent -q --quiet --if-present --color --no-color --loglevel=";
const NPM: &str =
    "--workspaces -ws --include-workspace-root -y --yes --no -w= --workspace= --prefix=";
const OTHERS: &str = "-r --recursive -w --workspace-root --workspaces --include-workspace-root \
    --parallel --stream --sequential --aggregate-output --bun -A --all -p -t -pt -tp -Apt -v \
    --topological --topological-dev --workspace-concurrency= --reporter= --filter= -F= -C= --dir= --cwd=";
const RUNNERS: &str = "--all --force --no-cache --skip-nx-cache --continue --no-daemon --summarize \
    --stream --parallel --verbose --nx-bail --parallel= --concurrency= --cache-dir= --output-logs= \
    --log-order= --log-prefix= --ui= --output-style= --outputStyle= --filter= -F= --scope= -p= \
    --projects= -t= --target= --targets=";
const SELECTING: &str = "--filter -F --workspace --scope --projects";

type Package = Arc<ManifestFile>;

impl Reader<'_> {
    pub(super) fn package_manager(&mut self, manager: &str, words: &[Word], at: &Run) {
        let is_npm = manager.starts_with("npm");
        let flags = format!("{COMMON} {}", if is_npm { NPM } else { OTHERS });
        // npm keeps for itself every flag before `--`.
        let mut options =
            if is_npm { Options::of(words, &flags) } else { Options::leading(words, &flags) };
        let mut selectors = Vec::new();
        let mut is_everywhere = options.first() == "workspaces";
        if is_everywhere {
            options.enter(&flags);
        } else if options.first() == "workspace" && options.operands.len() > 1 {
            selectors.extend(options.operands.drain(..2).skip(1));
        }
        if options.first() == "foreach" {
            options.enter(&flags);
        }
        let verb = options.first().to_owned();
        let is_exec = is_listed("exec dlx x", &verb);
        if is_exec || is_listed("run run-script", &verb) {
            options.enter(&flags);
        } else if is_npm && verb != "test" {
            return;
        }
        is_everywhere |= options.has("-r --recursive --workspaces -ws");
        selectors.extend(options.values(SELECTING).cloned());
        selectors.extend(options.values("-w").filter(|_| is_npm).cloned());
        let mut at = at.doubted(options.doubt(manager));
        at = options.values("--prefix -C --dir --cwd").fold(at, |at, folder| at.moved_to(folder));
        let mut command = [&options.operands[..], &options.passed[..]].concat();
        if command.get(1).is_some_and(|word| word.text == "--") {
            command.remove(1);
        }
        let Some((name, arguments)) = command.split_first() else { return };
        if is_everywhere || !selectors.is_empty() {
            let (mut packages, at) = self.selected(&selectors, &at);
            packages
                .extend(self.package_at(&at).filter(|_| options.has("--include-workspace-root")));
            for package in packages {
                if is_exec {
                    self.command(
                        &command,
                        &Run { folder: package.folder().to_owned(), ..at.clone() },
                    );
                } else {
                    self.package_script(&package, &name.text, arguments, &at);
                }
            }
            return;
        }
        let package = self.package_at(&at).filter(|_| !is_exec);
        let is_script =
            package.is_some_and(|own| self.package_script(&own, &name.text, arguments, &at));
        if !is_script && (is_exec || !is_npm) {
            self.follow(format!("{manager}{}", word::spelt(&command)), &at, |reader| {
                reader.command(&command, &at);
            });
        }
    }

    /// turbo, nx and lerna.
    pub(super) fn monorepo_runner(&mut self, runner: &str, words: &[Word], at: &Run) {
        let options = Options::of(words, RUNNERS);
        let is_partial = options.first() == "affected";
        let partial = "`affected` checks only some projects. Use `run-many`";
        let at = at.doubted(is_partial.then_some(partial)).doubted(options.doubt(runner));
        let items = |word: &Word| -> Vec<_> {
            word.text
                .split(',')
                .map(|text| Word { text: text.to_owned(), ..word.clone() })
                .collect()
        };
        let mut selectors: Vec<_> =
            options.values(SELECTING).chain(options.values("-p")).flat_map(items).collect();
        let named =
            options.operands.iter().filter(|word| !is_listed("run run-many affected", &word.text));
        let mut tasks: Vec<_> =
            options.values("-t --target --targets").chain(named).flat_map(items).collect();
        if runner.starts_with("nx") && !is_listed("run-many affected", options.first()) {
            // `nx run project:task`, or `nx task project`.
            let whole = tasks.first().map(|task| task.text.clone()).unwrap_or_default();
            match whole.split_once(':') {
                Some((project, task)) => {
                    (selectors, tasks) = (vec![Word::plain(project)], vec![Word::plain(task)]);
                }
                None => selectors = tasks.split_off(tasks.len().min(1)),
            }
        }
        let (mut packages, at) = self.selected(&selectors, &at);
        let turbo = self
            .file_among(&at.folder, "turbo.json turbo.jsonc")
            .filter(|_| runner.starts_with("turbo"));
        let turbo = turbo.and_then(|file| self.document(&file, DataFormat::Json));
        let root = self.package_at(&at);
        if packages.is_empty() && selectors.is_empty() {
            packages.extend(root.clone());
        }
        for task in tasks.iter().map(|task| task.text.trim_start_matches("//#")) {
            let key = format!("//#{task}");
            let at_root =
                turbo.as_ref().is_some_and(|(_, turbo)| turbo.at(&["tasks", &key]).is_some());
            for package in packages.iter().chain(root.iter().filter(|_| at_root)) {
                self.package_script(package, task, &options.passed, &at);
            }
        }
    }

    pub(super) fn run_all(&mut self, words: &[Word], at: &Run) {
        let options = Options::of(
            words,
            "-s -p -l -n -c --serial --sequential --parallel --silent \
            --print-label --print-name --continue-on-error --aggregate-output --max-parallel=",
        );
        let at = at.doubted(options.doubt("npm-run-all"));
        let Some(package) = self.package_at(&at) else { return };
        for pattern in options.operands.iter().filter_map(|word| glob(&word.text.replace(':', "/")))
        {
            for name in
                package.commands.names().filter(|name| pattern.is_match(name.replace(':', "/")))
            {
                self.package_script(&package, name, &[], &at);
            }
        }
    }

    /// The nearest one at or above the folder.
    fn package_at(&mut self, at: &Run) -> Option<Package> {
        let mut folders = std::iter::once(at.folder.as_str()).chain(path::ancestors(&at.folder));
        let found =
            folders.find_map(|folder| self.repo.manifest_in(folder, Runner::Node).transpose());
        self.known(found?)
    }

    /// The members of the workspace that `selectors` name; with none, all of them.
    fn selected(&mut self, selectors: &[Word], at: &Run) -> (Vec<Package>, Run) {
        let is_plain = |word: &&Word| word.is_known && !word.text.contains(['[', '{', '^']);
        let doubt = selectors.iter().find(|word| !is_plain(word)).map(|word| {
            format!(
                "which packages `{}` selects is not known. Name them, or run it in all",
                word.text
            )
        });
        let names = |package: &Package, selector: &str| {
            let selector = selector.trim_start_matches("...").trim_end_matches("...");
            let name = package.name.as_deref().unwrap_or_default();
            let folder = path::join(&at.folder, selector).and_then(|folder| glob(&folder));
            folder.is_some_and(|glob| glob.is_match(package.folder()))
                || glob(selector)
                    .is_some_and(|glob| glob.is_match(name) || glob.is_match(path::file_name(name)))
        };
        let (dropped, wanted): (Vec<_>, Vec<_>) = selectors
            .iter()
            .filter(is_plain)
            .map(|word| &*word.text)
            .partition(|text| text.starts_with('!'));
        let layout = self.known(self.repo.layout(&at.folder));
        let mut packages = Vec::new();
        for (file, package) in self.repo.manifests(Runner::Node) {
            if layout.as_ref().is_some_and(|layout| layout.has_member(path::parent(file)))
                && let Some(package) = self.known(package)
                && (wanted.is_empty() || wanted.iter().any(|selector| names(&package, selector)))
                && !dropped.iter().any(|selector| names(&package, &selector[1..]))
            {
                packages.push(package);
            }
        }
        (packages, at.doubted(doubt))
    }

    /// Says whether the package has that script.
    fn package_script(&mut self, package: &Package, name: &str, words: &[Word], at: &Run) -> bool {
        let Some(script) = package.commands.script(name) else { return false };
        let at = Run { folder: package.folder().to_owned(), ..at.clone() };
        self.follow(format!("{} {name}", package.path), &at, |reader| {
            if let Some(before) = package.commands.script(&format!("pre{name}")) {
                reader.script(before, Shell::default(), &at);
            }
            reader.script(&format!("{script}{}", word::spelt(words)), Shell::default(), &at);
        });
        true
    }
}
