//! Rules that another rule covers.

pub(crate) mod by_rule;
pub(crate) mod file_allows;
pub(crate) mod hits;
pub(crate) mod observed;
