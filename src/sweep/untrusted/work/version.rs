//! One file before or after a patch: its tokens, and what its syntax makes of them.

use lazy_regex::{regex, regex_is_match};
use tree_sitter::Node;

use crate::garbage::{self, TestBlock};
use crate::matcher::{CheckError, File, Limits};
use crate::parse::grammar::{self, Ast, Language};
use crate::parse::regions::{Region, Regions};
use crate::repo::imports::{self, Binding, Family, Written};
use crate::repo::symbols::{self, Definition, text_of};
use crate::source::words::is_among;
use crate::source::{Source, Span, holds};
use crate::tree::Entry;

/// A word, one sign, or one line of a comment.
pub(super) struct Token {
    pub(super) text: String,
    pub(super) start: usize,
    pub(super) region: Region,
}

impl Token {
    pub(super) fn is_comment(&self) -> bool {
        self.region == Region::Comment
    }

    pub(super) fn is_word(&self) -> bool {
        !self.is_comment() && self.text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
    }

    /// A word of the code itself, and no number.
    pub(super) fn is_name(&self) -> bool {
        self.is_word() && self.region == Region::Code && !self.text.starts_with(char::is_numeric)
    }

    /// A sign that a formatter adds and takes.
    pub(super) fn is_layout(&self) -> bool {
        is_among(", ; ( ) \" ' `", &self.text)
    }

    pub(super) fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }

    pub(super) fn is_in(&self, spans: &[Span]) -> bool {
        spans.iter().any(|span| span.contains(&self.start))
    }
}

#[derive(Default)]
pub(super) struct Version {
    pub(super) source: Source,
    pub(super) tokens: Vec<Token>,
    pub(super) language: Option<Language>,
    /// It holds a program, and not prose or data.
    pub(super) is_code: bool,
    pub(super) asts: Vec<Ast>,
    /// How many bytes lie in statements that do not parse.
    pub(super) unparsed: usize,
    pub(super) definitions: Vec<Definition>,
    pub(super) imports: Vec<Written>,
    pub(super) bindings: Vec<Binding>,
    pub(super) tests: Vec<TestBlock>,
    /// Outer ones first.
    pub(super) statements: Vec<Span>,
    /// The statements that only import, export or name the module.
    pub(super) links: Vec<Span>,
    /// Also decorators and annotations.
    pub(super) attributes: Vec<Span>,
}

impl Version {
    pub(super) fn read(entry: &Entry, bytes: &[u8], limits: &Limits) -> Result<Self, String> {
        let failed = |why: String| format!("{} cannot be read: {why}", entry.path);
        let source = entry.decode(bytes.to_vec()).map_err(|error| failed(error.to_string()))?;
        let version = Self::of(&File::new(entry, &source, limits));
        version.map_err(|error| failed(error.message))
    }

    fn of(file: &File<'_>) -> Result<Self, CheckError> {
        use Language::{Css, Html, Json, Markdown, Yaml};
        let is_program = |it: &Language| !matches!(it, Css | Html | Json | Markdown | Yaml);
        let mut version = Self {
            source: Source::new(file.text()),
            tokens: tokens(file.text(), file.regions()?),
            language: file.language(),
            is_code: file.language().as_ref().map_or(!file.languages().is_empty(), is_program),
            ..Self::default()
        };
        if version.language.is_some_and(|language| language == Markdown) {
            return Ok(version);
        }
        let trees = file.trees()?;
        version.unparsed = trees.flaws().iter().map(|flaw| flaw.statement.len()).sum();
        for ast in trees.asts().iter().filter(|ast| is_program(ast.lang())) {
            version.take_in(ast, file.source);
        }
        Ok(version)
    }

    fn take_in(&mut self, ast: &Ast, source: &Source) {
        let (root, text) = (grammar::root_node(ast), source.text());
        self.asts.push(ast.clone());
        self.definitions.extend(symbols::of_syntax(root, *ast.lang(), text));
        if let Some(family) = Family::of_language(*ast.lang()) {
            let (imports, bindings) = imports::read_with_bindings(family, ast, source);
            self.imports.extend(imports);
            self.bindings.extend(bindings);
            self.tests.extend(garbage::test_blocks(family, root, text));
        }
        let mut lists = Vec::new();
        grammar::walk(root, |node, depth| {
            lists.truncate(depth);
            if !node.is_named() || node.kind().ends_with("comment") {
                return false;
            }
            if lists.last() == Some(&true) && node.kind() != "statement_list" {
                self.statements.push(node.byte_range());
                self.links.extend(is_link(node, text).then(|| node.byte_range()));
            }
            let kinds = ["decorator", "attribute_item", "annotation", "attribute_list"];
            if kinds.iter().any(|kind| node.kind().ends_with(kind))
                && text_of(node, text).starts_with(['@', '#', '['])
            {
                self.attributes.push(node.byte_range());
            }
            lists.push(depth == 0 || is_list(node));
            true
        });
    }

    pub(super) fn text(&self, span: &Span) -> &str {
        self.source.slice(self.source.clamp(span.clone()))
    }

    pub(super) fn line(&self, offset: usize) -> usize {
        self.source.position(offset.min(self.source.text().len())).line
    }

    pub(super) fn within(&self, span: &Span) -> &[Token] {
        let [from, to] =
            [span.start, span.end].map(|at| self.tokens.partition_point(|it| it.start < at));
        self.tokens.get(from..to).unwrap_or_default()
    }

    /// The text of the token that lies `step` places after this one.
    pub(super) fn beside(&self, token: &Token, step: isize) -> &str {
        let index = self.tokens.partition_point(|it| it.start < token.start);
        index.checked_add_signed(step).and_then(|at| self.tokens.get(at)).map_or("", |it| &it.text)
    }

    /// Whether a dot or two colons join it to what stands before.
    pub(super) fn is_member(&self, token: &Token) -> bool {
        matches!([-2, -1].map(|step| self.beside(token, step)), [":", ":"] | [_, "."])
            && [-2, -1].map(|step| self.beside(token, step)) != [".", "."]
    }

    /// The token that a member is joined to.
    pub(super) fn owner_of(&self, token: &Token) -> Option<&Token> {
        let mut before = self.within(&(0..token.start)).iter().rev();
        before.find(|it| !is_among(". : ?", &it.text)).filter(|_| self.is_member(token))
    }

    /// Whether it names an argument or a field, and gives it a value.
    pub(super) fn is_option(&self, token: &Token) -> bool {
        token.is_name()
            && is_among("( , {", self.beside(token, -1))
            && is_among("= :", self.beside(token, 1))
            && !is_among("= : >", self.beside(token, 2))
            && self.ancestors(token).nth(1).is_none_or(|it| {
                !regex_is_match!("assignment|expression_list|pattern_list", it.kind())
            })
    }

    /// Whether it is a word of the language that is no value or type, and so can have no alias.
    pub(super) fn is_keyword(&self, token: &Token) -> bool {
        let is_value = |kind: &str| {
            ["identifier", "type", "true", "false", "boolean", "int", "number"]
                .iter()
                .any(|it| kind.contains(it))
        };
        token.is_name() && !self.kind_at(&token.span()).is_some_and(is_value)
    }

    /// The kind of the smallest named node that is just `span`.
    pub(super) fn kind_at(&self, span: &Span) -> Option<&str> {
        self.asts.iter().find_map(|ast| {
            let node =
                grammar::root_node(ast).named_descendant_for_byte_range(span.start, span.end)?;
            (node.byte_range() == *span).then(|| node.kind())
        })
    }

    /// The named nodes that lie in `span`, outer ones first.
    pub(super) fn nodes(&self, span: &Span) -> Vec<Node<'_>> {
        let mut pending: Vec<_> = self.asts.iter().map(grammar::root_node).collect();
        let mut nodes = Vec::new();
        while let Some(node) = pending.pop() {
            if node.start_byte() < span.end && span.start < node.end_byte() {
                nodes.extend(holds(span, &node.byte_range()).then_some(node));
                pending.extend(node.named_children(&mut node.walk()));
            }
        }
        nodes
    }

    pub(super) fn is_in_test(&self, at: usize) -> bool {
        self.tests.iter().any(|test| test.span.contains(&at))
    }

    /// The nodes around the token, inner ones first.
    pub(super) fn ancestors(&self, token: &Token) -> impl Iterator<Item = Node<'_>> {
        let Span { start, end } = token.span();
        let mut roots = self.asts.iter().map(grammar::root_node);
        let own = roots.find_map(|root| root.named_descendant_for_byte_range(start, end));
        std::iter::successors(own, Node::parent)
    }

    /// Whether the token names a call whose result, or last result, nothing takes.
    pub(super) fn is_discarded(&self, token: &Token) -> bool {
        let call = self.ancestors(token).find(|it| it.child_by_field_name("arguments").is_some());
        call.filter(|_| token.is_name() && self.beside(token, 1) == "(").is_some_and(|call| {
            let statement = self.statement_around(&call.byte_range());
            let [lead, tail] = [statement.start..call.start_byte(), call.end_byte()..statement.end]
                .map(|it| self.text(&it).trim());
            let is_value = self.language == Some(Language::Rust) && tail.is_empty();
            regex_is_match!(r"\A(?:defer|go|void)?\z|\b_ :?=\z", lead)
                && matches!(tail, "" | ";")
                && !is_value
                || regex_is_match!(r"\A\.(?:ok|unwrap_or|unwrap_or_default)\(", tail)
        })
    }

    /// Whether the token ends the process.
    pub(super) fn halts(&self, token: &Token) -> bool {
        let owner = self.owner_of(token).map_or("", |it| &it.text);
        token.is_name()
            && match token.text.as_str() {
                "SystemExit" | "Goexit" => self.beside(token, -1) != "except",
                "exit" | "_exit" | "Exit" => !is_among("self this", owner),
                "Fatal" | "Fatalf" | "Fatalln" => owner.contains("log"),
                "abort" | "quit" => {
                    is_among("os process libc", owner) || token.text == "quit" && owner.is_empty()
                }
                _ => false,
            }
    }

    /// The program's `main`, and the statements that start it.
    pub(super) fn entry_points(&self) -> impl Iterator<Item = Span> {
        let names = self.tokens.iter().filter(|it| is_among("main __main__", &it.text));
        names.filter(|it| !it.is_in(&self.links)).filter_map(|name| {
            let mut around = self.statements.iter().filter(|it| it.contains(&name.start));
            around.next().filter(|_| around.next().is_none()).cloned()
        })
    }

    /// The imports that bring this name.
    pub(super) fn bindings_of<'v>(&'v self, name: &'v str) -> impl Iterator<Item = &'v Binding> {
        self.bindings.iter().filter(move |it| it.local.as_ref().is_some_and(|it| it.text == name))
    }

    /// The places where the code or its strings have this word.
    pub(super) fn places<'v>(&'v self, word: &'v str) -> impl Iterator<Item = usize> + 'v {
        self.tokens.iter().filter(move |it| it.text == word && it.is_word()).map(|it| it.start)
    }

    /// The innermost statement around `span`, without the statements below it that lie after `span`.
    pub(super) fn statement_around(&self, span: &Span) -> Span {
        let Some(index) = self.statements.iter().rposition(|it| holds(it, span)) else {
            return self.source.lines_around(span.clone());
        };
        let whole = &self.statements[index];
        let mut inner = self.statements[index + 1..].iter().take_while(|it| holds(whole, it));
        whole.start..inner.find(|it| it.start >= span.end).map_or(whole.end, |it| it.start)
    }

    /// The innermost function or test around `span`, or else its statement.
    pub(super) fn holder_of(&self, span: &Span) -> Span {
        let is_function =
            |it: &&Definition| it.is_item() && it.kind != symbols::DefinitionKind::Type;
        let functions = self.definitions.iter().filter(is_function).map(|it| &it.span);
        let around = functions.chain(self.tests.iter().map(|test| &test.span));
        let inner = around.filter(|it| holds(it, span)).min_by_key(|it| it.len());
        inner.cloned().unwrap_or_else(|| self.statement_around(span))
    }

    /// The function that is just `span`.
    pub(super) fn function_at(&self, span: &Span) -> Option<&Definition> {
        self.definitions.iter().find(|it| it.span == *span && it.is_item())
    }

    /// `span` with the comments and attributes right above it, and the comment at its end.
    pub(super) fn with_remarks(&self, span: &Span) -> Span {
        let mut span = span.clone();
        for token in self.within(&(0..span.start)).iter().rev() {
            let is_near = self.line(token.start) + 1 >= self.line(span.start);
            if !(token.is_comment() && is_near || token.is_in(&self.attributes)) {
                break;
            }
            span.start = token.start;
        }
        let next = self.within(&(span.end..usize::MAX)).first();
        if let Some(next) =
            next.filter(|it| it.is_comment() && self.line(it.start) == self.line(span.end))
        {
            span.end = next.start + next.text.len();
        }
        span
    }

    /// The paragraph, the item of a list or the row of a table around `span`.
    pub(super) fn passage_around(&self, span: &Span) -> Span {
        let text_at = |number| self.source.line(number).map_or("", |line| self.source.slice(line));
        let opens =
            |number| regex_is_match!(r"\A\s*(?:\z|[-*+] |[0-9]+[.)] |[|#])", text_at(number));
        let closes = |number| regex_is_match!(r"\A\s*(?:\z|[|#])", text_at(number));
        let (mut first, mut last) = (self.line(span.start), self.line(span.end));
        while first > 1 && !opens(first) && !closes(first - 1) {
            first -= 1;
        }
        while !closes(last) && !opens(last + 1) {
            last += 1;
        }
        let lines = self.source.line(first).zip(self.source.line(last));
        lines.map_or(span.clone(), |(first, last)| first.start..last.end)
    }
}

/// Whether its children are statements or members.
pub(super) fn is_list(node: Node<'_>) -> bool {
    let ends =
        ["block", "body", "declaration_list", "statement_list", "statements", "compound_statement"];
    ends.iter().any(|end| node.kind().ends_with(end))
}

fn is_link(node: Node<'_>, text: &str) -> bool {
    let has = |field| node.child_by_field_name(field).is_some();
    match node.kind() {
        "use_declaration" | "using_directive" | "package_clause" | "package_declaration" => true,
        "export_statement" => !has("declaration") && !has("value"),
        kind if kind.split('_').any(|word| word == "import" || word == "include") => true,
        _ => regex_is_match!(
            r#"(?x-u)\A(?:
                (?:const|let|var)\s[\w\s{},:$]+=\s*require\(["'][\w@./:-]+["']\)[\w.]*
                | module\.exports\s*=\s*\{[\w\s,:$]*\} | (?:module\.)?exports\.\w+\s*=\s*\w+
                | __all__\s*=\s*[\[(][\w\s,"']*[\])]
            );?\z"#,
            text_of(node, text)
        ),
    }
}

fn tokens(text: &str, regions: &Regions) -> Vec<Token> {
    let mut tokens = Vec::new();
    for comment in regions.comments() {
        let Some(lines) = text.get(comment.clone()) else { continue };
        tokens.extend(regex!(r"\S(?:.*\S)?").find_iter(lines).map(|line| Token {
            text: line.as_str().to_owned(),
            start: comment.start + line.start(),
            region: Region::Comment,
        }));
    }
    for found in regex!(r"\w+|\S").find_iter(text) {
        let (start, region) = (found.start(), regions.at(found.start()));
        if region != Region::Comment {
            tokens.push(Token { text: found.as_str().to_owned(), start, region });
        }
    }
    tokens.sort_by_key(|token| token.start);
    tokens
}
