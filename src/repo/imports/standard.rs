//! The modules that come with a language.

use super::model::Family;
use super::{cargo, node, python_roots};
use crate::source::words::is_listed;

/// The first names of the paths in Go's library.
const GO: &str = "archive bufio bytes cmp compress container context crypto database debug embed \
    encoding errors expvar flag fmt go hash html image index io iter log maps math mime net os \
    path plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing \
    text time unicode unique unsafe weak";

impl Family {
    pub(crate) fn is_standard(self, module: &str) -> bool {
        let first = module.trim_start_matches("::").split(self.separator()).next();
        let first = first.unwrap_or_default();
        match self {
            Self::JavaScript => first.starts_with("node:") || is_listed(node::BUILT_IN, first),
            Self::Python => python_roots::is_standard(first),
            Self::Rust => cargo::STANDARD_CRATES.contains(&first),
            Self::Go => is_listed(GO, first),
        }
    }
}
