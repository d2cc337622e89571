//! What a name in the code refers to, through scopes, imports and re-exports.
//!
//! [`Names`] depends on a file's content alone: it leads each use to a [`Reference`], which says
//! where it leaves the file. [`Repo::refers_to`](super::Repo::refers_to) follows that in one tree.

mod annotations;
mod declarations;
mod exports;
mod interface;
mod macros;
mod mention;
mod places;
mod reader;
mod route;
mod scopes;
mod spellings;
mod store;
mod symbol;
mod uses;

pub(crate) use self::interface::Interface;
pub(crate) use self::route::Reference;
pub(crate) use self::spellings::Spellings;
pub(crate) use self::symbol::{Sought, Symbol};
pub(crate) use self::uses::{Names, Use};
