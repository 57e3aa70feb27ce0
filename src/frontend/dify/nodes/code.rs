//! Code nodes, held against the inputs and outputs that they declare.

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::{self, Calling};
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::code::{Main, Program, ResultKey, Shape};
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::{Builder, Missing, canvas_op, value_type};
use crate::frontend::tree::Node;
use crate::frontend::{javascript, python};
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Argument, Call, Callee, CodeForm, Kinds, Language, Type};

const LANGUAGES: &[(&str, Language)] = &[("python3", Language::Python), ("javascript", Language::JavaScript)];
const OUTPUT_TYPES: &[(&str, ())] = &[
    ("string", ()),
    ("number", ()),
    ("boolean", ()),
    ("object", ()),
    ("array[string]", ()),
    ("array[number]", ()),
    ("array[boolean]", ()),
    ("array[object]", ()),
];

pub fn lower<'a>(builder: &mut Builder<'a>) -> Calling<'a> {
    let data = builder.data();
    let names: Vec<_> = data.at("variables").items().map(|variable| variable.at("variable")).collect();
    let given = data.at("variables").items().map(|variable| {
        let value = builder.read(variable.at("value_selector"), Missing::NULL.tolerated()).or_missing();
        (variable.at("variable").text(), value)
    });
    let given: Vec<_> = given.collect();
    let source = data.at("code");
    let program = match builder.choice(data, "code_language", LANGUAGES) {
        Some(Language::Python) => python::read(&source.snippet(), CodeForm::Main, &given),
        Some(Language::JavaScript) => javascript::read(&source.snippet(), CodeForm::Main, &given),
        None => Program::unread(Language::Python, CodeForm::Main, &given),
    };
    let declared = data.at("outputs").entries().map(|(name, output)| {
        builder.choice(output, "type", OUTPUT_TYPES);
        (name, value_type::named(output.at("type").text()))
    });
    let declared: Vec<_> = declared.collect();
    let is_sound = check(builder, &program, &names, &declared);
    let mut code = program.code(source.text());
    code.summary = code.summary.filter(|_| is_sound);
    let arguments =
        given.into_iter().zip(names).map(|((name, value), key)| Argument::new(name, value).at(key.span()));
    let call = call::new(builder, Callee::Code(code), arguments.collect());
    let outputs =
        CanvasOp::CodeOutputs(declared.into_iter().map(|(name, ty)| (name.text().into(), ty)).collect());
    Call { adapt: Some(canvas_op(outputs, Call::RAW.into())), ..call }.into()
}

/// Whether the program agrees with its node.
fn check<'a>(
    builder: &mut Builder<'a>,
    program: &Program,
    given: &[Node],
    declared: &[(Node<'a>, Type)],
) -> bool {
    let before = builder.findings.len();
    match (&program.fault, &program.main) {
        (Some(fault), _) => builder.report(fault.clone()),
        _ if !program.is_read => {}
        (None, None) => {
            let message =
                format!("the code of `{}` defines no `main`, so the node fails", builder.card().name());
            let finding =
                Finding::new(Rule::InvalidNode, builder.span_of(builder.data().at("code")), message);
            builder.report(finding.help("define `main`, which takes the inputs and returns the outputs"));
        }
        (None, Some(main)) => {
            check_parameters(builder, program.language, main, given);
            check_result(builder, main, &program.result, declared);
        }
    }
    builder.findings[before..].iter().all(|finding| finding.severity == Severity::Note)
}

fn check_parameters(builder: &mut Builder, language: Language, main: &Main, given: &[Node]) {
    let taken: FxHashSet<_> = main.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
    let names: FxHashSet<_> = given.iter().map(|name| name.text()).collect();
    let is_python = language == Language::Python;
    let mut strays: Vec<_> =
        given.iter().filter(|name| !main.takes_any && !taken.contains(name.text())).collect();
    for parameter in main.parameters.iter().filter(|parameter| !parameter.has_default) {
        let name = parameter.name.text.as_str();
        if names.contains(name) {
            continue;
        }
        let effect = if is_python { "the node fails" } else { "it is undefined" };
        let message = format!("`main` takes `{name}`, which the node is not given, so {effect}");
        let finding = Finding::new(Rule::MissingInput, parameter.name.span, message);
        // An input that `main` does not take is the other half of the same fault.
        builder.report(match take_counterpart(name, &mut strays, |stray| stray.text()) {
            Some(stray) => finding
                .related(stray.span(), "`main` does not take this one")
                .help(format!("rename the input `{}` to `{name}`", stray.text()))
                .fix(fixes::choosing(format!("rename the input to `{name}`"), stray.replace(name))),
            None => finding.help("add it to the node's `variables`"),
        });
    }
    for stray in strays.into_iter().filter(|_| is_python) {
        let message = format!("`main` does not take `{}`, so the node fails", stray.text());
        let finding = Finding::new(Rule::UnknownParameter, stray.span(), message).severity(Severity::Error);
        builder.report(
            finding.related(main.span, "defined here").help("add the parameter, or delete the input"),
        );
    }
}

fn check_result<'a>(builder: &mut Builder<'a>, main: &Main, result: &Shape, declared: &[(Node<'a>, Type)]) {
    if !result.kinds.meets(Kinds::RECORD) {
        if result.kinds != Kinds::NONE {
            let message =
                format!("`main` returns {}, not an object of outputs, so the node fails", result.kinds);
            let finding = Finding::new(Rule::TypeMismatch, main.span, message);
            builder.report(finding.help("return an object with one key for each declared output"));
        }
        return;
    }
    let keys: FxHashMap<_, _> = result.keys.iter().map(|key| (key.name.text.as_str(), key)).collect();
    let names: FxHashSet<_> = declared.iter().map(|(name, _)| name.text()).collect();
    let mut extras: Vec<_> =
        result.keys.iter().filter(|key| !names.contains(key.name.text.as_str())).collect();
    for (name, ty) in declared {
        let text = name.text();
        match keys.get(text) {
            Some(key) => check_key(builder, key, *name, ty),
            None if result.is_open => {}
            None => {
                let message = format!("`main` never returns the output `{text}`, so the node fails");
                let finding = Finding::new(Rule::LostOutput, name.span(), message).severity(Severity::Error);
                builder.report(match take_counterpart(text, &mut extras, |key| &key.name.text) {
                    Some(key) => finding
                        .related(key.name.span, "this key is not a declared output")
                        .help(format!("return `{text}` in place of `{}`", key.name.text))
                        .fix(rename_key(builder.data().at("code"), key, text)),
                    None => {
                        finding.related(main.span, "defined here").help("return it, or delete the output")
                    }
                });
            }
        }
    }
    let on_some_paths =
        result.keys.iter().find(|key| !key.is_certain && names.contains(key.name.text.as_str()));
    if let Some(key) = on_some_paths.filter(|_| extras.is_empty() && !result.is_open) {
        let message = format!(
            "`main` does not return `{}` on every path, and the node fails where it does not",
            key.name.text
        );
        let finding = Finding::new(Rule::LostOutput, key.name.span, message).severity(Severity::Note);
        builder.report(finding.help("end every path with a `return` of all the outputs"));
    }
    for key in extras {
        // A key that only some `return` has is mostly the author's own way to fail.
        let (severity, when) =
            if key.is_certain { (Severity::Error, "") } else { (Severity::Note, " when it does") };
        let message = format!(
            "`main` returns `{}`, which is no declared output, so the node fails{when}",
            key.name.text
        );
        let finding = Finding::new(Rule::LostOutput, key.name.span, message).severity(severity);
        builder.report(finding.help("declare it in `outputs`, or do not return it"));
    }
}

fn check_key<'a>(builder: &mut Builder<'a>, key: &ResultKey, name: Node<'a>, ty: &Type) {
    builder.outputs[builder.current].by_name[name.text()].references.push(key.name.span);
    let allowed = match ty {
        Type::Bool => Kinds::SET,
        Type::Float => Kinds::NUMBER | Kinds::BOOL,
        _ => ty.kinds(),
    };
    let found = key.kinds.only(Kinds::SET.without(Kinds::NULL));
    if found != Kinds::NONE && !found.meets(allowed) {
        let message = format!(
            "`main` returns {found} for `{}`, which is declared as {}, so the node fails",
            name.text(),
            ty.kinds()
        );
        let finding =
            Finding::new(Rule::TypeMismatch, key.name.span, message).related(name.span(), "declared here");
        builder.report(finding.help("convert the value, or change the output's `type`"));
    }
}

/// Renames a key that the code writes just once.
fn rename_key(source: Node, key: &ResultKey, name: &str) -> Option<Fix> {
    let is_quoted_once =
        ['"', '\''].map(|quote| source.text().matches(&format!("{quote}{}{quote}", key.name.text)).count());
    let is_plain = name.chars().all(|character| character.is_alphanumeric() || character == '_');
    let edit =
        (is_plain && is_quoted_once.iter().sum::<usize>() == 1).then(|| source.splice(key.name.span, name));
    fixes::choosing(format!("return `{name}`"), edit.flatten())
}

/// Removes the one of `others` that was likely meant to be called `name`.
fn take_counterpart<'o, T: Copy>(
    name: &str,
    others: &mut Vec<T>,
    name_of: impl Fn(T) -> &'o str,
) -> Option<T> {
    let place = match words::closest(name, others.iter().map(|&other| name_of(other))) {
        Some(closest) => others.iter().position(|&other| name_of(other) == closest)?,
        None => (others.len() == 1).then_some(0)?,
    };
    Some(others.remove(place))
}
