//! Makes one cluster of edits that differ only in how they spell the same thing.

use serde_json::{Value, json};

use super::{Cluster, Proposal};

/// What stands for the type arguments of a call.
pub(super) const TYPES: &str = "<$$$TYPES>";

/// Takes type arguments and a leading `window.` out of the pattern. The site keeps its own spelling.
pub(super) fn make_plain((shape, site): &mut Proposal) {
    let was_generic = shape.shown.contains(TYPES);
    site.replace.take_if(|replace| replace.contains(TYPES) != was_generic);
    for text in [&mut site.after, &mut site.replace].into_iter().flatten() {
        *text = text.replace(TYPES, "");
    }
    shape.shown = shape.shown.replace(TYPES, "");
    let Some(spelt) = shape.rule["pattern"].as_str().map(str::to_owned) else { return };
    let mut plain = spelt.replace(TYPES, "");
    if let Some((_, rest)) = lazy_regex::regex_captures!(r"^window\.(\w+\.\w.*)", &plain)
        && site.after.as_ref().is_some_and(|after| !after.contains(rest))
    {
        plain = rest.to_owned();
        shape.shown.clone_from(&plain);
        shape.names.retain(|name| name != "window");
        shape.head = shape.names.first().cloned();
    }
    if plain != spelt {
        shape.rule["pattern"] = plain.into();
        site.spelling = Some(spelt);
    }
}

/// Lets the rule match each spelling that was seen, and has the sites agree on one replacement.
pub(super) fn unite(cluster: &mut Cluster) {
    let mut afters: Vec<_> = cluster.sites.iter().filter_map(|site| site.after.clone()).collect();
    afters.sort();
    afters.dedup();
    for site in &mut cluster.sites {
        let Some(own) = &site.after else { continue };
        // A whole path needs no import, and a call that one edit did not await needs no `await`.
        let is_better = |other: &&String| {
            own.strip_prefix("await ") == Some(other.as_str())
                || other.strip_suffix(own.as_str()).is_some_and(|path| {
                    lazy_regex::regex_is_match!(r"^(crate|std)::(\w+::)*$", path)
                })
        };
        if let Some(better) = afters.iter().find(is_better) {
            site.replace = site.replace.take().map(|it| it.replacen(own.as_str(), better, 1));
            site.after = Some(better.clone());
        }
    }
    let mut spellings: Vec<_> = cluster.sites.iter().filter_map(|it| it.spelling.clone()).collect();
    spellings.sort();
    spellings.dedup();
    let Some(rule) = cluster.shape.rule.as_object_mut().filter(|_| !spellings.is_empty()) else {
        return;
    };
    let patterns = rule.shift_remove("pattern").into_iter();
    let patterns = patterns.chain(spellings.iter().map(|it| Value::from(it.as_str())));
    rule.insert("any".into(), patterns.map(|pattern| json!({"pattern": pattern})).collect());
    if spellings.iter().any(|spelling| spelling.contains(TYPES)) {
        let types = json!({"source": "$$$TYPES", "replace": "(?s)^(.+)$", "by": "<$1>"});
        cluster.shape.transform.get_or_insert(json!({}))["GENERICS"] = json!({"replace": types});
        for site in &mut cluster.sites {
            site.replace = site.replace.take().and_then(|replace| with_generics(&replace));
        }
    }
}

/// Puts the capture before the arguments in which `call` ends.
fn with_generics(call: &str) -> Option<String> {
    let mut depth = 0;
    let start = call.strip_suffix(')')?.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    })?;
    Some(format!("{}${{GENERICS}}{}", &call[..start], &call[start..]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn type_arguments_go_before_the_last_arguments() {
        for (call, expected) in [
            ("f($A, g(1))", Some("f${GENERICS}($A, g(1))")),
            ("a().f()", Some("a().f${GENERICS}()")),
            ("f($A).b", None),
        ] {
            assert_eq!(super::with_generics(call).as_deref(), expected);
        }
    }
}
