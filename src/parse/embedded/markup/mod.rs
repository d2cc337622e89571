//! Finds the scripts, styles and template expressions of HTML, Vue, Svelte and Astro.
//!
//! HTML's grammar cannot do this: it ends a tag at the `>` of `{() => a}`.

mod astro;
mod svelte;
mod vue;

use lazy_regex::regex_is_match;
use memchr::memmem;

use super::braces;
use super::host::Host;
use super::part::{Layout, Part, TemplateName};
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
        depth: 0,
        is_jsx: true,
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
    /// How many of Astro's expressions are open.
    depth: usize,
    /// The markup in the innermost of those is valid JSX so far.
    is_jsx: bool,
}

struct Attribute<'a> {
    name: &'a str,
    start: usize,
    has_value: bool,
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
        let mut last_outer: Option<(usize, usize)> = None;
        for (index, part) in layout.parts.iter_mut().enumerate() {
            part.outer = last_outer.filter(|&(_, end)| part.span.start < end).map(|outer| outer.0);
            last_outer = part.outer.and(last_outer).or(Some((index, part.span.end)));
        }
        layout.names.sort_by_key(|name| name.span.start);
        layout.shorthands.sort_by_key(|span| span.start);
        Layout { language: Some(language), ..layout }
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

    fn content(&mut self) {
        while let Some(len) = memchr::memchr2(b'<', b'{', self.rest()) {
            self.at += len;
            match self.rest() {
                [b'<', b'!', b'-', b'-', ..] => self.comment(),
                [b'<', b'/', ..] => _ = self.end_tag(),
                [b'<', first, ..] if first.is_ascii_alphabetic() => _ = self.element(),
                [b'{', b'{', ..] if self.is_compiled() && self.templates_open > 0 => {
                    self.mustache()
                }
                [b'{', ..] if self.has_braces() => self.braced(),
                _ => self.at += 1,
            }
        }
    }

    fn comment(&mut self) {
        let (start, len) = (self.at, memmem::find(&self.rest()[2..], b"-->"));
        self.at = len.map_or(self.text.len(), |len| start + len + 5);
        self.layout.regions.push((start..self.at, Region::Comment));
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

    fn end_tag(&mut self) -> &'a str {
        self.at += 2;
        let name = self.tag_name();
        if name == "template" {
            self.templates_open = self.templates_open.saturating_sub(1);
        }
        if let Some((_, depth)) = self.verbatim.as_mut().filter(|open| open.0 == name) {
            *depth -= 1;
        }
        self.verbatim.take_if(|open| open.1 == 0);
        name
    }

    /// Reads a start tag, and gives its name if an end tag is to come.
    fn element(&mut self) -> Option<&'a str> {
        self.at += 1;
        let start = self.at;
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
        let is_code = self.verbatim.is_none() && !is_block && self.host != Host::Html;
        let is_vue_code = is_code && self.host == Host::Vue && !is_verbatim;
        if is_vue_code {
            self.vue_component(start, name);
        } else if is_code && self.host != Host::Vue && regex_is_match!(r"\A[A-Z]|\.", name) {
            self.name(start..start + name.len());
        }
        for attribute in &attributes {
            if self.host == Host::Svelte {
                self.svelte_directive(attribute);
            }
            if !(is_vue_code && self.vue_directive(attribute)) && attribute.is_quoted {
                self.string(attribute.value.start - 1..attribute.value.end + 1);
            }
        }
        let lang = value_of("lang").filter(|lang| !lang.is_empty());
        let is_void = VOID_ELEMENTS.contains(&name);
        self.is_jsx &= (is_empty || !is_void) && !is_verbatim;
        if is_empty || is_void {
            return None;
        } else if is_script {
            let is_bundled = self.host == Host::Astro && attributes.is_empty();
            let span = self.raw_text(name);
            // Astro compiles no script that has attributes.
            let lang = lang.filter(|lang| self.host != Host::Astro || *lang != "tsx");
            self.script(span, lang.or(is_bundled.then_some("ts")), value_of("type"));
        } else if is_style {
            let span = self.raw_text(name);
            let masks =
                if self.host == Host::Vue { self.style_bindings(&span) } else { Vec::new() };
            if matches!(lang, None | Some("css" | "postcss" | "pcss" | "scss")) {
                self.layout.parts.push(Part { masks, ..Part::statements(Language::Css, span) });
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
        Some(name)
    }

    /// Takes a name that the script spells in the same way.
    fn name(&mut self, span: Span) {
        let first = self.text[span.clone()].split('.').next().unwrap_or_default();
        self.layout.names.push(TemplateName { span, spellings: vec![first.to_owned()] });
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
                [b'{', ..] if self.has_braces() => self.braced_attribute(attributes.last()),
                [b'/' | b'=', ..] => (self.at, self.is_jsx) = (self.at + 1, false),
                _ => {
                    let start = self.at;
                    let name = self
                        .take_until(|byte| byte.is_ascii_whitespace() || b"/<>=".contains(&byte));
                    self.is_jsx &= self.depth == 0
                        || regex_is_match!(r"\A[a-zA-Z_$][\w$-]*(?::[a-zA-Z][\w-]*)?\z", name);
                    self.skip_space();
                    let has_value = self.rest().starts_with(b"=");
                    let (value, is_quoted) = self.value(is_static).unwrap_or((0..0, false));
                    attributes.push(Attribute { name, start, has_value, value, is_quoted });
                }
            }
        }
    }

    /// `{…}` in a start tag: the value of `previous`, a spread, or a shorthand.
    fn braced_attribute(&mut self, previous: Option<&Attribute<'_>>) {
        let start = self.at + 1;
        let owner = previous.filter(|_| self.text[..self.at].trim_end().ends_with('='));
        if owner.is_some_and(|owner| self.host == Host::Svelte && owner.name.starts_with("let:"))
            && let Some(end) = braces::closing(self.text, start)
        {
            self.at = end + 1;
            return self.pattern(start..end);
        }
        self.braced();
        if owner.is_none()
            && self.at > start
            && !self.text[start..].trim_start().starts_with(['.', '@', '/'])
        {
            self.layout.shorthands.push(start..self.at - 1);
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
                self.is_jsx = false;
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
                self.is_jsx = false;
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
        self.is_jsx &= self.text[start..self.at].trim().is_empty();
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

    fn leave_open(&mut self) {
        self.template.unread.push((Language::Html, self.at..self.text.len()));
        self.has_open_brace = true;
        self.at += 1;
    }

    /// `{…}`, in Svelte and Astro.
    fn braced(&mut self) {
        if self.host == Host::Astro { self.astro_expression() } else { self.svelte_tag() }
    }

    /// Takes the code in what declares names: default values and computed keys.
    fn pattern(&mut self, span: Span) {
        let code = &self.text[..span.end];
        // The brackets that are open, and the start and the depth of the code that is being passed.
        let (mut open, mut inner) = (Vec::new(), None);
        for step in braces::steps(code, span.start) {
            if let Some((start, depth)) = inner {
                if step.depth() != depth || !b",)]}".contains(&step.byte) {
                    continue;
                }
                self.expression(start..step.at);
                inner = None;
            }
            match step.byte {
                b'=' if !code[step.at..].starts_with("=>") => {
                    inner = Some((step.at + 1, step.depth()));
                }
                b'(' | b'[' | b'{' => {
                    let is_key = step.byte == b'['
                        && open.last() == Some(&b'{')
                        && b"{,".contains(&step.last)
                        // In a type, this is an index signature.
                        && !regex_is_match!(r"\A\[\s*\w+(?:\s*:|\s+in\b)", &code[step.at..]);
                    inner = is_key.then_some((step.at + 1, step.depth() + 1));
                    open.push(step.byte);
                }
                b')' | b']' | b'}' => _ = open.pop(),
                _ => {}
            }
        }
        if let Some((start, _)) = inner {
            self.expression(start..span.end);
        }
    }

    fn expression(&mut self, span: Span) {
        self.masked_expression(span, Vec::new());
    }

    fn masked_expression(&mut self, span: Span, masks: Vec<(Span, &'static str)>) {
        let code = &self.text[span.clone()];
        if !regex_is_match!(r"\A(?:\s|//.*(?:\n|\z)|/\*(?:[^*]|\*+[^*/])*\*+/)*\z", code) {
            let part =
                Part { is_expression: true, masks, ..Part::statements(Language::Html, span) };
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
