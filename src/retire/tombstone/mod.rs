//! A retired rule keeps watch on its owner, and runs again when that changes or lets a violation through.

mod backstop;
mod excuses;
mod origin;
mod reactivate;
mod review;

pub(crate) use self::backstop::backstop;
pub(crate) use self::reactivate::reactivate;
pub(super) use self::review::{CHECK, describe_record, review};
