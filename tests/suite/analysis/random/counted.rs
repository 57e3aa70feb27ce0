//! Random nests of counter loops whose model calls are known, at counts too large to unroll.
//! Each is written both in `.wf` and as an ELITEA pipeline.

use fastrand::Rng;

use super::chance::{once_in, pick};
use super::pipeline::{code, model, modifier, router};

pub struct Counted {
    pub program: String,
    pub pipeline: String,
    pub model_calls: u64,
}

enum Part {
    Call,
    Loop(Loop),
}

struct Loop {
    name: String,
    start: i64,
    stride: i64,
    /// Follows the counter, as in `< 500`.
    test: String,
    rounds: u64,
    shape: Shape,
    steps_first: bool,
    /// Whether its counter is set only once, so that later entries make no round.
    is_kept: bool,
    in_record: bool,
    in_code: bool,
    body: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    TestsFirst,
    TestsLast,
    /// It tests first a flag that each round sets last.
    Flag,
}

pub fn counted(random: &mut Rng) -> Counted {
    let parts = [Part::Loop(Loop::new(random, "c".into(), 0))];
    let (mut declarations, mut state, mut nodes) = Default::default();
    let (statements, entry) =
        (program(&parts, &mut declarations), chain(&parts, "n", "END", &mut state, &mut nodes));
    let (each, once) = calls(&parts);
    Counted {
        program: format!("workflow main() {{\n{declarations}{statements}}}\n"),
        pipeline: format!("entry_point: {entry}\nstate:\n  answer: {{type: str}}\n{state}nodes:\n{nodes}"),
        model_calls: each + once,
    }
}

impl Loop {
    fn new(random: &mut Rng, name: String, depth: u32) -> Self {
        let (start, stride) = (random.i64(-3..4), pick(random, &[1, 1, 1, 2, 7, -1, -3]));
        let (rounds, shape) =
            (random.i64(500..3000), pick(random, &[Shape::TestsFirst, Shape::TestsLast, Shape::Flag]));
        let (end, sign) = (start + stride * rounds, if stride > 0 { "<" } else { ">" });
        let test = if random.bool() { format!("{sign} {end}") } else { format!("{sign}= {}", end - stride) };
        let part = |index| match depth < 2 && random.bool() {
            true => Part::Loop(Self::new(random, format!("{name}{index}"), depth + 1)),
            false => Part::Call,
        };
        let body = (0..1 + u32::from(rounds % 2 == 0)).map(part).collect();
        let (is_kept, in_record) = (shape == Shape::TestsFirst && once_in(random, 3), once_in(random, 4));
        let (steps_first, in_code) = (random.bool(), in_record || random.bool());
        let (rounds, in_record) = (rounds as u64, in_record && !is_kept);
        Self { name, start, stride, test, rounds, shape, steps_first, is_kept, in_record, in_code, body }
    }

    fn read(&self) -> String {
        format!("{}{}", self.name, if self.in_record { "['n']" } else { "" })
    }

    /// The counter's variable with this count.
    fn holding(&self, count: String) -> String {
        if self.in_record { format!("{{'n': {count}}}") } else { count }
    }

    fn statements(&self, declarations: &mut String) -> String {
        let Self { name, test, .. } = self;
        let (read, body) = (self.read(), program(&self.body, declarations));
        let start = format!("var {name} = {}\n", self.holding(self.start.to_string()));
        let step = format!("{name} = {}\n", self.holding(format!("{read} + {}", self.stride)));
        let round = if self.steps_first { step + &body } else { body + &step };
        let whole = match self.shape {
            Shape::TestsFirst => format!("while {read} {test} {{\n{round}}}\n"),
            Shape::TestsLast => format!("while true {{\n{round}if not ({read} {test}) {{ break }}\n}}\n"),
            Shape::Flag => {
                format!("var {name}go = true\nwhile {name}go {{\n{round}{name}go = {read} {test}\n}}\n")
            }
        };
        if self.is_kept {
            *declarations += &start.replace('\'', "\"");
            return whole.replace('\'', "\"");
        }
        (start + &whole).replace('\'', "\"")
    }

    /// Gives its first node.
    fn nodes(&self, next: &str, state: &mut String, nodes: &mut String) -> String {
        let (name, test) = (&self.name, format!("{} {}", self.read(), self.test));
        let [reset, raise, step, flag, again] =
            ["reset", "raise", "step", "flag", "again"].map(|role| format!("{name}{role}"));
        let (kind, start) =
            (if self.in_record { "dict" } else { "int" }, self.holding(self.start.to_string()));
        *state += &format!("  {name}: {{type: {kind}, value: {start}}}\n  {name}go: {{type: bool}}\n");
        let (input, go) = (format!("{name}, {name}go"), format!("{name}go"));
        let set = |id: &str, variable: &str, value: &str, next: &str| match self.in_code {
            true => code(
                id,
                &input,
                variable,
                &format!("{name} = elitea_state['{name}']\\n{{'{variable}': {value}}}"),
                next,
            ),
            false => modifier(id, &input, variable, value, next),
        };
        let last = if self.shape == Shape::Flag { &flag } else { &again };
        let body = chain(&self.body, name, if self.steps_first { last } else { &step }, state, nodes);
        let advanced = self.holding(format!("{} + {}", self.read(), self.stride));
        *nodes += &set(&step, name, &advanced, if self.steps_first { &body } else { last });
        let round = if self.steps_first { &step } else { &body };
        *nodes += &router(&again, &input, if self.shape == Shape::Flag { &go } else { &test }, round, next);
        let first = match self.shape {
            Shape::TestsFirst => &again,
            Shape::TestsLast => round,
            Shape::Flag => {
                *nodes += &(set(&flag, &go, &test, &again) + &set(&raise, &go, "True", &again));
                &raise
            }
        };
        if self.is_kept {
            return first.clone();
        }
        *nodes += &set(&reset, name, &start, first);
        reset
    }
}

/// The calls of each pass through some parts, and those of the first pass alone.
fn calls(parts: &[Part]) -> (u64, u64) {
    let of_part = |part: &Part| {
        let Part::Loop(own) = part else { return (1, 0) };
        let (each, once) = calls(&own.body);
        if own.is_kept { (0, own.rounds * each + once) } else { (own.rounds * each, once) }
    };
    parts.iter().map(of_part).fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
}

fn program(parts: &[Part], declarations: &mut String) -> String {
    let statements = |part: &Part| match part {
        Part::Call => "llm(\"go\")\n".into(),
        Part::Loop(own) => own.statements(declarations),
    };
    parts.iter().map(statements).collect()
}

/// Gives the first node.
fn chain(parts: &[Part], prefix: &str, next: &str, state: &mut String, nodes: &mut String) -> String {
    parts.iter().enumerate().rfold(next.into(), |next, (index, part)| match part {
        Part::Call => {
            let id = format!("{prefix}ask{index}");
            *nodes += &model(&id, &next);
            id
        }
        Part::Loop(own) => own.nodes(&next, state, nodes),
    })
}
