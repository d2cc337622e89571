//! The one model of a repository. Each question is answered yes, no, or unknown with its cause.

mod answer;
pub(crate) mod ci;
pub(crate) mod codeowners;
pub(crate) mod history;
pub(crate) mod ignored;
pub(crate) mod imports;
pub(crate) mod mentions;
mod model;
pub(crate) mod names;
pub(crate) mod packages;
pub(crate) mod paths;
mod question;
mod recall;
pub(crate) mod renames;
pub(crate) mod role;
pub(crate) mod symbols;
mod text;

pub(crate) use self::answer::{Answer, Unknown};
pub(crate) use self::model::Repo;
pub(crate) use self::recall::Witness;
