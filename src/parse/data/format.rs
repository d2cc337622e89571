//! Which parser a file needs.

use strum::{IntoStaticStr, VariantArray};

use super::{DataError, Node, Value, parse_json, parse_toml, parse_yaml};
use crate::parse::markdown;
use crate::source::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum DataFormat {
    Json,
    Yaml,
    Toml,
    FrontMatter,
}

impl DataFormat {
    pub(crate) fn of(file: &str) -> Option<Self> {
        match path::file_name(file) {
            "Cargo.lock" | "Pipfile" | "poetry.lock" | "uv.lock" => return Some(Self::Toml),
            "Pipfile.lock" | "bun.lock" | "composer.lock" | ".babelrc" | ".swcrc" => {
                return Some(Self::Json);
            }
            _ => {}
        }
        match path::extension(file)?.to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "webmanifest" | "code-workspace" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => markdown::is_markdown(file).then_some(Self::FrontMatter),
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Yaml => "YAML",
            Self::Toml => "TOML",
            Self::FrontMatter => "YAML front matter",
        }
    }

    /// At least one document, so that an empty file can lack what a rule requires.
    pub(crate) fn parse(self, text: &str) -> Result<Vec<Node>, DataError> {
        let mut documents = match self {
            Self::Json => vec![parse_json(text)?],
            Self::Toml => vec![parse_toml(text)?],
            Self::Yaml => parse_yaml(text)?,
            // The opening `---` is YAML's own document marker, so spans need no shifting.
            Self::FrontMatter => parse_yaml(
                &text[..markdown::front_matter(text).map_or(0, |matter| matter.content.end)],
            )?,
        };
        documents.retain(|document| document.value != Value::Null);
        if documents.is_empty() {
            documents.push(Node { span: 0..0, value: Value::Map(Vec::new()) });
        }
        Ok(documents)
    }
}
