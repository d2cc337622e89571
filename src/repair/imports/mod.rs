//! The import editor: adds the imports that some edits need, and removes those that they leave unused.
//!
//! [`Editor::plan`] takes the edits of one file with their [`Need`](crate::finding::Need)s, whoever
//! made them. A declaration that they delete frees its name, so a copied helper can give way to an
//! import of the same name.

mod block;
mod code;
mod context;
mod cycles;
mod editor;
mod go;
mod javascript;
mod javascript_order;
mod javascript_spelling;
mod language;
mod list;
mod need;
mod order;
mod plan;
mod python;
mod python_path;
mod python_spelling;
mod rust;
mod rust_spelling;
mod rust_tree;
mod shape;
mod statements;
mod unused;

pub(super) use self::cycles::Load;
pub(super) use self::editor::Editor;
pub(super) use self::plan::{Plan, applied};
