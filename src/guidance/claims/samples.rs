//! What a code sample takes from the repository. Samples are fragments, on which a grammar gives up.

use std::collections::HashSet;

use lazy_regex::regex;

use super::symbols::{self, Setting, SymbolClaim, is_distinctive};
use super::{At, Claims, Form, PathClaim, paths};
use crate::source::Span;
use crate::source::words::is_among;

const LANGUAGES: &str = "c c# cpp cs csharp dart elixir erb go golang java javascript js jsx kotlin kt mjs php py \
    python python3 rb rs ruby rust scala svelte swift ts tsx typescript vue";
const DECLARERS: &str =
    "as class const def enum fn fun func function interface let struct trait type val var";
const MODIFIERS: &str = "async private protected public readonly static";
const LINE_REACH: usize = 200;

impl Claims {
    pub(super) fn add_sample(&mut self, text: &str, block: &Span, passage: usize, language: &str) {
        let first_path = self.paths.len();
        let is_program = is_among(LANGUAGES, language);
        if is_program {
            self.add_imports(text, block, passage);
        }
        let taken: HashSet<_> = self.paths[first_path..].iter().map(|it| it.at.span.end).collect();
        let others = paths::in_code(text, block, passage).into_iter();
        self.paths.extend(others.filter(|claim| !taken.contains(&claim.at.span.end)));
        self.add_sample_names(text, block, passage, is_program);
    }

    /// Outside a program, only names in capitals count, such as those of the environment.
    pub(super) fn add_sample_names(
        &mut self,
        text: &str,
        block: &Span,
        passage: usize,
        is_program: bool,
    ) {
        let imported = self.symbols.iter().rev().take_while(|it| it.at.passage == Some(passage));
        let taken: HashSet<_> = imported.map(|it| it.at.span.end).collect();
        for name in symbols::identifiers(text, block).filter(|name| !taken.contains(&name.end)) {
            let (before, written, after) =
                (&text[..name.start], &text[name.clone()], &text[name.end..]);
            if is_program && written.starts_with(char::is_uppercase) && after.starts_with("::") {
                let len = after.find(|c: char| !c.is_alphanumeric() && c != ':').unwrap_or(0);
                self.add_module(text, name.start..name.end + len, passage);
            }
            if !is_distinctive(written) {
                continue;
            }
            if is_declared(before, after) {
                self.own_names.insert(written.to_owned());
            } else if !written.contains(char::is_lowercase)
                || is_program
                    && (written.starts_with(char::is_uppercase)
                        || after.starts_with('(')
                        || before.ends_with('.'))
            {
                self.symbols.push(SymbolClaim::new(name, passage, Setting::Sample));
            }
        }
    }

    fn add_imports(&mut self, text: &str, block: &Span, passage: usize) {
        let imports = regex!(
            r#"(?mx-u)
            (?: import\ (?:type\ )? (?:\w+,\ )? \{ (?<names> [\w\s,.]* ) \}\ from\ | from\ | require\( | import[\ (] )
                ["'] (?<specifier> [\w@~.\#/-]+ ) ["']
            | from\ (?<python> [\w.]+ )\ import\ (?<members> \([\w\s,]*\) | [\w\ ,]+ )
            | (?: ^import\ | use\ ) (?<module> \w+ (?: (?:\.|::) \w+ )+ )
            | " [a-z]+\.[a-z]+ /[\w.-]+ /[\w.-]+ (?:/v\d+)? / (?<go> [\w/-]+ ) "
            "#
        );
        let code = &text[block.clone()];
        if !["import", "require(", "use "].iter().any(|keyword| code.contains(keyword)) {
            return;
        }
        for import in imports.captures_iter(code) {
            let part =
                |name| import.name(name).map(|it| block.start + it.start()..block.start + it.end());
            let home = self.paths.len();
            if let Some(span) = part("specifier") {
                self.add_specifier(text, span, passage);
            } else if let Some(span) = part("go") {
                let at = At { span, passage: Some(passage) };
                self.paths.extend(PathClaim::read(text, at, Form::Loose));
            } else if let Some(span) = part("python").or(part("module")) {
                self.add_module(text, span, passage);
            }
            let home = self.paths.get(home).map(|module| module.path.clone());
            for list in part("names").or(part("members")).iter() {
                let names = symbols::identifiers(text, list).filter(|name| {
                    !is_among("as type", &text[name.clone()])
                        && !text[..name.start].ends_with(" as ")
                });
                let claim = |name| SymbolClaim {
                    home: home.clone(),
                    ..SymbolClaim::new(name, passage, Setting::Imported)
                };
                self.symbols.extend(names.map(claim));
            }
        }
    }

    /// What JavaScript imports: a package, or a file by an alias or a relative path.
    fn add_specifier(&mut self, text: &str, span: Span, passage: usize) {
        let (written, at) = (&text[span.clone()], At { span, passage: Some(passage) });
        let path = written.trim_start_matches("../");
        let path =
            ["@/", "~/", "#/", "./"].iter().find_map(|it| path.strip_prefix(it)).unwrap_or(path);
        if path.len() < written.len() {
            self.paths.push(PathClaim::new(at, path.to_owned(), Form::Module));
        } else if written.matches('/').count() > usize::from(written.starts_with('@')) {
            self.subpaths.push(at);
        }
    }

    pub(super) fn add_module(&mut self, text: &str, span: Span, passage: usize) {
        let path = symbols::module_path(&text[span.clone()]);
        let at = At { span, passage: Some(passage) };
        self.paths.extend(path.map(|path| PathClaim::new(at, path, Form::Module)));
    }
}

/// Takes the text on each side of a name. The sample defines it by a keyword, as a method, or as
/// a key or a variable that opens its line.
fn is_declared(before: &str, after: &str) -> bool {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LINE_REACH))..];
    let lead = before.rsplit('\n').next().unwrap_or_default();
    let rest = after[..after.floor_char_boundary(LINE_REACH)].lines().next().unwrap_or_default();
    let keyword = lead.strip_suffix(' ').and_then(|lead| lead.rsplit(' ').next());
    let opens_line = lead.split_whitespace().all(|word| is_among(MODIFIERS, word));
    let is_method =
        rest.starts_with('(') && rest.ends_with(" {") && !rest.contains("=>") && rest.contains(')');
    let is_key = rest.starts_with(": ") || rest.starts_with(" = ");
    keyword.is_some_and(|keyword| is_among(DECLARERS, keyword))
        || (opens_line && (is_method || is_key))
}
