//! Shell commands: the scripts that they run by name, and the paths that they use.

use super::{At, Claims, Form, PathClaim, paths};
use crate::guidance::{Invocation, Runs};
use crate::parse::shell::{self, Word};
use crate::prose::names::is_placeholder;
use crate::repo::packages::Runner;
use crate::source::words::is_listed;
use crate::source::{Span, path};

const INTERPRETERS: &str = "bash sh zsh source node python python3 tsx ts-node deno ruby bun pwsh";
/// Programs whose arguments name things that exist.
const READERS: &str = "cat cargo go grep head jest just less ls make npm npx pnpm pytest rg ruff tail uv uvx \
    vitest yarn bunx poetry pdm pipenv mypy eslint mocha docker";
const NODE_BUILT_INS: &str = "access add approve-builds audit autoclean bin c cache cat-file catalog check ci clean \
    completion config constraints create dedupe deploy deprecate dist-tag dlx docs doctor env exec explain fetch global \
    help i ignored-builds import info init install install-test it licenses link list ll ln login logout ls node npm \
    outdated owner pack patch patch-commit patch-remove pkg plugin pm policies prune publish rb rebuild recursive \
    remove repl rm root runtime search self-update server set setup stage start store t tag team test tst un uninstall \
    unlink unplug unpublish up update upgrade upgrade-interactive v version versions view whoami why workspaces x";
const NODE_VALUE_FLAGS: &str = "--filter -F --workspace -C --dir --cwd --prefix --reporter --loglevel --env-file --workspace-concurrency";

/// What stands before the name of a task, and the files that define tasks.
const TASK_RUNNERS: &[(&str, &str)] = &[
    ("task", "Taskfile.yml Taskfile.yaml taskfile.yml"),
    ("mise run", "mise.toml .mise.toml tasks.toml"),
    ("deno task", "deno.json deno.jsonc"),
    ("turbo run", "turbo.json"),
    ("composer run", "composer.json"),
    ("poe", "pyproject.toml poe_tasks.toml"),
    ("uv run poe", "pyproject.toml poe_tasks.toml"),
    ("pixi run", "pixi.toml pyproject.toml"),
    ("nox -s", "noxfile.py"),
];

#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub(crate) at: At,
    /// The program and its arguments.
    pub(crate) words: Vec<String>,
    /// Where an earlier `cd` or a flag makes it run.
    pub(crate) folder: Option<String>,
    pub(crate) call: Option<Call>,
    /// A tool starts it, in a folder that is known.
    pub(crate) is_started: bool,
}

/// The script, target, recipe or crate that a command names.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) runner: Runner,
    pub(crate) name: Word,
    /// The workspace package that a filter selects.
    pub(crate) package: Option<String>,
    /// An installed program or a file of that name would run too.
    pub(crate) may_be_program: bool,
}

/// The task that a command names, for a runner whose files are read only by their words.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    /// The whole command.
    pub(crate) at: At,
    pub(crate) name: Word,
    /// The names of the files that may define it, separated by spaces.
    pub(crate) files: &'static str,
}

pub(crate) fn is_shell(language: &str) -> bool {
    language.is_empty()
        || is_listed("bash sh shell zsh console terminal shell-session fish powershell", language)
}

impl Claims {
    pub(super) fn add_shell_block(
        &mut self,
        text: &str,
        block: &Span,
        passage: usize,
        is_labelled: bool,
    ) {
        self.add_shell(text, block.clone(), passage, is_labelled);
        let mut start = block.start;
        for line in text[block.clone()].split_inclusive('\n') {
            // The shell's reader drops comments, and makes one word of `call(key="value")`.
            let rest = line.find("# ").or_else(|| line.find("=\"").filter(|_| !is_labelled));
            let comment = rest.map(|at| start + at..start + line.len());
            self.paths.extend(comment.iter().flat_map(|it| paths::in_code(text, it, passage)));
            start += line.len();
        }
        self.add_sample_names(text, block, passage, false);
    }

    /// Unless the text `is_labelled` as shell, the words of an unknown program are only loose ones.
    pub(super) fn add_shell(&mut self, text: &str, span: Span, passage: usize, is_labelled: bool) {
        let commands = shell::commands(&text[span.clone()], span.start);
        self.add_commands(text, commands, (Some(passage), None), is_labelled);
    }

    pub(super) fn add_invocation(&mut self, text: &str, invocation: &Invocation) {
        // Escapes in the literal shift offsets, so each word is looked up in it.
        let locate = |word: String, literal: &Span| {
            let written = text.get(literal.clone()).unwrap_or_default();
            let tail = word
                .split_once('/')
                .filter(|_| word.starts_with('$'))
                .map_or(&*word, |parts| parts.1);
            let is_home = tail.len() == word.len()
                || PathClaim::read(&word, At { span: 0..word.len(), passage: None }, Form::Started)
                    .is_some();
            let start = written.find(tail).filter(|_| is_home).map(|at| literal.start + at);
            Word {
                span: start.map_or(literal.start..literal.start, |at| at..at + tail.len()),
                text: word,
            }
        };
        let words = invocation.words.iter();
        let commands = match invocation.runs {
            Runs::McpServer => {
                vec![words.map(|(word, literal)| locate(word.clone(), literal)).collect()]
            }
            Runs::Hook => words
                .flat_map(|(line, literal)| {
                    let placed = move |command: Vec<Word>| {
                        command.into_iter().map(|word| locate(word.text, literal)).collect()
                    };
                    shell::commands(line, 0)
                        .into_iter()
                        .filter(|command| !command.is_empty())
                        .map(placed)
                })
                .collect(),
        };
        self.add_commands(text, commands, (None, invocation.cwd.clone()), true);
    }

    fn add_commands(
        &mut self,
        text: &str,
        commands: Vec<Vec<Word>>,
        (passage, mut folder): (Option<usize>, Option<String>),
        is_labelled: bool,
    ) {
        let mut made = std::collections::HashSet::new();
        for command in commands {
            let is_prefix = |word: &&Word| {
                is_listed("$ > ! sudo time env exec then do", &word.text) || word.text.contains('=')
            };
            let words = &command[command.iter().take_while(is_prefix).count()..];
            let Some(program) = words.first().map(|word| word.text.as_str()) else { continue };
            let is_known =
                is_listed(INTERPRETERS, program) || is_listed(READERS, program) || program == "cd";
            if is_listed("mkdir touch cp mv git curl wget tee", program) {
                // Of a copy, only the last word is made.
                let is_copy = is_listed("cp mv", program) && words.len() > 2;
                let (read, written) =
                    words[1..].split_at(if is_copy { words.len() - 2 } else { 0 });
                let read = read.iter().map(|word| At { span: word.span.clone(), passage });
                let read = read.filter_map(|at| PathClaim::read(text, at, Form::Loose));
                let read =
                    read.filter(|claim| !claim.path.split('/').any(|part| made.contains(part)));
                self.paths.extend(read.map(|claim| PathClaim { below: folder.clone(), ..claim }));
                let names = written.iter().map(|word| word.text.trim_end_matches(".git"));
                made.extend(names.map(|name| path::file_name(name).to_owned()));
                continue;
            }
            if is_probe(text, words) {
                continue;
            }
            let at = At {
                span: words[0].span.start..words[words.len() - 1].span.end.max(words[0].span.end),
                passage,
            };
            self.tasks.extend(read_task(words, &at).filter(|task| is_name(&task.name.text)));
            let is_command =
                is_known || program.starts_with("./") || (is_labelled && program.contains('/'));
            if !is_command && passage.is_none() {
                continue;
            }
            for (index, word) in words.iter().enumerate() {
                if index > 0 && words[index - 1].text == "-m" && is_known {
                    passage.into_iter().for_each(|it| self.add_module(text, word.span.clone(), it));
                }
                let previous = words[..index]
                    .iter()
                    .rfind(|earlier| !earlier.text.starts_with('-') && earlier.text != "run");
                let is_script = previous.is_some_and(|earlier| {
                    is_listed(INTERPRETERS, &earlier.text) || earlier.text == "uv"
                });
                let is_run = is_command
                    && ((index == 0 && program.contains('/'))
                        || (is_script && paths::has_known_extension(&word.text)));
                let form = match (is_run || (index == 1 && program == "cd"), passage) {
                    (true, None) => Form::Started,
                    (true, Some(_)) => Form::Run,
                    (false, _) => Form::Loose,
                };
                let claim = PathClaim::read(text, At { span: word.span.clone(), passage }, form);
                let claim =
                    claim.filter(|claim| !claim.path.split('/').any(|part| made.contains(part)));
                self.paths.extend(claim.map(|claim| PathClaim { below: folder.clone(), ..claim }));
            }
            if !is_command {
                continue;
            }
            if program == "cd" {
                let target = words.get(1).map_or("~", |word| &word.text);
                let below = folder.map_or(target.to_owned(), |above| format!("{above}/{target}"));
                folder = Some(if path::is_plausible(&below) { below } else { "~".into() });
                continue;
            }
            let mut own_folder = None;
            let call = read_call(words, &mut own_folder);
            self.commands.push(Command {
                at,
                words: words.iter().map(|word| word.text.clone()).collect(),
                folder: own_folder.or(folder.clone()),
                call: call.filter(|call| is_name(&call.name.text)),
                is_started: passage.is_none(),
            });
        }
    }
}

fn is_name(name: &str) -> bool {
    !is_placeholder(name)
        && name.len() > 1
        && !name.ends_with(':')
        && !name.starts_with('-')
        && name.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c))
}

/// Whether the command is as content with a file that is missing, or only prints its words.
fn is_probe(text: &str, words: &[Word]) -> bool {
    let rest =
        text.get(words[words.len() - 1].span.end..).unwrap_or_default().trim_start_matches(' ');
    is_listed("test [ [[ if elif rm echo printf", &words[0].text)
        || (is_listed("ls cat head find grep", &words[0].text)
            && (rest.starts_with("2>") || rest.starts_with("||")))
}

fn read_task(words: &[Word], at: &At) -> Option<Task> {
    TASK_RUNNERS.iter().find_map(|&(runner, files)| {
        let mut words = words.iter();
        let is_its =
            runner.split(' ').all(|part| words.next().is_some_and(|word| word.text == part));
        Some(Task { name: words.next().filter(|_| is_its)?.clone(), at: at.clone(), files })
    })
}

/// Takes the flags off `words`, and returns the other words and each flag with its value.
fn split_flags<'a>(
    words: &'a [Word],
    with_value: &str,
) -> (Vec<&'a Word>, Vec<(&'a str, &'a str)>) {
    let (mut plain, mut flags) = (Vec::new(), Vec::new());
    let mut words = words.iter().take_while(|word| word.text != "--");
    while let Some(word) = words.next() {
        match word.text.split_once('=') {
            Some(pair) => flags.push(pair),
            None if is_listed(with_value, &word.text) => {
                flags.push((&*word.text, words.next().map_or("", |value| &value.text)))
            }
            None if word.text.starts_with('-') => flags.push((&*word.text, "")),
            None => plain.push(word),
        }
    }
    (plain, flags)
}

fn read_call(words: &[Word], folder: &mut Option<String>) -> Option<Call> {
    let (program, rest) = (words[0].text.as_str(), &words[1..]);
    let call = |runner, name: &Word| Call {
        runner,
        name: name.clone(),
        package: None,
        may_be_program: false,
    };
    let with_value = match program {
        "npm" => &format!("{NODE_VALUE_FLAGS} -w"),
        "make" | "just" => "-C -f -j -d --directory --file --justfile --working-directory --set",
        "uv" | "poetry" | "pdm" => {
            "--with --python -p --project --directory --package --extra --group --env-file --only-group"
        }
        _ => NODE_VALUE_FLAGS,
    };
    let (plain, flags) = split_flags(rest, with_value);
    let value = |names: &str| {
        flags.iter().find(|flag| is_listed(names, flag.0)).map(|flag| flag.1.to_owned())
    };
    *folder = value("-C --dir --cwd --prefix --directory --project");
    let texts: Vec<_> = plain.iter().map(|word| word.text.as_str()).collect();
    match (program, &texts[..]) {
        ("make" | "just", [_, ..]) if value("-f --file --justfile").is_none() => {
            Some(call(if program == "make" { Runner::Make } else { Runner::Just }, plain[0]))
        }
        ("cargo", [verb, ..])
            if is_listed(
                "build b check c clippy test t run r bench doc fmt nextest publish insta",
                verb,
            ) =>
        {
            let flag = rest
                .iter()
                .take_while(|argument| argument.text != "--")
                .position(|argument| is_listed("-p --package", &argument.text))?;
            Some(call(Runner::Cargo, rest.get(flag + 1)?))
        }
        ("uv" | "poetry" | "pdm", ["run", _, ..]) => {
            Some(Call { may_be_program: true, ..call(Runner::Python, plain[1]) })
        }
        ("npm" | "pnpm" | "yarn" | "bun", _) if value("--if-present -g --global").is_none() => {
            let skipped = if let ["workspace", _, ..] = texts[..] { 2 } else { 0 };
            let is_explicit = matches!(*texts.get(skipped)?, "run" | "run-script");
            let name = plain.get(skipped + usize::from(is_explicit))?;
            let is_built_in = program == "npm"
                || is_listed(NODE_BUILT_INS, &name.text)
                || (program, &*name.text) == ("bun", "build");
            // npm has these without a script.
            if program == "npm" && is_listed("env restart", &name.text) {
                return None;
            }
            let is_test = name.text == "test" && program != "bun";
            let is_everywhere = value("-r --recursive --workspaces -ws").map(|_| "*".to_owned());
            (is_explicit || is_test || !is_built_in).then(|| Call {
                package: value("--filter -F --workspace -w")
                    .filter(|filter| !filter.is_empty())
                    .or(is_everywhere)
                    .or((skipped > 0).then(|| texts[1].to_owned())),
                may_be_program: !(is_test || (is_explicit && matches!(program, "npm" | "pnpm"))),
                ..call(Runner::Node, name)
            })
        }
        _ => None,
    }
}
