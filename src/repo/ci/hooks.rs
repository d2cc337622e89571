//! pre-commit, and the hooks that it runs.

use regex::Regex;

use super::reader::{Reader, unknown_key};
use super::run::{Filter, Run};
use super::shell::Shell;
use super::word::{self, Options, Word};
use crate::parse::data::{DataFormat, Node, Value};
use crate::source::path;
use crate::source::words::is_listed;

const FLAGS: &str = "-a --all-files -v --verbose --show-diff-on-failure --fail-fast --color= \
    --hook-stage= -c= --config=";
const HOOK_KEYS: &str = "id alias name description entry args language language_version files \
    exclude types types_or exclude_types stages pass_filenames always_run require_serial verbose \
    fail_fast additional_dependencies log_file minimum_pre_commit_version priority";

impl Reader<'_> {
    pub(super) fn pre_commit(&mut self, words: &[Word], at: &Run) {
        let options = Options::of(words, FLAGS);
        if !options.operands.is_empty() && options.first() != "run" {
            return;
        }
        let some = "pre-commit checks only some files. Pass `--all-files`";
        let at = at.doubted((!options.has("-a --all-files")).then_some(some));
        let at = Run {
            folder: String::new(),
            fails_on_change: true,
            ..at.doubted(options.doubt("pre-commit"))
        };
        let file = options
            .values("-c --config")
            .last()
            .map_or(".pre-commit-config.yaml", |file| &file.text);
        let Some((_, config)) = self.document(file, DataFormat::Yaml) else { return };
        let stage = options.values("--hook-stage").last().map_or("pre-commit", |stage| &stage.text);
        let skipped = at.variables.get("SKIP").cloned().unwrap_or(Some(String::new()));
        for hook in
            config.items_at(&["repos"]).iter().flat_map(|source| source.items_at(&["hooks"]))
        {
            let is_called =
                |name: &str| ["id", "alias"].iter().any(|key| hook.text_at(&[key]) == Some(name));
            if options.operands.get(1).is_some_and(|only| !is_called(&only.text)) {
                continue;
            }
            let stages = hook.get("stages").or(config.get("default_stages"));
            let is_stage =
                |name: &str| name.trim_start_matches("pre-") == stage.trim_start_matches("pre-");
            let doubt =
                if stages.is_some_and(|stages| !stages.strings().any(|name| is_stage(name.0))) {
                    Some(format!(
                        "its hook in {file} is not of the stage `{stage}`. Remove its `stages`"
                    ))
                } else if skipped
                    .as_ref()
                    .is_none_or(|ids| ids.split(',').map(str::trim).any(is_called))
                {
                    Some("`SKIP` may leave its hook out. Take it out of `SKIP`".to_owned())
                } else {
                    unknown_key(hook, &[HOOK_KEYS])
                };
            self.hook(file, &config, hook, at.doubted(doubt));
        }
    }

    fn hook(&mut self, file: &str, config: &Node, hook: &Node, mut at: Run) {
        let id = hook.text_at(&["id"]).unwrap_or_default();
        let published =
            self.program.hooks.iter().find(|known| known.ids.iter().any(|known| known == id));
        let published = published.filter(|_| hook.get("entry").is_none());
        let Some(entry) = hook.text_at(&["entry"]).or(published.map(|known| &*known.entry)) else {
            return;
        };
        let arguments: Vec<_> = match (hook.get("args"), published) {
            (None, Some(known)) => known.args.iter().map(|word| Word::plain(word)).collect(),
            _ => hook
                .items_at(&["args"])
                .iter()
                .filter_map(super::reader::scalar)
                .map(|word| Word::plain(&word))
                .collect(),
        };
        let passes = hook.get("pass_filenames").map(|passes| passes.value != Value::Bool(false));
        let takes_files = passes.or(published.map(|known| known.takes_files)).unwrap_or(true);
        // With all files, one that takes no names runs if its filters hold any file at all.
        let mut filters = Vec::new();
        let own_files =
            hook.text_at(&["files"]).or(published.and_then(|known| known.files.as_deref()));
        for (key, pattern) in [
            ("files", config.text_at(&["files"])),
            ("files", own_files),
            ("exclude", config.text_at(&["exclude"])),
            ("exclude", hook.text_at(&["exclude"])),
        ] {
            let Some(regex) = pattern.map(|pattern| Regex::new(pattern).ok()) else { continue };
            filters.push(Filter::new(&format!("the hook's `{key}` in {file}"), move |path| {
                regex.as_ref().is_some_and(|regex| regex.is_match(path) == (key == "files"))
            }));
        }
        for key in ["types", "types_or", "exclude_types"] {
            let tags: Vec<_> = hook.texts_at(&[key]).map(str::to_owned).collect();
            filters.push(Filter::new(&format!("the hook's `{key}` in {file}"), move |path| {
                let held = tags.iter().filter(|tag| has_tag(path, tag)).count();
                match key {
                    "types" => held == tags.len(),
                    "types_or" => held > 0 || tags.is_empty(),
                    _ => held == 0,
                }
            }));
        }
        let is_held = |path: &str| filters.iter().all(|filter| filter.holds(path));
        if takes_files
            || !(hook.is_true("always_run")
                || self.repo.tree.entries().iter().any(|entry| is_held(&entry.path)))
        {
            at.filters.extend(filters);
        }
        at.takes_files = takes_files;
        let line = format!("{entry}{}", word::spelt(&arguments));
        let line =
            if hook.text_at(&["language"]) == Some("script") { format!("./{line}") } else { line };
        self.follow(format!("{file} {id}"), &at, |reader| {
            reader.script(&line, Shell::default(), &at)
        });
    }
}

/// Whether pre-commit gives the file this type.
fn has_tag(file: &str, tag: &str) -> bool {
    let own = match path::extension(file).unwrap_or_default() {
        "py" => "python",
        "js" | "mjs" | "cjs" => "javascript",
        "mts" | "cts" => "ts",
        "rs" => "rust",
        "md" => "markdown",
        "sh" => "shell",
        "yml" => "yaml",
        extension => extension,
    };
    tag == own || is_listed("file text non-executable", tag)
}
