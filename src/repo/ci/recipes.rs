//! The recipes of make, just, Task and tox.

use lazy_regex::regex;
use regex::{Captures, Regex};

use super::files;
use super::reader::{Reader, plain_variables, unknown_key};
use super::run::{Run, Variables};
use super::shell::{Shell, shell_of};
use super::word::{self, COMPUTED, Options, ROOT, Word};
use crate::parse::data::{DataFormat, Node};
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::words::is_listed;

const MAX_EXPANSIONS: usize = 4;
const MAX_VALUE_LEN: usize = 2000;
const IGNORED: &str =
    "its recipe ignores errors. Remove the `-` before it, `.IGNORE` or `MAKEFLAGS`";

impl Reader<'_> {
    pub(super) fn make(&mut self, words: &[Word], at: &Run) {
        let options = Options::of(
            words,
            "-s --silent -k --keep-going -B --always-make -j -j= --jobs= \
            --no-print-directory -O --output-sync -C= --directory=",
        );
        let mut at = at.doubted(options.doubt("make"));
        at = options.values("-C --directory").fold(at, |at, folder| at.moved_to(folder));
        let Some(file) = self.known(self.repo.manifest_in(&at.folder, Runner::Make)).flatten()
        else {
            return;
        };
        let (mut given, mut targets) = (Variables::new(), Vec::new());
        for word in &options.operands {
            match word.text.split_once('=') {
                Some((name, value)) => {
                    _ = given.insert(name.to_owned(), word.is_known.then(|| value.to_owned()))
                }
                None => targets.push(word.text.as_str()),
            }
        }
        let goal = value_of(&file, ".DEFAULT_GOAL", &given, &at, 0);
        if targets.is_empty() {
            targets.extend(
                goal.as_deref().filter(|goal| !goal.is_empty()).or(file.commands.first_target()),
            );
        }
        let flags = value_of(&file, "MAKEFLAGS", &given, &at, 0);
        let ignores = file.commands.declares(".IGNORE")
            || flags.is_none_or(|flags| {
                regex!(r"(^| )(-?[a-z]*[inq][a-z]*\b|--ignore)").is_match(&flags)
            });
        let mut at = at.doubted(ignores.then_some(IGNORED));
        for name in regex!(r"(?m)^export +(\w+)").captures_iter(file.source.text()) {
            let value = value_of(&file, &name[1], &given, &at, 0);
            at.variables
                .insert(name[1].to_owned(), value.filter(|value| !value.contains(COMPUTED)));
        }
        at.variables.extend(given.clone());
        targets.into_iter().for_each(|target| self.make_target(&file, target, &given, &at));
    }

    fn make_target(&mut self, file: &ManifestFile, target: &str, given: &Variables, at: &Run) {
        let (commands, rules) = (&file.commands, file.commands.rules(target));
        let is_phony = commands
            .recipe(".PHONY")
            .is_some_and(|list| list.needs.iter().any(|name| name == target));
        let exists = at.resolve(&Word::plain(target)).is_some_and(|path| {
            self.repo.tree.get(&path).is_some() || !self.repo.tree.below(&path).is_empty()
        });
        let doubt = if is_conditional(
            file.source.text(),
            &format!("{}\\s*:", regex::escape(target)),
        ) || rules.iter().filter(|rule| !rule.lines.is_empty()).count() > 1
        {
            Some(format!(
                "which recipe make takes for `{target}` is not known. Give it one, outside any `if`"
            ))
        } else {
            (exists && !is_phony)
                .then(|| format!("make finds `{target}` up to date. List it under `.PHONY`"))
        };
        let at = at.doubted(doubt);
        self.follow(format!("{} {target}", file.path), &at, |reader| {
            let fill = |text: &str| filled(file, text, given, &at, 0);
            for need in rules.iter().flat_map(|rule| &rule.needs) {
                fill(need)
                    .split_whitespace()
                    .for_each(|need| reader.make_target(file, need, given, &at));
            }
            let mut shell = Shell::default();
            for name in ["SHELL", ".SHELLFLAGS"] {
                shell.set(
                    value_of(file, name, given, &at, 0).unwrap_or_default().split_whitespace(),
                );
            }
            let mut lines: Vec<_> =
                rules.iter().flat_map(|rule| &rule.lines).map(|line| fill(line)).collect();
            if commands.declares(".ONESHELL") {
                lines = vec![lines.join("\n").replace("\n@", "\n")];
            }
            lines.iter().for_each(|line| reader.recipe_line(line, shell.clone(), &at));
        });
    }

    fn recipe_line(&mut self, line: &str, shell: Shell, at: &Run) {
        let command = line.trim_start_matches(['@', '-', '+', ' ']);
        let is_ignored = line[..line.len() - command.len()].contains('-');
        self.script(command, shell, &at.doubted(is_ignored.then_some(IGNORED)));
    }

    pub(super) fn just(&mut self, words: &[Word], at: &Run) {
        let options = Options::leading(words, "-q --quiet -v --verbose --yes --unstable");
        let at = at.doubted(options.doubt("just"));
        let Some(file) = self.known(self.repo.manifest_in(&at.folder, Runner::Just)).flatten()
        else {
            return;
        };
        let names = options.operands.iter().take_while(|word| file.commands.declares(&word.text));
        let mut names: Vec<_> = names.map(|word| word.text.as_str()).collect();
        let arguments = &options.operands[names.len()..];
        names.extend(file.commands.first_target().filter(|_| options.operands.is_empty()));
        names.into_iter().for_each(|name| self.just_recipe(&file, name, arguments, &at));
    }

    fn just_recipe(&mut self, file: &ManifestFile, name: &str, arguments: &[Word], at: &Run) {
        let text = file.source.text();
        let find = |pattern: String| Some(Regex::new(&pattern).ok()?.captures(text)?[1].to_owned());
        let head = format!("(?m)^@?{}", regex::escape(name));
        let attributes = find(format!(r"((?:(?m)^\[.*\n)+){head}[ :]")).unwrap_or_default();
        let is_plain = |line: &str| {
            regex!(r"^\[(private|group|doc|no-exit-message|unix|linux)\b[^,]*$").is_match(line)
        };
        let moves = regex!(r"(?m)^set working-directory").is_match(text);
        let doubt = "an attribute or a setting changes how just runs it. Remove that";
        let mut at = at.doubted((moves || !attributes.lines().all(is_plain)).then_some(doubt));
        for found in
            regex!(r#"(?m)^export +(\w+) *:= *(?:["']([^"'\n]*)["'] *$)?"#).captures_iter(text)
        {
            at.variables
                .insert(found[1].to_owned(), found.get(2).map(|value| value.as_str().to_owned()));
        }
        let rest = find(format!(r"{head} +[*+](\w+)[^:\n]*:"));
        let fill = |found: &Captures<'_>| match rest.as_deref() == Some(&found[1]) {
            true if !arguments.is_empty() => word::spelt(arguments),
            true => find(format!(r#"{head} +[*+]\w+(?:=["']([^"']*)["'])"#)).unwrap_or_default(),
            false => {
                find(format!(r#"(?m)^{} *:= *["']([^"'\n]*)["'] *$"#, regex::escape(&found[1])))
                    .unwrap_or(COMPUTED.to_owned())
            }
        };
        self.follow(format!("{} {name}", file.path), &at, |reader| {
            for rule in file.commands.rules(name) {
                rule.needs.iter().for_each(|need| reader.just_recipe(file, need, &[], &at));
                let body = rule.lines.join("\n");
                let body = regex!(r"\{\{ *(.*?) *\}\}").replace_all(&body, fill);
                match shell_of(&body) {
                    Some(shell) if body.starts_with("#!") => reader.script(&body, shell, &at),
                    Some(shell) => {
                        body.lines().for_each(|line| reader.recipe_line(line, shell.clone(), &at))
                    }
                    None => {}
                }
            }
        });
    }

    pub(super) fn task(&mut self, words: &[Word], at: &Run) {
        let options =
            Options::of(words, "-s --silent -v --verbose -f --force -p --parallel -y --yes");
        let at = at.doubted(options.doubt("task"));
        let file =
            self.file_among(&at.folder, "Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml");
        if let Some((_, document)) = file.and_then(|file| self.document(&file, DataFormat::Yaml)) {
            options
                .operands
                .iter()
                .for_each(|name| self.named_task(&document, &name.text, &options.passed, &at));
        }
    }

    fn named_task(&mut self, document: &Node, name: &str, passed: &[Word], outer: &Run) {
        let Some(task) = document.at(&["tasks", name]) else { return };
        let keys = "cmds cmd deps desc summary aliases silent label internal env vars dir";
        let mut at = outer.doubted(unknown_key(task, &[keys]));
        at.variables
            .extend([document, task].into_iter().flat_map(|node| plain_variables(node.get("env"))));
        if let Some(folder) = task.text_at(&["dir"]) {
            at = at.moved_to(&Word { is_known: !folder.contains('{'), ..Word::plain(folder) });
        }
        self.follow(format!("task {name}"), &at, |reader| {
            let commands = task
                .items_at(&["cmds"])
                .iter()
                .chain(task.items())
                .chain(task.get("cmd"))
                .chain([task]);
            let needs = task.items_at(&["deps"]).iter().map(|item| (item, true));
            for (item, is_need) in needs.chain(commands.map(|item| (item, false))) {
                let doubt = unknown_key(item, &["cmd task silent"]);
                if let Some(other) = item.text_at(&["task"]).or(item.as_str().filter(|_| is_need)) {
                    let at = Run { folder: outer.folder.clone(), ..at.doubted(doubt) };
                    reader.named_task(document, other, passed, &at);
                } else if let Some(line) = item.as_str().or(item.text_at(&["cmd"])) {
                    let line = line.replace("{{.CLI_ARGS}}", &word::spelt(passed));
                    let line = regex!(r"\{\{.*?\}\}").replace_all(&line, regex::NoExpand(COMPUTED));
                    reader.script(&line, Shell::new(true, false), &at.doubted(doubt));
                }
            }
        });
    }

    pub(super) fn tox(&mut self, words: &[Word], at: &Run) {
        let options = Options::of(words, "-q -v -vv -r --recreate --colored= -e=");
        let at = at.doubted(options.doubt("tox"));
        let Some(file) = self.file_among(&at.folder, "tox.ini") else { return };
        let Some(source) = self.known(files::script(self.repo, &file)).flatten() else { return };
        for name in options.values("-e").flat_map(|names| names.text.split(',')) {
            let Some((_, rest)) = source.text().split_once(&format!("[testenv:{name}]")) else {
                continue;
            };
            let section = rest.split("\n[").next().unwrap_or(rest);
            let plain = "commands deps description skip_install package basepython base_python extras \
                dependency_groups allowlist_externals passenv pass_env labels runner";
            let keys = regex!(r"(?m)^(\w+) *=").captures_iter(section);
            let doubt = keys.filter(|key| !is_listed(plain, &key[1])).map(|key| {
                format!(
                    "with `{}` in {file} it is not known to fail every change. Remove that key",
                    &key[1]
                )
            });
            let at = at.doubted(doubt.last());
            let Some(found) = regex!(r"(?m)^commands *=(.*(?:\n[ \t].*)*)").captures(section)
            else {
                continue;
            };
            let lines = regex!(r"\{posargs:?([^}]*)\}").replace_all(&found[1], "$1");
            let lines = regex!(r"\{.*?\}").replace_all(&lines, regex::NoExpand(COMPUTED));
            self.follow(format!("{file} {name}"), &at, |reader| {
                lines.lines().for_each(|line| reader.recipe_line(line, Shell::default(), &at));
            });
        }
    }
}

/// `text` as make hands it to the shell.
fn filled(file: &ManifestFile, text: &str, given: &Variables, at: &Run, depth: usize) -> String {
    let reference = regex!(r"\$(?:\$|\(([\w.]+)\)|\{([\w.]+)\}|\((?:[^()]|\([^()]*\))*\)|.)");
    let fill = |found: &Captures<'_>| match found.get(1).or(found.get(2)) {
        _ if &found[0] == "$$" => "$".to_owned(),
        name => name
            .and_then(|name| value_of(file, name.as_str(), given, at, depth))
            .unwrap_or(COMPUTED.to_owned()),
    };
    reference.replace_all(text, fill).into_owned()
}

/// A variable of make's. `None` if it hangs on a condition or a command.
fn value_of(
    file: &ManifestFile,
    name: &str,
    given: &Variables,
    at: &Run,
    depth: usize,
) -> Option<String> {
    match (name, given.get(name)) {
        (_, Some(value)) => return value.clone(),
        ("MAKE", _) => return Some("make".to_owned()),
        ("CURDIR", _) => return Some(format!("{ROOT}/{}", at.folder)),
        _ => {}
    }
    let text = file.source.text().replace("\\\n", " ");
    let start = format!(r"([^\t#=\n]*[ :])?{}[ \t]*([:?+!]*)=", regex::escape(name));
    if depth >= MAX_EXPANSIONS || is_conditional(&text, &start) {
        return None;
    }
    let mut value = at.variables.get(name).cloned();
    for found in Regex::new(&format!(r"(?m)^{start}([^#\n]*)")).ok()?.captures_iter(&text) {
        let new = filled(file, found[3].trim(), given, at, depth + 1);
        // One that a rule sets holds only for its target.
        let is_plain = !found.get(1).is_some_and(|lead| lead.as_str().contains(':'))
            && new.len() < MAX_VALUE_LEN;
        value = match (&found[2], value) {
            _ if !is_plain || &found[2] == "!" => return None,
            ("?", Some(old)) => Some(old),
            ("+", Some(old)) => Some(old.map(|old| format!("{old} {new}"))),
            _ => Some(Some(new)),
        };
    }
    value.unwrap_or_else(|| Some(file.commands.variable(name).unwrap_or_default().to_owned()))
}

/// Whether a line that starts with this regex stands between an `if…` and its `endif`.
fn is_conditional(makefile: &str, start: &str) -> bool {
    let Ok(start) = Regex::new(&format!("^{start}")) else { return true };
    let mut depth = 0usize;
    makefile.lines().any(|line| {
        depth += usize::from(regex!(r"^ *ifn?(eq|def)\b").is_match(line));
        depth = depth.saturating_sub(usize::from(regex!(r"^ *endif\b").is_match(line)));
        depth > 0 && start.is_match(line)
    })
}
