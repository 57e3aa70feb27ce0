//! The syntax of both languages, cut down to what a summary tells apart.

use crate::ir::{Kinds, Op, Value};
use crate::source::Span;

/// A variable. Every span in the tree is of the program's text, not of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A name as one scope mentions it; [`Tree::slot`] gives the variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention(pub usize);

#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub form: Form<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// Anything but text, which an arena would not free.
    Scalar(&'a Value),
    Text(&'a str),
    Name(Mention),
    List(&'a [Term<'a>]),
    Tuple(&'a [Term<'a>]),
    /// An entry with no key is spread.
    Dict(&'a [(Option<Term<'a>>, Term<'a>)]),
    Operator(Operator<'a>, &'a [Term<'a>]),
    And(&'a [Term<'a>]),
    Or(&'a [Term<'a>]),
    /// The test and the two values.
    Choose(&'a [Term<'a>; 3]),
    Call(&'a Call<'a>),
    Function(FunctionId),
    /// The target and the value, which it also gives. The targets in a `Tuple` each take the item at
    /// their place; those in a `List` take any of them.
    Assign(&'a [Term<'a>; 2]),
    /// A new value of these kinds, built by statements that run any number of times.
    Built(Kinds, &'a [Statement<'a>]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator<'a> {
    /// What the language has under the sign of this operator, which may mean something else.
    Common(&'a Op),
    /// `+=` and the like, on a first operand that may change in place.
    InPlace(Option<&'a Op>),
    /// `(value, key)`.
    Item,
    /// Python's `is`, and JavaScript's `===`.
    Same,
    TypeOf,
    /// Any item of the operand, as a loop or a spread takes it.
    Each,
    /// The last operand.
    Sequence,
    /// A value of these kinds, from operands that are only looked at.
    Inspect(Kinds),
    /// Any value, which may be or hold an operand.
    Other,
    /// Any value, from operands that may be kept or changed.
    Foreign,
}

pub struct Call<'a> {
    /// The function, or the receiver of `method`.
    pub callee: Term<'a>,
    pub method: Option<&'a str>,
    pub arguments: &'a [Term<'a>],
    /// The names of the last arguments.
    pub keywords: &'a [&'a str],
    pub is_awaited: bool,
}

#[derive(Clone, Copy)]
pub enum Statement<'a> {
    Term(Term<'a>),
    If(Term<'a>, &'a [Statement<'a>], &'a [Statement<'a>]),
    /// Runs any number of times, and may be left anywhere.
    Loop(&'a [Statement<'a>]),
    /// `break` or `continue`.
    Leave,
    Return(Term<'a>),
    Raise,
    Try(&'a Try<'a>),
}

pub struct Try<'a> {
    pub body: &'a [Statement<'a>],
    pub handlers: &'a [&'a [Statement<'a>]],
    pub otherwise: &'a [Statement<'a>],
    pub finally: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Default)]
pub struct Function<'a> {
    /// Each with its default, where that is a constant.
    pub parameters: &'a [(Mention, Option<Term<'a>>)],
    pub body: &'a [Statement<'a>],
    pub is_async: bool,
    /// Whether a call does more than bind the parameters and run the body, as with a generator.
    pub is_indirect: bool,
    /// Whether it has `*rest` or the like, so that a call does not pair arguments and parameters.
    pub has_irregular_parameters: bool,
}

#[derive(Clone, Default)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub owner: Option<FunctionId>,
    /// Whether it is of the outermost scope, where the arguments are.
    pub is_global: bool,
    /// Whether a function other than its owner names it.
    pub is_shared: bool,
    /// How many places assign to it.
    pub writes: usize,
    pub function: Option<FunctionId>,
    /// How many of those places import the module of its own name.
    pub imports: usize,
}

pub struct Tree<'a> {
    pub body: &'a [Statement<'a>],
    pub functions: Vec<Function<'a>>,
    pub variables: Vec<Variable<'a>>,
    pub(super) slots: Vec<Slot>,
    /// Whether it can reach its variables without naming them, as by `eval`.
    pub is_reflective: bool,
}

impl<'a> Tree<'a> {
    pub fn slot(&self, mention: Mention) -> Slot {
        self.slots[mention.0]
    }

    pub fn variable(&self, mention: Mention) -> &Variable<'a> {
        &self.variables[self.slot(mention).0]
    }

    /// The function that a name stands for wherever it is bound.
    pub fn function_at(&self, term: &Term) -> Option<FunctionId> {
        let Form::Name(name) = term.form else { return None };
        self.variable(name).as_function()
    }

    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        let mut outermost = self.variables.iter().filter(|each| each.name == name && each.owner.is_none());
        outermost.next().filter(|_| outermost.next().is_none())?.as_function()
    }

    /// The name of a builtin, a module or an argument: of what the program does not itself assign.
    pub fn outside_name(&self, term: &Term) -> Option<&'a str> {
        let Form::Name(name) = term.form else { return None };
        let variable = self.variable(name);
        (variable.writes == variable.imports).then_some(variable.name)
    }
}

impl Variable<'_> {
    pub fn as_function(&self) -> Option<FunctionId> {
        self.function.filter(|_| self.writes == 1)
    }
}

impl<'a> Term<'a> {
    /// Whether it stands for any number of arguments.
    pub fn is_spread(&self) -> bool {
        matches!(self.form, Form::Operator(Operator::Each, _))
    }

    /// The terms directly inside it, but for those of a `Built`.
    pub fn for_each_child(&self, mut visit: impl FnMut(&'a Term<'a>)) {
        match self.form {
            Form::Scalar(_) | Form::Text(_) | Form::Name(_) | Form::Function(_) | Form::Built(..) => {}
            Form::List(all) | Form::Tuple(all) | Form::Operator(_, all) | Form::And(all) | Form::Or(all) => {
                all.iter().for_each(visit);
            }
            Form::Dict(entries) => {
                entries.iter().flat_map(|(key, value)| key.iter().chain([value])).for_each(visit)
            }
            Form::Choose(all) => all.iter().for_each(visit),
            Form::Assign(both) => both.iter().for_each(visit),
            Form::Call(call) => {
                visit(&call.callee);
                call.arguments.iter().for_each(visit);
            }
        }
    }
}

/// Visits these statements and all inside them, each with its own term. Functions are not entered.
pub fn walk<'a>(
    statements: &'a [Statement<'a>],
    visit: &mut impl FnMut(&'a Statement<'a>, Option<&'a Term<'a>>),
) {
    for statement in statements {
        match statement {
            Statement::Term(term) | Statement::Return(term) => visit(statement, Some(term)),
            Statement::If(test, then, otherwise) => {
                visit(statement, Some(test));
                walk(then, visit);
                walk(otherwise, visit);
            }
            Statement::Loop(body) => walk(body, visit),
            Statement::Leave | Statement::Raise => visit(statement, None),
            Statement::Try(attempt) => {
                let blocks = [&attempt.body].into_iter().chain(attempt.handlers);
                blocks.chain([&attempt.otherwise, &attempt.finally]).for_each(|block| walk(block, visit));
            }
        }
    }
}
