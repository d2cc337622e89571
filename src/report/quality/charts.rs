//! The page's charts, as inline SVG and boxes. Colours come from the style sheet.

use super::grade::Tally;
use super::grouped;

const WIDTH: f64 = 340.0;
const HEIGHT: f64 = 150.0;
const LEFT: f64 = 48.0;
const RIGHT: f64 = 10.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 24.0;
pub(super) const SEVERITY_CLASSES: [&str; 3] = ["error", "warning", "note"];

/// One value of a series. `day` counts from any day.
pub(super) struct Sample {
    pub(super) day: i32,
    pub(super) label: String,
    pub(super) value: usize,
}

/// A line over time, on an axis from `low` to `high`.
pub(super) fn line(title: &str, samples: &[Sample], [low, high]: [usize; 2]) -> String {
    let (Some(first), Some(last)) = (samples.first(), samples.last()) else { return String::new() };
    let days = f64::from((last.day - first.day).max(1));
    let x =
        |sample: &Sample| LEFT + (WIDTH - LEFT - RIGHT) * f64::from(sample.day - first.day) / days;
    let y = |value: usize| {
        TOP + (HEIGHT - TOP - BOTTOM) * high.saturating_sub(value) as f64
            / (high - low).max(1) as f64
    };
    let mut svg = format!(
        r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}: from {} to {}">"#,
        first.value, last.value
    );
    for tick in [low, low.midpoint(high), high] {
        svg += &format!(
            r#"<path class="grid" d="M{LEFT} {0:.1}H{1}"/><text x="{2}" y="{0:.1}" dy="4" text-anchor="end">{3}</text>"#,
            y(tick),
            WIDTH - RIGHT,
            LEFT - 8.0,
            short(tick)
        );
    }
    let points: Vec<_> =
        samples.iter().map(|sample| format!("{:.1},{:.1}", x(sample), y(sample.value))).collect();
    svg += &format!(r#"<polyline points="{}"/>"#, points.join(" "));
    for sample in samples {
        svg += &format!(
            r#"<circle cx="{:.1}" cy="{:.1}" r="3.5"><title>{}: {}</title></circle>"#,
            x(sample),
            y(sample.value),
            sample.label,
            grouped(sample.value)
        );
    }
    for (sample, anchor, x) in [(first, "start", LEFT), (last, "end", WIDTH - RIGHT)] {
        svg += &format!(
            r#"<text x="{x}" y="{}" text-anchor="{anchor}">{}</text>"#,
            HEIGHT - 4.0,
            sample.label
        );
    }
    svg + "</svg></figure>"
}

/// The first of 2, 4, 6, 10, 20, … that holds `value`. Its half is round too.
pub(super) fn axis_end(value: usize) -> usize {
    let powers = std::iter::successors(Some(1_usize), |power| power.checked_mul(10));
    powers
        .flat_map(|power| [2, 4, 6, 10].map(|step| power.saturating_mul(step)))
        .find(|end| *end >= value)
        .unwrap_or(value)
}

fn short(number: usize) -> String {
    match number {
        1_000_000.. => format!("{}M", number as f64 / 1e6),
        10_000.. => format!("{}k", number / 1000),
        _ => grouped(number),
    }
}

/// A line the size of a word. Its height spans `min_range` at least, so that a small change looks small.
pub(super) fn sparkline(values: &[Option<usize>], min_range: usize) -> String {
    let known: Vec<_> = values
        .iter()
        .enumerate()
        .filter_map(|(at, value)| Some((at as f64, (*value)? as f64)))
        .collect();
    let Some(&last) = known.last().filter(|_| known.len() > 1) else { return String::new() };
    let (low, high) = known
        .iter()
        .fold((f64::MAX, 0.0), |(low, high), point| (point.1.min(low), point.1.max(high)));
    let range = (high - low).max(min_range as f64);
    let position = |(at, value): (f64, f64)| {
        (
            3.0 + 66.0 * at / (values.len() - 1) as f64,
            10.0 - 14.0 * (value - low.midpoint(high)) / range,
        )
    };
    let points: Vec<_> =
        known.iter().map(|point| position(*point)).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    let (x, y) = position(last);
    format!(
        r#"<svg class="spark" viewBox="0 0 72 20" aria-hidden="true"><polyline points="{}"/><circle cx="{x:.1}" cy="{y:.1}" r="2"/></svg>"#,
        points.join(" ")
    )
}

/// Boxes side by side, each of a class and a share of `full`.
pub(super) fn bar<'a>(parts: impl IntoIterator<Item = (&'a str, usize)>, full: usize) -> String {
    let part = |(class, size): (&str, usize)| {
        format!(
            r#"<i class="{class}" style="width:{:.1}%"></i>"#,
            100.0 * size as f64 / full.max(1) as f64
        )
    };
    format!(
        r#"<div class="bar">{}</div>"#,
        parts.into_iter().filter(|(_, size)| *size > 0).map(part).collect::<String>()
    )
}

pub(super) fn severity_bar(tally: &Tally, full: usize) -> String {
    bar(SEVERITY_CLASSES.into_iter().zip(tally.by_severity()), full)
}
