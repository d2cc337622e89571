//! A rule's stage of life.

use strum::{IntoStaticStr, VariantArray};

/// Ordered by how much it enforces.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Status {
    Retired,
    Trial,
    #[default]
    Active,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}
