//! When an allow or an exemption ends.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// Ordered by how long it lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Expiry {
    /// The last day on which it covers.
    After(Date),
    #[default]
    Never,
}

impl Expiry {
    pub(crate) fn last_day(self) -> Option<Date> {
        match self {
            Self::After(day) => Some(day),
            Self::Never => None,
        }
    }

    /// The last day, if it lies before `today`.
    pub(crate) fn passed(self, today: Date) -> Option<Date> {
        self.last_day().filter(|day| *day < today)
    }

    pub(crate) fn covers(self, today: Date) -> bool {
        self.passed(today).is_none()
    }
}

impl From<Option<Date>> for Expiry {
    fn from(last_day: Option<Date>) -> Self {
        last_day.map_or(Self::Never, Self::After)
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::Expiry;

    #[test]
    fn the_last_day_still_covers() {
        let expiry = Expiry::After(date(2027, 6, 30));
        for (today, covers) in
            [(date(2027, 6, 29), true), (date(2027, 6, 30), true), (date(2027, 7, 1), false)]
        {
            assert_eq!(expiry.covers(today), covers, "{today}");
            assert!(Expiry::Never.covers(today));
        }
        assert!(expiry < Expiry::After(date(2027, 7, 1)) && expiry < Expiry::Never);
    }
}
