//! How a kind of manifest is recognised and read.

use super::commands::Runner;
use super::dependency::Ecosystem;
use super::model::Manifest;
use crate::parse::data::{self, DataError, DataFormat, Node};
use crate::source::path;

const MAX_LINES: usize = 200_000;

pub(crate) struct ManifestFormat {
    pub(super) names: Names,
    pub(crate) subject: Subject,
    /// What runs the commands that it declares.
    pub(crate) runner: Option<Runner>,
    pub(super) syntax: Syntax,
}

pub(super) enum Names {
    /// In the order in which the tool looks for them.
    Exact(&'static [&'static str]),
    /// A test of the whole path.
    Like(fn(&str) -> bool),
}

/// What a manifest is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// Its folder is a package, and perhaps the root of a workspace.
    Package(Ecosystem),
    /// It only lists dependencies.
    Dependencies(Ecosystem),
    /// It only lists members, or versions for them to inherit.
    Workspace(Ecosystem),
    Commands,
}

pub(super) enum Syntax {
    Data(DataFormat, fn(&Node) -> Manifest),
    /// The reader gets the path and the text.
    Lines(fn(&str, &str) -> Manifest),
}

impl ManifestFormat {
    pub(super) fn is_format_of(&self, file: &str) -> bool {
        match self.names {
            Names::Exact(names) => names.contains(&path::file_name(file)),
            Names::Like(is_like) => is_like(file),
        }
    }

    pub(super) fn exact_names(&self) -> &'static [&'static str] {
        match self.names {
            Names::Exact(names) => names,
            Names::Like(_) => &[],
        }
    }

    /// The ecosystem of the dependencies that it lists, if it can list any.
    pub(crate) fn dependency_ecosystem(&self) -> Option<Ecosystem> {
        match self.subject {
            Subject::Package(ecosystem) | Subject::Dependencies(ecosystem) => Some(ecosystem),
            Subject::Workspace(_) | Subject::Commands => None,
        }
    }

    /// The ecosystem of the workspace that it may declare.
    pub(crate) fn workspace_ecosystem(&self) -> Option<Ecosystem> {
        match self.subject {
            Subject::Package(ecosystem) | Subject::Workspace(ecosystem) => Some(ecosystem),
            Subject::Dependencies(_) | Subject::Commands => None,
        }
    }

    /// The name of its syntax, for messages.
    pub(crate) fn title(&self) -> &'static str {
        match self.syntax {
            Syntax::Data(format, _) => format.title(),
            Syntax::Lines(_) => "text",
        }
    }

    pub(crate) fn parse(&self, file: &str, text: &str) -> Result<Manifest, DataError> {
        match self.syntax {
            Syntax::Data(format, read) => {
                let document = format.parse(text)?.into_iter().next();
                let manifest = document.as_ref().map(read).unwrap_or_default();
                Ok(Manifest { document, ..manifest })
            }
            Syntax::Lines(read) => {
                data::check_size(text, b"\n", MAX_LINES)?;
                Ok(read(file, text))
            }
        }
    }
}

/// Each line of `text` with its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n')
        .scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len() + 1), line)))
}
