//! A rule's stage of life.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Retired,
    Trial,
    #[default]
    Active,
}

impl Status {
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("trial", Self::Trial), ("active", Self::Active), ("retired", Self::Retired)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }
}
