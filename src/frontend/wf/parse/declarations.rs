//! Declarations and types.

use super::{Builder, Pair, Parts, Rule, name_of, span_of, syntax};
use crate::diagnostic::Label;
use crate::frontend::wf::ast::{
    Bracketed, Declaration, DeclarationKind, File, Name, Parameter, Part, Signature, TypeExpr, TypeKind,
};
use crate::source::Span;

impl<'a> Builder<'a> {
    pub(super) fn file(&mut self, parts: Parts<'a>) -> File<'a> {
        let mut file = File::default();
        for pair in parts {
            match pair.as_rule() {
                Rule::alias | Rule::tool | Rule::workflow => file.declarations.push(self.declaration(pair)),
                Rule::EOI => {}
                _ if self.is_foreign_filler(&pair) => {}
                _ => {
                    // After an error, this is most likely the rest of the same declaration.
                    if !self.is_damaged {
                        self.junk_between_declarations(&pair, file.declarations.last());
                    }
                    file.has_junk = true;
                }
            }
        }
        file
    }

    fn junk_between_declarations(&mut self, junk: &Pair<'a>, previous: Option<&Declaration>) {
        let span = span_of(junk);
        if junk.as_str() == "}" {
            self.error(
                syntax(span, "this `}` closes nothing").help("remove it, or add the `{` that it closes"),
            );
        } else if previous.is_some_and(|last| self.source.line(last.span.end) == self.source.line(span.start))
        {
            self.expected("the end of the line", span.start as usize);
        } else {
            self.form = "statements stand inside a workflow: `workflow name(input: str) -> str { … }`";
            self.expected("`workflow`, `tool` or `type`", span.start as usize);
            if let (
                Some(Declaration { name, span, kind: DeclarationKind::Workflow(..), .. }),
                Some(finding),
            ) = (previous, self.findings.last_mut())
            {
                finding.related.push(Label {
                    span: Span { start: span.end - 1, ..*span },
                    message: format!("`{}` ends here", name.text),
                });
            }
        }
    }

    fn declaration(&mut self, pair: Pair<'a>) -> Declaration<'a> {
        let (rule, span) = (pair.as_rule(), span_of(&pair));
        let mut parts = Parts::of(pair);
        let keyword = name_of(&parts.first());
        self.is_damaged = false;
        self.closed_blocks.clear();
        self.refused_names.clear();
        let (name, kind) = match rule {
            Rule::alias => {
                self.form = "a type is named as in `type Review = {score: float, notes: str}`";
                let name = self.new_name(&mut parts, "the type's name");
                self.need(&mut parts, Rule::equals, "`=`");
                (name, DeclarationKind::Type(self.type_in(&mut parts)))
            }
            Rule::tool => {
                self.form = "a tool is declared as in `tool docs.write(task: str) -> str`";
                let missing = Name { text: "", span: Span::at(parts.end) };
                let name = self.need(&mut parts, Rule::dotted_name, "the tool's name");
                (
                    name.map_or(missing, |name| name_of(&name)),
                    DeclarationKind::Tool(self.signature(&mut parts)),
                )
            }
            _ => {
                self.form = "a workflow is declared as in `workflow name(input: str) -> str { … }`";
                self.respell(keyword, "workflow");
                let name = self.new_name(&mut parts, "the workflow's name");
                let signature = self.signature(&mut parts);
                for parameter in &signature.parameters.items {
                    self.refuse_keyword(Name { text: &parameter.name.text, span: parameter.name.span });
                }
                (name, DeclarationKind::Workflow(signature, self.body(&mut parts)))
            }
        };
        Declaration { name, kind, span, is_damaged: self.is_damaged }
    }

    fn signature(&mut self, parts: &mut Parts<'a>) -> Signature<'a> {
        let parameters = match self.need(parts, Rule::parameters, "`(` and the parameters") {
            Some(pair) => self.bracketed(pair, "a parameter", Self::parameter),
            None => Bracketed::missing(parts.end),
        };
        let returns = parts.eat(Rule::arrow).map(|arrow| {
            self.respell(name_of(&arrow), "->");
            self.type_in(parts)
        });
        Signature { parameters, returns }
    }

    fn parameter(&mut self, pair: Pair<'a>) -> Parameter<'a> {
        let span = span_of(&pair);
        let mut parts = Parts::of(pair);
        let label = parts.first();
        if !label.as_str().ends_with(':') {
            let name = label.as_str().trim_end_matches([' ', '\t', '=']);
            let message = format!("parameter `{name}` needs a type");
            self.error(
                syntax(span_of(&label), message).help(format!("write `{name}: str`, or `{name}: any`")),
            );
        }
        let name = self.key(label);
        let ty = self.type_in(&mut parts);
        let default = parts.eat(Rule::equals).map(|_| self.expression_in(&mut parts, "the default value"));
        Parameter { name, ty, default, span }
    }

    pub(super) fn type_in(&mut self, parts: &mut Parts<'a>) -> TypeExpr<'a> {
        match self.need(parts, Rule::type_expression, "a type") {
            Some(pair) => self.type_expression(pair),
            None => TypeExpr { kind: TypeKind::Invalid, span: Span::at(parts.end) },
        }
    }

    fn type_expression(&mut self, pair: Pair<'a>) -> TypeExpr<'a> {
        let span = span_of(&pair);
        let mut parts = Parts::of(pair);
        let (mut alternatives, mut is_optional) = (Vec::new(), false);
        while let Some(part) = parts.next() {
            match part.as_rule() {
                Rule::question => is_optional = true,
                Rule::bar if matches!(parts.peek(), None | Some(Rule::bar | Rule::question)) => {
                    self.expected("a string after `|`", parts.end);
                }
                Rule::bar => {}
                _ => alternatives.push(self.type_atom(part)),
            }
        }
        let whole = match <[_; 1]>::try_from(alternatives) {
            Ok([only]) => only,
            Err(several) => TypeExpr { kind: TypeKind::Either(several), span },
        };
        if is_optional { TypeExpr { kind: TypeKind::Optional(Box::new(whole)), span } } else { whole }
    }

    fn type_atom(&mut self, pair: Pair<'a>) -> TypeExpr<'a> {
        let span = span_of(&pair);
        let kind = match pair.as_rule() {
            Rule::named_type => {
                let mut parts = Parts::of(pair);
                let name = name_of(&parts.first());
                let arguments =
                    parts.next().map(|pair| self.bracketed(pair, "a type", Self::type_expression));
                TypeKind::Named(name, arguments.map(|arguments| arguments.items))
            }
            Rule::record_type => {
                let fields = self.bracketed(pair, "a field such as `name: str`", |this, field| {
                    let mut parts = Parts::of(field);
                    (this.key(parts.first()), this.type_in(&mut parts))
                });
                TypeKind::Record(fields.items)
            }
            Rule::type_group => {
                let inner = self.bracketed(pair, "a type", Self::type_expression);
                return self.only(inner, "a type").unwrap_or(TypeExpr { kind: TypeKind::Invalid, span });
            }
            _ => match self.string(pair).parts.iter().map(Part::plain).collect() {
                Some(text) => TypeKind::Text(text),
                None => {
                    self.error(syntax(span, "a string in a type cannot insert a value"));
                    TypeKind::Invalid
                }
            },
        };
        TypeExpr { kind, span }
    }
}
