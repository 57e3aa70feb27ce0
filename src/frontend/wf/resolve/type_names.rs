//! Types as they are written.

use rustc_hash::FxHashSet;

use super::types::{self, MAX_TYPE_PARTS};
use super::{Resolver, mismatch, suggest, syntax};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::wf::ast::{Name, TypeExpr, TypeKind};
use crate::ir::Type;
use crate::source::Span;

/// How deep a type may nest, counting each name that it goes through.
const MAX_TYPE_DEPTH: usize = 100;

pub const BUILT_IN_TYPES: [&str; 6] = ["str", "int", "float", "bool", "any", "list"];

pub struct Alias<'a> {
    pub name: Span,
    pub state: AliasState<'a>,
}

pub enum AliasState<'a> {
    Written(&'a TypeExpr<'a>),
    BeingResolved,
    Resolved(Type),
}

impl<'a> Resolver<'a> {
    pub(super) fn written_type(&mut self, written: &TypeExpr) -> Type {
        self.type_at_depth(written, 0)
    }

    fn type_at_depth(&mut self, written: &TypeExpr, depth: usize) -> Type {
        let ty = match &written.kind {
            _ if depth > MAX_TYPE_DEPTH => None,
            TypeKind::Named(name, arguments) => {
                Some(self.named_type(*name, arguments.as_deref(), written.span, depth))
            }
            TypeKind::Text(text) => Some(Type::Choice(vec![text.clone()])),
            TypeKind::Optional(inner) => Some(match self.type_at_depth(inner, depth + 1) {
                // `any` holds null already, but only an optional field may be left out.
                Type::Any => Type::Optional(Box::new(Type::Any)),
                inner => inner.optional(),
            }),
            TypeKind::Either(alternatives) => Some(self.choice(alternatives, depth)),
            TypeKind::Record(fields) => {
                self.refuse_repeats("field", fields.iter().map(|(key, _)| key));
                let fields =
                    fields.iter().map(|(key, ty)| (key.text.clone(), self.type_at_depth(ty, depth + 1)));
                Some(Type::Record(fields.take(MAX_TYPE_PARTS).collect()))
            }
            TypeKind::Invalid => Some(Type::Any),
        };
        ty.filter(|ty| types::parts(ty) <= MAX_TYPE_PARTS).unwrap_or_else(|| {
            let message =
                format!("this type has more than {MAX_TYPE_PARTS} parts or {MAX_TYPE_DEPTH} levels");
            self.refuse(syntax(written.span, message).help("use `any` or `str` for a part of it")).ty
        })
    }

    fn choice(&mut self, alternatives: &[TypeExpr], depth: usize) -> Type {
        let (mut choices, mut others, mut is_optional) = (Vec::new(), Vec::new(), false);
        let mut seen = FxHashSet::default();
        for alternative in alternatives {
            match self.type_at_depth(alternative, depth + 1) {
                Type::Null => is_optional = true,
                Type::Choice(more) => {
                    choices.extend(more.into_iter().filter(|each| seen.insert(each.clone())))
                }
                other => others.push((other, alternative.span)),
            }
        }
        let ty = match others.pop() {
            None if choices.is_empty() => Type::Null,
            None => Type::Choice(choices),
            Some((only, _)) if choices.is_empty() && others.is_empty() => only,
            Some((_, span)) => {
                let help = "use `any` for a value of several kinds, and `T?` for one that may be null";
                self.refuse(mismatch(span, "`|` joins only strings, as in `\"bug\" | \"idea\"`", help)).ty
            }
        };
        if is_optional { ty.optional() } else { ty }
    }

    fn named_type(&mut self, name: Name, arguments: Option<&[TypeExpr]>, span: Span, depth: usize) -> Type {
        match (name.text, arguments) {
            ("str", None) => Type::Str,
            ("int", None) => Type::Int,
            ("float", None) => Type::Float,
            ("bool", None) => Type::Bool,
            ("any", None) => Type::Any,
            ("null", None) => Type::Null,
            ("list", None) => Type::list(Type::Any),
            ("list", Some([item])) => Type::list(self.type_at_depth(item, depth + 1)),
            (_, None) if self.aliases.contains_key(name.text) => self.alias(name, depth),
            _ => {
                let finding = self.unknown_type(name, arguments, span);
                self.refuse(finding).ty
            }
        }
    }

    fn alias(&mut self, name: Name, depth: usize) -> Type {
        self.symbols.refer(self.aliases[name.text].name, name.span);
        self.resolve_alias(name.text, depth).unwrap_or_else(|| {
            let help = "use `any` for the part that repeats";
            self.refuse(mismatch(name.span, format!("type `{}` contains itself", name.text), help)).ty
        })
    }

    /// None while that very type is being resolved.
    pub(super) fn resolve_alias(&mut self, name: &str, depth: usize) -> Option<Type> {
        let state = &mut self.aliases.get_mut(name)?.state;
        let ty = match std::mem::replace(state, AliasState::BeingResolved) {
            AliasState::BeingResolved => return None,
            AliasState::Written(written) => self.type_at_depth(written, depth + 1),
            AliasState::Resolved(ty) => ty,
        };
        self.aliases.get_mut(name)?.state = AliasState::Resolved(ty.clone());
        Some(ty)
    }

    fn unknown_type(&self, name: Name, arguments: Option<&[TypeExpr]>, span: Span) -> Finding {
        let item = || self.source.slice(arguments.and_then(<[_]>::first).map_or(name.span, |item| item.span));
        let ours = match (name.text, arguments) {
            ("list", _) => return syntax(span, "a list has one type of item").help("write `list[str]`"),
            ("dict" | "Dict" | "object" | "map" | "Record", _) => {
                let help = "write the fields, as in `{name: str}`, or `{}` for any record";
                return syntax(span, format!("`.wf` has no type `{}`", name.text)).help(help);
            }
            (_, Some([])) => format!("list[{}]", our_type(name.text).unwrap_or(name.text)),
            ("List" | "Array" | "array", Some([_])) => format!("list[{}]", item()),
            ("Optional", Some([_])) => format!("{}?", item()),
            (_, Some(_)) => {
                return syntax(span, "only `list` takes a type in brackets").help("write `list[str]`");
            }
            (text, None) => match our_type(text) {
                Some(ours) => ours.into(),
                None => {
                    let known = BUILT_IN_TYPES.into_iter().chain(self.aliases.keys().copied());
                    let finding =
                        Finding::new(Rule::UndefinedVariable, span, format!("there is no type `{text}`"));
                    return suggest(finding.help(format!("declare it with `type {text} = …`")), text, known);
                }
            },
        };
        syntax(span, format!("`.wf` writes this type as `{ours}`"))
            .help(format!("write `{ours}`"))
            .fix(Fix::keeping(format!("write `{ours}`"), span, ours))
    }
}

/// How `.wf` spells another language's type.
fn our_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "string" | "String" => "str",
        "integer" => "int",
        "number" | "double" => "float",
        "boolean" => "bool",
        "Any" | "unknown" => "any",
        "None" | "void" => "null",
        "List" | "Array" | "array" => "list",
        _ => return None,
    })
}
