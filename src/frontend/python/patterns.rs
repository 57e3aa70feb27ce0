//! Translates `match`.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast};

use super::span;
use super::translator::{Block, Translator};
use crate::frontend::code::tree::{Form, Operator, Statement, Term};
use crate::ir::Op;

impl<'a> Translator<'a> {
    pub fn cases(&mut self, choice: &'a ast::StmtMatch, out: &mut Block<'a>) {
        let at = span(&*choice.subject);
        let (subject, value) =
            (Term { form: Form::Name(self.builder.temporary()), span: at }, self.term(&choice.subject));
        out.push(self.set(subject, value));
        let mut arms = Vec::new();
        for case in &choice.cases {
            let mut captures = Captures(Vec::new());
            captures.visit_pattern(&case.pattern);
            let mut steps: Vec<_> = Vec::new();
            for name in captures.0 {
                let target = self.bound_name(name, at);
                steps.push(
                    self.builder.assign(target, self.builder.apply(Operator::Other, &[subject, target], at)),
                );
            }
            steps.push(self.matches(&case.pattern, subject));
            let mut tests = vec![self.builder.apply(Operator::Sequence, &steps, at)];
            tests.extend(case.guard.iter().map(|guard| self.term(guard)));
            arms.push((
                Term { form: Form::And(self.builder.terms(&tests)), span: at },
                self.block(&case.body),
            ));
        }
        let chain = |rest, (test, body)| self.builder.block(&[Statement::If(test, body, rest)]);
        out.extend(arms.into_iter().rev().fold(&[][..], chain));
    }

    fn matches(&mut self, pattern: &'a ast::Pattern, subject: Term<'a>) -> Term<'a> {
        match pattern {
            ast::Pattern::MatchValue(wanted) => {
                let wanted = self.term(&wanted.value);
                self.builder.common(Op::Eq, &[subject, wanted], wanted.span)
            }
            _ if pattern.is_irrefutable() => self.builder.scalar(true, span(pattern)),
            _ => self.builder.doubt(span(pattern)),
        }
    }
}

/// The names that a pattern binds.
struct Captures<'a>(Vec<&'a str>);

impl<'a> Visitor<'a> for Captures<'a> {
    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        let name = match pattern {
            ast::Pattern::MatchAs(each) => &each.name,
            ast::Pattern::MatchStar(each) => &each.name,
            ast::Pattern::MatchMapping(each) => &each.rest,
            _ => &None,
        };
        self.0.extend(name.as_ref().map(ast::Identifier::as_str));
        visitor::walk_pattern(self, pattern);
    }
}
