//! The tasks of Poe the Poet, in pyproject.toml.

use lazy_regex::regex;

use super::reader::{Reader, plain_variables, unknown_key};
use super::run::Run;
use super::shell::Shell;
use super::word::{self, Options, Word};
use crate::parse::data::{DataFormat, Node};
use crate::source::path;

const SETTINGS: &str = "tasks env executor verbosity poetry_command poetry_hooks include";
const TASK_KEYS: &str = "cmd shell sequence ref help env cwd deps executor verbosity";

/// `[tool.poe]`, and the folder of its file.
#[derive(Clone, Copy)]
struct Project<'a> {
    settings: &'a Node,
    folder: &'a str,
}

impl Reader<'_> {
    pub(super) fn poe(&mut self, words: &[Word], at: &Run) {
        let options = Options::leading(words, "-q --quiet -v --verbose --ansi --no-ansi");
        let Some((name, arguments)) = options.operands.split_first() else { return };
        let mut folders = std::iter::once(at.folder.as_str()).chain(path::ancestors(&at.folder));
        let Some(file) = folders.find_map(|folder| self.file_among(folder, "pyproject.toml"))
        else {
            return;
        };
        let Some((_, document)) = self.document(&file, DataFormat::Toml) else { return };
        let Some(settings) = document.at(&["tool", "poe"]) else { return };
        let mut at = at.doubted(options.doubt("poe").or(unknown_key(settings, &[SETTINGS])));
        at.variables.extend(plain_variables(settings.get("env")));
        self.poe_named(
            Project { settings, folder: path::parent(&file) },
            &name.text,
            arguments,
            &at,
        );
    }

    /// `call` is a task's name, perhaps with arguments of its own.
    fn poe_named(&mut self, project: Project<'_>, call: &str, arguments: &[Word], at: &Run) {
        let mut words = call.split_whitespace();
        let Some(name) = words.next() else { return };
        let Some(task) = project.settings.at(&["tasks", name]) else { return };
        let arguments: Vec<_> = words
            .map(|text| Word { is_known: !text.contains(['$', '"', '\'']), ..Word::plain(text) })
            .chain(arguments.iter().cloned())
            .collect();
        let at = Run { folder: project.folder.to_owned(), ..at.clone() };
        self.follow(format!("poe {} {name}", project.folder), &at, |reader| {
            reader.poe_task(project, task, &arguments, &at);
        });
    }

    fn poe_task(&mut self, project: Project<'_>, task: &Node, arguments: &[Word], at: &Run) {
        let mut at = at.doubted(unknown_key(task, &[TASK_KEYS]));
        task.texts_at(&["deps"]).for_each(|need| self.poe_named(project, need, &[], &at));
        at.variables.extend(plain_variables(task.get("env")));
        let sequence: Vec<_> = task.items().iter().chain(task.items_at(&["sequence"])).collect();
        if let Some(folder) = task.text_at(&["cwd"]) {
            let is_handed_on = !sequence.is_empty() || task.get("ref").is_some();
            let doubt = "which folder `cwd` gives the tasks below it is not known. Set it on each";
            at = at
                .moved_to(&Word { is_known: !folder.contains('$'), ..Word::plain(folder) })
                .doubted(is_handed_on.then_some(doubt));
        }
        if let Some(command) = task.as_str().or(task.text_at(&["cmd"])) {
            // It is one command, over however many lines.
            let line = regex!(r"(?m)(^|\s)#.*$|\\?\n").replace_all(command, " ");
            self.script(&format!("{line}{}", word::spelt(arguments)), Shell::default(), &at);
        } else if let Some(script) = task.text_at(&["shell"]) {
            self.script(script, Shell::default(), &at);
        } else if let Some(call) = task.text_at(&["ref"]) {
            self.poe_named(project, call, arguments, &at);
        }
        for item in sequence {
            match item.as_str() {
                Some(call) => self.poe_named(project, call, &[], &at),
                None => self.poe_task(project, item, &[], &at),
            }
        }
    }
}
