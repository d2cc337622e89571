//! Lists in pages: by number, and for issues by cursor.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Answer, refuse, reply};

/// Small, so that every story pages.
const PAGE_SIZE: usize = 2;
const FIRST_REFUSED_PAGE: usize = 100;

pub(super) fn parameter(query: &str, name: &str) -> Option<String> {
    let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.find(|pair| pair.0 == name)?;
    Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
}

pub(super) fn page(items: impl Iterator<Item = Value>, list: &str, query: &str) -> Answer {
    let state = parameter(query, "state").unwrap_or_else(|| "open".to_owned());
    let is_listed =
        |item: &Value| state == "all" || item["state"].is_null() || item["state"] == *state;
    let items: Vec<_> = items.filter(is_listed).collect();
    let number: usize = parameter(query, "page").map_or(1, |text| text.parse().unwrap());
    let has_cursors = list == "issues";
    let start = match parameter(query, "after").filter(|_| has_cursors) {
        Some(cursor) => match cursor.strip_prefix("Y3Vyc29y=").map(str::parse) {
            Some(Ok(start)) => start,
            _ => return refuse(422, "The cursor is not valid"),
        },
        None if has_cursors && number >= FIRST_REFUSED_PAGE => {
            let message = "Pagination with the page parameter is not supported for large datasets, \
                please use cursor based pagination (after/before)";
            return refuse(422, message);
        }
        None => (number - 1) * PAGE_SIZE,
    };
    let shown: Vec<_> = items.iter().skip(start).take(PAGE_SIZE).collect();
    let mut answer = reply(200, &json!(shown));
    let end = start + PAGE_SIZE;
    if end < items.len() {
        let cursor = if has_cursors { format!("after=Y3Vyc29y%3D{end}&") } else { String::new() };
        // As on GitHub, the path is not the one that was asked for. Here it leads nowhere.
        let link = format!("</repositories/1/{list}?{cursor}page={}>; rel=\"next\"", number + 1);
        answer.1.push(("Link", link));
    }
    answer
}
