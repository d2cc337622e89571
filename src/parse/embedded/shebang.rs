//! The language of a script, by the interpreter that its first line names.

use crate::parse::grammar::{self, Language};
use crate::parse::regions::Dialect;
use crate::source::path;

/// How much of a file is read for its shebang, which for Nix has several lines.
pub(crate) const SHEBANG_LEN: usize = 1024;

/// Whether the name leaves a script's language open. Only such files are opened to look.
pub(crate) fn may_be_script(file: &str) -> bool {
    match path::extension(file) {
        None => Dialect::of(file).is_none(),
        Some(extension) => {
            matches!(extension, "cgi" | "fcgi" | "command" | "tool")
                || extension.bytes().all(|byte| byte.is_ascii_digit())
        }
    }
}

/// The language that the whole file is written in. `text` need only be its start.
pub(crate) fn language_of(file: &str, text: &str) -> Option<Language> {
    let by_shebang =
        script_language(text).filter(|_| may_be_script(file) || Dialect::of(file).is_none());
    by_shebang.or_else(|| grammar::language_of(file))
}

pub(crate) fn script_language(text: &str) -> Option<Language> {
    let head = text[..text.floor_char_boundary(SHEBANG_LEN)].trim_start_matches('\u{feff}');
    let line = head.strip_prefix("#!")?.lines().next()?;
    let mut words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let mut program = path::file_name(words.next()?);
    // A launcher names the interpreter later, after options and variables of its own.
    while LAUNCHERS.contains(&program) {
        program = loop {
            let word = words.next()?;
            let word = word.strip_prefix("-S").unwrap_or(word);
            let word = word.strip_prefix("--split-string=").unwrap_or(word);
            if matches!(word, "-u" | "--unset" | "-C" | "--chdir") {
                words.next();
            } else if !(word.is_empty()
                || word.starts_with('-')
                || word.contains('=')
                || matches!(word, "run" | "exec" | "dlx"))
            {
                break path::file_name(word);
            }
        };
    }
    if matches!(program, "nix-shell" | "cached-nix-shell" | "nix") {
        let options = head.lines().skip(1).filter_map(|line| line.strip_prefix("#!"));
        let mut words = options.flat_map(str::split_whitespace);
        words.find(|word| matches!(*word, "-i" | "--command" | "-c"))?;
        program = path::file_name(words.next()?.trim_matches(['"', '\'']));
    }
    match interpreted_by(program)? {
        // These can be told to run another interpreter.
        Language::Python if program == "uv" => {
            words.find_map(interpreted_by).or(Some(Language::Python))
        }
        language => Some(language),
    }
}

const LAUNCHERS: &[&str] = &[
    "env", "busybox", "sudo", "npx", "bunx", "pnpm", "pnpx", "yarn", "poetry", "pipenv", "pdm",
    "hatch", "pixi", "bundle",
];

fn interpreted_by(program: &str) -> Option<Language> {
    // Without a version: `python3.12`, `tsx@4`.
    let name = program.split(|c: char| c.is_ascii_digit() || ".@".contains(c)).next()?;
    Some(match name {
        "sh" | "bash" | "dash" | "ash" | "ksh" | "mksh" | "zsh" | "bats" => Language::Bash,
        "python" | "pythonw" | "pypy" | "uv" | "pipx" => Language::Python,
        "node" | "nodejs" | "zx" | "qjs" => Language::JavaScript,
        "deno" | "bun" | "tsx" | "ts-node" | "ts-node-script" | "ts-node-esm" | "vite-node" => {
            Language::TypeScript
        }
        "ruby" | "jruby" => Language::Ruby,
        "php" => Language::Php,
        "lua" | "luajit" => Language::Lua,
        "elixir" => Language::Elixir,
        "rust-script" | "cargo" => Language::Rust,
        "runghc" | "runhaskell" | "stack" => Language::Haskell,
        "swift" => Language::Swift,
        "kotlin" | "kscript" => Language::Kotlin,
        "scala" | "scala-cli" => Language::Scala,
        "dart" => Language::Dart,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::{Language, script_language};

    #[test]
    fn the_interpreter_is_found_behind_launchers_and_versions() {
        for (line, expected) in [
            ("#!/bin/sh -e", Some(Language::Bash)),
            ("#! /usr/bin/python3.12\r", Some(Language::Python)),
            ("#!/usr/bin/env -S uv run --script", Some(Language::Python)),
            ("#!/usr/bin/env -S uv run bash", Some(Language::Bash)),
            ("#!/usr/bin/env -S -u ruby A=b node --no-warnings", Some(Language::JavaScript)),
            ("#!/usr/bin/env -Sdeno run -A", Some(Language::TypeScript)),
            ("#!/usr/bin/env -S pnpm exec tsx@4", Some(Language::TypeScript)),
            ("#!/usr/bin/env nix\n#! nix shell a#ruby\n#! nix --command lua", Some(Language::Lua)),
            ("#!/usr/bin/env fish", None),
            ("#!/usr/bin/make -f python", None),
            ("#!/usr/bin/env\npython", None),
            ("#![allow(python)]", None),
            ("\n#!/bin/sh", None),
        ] {
            assert_eq!(script_language(line), expected, "{line}");
        }
    }
}
