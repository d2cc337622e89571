//! Which of a tool's settings on disk run `goldsweep hook`. Ignored files count, since tools load them.

use std::path::Path;

use lazy_regex::regex_is_match;

use super::Tool;
use super::tools::protocol::Moment;
use crate::parse::data::{DataFormat, Node, parse_json, parse_toml};
use crate::source::{Source, path};
use crate::tree::{self, limits};

/// A file that may hold hooks.
pub(crate) struct HookFile {
    /// From the folder that the tool is started in.
    pub(crate) path: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) source: Source,
    pub(crate) data: Node,
}

impl HookFile {
    /// The error says why it cannot be read.
    pub(crate) fn read(base: &Path, path: &str) -> Result<Self, String> {
        let bytes = tree::read_file(&base.join(path), limits::SETTINGS);
        Self::of(path, bytes.map_err(|error| error.to_string())?)
    }

    pub(crate) fn of(path: &str, bytes: Vec<u8>) -> Result<Self, String> {
        let source = Source::decode(bytes.clone()).ok_or("it is not text")?;
        let parse = if is_toml(path) { parse_toml } else { parse_json };
        let data = parse(source.text()).map_err(|error| {
            format!("line {}: {}", source.position(error.span.start).line, error.message)
        })?;
        Ok(Self { path: path.to_owned(), bytes, source, data })
    }

    /// Those of `tool` that are in `base` and can be read, the usual one first.
    pub(crate) fn all(tool: Tool, base: &Path) -> Vec<Self> {
        let mut paths = Vec::new();
        for place in tool.hook_places() {
            let folder = path::parent(&place.path);
            let entries = std::fs::read_dir(base.join(folder)).into_iter().flatten().flatten();
            let names = entries.map(|it| format!("{folder}/{}", it.file_name().display()));
            let start = paths.len();
            paths.extend(names.filter(|name| place.matches(name)));
            paths[start..].sort();
        }
        paths.iter().filter_map(|path| Self::read(base, path).ok()).collect()
    }

    pub(crate) fn is_toml(&self) -> bool {
        is_toml(&self.path)
    }

    /// Whether it has any hook for an event of `tool`.
    pub(crate) fn has_hooks(&self, tool: Tool) -> bool {
        let events = &tool.profile().hooks.events;
        events.iter().any(|event| !self.data.items_at(&["hooks", event]).is_empty())
    }

    /// Whether it has `tool` ask goldsweep at this moment.
    pub(crate) fn runs_goldsweep(&self, tool: Tool, moment: Moment) -> bool {
        // A program may stand apart from its arguments.
        let texts = self.strings(tool, moment);
        is_our_command(&texts.iter().filter_map(|it| it.as_str()).collect::<Vec<_>>().join(" "))
    }

    /// The strings that are whole commands of that kind.
    pub(crate) fn commands(&self, tool: Tool, moment: Moment) -> Vec<&Node> {
        let mut strings = self.strings(tool, moment);
        strings.retain(|node| node.as_str().is_some_and(is_our_command));
        strings
    }

    fn strings(&self, tool: Tool, moment: Moment) -> Vec<&Node> {
        fn collect<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
            found.extend(node.as_str().map(|_| node));
            let children = node.items().iter().chain(node.members().iter().map(|it| &it.node));
            children.for_each(|child| collect(child, found));
        }
        let mut found = Vec::new();
        // The later events of a moment are for subagents.
        let protocols = tool.profile().hooks.protocols.iter();
        for event in protocols.filter_map(|protocol| protocol.events(moment).first()) {
            self.data.at(&["hooks", event]).into_iter().for_each(|node| collect(node, &mut found));
        }
        found
    }
}

/// Whether `tool`, working in `folder`, runs goldsweep from its own settings as well as from those
/// that it borrows.
pub(crate) fn has_own_hook(tool: Tool, folder: &Path, moment: Moment) -> bool {
    let borrowed = &tool.profile().hooks.also_runs;
    let base = folder.ancestors().find(|base| borrowed.iter().any(|it| base.join(it).is_file()));
    base.is_some_and(|base| {
        HookFile::all(tool, base).iter().any(|it| it.runs_goldsweep(tool, moment))
    })
}

fn is_toml(path: &str) -> bool {
    DataFormat::of(path) == Some(DataFormat::Toml)
}

fn is_our_command(text: &str) -> bool {
    regex_is_match!(r#"goldsweep(?:\.exe|[@=][^ ]+)?["']? +hook(?:$|[ "';&|])"#, text)
}
