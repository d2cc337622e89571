//! The files that a rule applies to.

use crate::guidance::Layers;
use crate::source::Globs;
use crate::tree::Entry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Layer {
    Code,
    Ai,
    #[default]
    Any,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    /// Empty means every file.
    pub(crate) files: Globs,
    /// The rule's own exclusions, then those that the config adds for it.
    pub(crate) exclude: Vec<Globs>,
    pub(crate) layer: Layer,
}

impl Scope {
    pub(crate) fn needs_ai_layer(&self) -> bool {
        self.layer != Layer::Any
    }

    /// Whether the globs take in a file of this name.
    pub(crate) fn names(&self, path: &str) -> bool {
        (self.files.is_empty() || self.files.is_match(path)) && !self.excludes(path)
    }

    /// Whether `files` names this file or its type, and does not just take in its folder.
    pub(crate) fn singles_out(&self, path: &str) -> bool {
        self.files.is_match(path) && !self.files.is_match(&format!("{path}\u{1}"))
    }

    pub(crate) fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|globs| globs.is_match(path))
    }

    /// Whether any of the file's names is in scope and is one that `reads` accepts.
    pub(crate) fn covers<'a, L: Layers + 'a>(
        &self,
        entry: &Entry,
        reads: impl Fn(&str) -> bool,
        ai_layer: impl FnOnce() -> &'a L,
    ) -> bool {
        entry.names().any(|name| reads(name) && self.names(name))
            // Findings are reported under the real path, so excluding it is final.
            && (entry.aliases.is_empty() || !self.excludes(&entry.path))
            && match self.layer {
                Layer::Any => true,
                Layer::Ai => ai_layer().is_guidance(&entry.path),
                Layer::Code => ai_layer().is_code(&entry.path),
            }
    }
}
