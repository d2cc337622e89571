//! What a document asserts about the repository. Nothing here looks at the repository.

mod links;
mod placeholder;

pub(crate) use links::{Link, links};
