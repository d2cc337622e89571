//! Rules that another rule covers.

pub(crate) mod by_rule;
mod file_allows;
pub(crate) mod observed;

pub(crate) use self::file_allows::FileAllows;
