//! What a name in the code refers to, through scopes, imports and re-exports.
//!
//! [`Names`] depends on a file's content alone: it leads each use to a [`Reference`], which says
//! where it leaves the file. [`Repo::refers_to`](super::Repo::refers_to) follows that in one tree.

mod annotations;
mod declarations;
mod exports;
mod in_scope;
mod interface;
mod macros;
mod mention;
mod offer;
mod places;
mod reader;
mod route;
mod scopes;
mod spellings;
mod store;
mod symbol;
mod templates;
mod uses;

pub(crate) use self::in_scope::InScope;
pub(crate) use self::interface::Interface;
pub(crate) use self::offer::Offer;
pub(crate) use self::route::{Reference, Space};
pub(crate) use self::spellings::Spellings;
pub(crate) use self::symbol::{Sought, Symbol};
pub(crate) use self::uses::{Names, Use};
