//! Shell text: the forms in which a command is sure to run, and its failure fails the script.

use std::time::{Duration, Instant};

use lazy_regex::regex;
use tree_sitter::Node;

use super::reader::Reader;
use super::run::Run;
use super::shell::{
    BACKGROUND, BEFORE_AND, FORGIVEN, Flow, LATER, LEAVES, NESTED, PIPED, Shell, State, UNREAD,
};
use crate::parse::grammar::{self, Language};

const PARSE_TIME: Duration = Duration::from_secs(10);
const MAX_NESTING: usize = 64;

impl Reader<'_> {
    pub(super) fn script(&mut self, text: &str, shell: Shell, at: &Run) {
        self.shell_text(text, &mut State { shell, at: at.clone() }, Flow::default());
    }

    fn shell_text(&mut self, text: &str, state: &mut State, flow: Flow) {
        let Some(ast) = grammar::parse(Language::Bash, text, Instant::now() + PARSE_TIME) else {
            return;
        };
        let root = grammar::root_node(&ast);
        self.statement(
            root,
            text,
            state,
            if root.has_error() { flow.unsure(UNREAD) } else { flow },
        );
    }

    fn statement(&mut self, node: Node<'_>, text: &str, state: &mut State, flow: Flow) {
        let flow = Flow { depth: flow.depth + 1, ..flow };
        let (parts, raw) = (parts(node), &text[node.byte_range()]);
        match (node.kind(), &parts[..]) {
            _ if flow.depth > MAX_NESTING => {}
            ("program" | "compound_statement", _) => self.sequence(&parts, text, state, flow),
            ("subshell", _) => {
                self.sequence(&parts, text, &mut state.clone(), flow.in_subshell(&state.shell));
            }
            ("list", &[left, right])
                if text[left.end_byte()..right.start_byte()].contains("&&") =>
            {
                let Some(why) = flow.lost else {
                    self.statement(left, text, state, Flow { ignores_errexit: true, ..flow });
                    return self.statement(right, text, state, flow);
                };
                let is_ignored = state.shell.errexit && !flow.ignores_errexit;
                self.statement(
                    left,
                    text,
                    state,
                    flow.hidden(if is_ignored { BEFORE_AND } else { why }),
                );
                // Here a failure of the left side skips the right one, and fails nothing.
                let prepares = regex!(
                    r"^\s*((cd|pushd|source|\.|export|echo) |[\w -]+ (install|ci|sync)\b)[^|;]*$"
                );
                let is_sure =
                    text[left.byte_range()].split("&&").all(|part| prepares.is_match(part));
                let why = if is_ignored { NESTED } else { why };
                self.statement(right, text, state, if is_sure { flow } else { flow.unsure(why) });
            }
            ("list", &[left, right]) if ends_in_failure(right, text, true) => {
                let is_exit =
                    right.kind() != "subshell" && text[right.byte_range()].contains("exit");
                let own = Flow { lost: flow.doubt(&state.shell), ignores_errexit: true, ..flow };
                self.statement(left, text, state, if is_exit { flow.exiting() } else { own });
            }
            ("list", &[left, right]) => {
                self.statement(left, text, state, flow.hidden(FORGIVEN));
                self.statement(right, text, state, flow.unsure(NESTED));
            }
            ("pipeline", _) => {
                for (index, part) in parts.iter().enumerate() {
                    let counts = state.shell.pipefail || index + 1 == parts.len();
                    let flow = if counts { flow } else { flow.hidden(PIPED) };
                    self.statement(*part, text, &mut state.clone(), flow.in_subshell(&state.shell));
                }
            }
            ("redirected_statement", [body, redirections @ ..]) => {
                // The grammar takes the arguments after a redirection for more of its targets.
                let hides_words = |part: &Node<'_>| {
                    part.children_by_field_name("destination", &mut part.walk()).count() > 1
                };
                let is_plain = !redirections.iter().any(hides_words);
                self.statement(
                    *body,
                    text,
                    state,
                    if is_plain { flow } else { flow.unsure(UNREAD) },
                );
                for part in redirections {
                    self.redirection(&text[part.byte_range()], raw, state, flow);
                }
            }
            ("if_statement", [test, .., last]) if test.kind() == "negated_command" => {
                let is_branch = |part: &Node<'_>| part.kind().ends_with("_clause");
                let last = parts.iter().rfind(|part| !is_branch(part)).unwrap_or(last);
                let fails = last != test && ends_in_failure(*last, text, false);
                let flow = if fails { flow.exiting() } else { flow.unsure(NESTED) };
                self.sequence(&self::parts(*test), text, state, flow);
                self.nested(&parts[1..], text, state, flow);
            }
            ("function_definition", [name, body, ..]) => {
                let [name, body] = [name, body].map(|part| text[part.byte_range()].to_owned());
                state.shell.functions.insert(name, body);
            }
            ("variable_assignment", _) => {
                self.nested(&parts, text, state, flow);
                let (name, value) = state.assignment(raw, flow);
                let is_exported = state.at.variables.contains_key(&name);
                let State { shell, at } = state;
                if is_exported { &mut at.variables } else { &mut shell.locals }.insert(name, value);
            }
            ("declaration_command", _) => {
                for part in &parts {
                    self.statement(*part, text, state, flow);
                    let name = text[part.byte_range()].split(['=', '+']).next().unwrap_or_default();
                    if raw.starts_with("export") {
                        state.at.variables.extend(state.shell.locals.remove_entry(name));
                    }
                }
            }
            ("unset_command", _) => {
                for name in parts.iter().map(|part| &text[part.byte_range()]) {
                    state.at.variables.remove(name);
                    state.shell.locals.remove(name);
                }
            }
            ("command", _) => self.simple_command(&parts, text, state, flow),
            _ => self.nested(&parts, text, state, flow),
        }
    }

    fn nested(&mut self, parts: &[Node<'_>], text: &str, state: &mut State, flow: Flow) {
        for part in parts {
            if part.kind() == "command_substitution" {
                self.statement(*part, text, &mut state.clone(), flow.unsure(NESTED));
            } else {
                self.statement(*part, text, state, flow.unsure(NESTED));
            }
        }
    }

    fn sequence(&mut self, parts: &[Node<'_>], text: &str, state: &mut State, flow: Flow) {
        for (index, part) in parts.iter().enumerate() {
            let flow = match parts.get(index + 1).map(|next| &text[next.byte_range()]) {
                _ if part.next_sibling().is_some_and(|next| next.kind() == "&") => {
                    flow.unsure(BACKGROUND)
                }
                Some("exit $?" | "exit") => flow.exiting(),
                Some(_) => Flow {
                    lost: flow.lost.filter(|_| flow.ignores_errexit).or(Some(LATER)),
                    ..flow
                },
                None => flow,
            };
            self.statement(*part, text, state, flow);
        }
    }

    fn redirection(&mut self, redirection: &str, whole: &str, state: &State, flow: Flow) {
        if redirection.contains("GITHUB_ENV") {
            for found in regex!(r#"(?m)\b([A-Z_][A-Z_0-9]*)=([^"'>\n]*)"#).captures_iter(whole) {
                let value = Some(found[2].trim().to_owned());
                let value = value.filter(|value| flow.unsure.is_none() && !value.contains('$'));
                self.job.exported.insert(found[1].to_owned(), value);
            }
        } else if let Some((_, target)) =
            redirection.lines().next().and_then(|line| line.rsplit_once('>'))
        {
            self.note_changes(&state.words(target.trim()), &state.at);
        }
    }

    fn simple_command(&mut self, parts: &[Node<'_>], text: &str, state: &mut State, flow: Flow) {
        let (mut words, mut at) = (Vec::new(), state.at.doubted(flow.doubt(&state.shell)));
        for part in parts {
            let raw = &text[part.byte_range()];
            match part.kind() {
                "variable_assignment" => at.variables.extend([state.assignment(raw, flow)]),
                "file_redirect" | "herestring_redirect" => {}
                _ => words.extend(state.words(raw)),
            }
        }
        self.nested(parts, text, state, flow);
        let Some((name, rest)) = words.split_first() else { return };
        let texts = || rest.iter().map(|word| word.text.as_str());
        if let Some(body) = state.shell.functions.get(&name.text).cloned() {
            let outer = std::mem::replace(&mut state.shell.arguments, rest.to_vec());
            self.follow(format!("{}()", name.text), &at, |reader| {
                reader.shell_text(&body, state, flow);
            });
            state.shell.arguments = outer;
            return;
        }
        match (name.text.as_str(), rest) {
            ("cd" | "pushd", [folder]) if flow.unsure.is_none() && folder.text != "-" => {
                state.at = state.at.moved_to(folder);
            }
            ("cd" | "pushd" | "popd", _) => {
                state.at =
                    state.at.doubted(Some("its folder is not known. Give it a step of its own"));
            }
            ("set", _) if flow.unsure.is_none() || texts().any(|word| word.starts_with('+')) => {
                state.shell.set(texts());
            }
            ("exit" | "return", [status]) if status.text.parse().is_ok_and(|code: u8| code > 0) => {
            }
            ("exit" | "return", _) => state.at = state.at.doubted(Some(LEAVES)),
            ("trap", _) if texts().take(1).any(|action| regex!(r"\bexit 0").is_match(action)) => {
                state.at = state.at.doubted(Some(LEAVES));
            }
            ("source" | ".", [file, ..]) => {
                let Some(file) = at.resolve(file) else { return };
                if let Some(source) = self.known(super::files::script(self.repo, &file)).flatten() {
                    self.follow(file, &at, |reader| reader.shell_text(source.text(), state, flow));
                }
            }
            _ => self.command(&words, &at),
        }
    }
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|part| part.kind() != "comment").collect()
}

/// Whether the last thing that `node` does is to fail. `follows_failure`: `$?` is not 0 as it starts.
fn ends_in_failure(node: Node<'_>, text: &str, follows_failure: bool) -> bool {
    let (mut node, mut is_first) = (node, follows_failure);
    while matches!(node.kind(), "compound_statement" | "subshell" | "list") {
        let parts = parts(node);
        let Some(last) = parts.last().filter(|_| !text[node.byte_range()].contains("||")) else {
            return false;
        };
        (node, is_first) = (*last, is_first && parts.len() == 1);
    }
    let raw = &text[node.byte_range()];
    regex!(r"^exit [1-9]\d?$").is_match(raw)
        || is_first && matches!(raw, "exit" | "exit $?" | "false")
}
