//! The built-in checks of the AI layer.

use crate::matcher::Builtins;

pub(crate) const CHECKS: &Builtins = &[];
