//! Finds the scripts, styles and template expressions of HTML, Vue, Svelte and Astro.
//!
//! HTML's grammar cannot do this: it ends a tag at the `>` of `{() => a}`.

use lazy_regex::{regex, regex_is_match};
use memchr::memmem;

use super::braces;
use super::host::Host;
use super::part::{Layout, Part};
use crate::parse::grammar::Language;
use crate::parse::regions::Region;
use crate::source::Span;

pub(super) fn layout(host: Host, text: &str) -> Layout {
    let mut reader = Reader {
        host,
        text,
        at: 0,
        layout: Layout::default(),
        template: Layout::default(),
        templates_open: 0,
        verbatim: None,
        has_open_brace: false,
    };
    reader.front_matter();
    reader.content();
    reader.finish()
}

struct Reader<'a> {
    host: Host,
    text: &'a str,
    at: usize,
    layout: Layout,
    /// The template's code. It is in the language of the scripts, which may come later.
    template: Layout,
    /// Outside Vue's `<template>`, an element is a block of some other language.
    templates_open: usize,
    /// The name of the element whose content is not compiled, and how many of that name are open.
    verbatim: Option<(&'a str, usize)>,
    /// An expression never closed, so the search is not repeated for each later one.
    has_open_brace: bool,
}

struct Attribute<'a> {
    name: &'a str,
    /// Without its quotes.
    value: Span,
    is_quoted: bool,
}

impl<'a> Reader<'a> {
    fn finish(self) -> Layout {
        let Self { host, mut layout, template, .. } = self;
        let mut languages = layout.parts.iter().map(|part| part.language);
        let language = match languages.rfind(|language| *language != Language::Css) {
            _ if host == Host::Astro => Language::Tsx,
            last => last.unwrap_or(Language::JavaScript),
        };
        layout.parts.extend(template.parts.into_iter().map(|part| Part { language, ..part }));
        layout.unread.extend(template.unread.into_iter().map(|(_, span)| (language, span)));
        layout.parts.sort_by_key(|part| part.span.start);
        layout
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Moves to the first byte that `ends` accepts, and gives the text before it.
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        let (start, rest) = (self.at, self.rest());
        self.at += rest.iter().position(|&byte| ends(byte)).unwrap_or(rest.len());
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn skip_space(&mut self) {
        self.take_until(|byte| !byte.is_ascii_whitespace());
    }

    /// Astro checks it as TSX, together with the template's expressions.
    fn front_matter(&mut self) {
        let opening = regex!(r"\A(?:\s|<!--(?s:.*?)-->)*---");
        let Some(opening) = (self.host == Host::Astro).then(|| opening.find(self.text)).flatten()
        else {
            return;
        };
        let (text, start) = (self.text, opening.end());
        let is_fence = |at: &usize| {
            text.as_bytes()[*at..].starts_with(b"---")
                && text[..*at].trim_end_matches([' ', '\t']).ends_with('\n')
        };
        let end = braces::steps(text, start).map(|step| step.at).find(is_fence);
        let end = end.or_else(|| Some(start + text[start..].find("---")?)).unwrap_or(text.len());
        self.layout.parts.push(Part::statements(Language::Tsx, start..end));
        self.at = end;
    }

    fn content(&mut self) {
        while let Some(len) = memchr::memchr2(b'<', b'{', self.rest()) {
            self.at += len;
            let start = self.at;
            match self.rest() {
                [b'<', b'!', b'-', b'-', ..] => {
                    let len = memmem::find(&self.rest()[2..], b"-->");
                    self.at = len.map_or(self.text.len(), |len| start + len + 5);
                    self.layout.regions.push((start..self.at, Region::Comment));
                }
                [b'<', b'/', ..] => self.end_tag(),
                [b'<', first, ..] if first.is_ascii_alphabetic() => self.element(),
                [b'{', b'{', ..] if self.is_compiled() && self.templates_open > 0 => {
                    self.mustache()
                }
                [b'{', ..] if self.has_braces() => self.braced(),
                _ => self.at += 1,
            }
        }
    }

    fn is_compiled(&self) -> bool {
        self.verbatim.is_none() && !self.has_open_brace
    }

    fn has_braces(&self) -> bool {
        matches!(self.host, Host::Svelte | Host::Astro) && self.is_compiled()
    }

    fn tag_name(&mut self) -> &'a str {
        self.take_until(|byte| byte.is_ascii_whitespace() || b"/><{".contains(&byte))
    }

    fn end_tag(&mut self) {
        self.at += 2;
        let name = self.tag_name();
        if name == "template" {
            self.templates_open = self.templates_open.saturating_sub(1);
        }
        if let Some((_, depth)) = self.verbatim.as_mut().filter(|open| open.0 == name) {
            *depth -= 1;
        }
        self.verbatim.take_if(|open| open.1 == 0);
    }

    fn element(&mut self) {
        self.at += 1;
        let name = self.tag_name();
        // In a component, `<Script>` is another component.
        let is = |wanted: &str| {
            name == wanted || self.host == Host::Html && name.eq_ignore_ascii_case(wanted)
        };
        let (is_script, is_style) = (is("script"), is("style"));
        let is_block = self.host == Host::Vue && self.templates_open == 0;
        let is_raw = is_script || is_style;
        let (attributes, is_empty) = self.attributes(is_raw && self.host == Host::Svelte);
        let text = self.text;
        let value_of = |wanted: &str| {
            let found = attributes.iter().find(|known| known.name.eq_ignore_ascii_case(wanted))?;
            text.get(found.value.clone())
        };
        let is_verbatim = match self.host {
            Host::Vue => value_of("v-pre").is_some(),
            Host::Astro => value_of("is:raw").is_some(),
            _ => false,
        };
        for attribute in &attributes {
            let is_code = self.templates_open > 0 && self.verbatim.is_none() && !is_verbatim;
            if !(is_code && self.directive(attribute)) && attribute.is_quoted {
                self.string(attribute.value.start - 1..attribute.value.end + 1);
            }
        }
        let lang = value_of("lang").filter(|lang| !lang.is_empty());
        if is_empty || VOID_ELEMENTS.contains(&name) {
            // It has no content.
        } else if is_script {
            let is_bundled = self.host == Host::Astro && attributes.is_empty();
            let span = self.raw_text(name);
            self.script(span, lang.or(is_bundled.then_some("ts")), value_of("type"));
        } else if is_style {
            let span = self.raw_text(name);
            if matches!(lang, None | Some("css" | "postcss" | "pcss" | "scss")) {
                self.layout.parts.push(Part::statements(Language::Css, span));
            }
        } else if is_block && (name != "template" || lang.is_some_and(|lang| lang != "html")) {
            let span = self.raw_text(name);
            self.template.unread.extend((name == "template").then_some((Language::Html, span)));
        } else {
            self.templates_open += usize::from(self.host == Host::Vue && name == "template");
            match &mut self.verbatim {
                Some((open, depth)) => *depth += usize::from(*open == name),
                None => self.verbatim = is_verbatim.then_some((name, 1)),
            }
        }
    }

    /// Reads to the end of a start tag, and says whether that is `/>`. Code in braces is taken at
    /// once, unless the tag `is_static`.
    fn attributes(&mut self, is_static: bool) -> (Vec<Attribute<'a>>, bool) {
        let mut attributes = Vec::new();
        loop {
            self.skip_space();
            match self.rest() {
                [] => return (attributes, true),
                [b'<', ..] => return (attributes, false),
                [b'>', ..] | [b'/', b'>', ..] => {
                    let is_empty = self.rest()[0] == b'/';
                    self.at += 1 + usize::from(is_empty);
                    return (attributes, is_empty);
                }
                [b'{', ..] if self.has_braces() => self.braced(),
                [b'/' | b'=', ..] => self.at += 1,
                _ => {
                    let name = self
                        .take_until(|byte| byte.is_ascii_whitespace() || b"/<>=".contains(&byte));
                    self.skip_space();
                    let (value, is_quoted) = self.value(is_static).unwrap_or((0..0, false));
                    attributes.push(Attribute { name, value, is_quoted });
                }
            }
        }
    }

    /// `None` if there is none, or if it held code and has been dealt with.
    fn value(&mut self, is_static: bool) -> Option<(Span, bool)> {
        self.rest().starts_with(b"=").then(|| self.at += 1)?;
        self.skip_space();
        let start = self.at;
        match *self.rest().first()? {
            b'{' if self.has_braces() => None,
            b'`' if self.host == Host::Astro => {
                let after = braces::steps(self.text, start).find(|step| step.is_outermost());
                self.at = after.map_or(self.text.len(), |step| step.at);
                self.expression(start..self.at);
                None
            }
            quote @ (b'"' | b'\'') => {
                self.at += 1;
                let mut plain = start;
                loop {
                    let has_code = self.host == Host::Svelte && self.has_braces() && !is_static;
                    self.take_until(|byte| byte == quote || has_code && byte == b'{');
                    if !self.rest().starts_with(b"{") {
                        break;
                    }
                    self.string(plain..self.at);
                    self.braced();
                    plain = self.at;
                }
                let value = start + 1..self.at;
                self.at = (self.at + 1).min(self.text.len());
                if plain > start {
                    self.string(plain..self.at);
                }
                (plain == start).then_some((value, true))
            }
            _ => {
                let has_braces = self.has_braces();
                self.take_until(|byte| {
                    byte.is_ascii_whitespace() || byte == b'>' || has_braces && byte == b'{'
                });
                Some((start..self.at, false))
            }
        }
    }

    fn string(&mut self, span: Span) {
        self.layout.regions.push((span, Region::String));
    }

    /// The content of the element `name`, in which nothing is a tag.
    fn raw_text(&mut self, name: &str) -> Span {
        let (start, rest) = (self.at, self.rest());
        let closes = |at: &usize| {
            rest[at + 2..].split_at_checked(name.len()).is_some_and(|(found, after)| {
                found.eq_ignore_ascii_case(name.as_bytes())
                    && after.first().is_none_or(|byte| !byte.is_ascii_alphanumeric())
            })
        };
        self.at += memmem::find_iter(rest, b"</").find(closes).unwrap_or(rest.len());
        start..self.at
    }

    fn script(&mut self, span: Span, lang: Option<&str>, kind: Option<&str>) {
        let kind = kind.unwrap_or_default().to_ascii_lowercase();
        if regex_is_match!(
            "json|importmap|speculationrules|template|tmpl|html|xml|handlebars|mustache|shader|tex$|python",
            &kind
        ) {
            return;
        }
        let language = match lang.map(str::to_ascii_lowercase).as_deref() {
            Some("ts" | "typescript") => Language::TypeScript,
            Some("tsx") => Language::Tsx,
            None if kind.ends_with("typescript") => Language::TypeScript,
            None | Some("js" | "jsx" | "javascript" | "babel") => Language::JavaScript,
            // There `lang` is a human language.
            Some(_) if self.host == Host::Html => Language::JavaScript,
            Some(_) => return self.layout.unread.push((Language::JavaScript, span)),
        };
        self.layout.parts.push(Part::statements(language, span));
    }

    /// Takes the code of one of Vue's attributes, and says whether it has any.
    fn directive(&mut self, attribute: &Attribute<'_>) -> bool {
        let (name, mut span) = (attribute.name, attribute.value.clone());
        let is_directive = name.starts_with([':', '@', '.']) || name.starts_with("v-");
        // A slot's value declares names, and uses none.
        if !is_directive || name.starts_with("v-slot") || self.text[span.clone()].trim().is_empty()
        {
            return false;
        }
        if name == "v-for" {
            let keyword = regex!(r"[\s)](?:in|of)\s").find(&self.text[span.clone()]);
            span.start += keyword.map_or(0, |keyword| keyword.end());
        }
        self.vue_code(span, name.starts_with('@') || name.starts_with("v-on:"));
        true
    }

    fn mustache(&mut self) {
        let start = self.at + 2;
        match self.text[start..].find("}}") {
            Some(len) => {
                self.vue_code(start..start + len, false);
                self.at = start + len + 2;
            }
            None => self.leave_open(),
        }
    }

    fn vue_code(&mut self, span: Span, is_handler: bool) {
        // Vue decodes entities before it parses.
        if regex_is_match!(r"&(?:amp|lt|gt|quot|apos|#\w+);", &self.text[span.clone()]) {
            self.template.unread.push((Language::Html, span));
        } else if is_handler {
            self.template.parts.push(Part::statements(Language::Html, span));
        } else {
            self.expression(span);
        }
    }

    fn leave_open(&mut self) {
        self.template.unread.push((Language::Html, self.at..self.text.len()));
        self.has_open_brace = true;
        self.at += 1;
    }

    /// `{…}`, in Svelte and Astro.
    fn braced(&mut self) {
        let start = self.at + 1;
        if let Some(block_end) = regex!(r"\A\s*/\w+\s*\}").find(&self.text[start..]) {
            self.at = start + block_end.end();
            return;
        }
        let Some(end) = braces::closing(self.text, start) else { return self.leave_open() };
        self.at = end + 1;
        let lead = regex!(r"\A\s*(?:\.\.\.|:else\s+if\b|[#:@]\w*)").find(&self.text[start..end]);
        let (lead, span) = lead
            .map_or(("", start..end), |lead| (lead.as_str().trim_start(), start + lead.end()..end));
        let code = &self.text[..end];
        let outermost = || braces::steps(code, span.start).filter(|step| step.is_outermost());
        let word = |wanted: &'static str| {
            move |step: &braces::Step| {
                let after = code[step.at..].strip_prefix(char::is_whitespace);
                let after = after.and_then(|after| after.strip_prefix(wanted));
                after.is_some_and(|after| !after.starts_with(char::is_alphanumeric))
            }
        };
        let spaces = || outermost().filter(|step| step.byte.is_ascii_whitespace());
        match lead {
            "#each" => {
                let context = spaces().filter(word("as")).last().map(|step| step.at);
                self.expression(span.start..context.unwrap_or(end));
                let key = outermost().find(|step| step.byte == b'(' && Some(step.at) > context);
                if let Some((key, close)) = key.filter(|_| context.is_some()).zip(code.rfind(')')) {
                    self.expression(key.at + 1..close.max(key.at + 1));
                }
            }
            "#await" => {
                let clause = spaces().find(|step| word("then")(step) || word("catch")(step));
                self.expression(span.start..clause.map_or(end, |step| step.at));
            }
            "@const" => {
                let equals = outermost().find(|step| step.byte == b'=');
                self.expression(equals.map_or(end, |step| step.at + 1)..end);
            }
            "#snippet" | ":then" | ":catch" | "@debug" => {}
            _ => self.expression(span),
        }
    }

    fn expression(&mut self, span: Span) {
        let code = &self.text[span.clone()];
        if !regex_is_match!(r"\A(?:\s|//.*(?:\n|\z)|/\*(?:[^*]|\*+[^*/])*\*+/)*\z", code) {
            let part = Part { is_expression: true, ..Part::statements(Language::Html, span) };
            self.template.parts.push(part);
        } else if !code.trim().is_empty() {
            let start = span.end - code.trim_start().len();
            self.layout.regions.push((start..start + code.trim().len(), Region::Comment));
        }
    }
}

const VOID_ELEMENTS: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];
