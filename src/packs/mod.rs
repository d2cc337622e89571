//! Shared packs: rules that are copied from another repository, which is not trusted.

mod address;
mod copy;
mod fetch;
mod names;
mod plan;

pub(crate) use self::address::Address;
pub(crate) use self::fetch::{DEFAULT_SECONDS, Fetcher};
pub(crate) use self::names::check_name;
pub(crate) use self::plan::{Installed, Plan};
