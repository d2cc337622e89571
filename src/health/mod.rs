//! The checks of the rules themselves.

pub(crate) use crate::collect::overfit;
