//! Code inside other text: markup, notebooks, scripts without an extension, and Rust's macros.

mod braces;
mod graft;
mod host;
mod macros;
mod magics;
mod markup;
mod notebook;
mod part;
mod shebang;
mod tokens;
mod trees;

pub(super) use self::braces::{literal_len, template_len};
pub(crate) use self::graft::Arguments;
pub(crate) use self::host::{Host, languages_of};
pub(crate) use self::macros::{MAX_MACRO_DEPTH, Macros, Unopened, is_quoting};
pub(crate) use self::notebook::Notebook;
pub(crate) use self::part::TemplateName;
pub(crate) use self::shebang::{SHEBANG_LEN, language_of, may_be_script, script_language};
pub(crate) use self::trees::{Flaw, Trees};
