//! The programs that hooks and MCP settings start.

use lazy_regex::regex;

use super::tools::{self, profile::Starts};
use crate::parse::data::Node;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    /// One word, which is a line for the shell.
    Hook,
    /// The program, then each of its arguments. A hook that needs no shell is started so too.
    McpServer,
}

#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) runs: Runs,
    /// Each string with the span of its literal, quotes included.
    pub(crate) words: Vec<(String, Span)>,
    /// The folder that it asks to run in.
    pub(crate) cwd: Option<String>,
}

/// Whether any tool has `key` in that list. They read each other's settings.
fn is_key(key: &str, list: fn(&Starts) -> &Vec<String>) -> bool {
    tools::profiles().any(|(_, profile)| list(&profile.starts).iter().any(|known| known == key))
}

pub(super) fn find(settings: &Node) -> Vec<Invocation> {
    let mut found = Vec::new();
    for member in settings.members() {
        if is_key(&member.key, |starts| &starts.servers) {
            let servers = member.node.members().iter().map(|server| &server.node);
            found.extend(servers.filter_map(|it| Some(without_shell(it, it.get("command")?))));
        } else if is_key(&member.key, |starts| &starts.hooks) {
            collect_hooks(&member.node, &mut found);
        }
    }
    found
}

fn without_shell(table: &Node, program: &Node) -> Invocation {
    let words = [program].into_iter().chain(program.items()).chain(table.items_at(&["args"]));
    invocation(Runs::McpServer, table, words)
}

fn collect_hooks(node: &Node, found: &mut Vec<Invocation>) {
    for member in node.members().iter().filter(|member| member.node.as_str().is_some()) {
        let is_line = is_key(&member.key, |starts| &starts.lines);
        if is_line && node.get("args").is_none() {
            found.push(invocation(Runs::Hook, node, [&member.node].into_iter()));
        } else if is_line || is_key(&member.key, |starts| &starts.programs) {
            found.push(without_shell(node, &member.node));
        }
    }
    for child in node.items().iter().chain(node.members().iter().map(|member| &member.node)) {
        collect_hooks(child, found);
    }
}

fn invocation<'a>(runs: Runs, table: &Node, words: impl Iterator<Item = &'a Node>) -> Invocation {
    let word = |node: &Node| Some((without_defaults(node.as_str()?), node.span.clone()));
    let cwd = table.get("cwd").and_then(Node::as_str).map(str::to_owned);
    Invocation { runs, words: words.filter_map(word).collect(), cwd }
}

/// `${NAME:-other}` as `${NAME}`: the tool sets its own variables, and any other is unknown anyway.
fn without_defaults(text: &str) -> String {
    let with_default = regex!(r"\$\{([A-Za-z0-9_]+):?[-=?](?:[^{}]|\{[^{}]*\})*\}");
    with_default.replace_all(text, "$${${1}}").into_owned()
}
