//! The programs that hooks and MCP settings start.

use crate::parse::data::Node;
use crate::source::Span;

const SERVER_TABLES: &[&str] = &["mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp"];
const HOOK_TABLES: &[&str] = &["hooks", "statusLine", "fileSuggestion", "then", "setup", "actions"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    /// One word, which is a line for the shell.
    Hook,
    /// The program, then each of its arguments.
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

pub(super) fn find(settings: &Node) -> Vec<Invocation> {
    let mut found = Vec::new();
    for member in settings.members() {
        if SERVER_TABLES.contains(&member.key.as_str()) {
            let servers = member.node.members().iter();
            found.extend(servers.filter_map(|server| mcp_server(&server.node)));
        } else if HOOK_TABLES.contains(&member.key.as_str()) {
            collect_hooks(&member.node, &mut found);
        }
    }
    found
}

fn mcp_server(server: &Node) -> Option<Invocation> {
    let command = server.get("command")?;
    let arguments = server.get("args").map_or(&[][..], Node::items);
    let words = [command].into_iter().chain(command.items()).chain(arguments);
    Some(invocation(Runs::McpServer, server, words))
}

fn collect_hooks(node: &Node, found: &mut Vec<Invocation>) {
    let lines = ["command", "bash", "script"].into_iter().filter_map(|key| node.get(key));
    let lines = lines.filter(|line| line.as_str().is_some());
    found.extend(lines.map(|line| invocation(Runs::Hook, node, [line].into_iter())));
    for child in node.items().iter().chain(node.members().iter().map(|member| &member.node)) {
        collect_hooks(child, found);
    }
}

fn invocation<'a>(runs: Runs, table: &Node, words: impl Iterator<Item = &'a Node>) -> Invocation {
    let word = |node: &Node| Some((node.as_str()?.to_owned(), node.span.clone()));
    let cwd = table.get("cwd").and_then(Node::as_str).map(str::to_owned);
    Invocation { runs, words: words.filter_map(word).collect(), cwd }
}
