//! Where a new item goes among others, by whichever order they are in.

use std::cmp::Ordering;

pub(super) type Order<T> = fn(&T, &T) -> Ordering;

/// What a statement is grouped and sorted by.
#[derive(Clone)]
pub(super) struct Key {
    /// Lower for what is further from the file: the standard library, then packages, then its own.
    pub(super) class: u8,
    /// The names in its module. None for a statement that new ones should keep away from.
    pub(super) names: Vec<String>,
    pub(super) module: String,
    /// From the keyword on.
    pub(super) text: String,
}

impl Key {
    /// The class of re-exports, and of other statements that only look like the new one.
    pub(super) const APART: u8 = u8::MAX;

    pub(super) fn new(class: u8, module: &str, separator: &str, text: &str) -> Self {
        let names = module.split(separator).filter(|_| class != Self::APART);
        let (names, module) = (names.map(str::to_owned).collect(), module.to_owned());
        Self { class, names, module, text: text.to_owned() }
    }

    pub(super) fn shared_names(&self, other: &Self) -> usize {
        self.names.iter().zip(&other.names).take_while(|(a, b)| a == b).count()
    }
}

/// The index for `new` under the first of `orders` that `items` keep. `None` if they keep none.
pub(super) fn position<T: ?Sized>(items: &[&T], new: &T, orders: &[Order<T>]) -> Option<usize> {
    let order = orders.iter().find(|order| items.is_sorted_by(|a, b| order(a, b).is_le()))?;
    Some(items.partition_point(|item| order(item, new).is_le()))
}

/// With runs of digits as numbers, and each other character as `weigh` has it.
pub(super) fn natural(a: &str, b: &str, weigh: fn(char) -> char) -> Ordering {
    let pieces = |text: &str| -> Vec<(char, u128)> {
        let pieces =
            lazy_regex::regex!(r"(?s)[0-9]+|.").find_iter(text).map(|piece| piece.as_str());
        let weigh = |piece: &str| match piece.parse() {
            Ok(number) => ('0', number),
            Err(_) => (piece.chars().next().map_or('0', weigh), 0),
        };
        pieces.map(weigh).collect()
    };
    pieces(a).cmp(&pieces(b))
}

pub(super) fn caseless(a: &str, b: &str) -> Ordering {
    natural(a, b, |c| c.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::{Order, caseless, position};

    #[test]
    fn a_new_item_follows_the_order_that_the_others_keep() {
        let orders: [Order<str>; 2] = [caseless, Ord::cmp];
        for (items, new, expected) in [
            (&["a", "C"][..], "B", Some(1)),
            (&["C", "a"], "D", Some(1)),
            (&["v2", "v10"], "v9", Some(1)),
            (&["c", "a"], "b", None),
            (&[], "a", Some(0)),
        ] {
            assert_eq!(position(items, new, &orders), expected, "{items:?}");
        }
    }
}
