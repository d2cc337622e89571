//! `[report]` in the config.

use std::ops::RangeInclusive;

use crate::parse::fields::Field;

pub(crate) struct ReportSettings {
    /// `None` chooses by the size of each folder.
    pub(crate) folder_depth: Option<usize>,
    /// How many earlier commits are scanned, and the length of the periods that they end.
    pub(crate) trend_points: usize,
    pub(crate) trend_days: i64,
}

impl Default for ReportSettings {
    fn default() -> Self {
        Self { folder_depth: None, trend_points: 6, trend_days: 14 }
    }
}

impl ReportSettings {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        let (table, default) =
            (field.table(&["folder_depth", "trend_points", "trend_days"])?, Self::default());
        let number = |key, range| table.read(key, |field| read_within(field, range));
        Some(Self {
            folder_depth: number("folder_depth", 1..=20).map(usize::from),
            trend_points: number("trend_points", 0..=100).map_or(default.trend_points, usize::from),
            trend_days: number("trend_days", 1..=366).map_or(default.trend_days, i64::from),
        })
    }
}

fn read_within(field: Field<'_>, range: RangeInclusive<u16>) -> Option<u16> {
    u16::try_from(field.number()?).ok().filter(|number| range.contains(number)).or_else(|| {
        let help = format!("Write a number from {} to {}.", range.start(), range.end());
        field.error(format!("`{}` is out of range", field.key), help)
    })
}
