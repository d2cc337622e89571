//! Shell text in a CI step, and the scripts that it calls.

use super::search::Search;
use super::step::Mention;
use crate::parse::data::DataFormat;
use crate::parse::manifest::{Manifest, ManifestFormat, Runner};
use crate::parse::shell;
use crate::source::{path, words::is_among};

/// A program's name after one of these is an operand, and does not run it.
pub(in crate::repo::ci) const NOT_RUNNING: &str = "install add i echo printf which cat cd grep test rm cp mv ls chmod curl \
    wget git docker gh";
const NODE_RUNNERS: &str = "npm pnpm yarn bun turbo nx lerna npm-run-all run-s run-p";

impl Search<'_> {
    pub(super) fn script(&mut self, text: &str, at: &Mention) {
        let mut at = at.clone();
        for command in shell::commands(text, 0) {
            let Some(last) = command.last() else { continue };
            let words: Vec<_> = command.iter().map(|word| word.text.clone()).collect();
            match &words[..] {
                [cd, folder] if cd == "cd" => {
                    let folder = path::join(&at.folder, folder);
                    at.folder = folder
                        .filter(|folder| !self.repo.tree.below(folder).is_empty())
                        .unwrap_or_default();
                }
                [set, flag] if set == "set" && flag == "+e" => at.may_fail = true,
                _ => {
                    let rest = text[last.span.end..].lines().next().unwrap_or_default();
                    let rest = rest.split([';', '#']).next().unwrap_or_default();
                    let is_forgiven = rest.split_once("||").is_some_and(|(_, then)| {
                        then.contains("exit 0")
                            || !(then.contains("exit")
                                || then.contains("false")
                                || then.contains('{'))
                    });
                    let mut here = Mention { may_fail: at.may_fail || is_forgiven, ..at.clone() };
                    let settings: Vec<_> = words
                        .iter()
                        .filter(|word| word.contains('=') && !word.starts_with('-'))
                        .collect();
                    here.is_strict |=
                        settings.iter().any(|setting| self.program.is_strict_with(setting));
                    at.is_strict |= here.is_strict && words[0] == "export";
                    self.command(&words, &here);
                }
            }
        }
    }

    /// Launchers such as `uv run` and `npx` are many, so any word may be the program.
    fn command(&mut self, words: &[String], at: &Mention) {
        if words.iter().any(|word| is_among("--version --help", word)) {
            return;
        }
        for (index, word) in words.iter().enumerate() {
            let program = path::file_name(word.trim_start_matches(['@', '+']));
            let operands = &words[index + 1..];
            let line: Vec<_> = [program.to_owned()].iter().chain(operands).cloned().collect();
            let is_selected =
                index > 0 && is_among("-p --package --filter -F --with", &words[index - 1]);
            if is_selected {
                continue;
            }
            let is_script = index > 0
                && is_among(NODE_RUNNERS, &words[0])
                && self.node_scripts(&words[..=index], operands, at);
            if is_script {
                continue;
            } else if self.program.is_run_by(&line.join(" ")) {
                return self.record(at, line);
            }
            match program {
                "make" => return self.recipes(Runner::Make, operands, at),
                "just" => return self.recipes(Runner::Just, operands, at),
                "pre-commit" | "prek" if operands.iter().any(|operand| operand == "run") => {
                    return self.hooks(at);
                }
                "tox" => return self.file("tox.ini", at),
                "cargo" => return self.cargo_alias(operands, at),
                "-c" => return self.script(operands.first().map_or("", String::as_str), at),
                _ if is_among(NOT_RUNNING, program) => return,
                _ if word.ends_with(".sh") || index == 0 && word.contains('/') => {
                    self.file(word, at)
                }
                _ => {}
            }
        }
    }

    fn file(&mut self, name: &str, at: &Mention) {
        if let Some(file) = path::join(&at.folder, name)
            && let Some(source) = self.script_file(&file, at)
        {
            let text = source.text().replace("commands =", "");
            self.follow(file, at, |search| search.script(&text, at));
        }
    }

    fn cargo_alias(&mut self, operands: &[String], at: &Mention) {
        let Some((name, rest)) = operands.split_first() else { return };
        let config = self.documents(".cargo/config.toml", DataFormat::Toml, at);
        if let Some(alias) =
            config.first().and_then(|config| config.get("alias")?.get(name)?.as_str())
        {
            let line = format!("cargo {alias} {}", rest.join(" "));
            self.follow(format!("cargo {name}"), at, |search| search.script(&line, at));
        }
    }

    /// Follows the script that the last of `words` names, and says whether there is one.
    fn node_scripts(&mut self, words: &[String], operands: &[String], at: &Mention) -> bool {
        let Some(name) = words.last().filter(|word| !word.starts_with('-')) else { return false };
        let is_everywhere = words.iter().chain(operands).any(|word| {
            let flag = word.split('=').next().unwrap_or(word);
            is_among("turbo nx lerna -r --recursive --workspaces workspaces --filter -F -w --prefix --cwd -C", flag)
        });
        let manifests = if is_everywhere {
            let all =
                self.node_manifests().iter().filter(|(file, _)| path::is_within(file, &at.folder));
            all.map(|(_, manifest)| manifest.clone()).collect()
        } else {
            Vec::from_iter(self.repo.manifest_in(&at.folder, Runner::Node).transpose())
        };
        let mut is_found = false;
        for manifest in manifests {
            let Some(manifest) = self.known(manifest, at) else { continue };
            let Some(script) = manifest.commands.script(name) else { continue };
            let passed: Vec<_> =
                operands.iter().map(String::as_str).filter(|operand| *operand != "--").collect();
            let line = format!("{script} {}", passed.join(" "));
            let at = Mention { folder: manifest.folder().to_owned(), ..at.clone() };
            self.follow(format!("{} {name}", manifest.path), &at, |search| {
                search.script(&line, &at)
            });
            is_found = true;
        }
        is_found
    }

    fn recipes(&mut self, runner: Runner, operands: &[String], at: &Mention) {
        let mut at = at.clone();
        if let Some(pair) = operands.windows(2).find(|pair| pair[0] == "-C") {
            at.folder = path::join(&at.folder, &pair[1]).unwrap_or_default();
        }
        let Some(file) = self.known(self.repo.manifest_in(&at.folder, runner), &at).flatten()
        else {
            return;
        };
        // Without the files that it includes: steps found there would change stored digests.
        let alone = ManifestFormat::of(&file.path)
            .map(|format| format.parse(&file.path, file.source.text()));
        let Some(Ok(manifest)) = alone else { return };
        for target in operands {
            self.recipe(&file.path, &manifest, target, &at);
        }
    }

    fn recipe(&mut self, file: &str, manifest: &Manifest, target: &str, at: &Mention) {
        let Some(recipe) = manifest.commands.recipe(target) else { return };
        self.follow(format!("{file} {target}"), at, |search| {
            recipe.needs.iter().for_each(|need| search.recipe(file, manifest, need, at));
            for line in recipe.lines.iter().map(|line| line.trim_start_matches('@')) {
                let at = Mention { may_fail: at.may_fail || line.starts_with('-'), ..at.clone() };
                search.script(line.trim_start_matches('-'), &at);
            }
        });
    }
}
