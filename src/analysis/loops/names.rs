//! What a formula calls the values that only a run knows.

use rustc_hash::FxHashMap;

use crate::analysis::flow::MoveId;
use crate::analysis::program::{Term, TermId};
use crate::analysis::solved::Solved;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::op::flow::FlowOp;
use crate::ir::op::jinja::JinjaOp;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Op, Value, VarId};

/// How many levels of an expression are spelled out.
const DEEPEST: usize = 8;
/// The most characters of an expression that is spelled out.
const LONGEST: usize = 80;

pub struct Names {
    /// The first variable that the author has put each term in, or else an input of the platform's that holds it.
    holders: FxHashMap<TermId, (bool, MoveId, VarId)>,
}

impl Names {
    pub fn new(solved: &Solved) -> Self {
        let mut holders = FxHashMap::default();
        for (&variable, moves) in solved.writes() {
            let is_built_in = !solved.is_named(variable);
            if is_built_in && solved.workflow.variable(variable).input.is_none() {
                continue;
            }
            for &id in moves {
                let holder = (is_built_in, id, variable);
                let first = holders.entry(solved.written(id, variable)).or_insert(holder);
                *first = holder.min(*first);
            }
        }
        Self { holders }
    }

    /// The variable that holds a term, or else an expression over such variables.
    pub fn of(&self, solved: &Solved, term: TermId) -> Option<String> {
        self.spelled(solved, term, DEEPEST)
    }

    fn spelled(&self, solved: &Solved, term: TermId, depth: usize) -> Option<String> {
        let (terms, depth) = (&solved.program.terms, depth.checked_sub(1)?);
        let named = |variable| Some(solved.workflow.variable(variable).name.clone());
        let of = |term| self.spelled(solved, term, depth);
        let spelled = match (&terms[term], self.holders.get(&term)) {
            (Term::Const(value), _) => value.to_json().to_string(),
            (&Term::Input(variable), _) | (_, Some(&(.., variable))) => return named(variable),
            (&Term::Merged(_, variable), _) if solved.is_named(variable) => return named(variable),
            (&Term::If(_, then, otherwise), _) => return self.either(solved, [then, otherwise], depth),
            (Term::Op(op, parts), _) => match (op, &parts[..]) {
                (Op::FirstSet, &[first, second]) => return self.either(solved, [first, second], depth),
                (Op::Int | Op::Float | Op::Jinja(JinjaOp::Int), &[first, ..])
                    if let Term::Op(Op::Text | Op::Canvas(CanvasOp::Text), written) = &terms[first]
                        && let [number] = written[..]
                        && !self.holders.contains_key(&first) =>
                {
                    return of(number);
                }
                (_, &[first, ..]) if is_conversion(op) => return of(first),
                (Op::Lookup | Op::Index, &[whole, key]) => {
                    let key = terms.as_constant(key).and_then(Value::as_str);
                    return Some(of(whole)? + &key.map_or("[…]".into(), |key| format!(".{key}")));
                }
                (Op::Len, &[whole]) => format!("len({})", of(whole)?),
                (Op::Min, &[a, b]) => format!("min({}, {})", of(a)?, of(b)?),
                (Op::Max, &[a, b]) => format!("max({}, {})", of(a)?, of(b)?),
                (_, &[a, b]) => format!("({} {} {})", of(a)?, sign(op)?, of(b)?),
                _ => return None,
            },
            _ => return None,
        };
        (spelled.len() <= LONGEST).then_some(spelled)
    }

    /// One of two values. An empty one adds nothing to a count, and is left out.
    fn either(&self, solved: &Solved, both: [TermId; 2], depth: usize) -> Option<String> {
        let terms = &solved.program.terms;
        let counts = |&term: &TermId| {
            terms[term] != Term::Never && terms.as_constant(term).is_none_or(Value::is_truthy)
        };
        let names = both.into_iter().filter(counts).map(|term| self.spelled(solved, term, depth));
        match &names.collect::<Option<Vec<_>>>()?[..] {
            [first, second] if first != second => {
                Some(format!("({first} or {second})")).filter(|name| name.len() <= LONGEST)
            }
            names => names.first().cloned(),
        }
    }
}

/// Whether an operator gives its first operand in another form.
fn is_conversion(op: &Op) -> bool {
    matches!(
        op,
        Op::Admit(_)
            | Op::Int
            | Op::Float
            | Op::FromJson
            | Op::Jinja(JinjaOp::Int | JinjaOp::Only(_) | JinjaOp::Items)
            | Op::Flow(FlowOp::Number | FlowOp::Decimal | FlowOp::Items | FlowOp::Argument)
            | Op::Pipeline(
                PipelineOp::ReadAs
                    | PipelineOp::Unescape
                    | PipelineOp::CodeFields
                    | PipelineOp::Messages
                    | PipelineOp::Structured(_)
                    | PipelineOp::Calls
                    | PipelineOp::Items
            )
    )
}

fn sign(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::FloorDiv => "//",
        _ => return None,
    })
}
