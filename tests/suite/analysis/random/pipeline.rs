//! Random ELITEA pipelines: a chain whose routers jump back and ahead, so that cycles nest, overlap
//! and are entered at the side.

use fastrand::Rng;

use super::chance::{once_in, pick};

const STATE: &str = "entry_point: n0
state:
  a: {type: int, value: 0}
  b: {type: int, value: 0}
  c: {type: number, value: 1}
  limit: {type: int, value: 3}
  more: {type: bool, value: true}
  items: {type: list, value: []}
  answer: {type: str, value: ''}
  box: {type: dict, value: {n: 0}}
  status: {type: str, value: new}
  messages: {type: list}
nodes:
";
const INPUT: &str = "a, b, c, limit, more, items, answer, box, status";

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
    length: usize,
}

pub fn pipeline(random: &mut Rng) -> String {
    let mut writer = Writer { length: random.usize(3..10), random, text: STATE.into() };
    (0..writer.length).for_each(|index| writer.link(index));
    writer.text
}

impl Writer<'_> {
    fn id(&self, index: usize) -> String {
        if index < self.length { format!("n{index}") } else { "END".into() }
    }

    fn counter(&mut self) -> &'static str {
        pick(self.random, &["a", "b", "c"])
    }

    fn limit(&mut self) -> &'static str {
        pick(self.random, &["2", "3", "limit", "items|length", "items|length"])
    }

    fn link(&mut self, index: usize) {
        let (id, next) = (self.id(index), self.id(index + 1));
        let (back, anywhere) = (self.random.usize(..=index), self.random.usize(..=self.length));
        let (counter, limit, back) = (self.counter(), self.limit(), self.id(back));
        let stride = pick(self.random, &[1, 1, 1, 2]);
        let test = format!("{counter} {} {limit}", pick(self.random, &["<", "<", "<", "<=", "!="]));
        let test = format!(
            "{test}{}",
            pick(self.random, &["", "", " and 'no' in answer", " and 'no' in answer", " or 'no' in answer"])
        );
        let anywhere = if once_in(self.random, 3) { anywhere } else { anywhere.max(index + 2) };
        let step = format!("{counter} + {stride}");
        match self.random.u32(..15) {
            0..3 => self.text += &model(&id, &next),
            3 => {
                let value = pick(self.random, &["0", "0", "a + 1", "b - 1", "limit"]);
                self.set(&id, counter, value, &next);
            }
            4 => {
                let status = pick(self.random, &["'old'", "'done' if 'yes' in answer else 'old'"]);
                self.set(&id, "status", status, &next);
            }
            5 | 6 => {
                let (test, target) = (self.condition(), self.id(anywhere));
                self.router(&id, &test, &target, &next);
            }
            7 | 8 => {
                self.router(&id, &test, &format!("{id}step"), &next);
                self.set(&format!("{id}step"), counter, &step, &back);
            }
            9 => {
                self.set(&id, counter, &step, &format!("{id}flag"));
                self.set(&format!("{id}flag"), "more", &test, &format!("{id}test"));
                self.router(&format!("{id}test"), "more", &back, &next);
            }
            10..13 => {
                let after = if self.random.bool() { &id } else { &back };
                self.choices(&id, after, &next);
            }
            _ => {
                self.set(&id, counter, &step, &format!("{id}test"));
                self.router(&format!("{id}test"), &test, &back, &next);
            }
        }
    }

    fn condition(&mut self) -> String {
        let comparison =
            format!("{} {} {}", self.counter(), pick(self.random, &["<", ">", ">=", "=="]), self.limit());
        let all = [
            &comparison,
            &comparison,
            "'yes' in answer",
            "answer|lower == 'yes'",
            "more",
            "not more",
            "status == 'done'",
        ];
        pick(self.random, &all).into()
    }

    /// A loop whose code changes the counters in one of two ways, at times a wrong one.
    fn choices(&mut self, id: &str, after: &str, next: &str) {
        let shapes = [
            ["a < LIMIT", "'yes' in answer or b >= 2", "a += 1; b = 0", "b += 1"],
            ["more", "b + 1 >= LIMIT", "a += 1; b = 0", "b += 1"],
            ["a < LIMIT and b < 3", "'yes' in answer", "a += 1", "b += 1"],
            ["a < LIMIT", "'yes' in answer", "a += 1", "a = min(a + 2, LIMIT)"],
            ["box.n < LIMIT", "b >= 1", "box['n'] += 1", "b += 1"],
            ["box.n < LIMIT", "'yes' in answer", "box['n'] += 2", "box['n'] += 1"],
        ];
        let [test, choice, then, mut otherwise] = pick(self.random, &shapes);
        if once_in(self.random, 4) {
            otherwise = pick(self.random, &["a += 1", "b += 1", "c += 1; a = b", "box['n'] = a + 1"]);
        }
        let (limit, work, reads) = (self.limit(), format!("{id}work"), reads("a b c limit items answer box"));
        let result = "{'a': a, 'b': b, 'c': c, 'box': box, 'more': a < LIMIT}";
        let source = format!("{reads}if {choice}:\\n  {then}\\nelse:\\n  {otherwise}\\n{result}");
        let source = source.replace("LIMIT", &limit.replace("items|length", "len(items)"));
        self.text += &code(&work, INPUT, "a, b, c, box, more", &source, after);
        self.router(id, &test.replace("LIMIT", limit), &work, next);
    }

    fn router(&mut self, id: &str, test: &str, then: &str, otherwise: &str) {
        self.text += &router(id, INPUT, test, then, otherwise);
    }

    /// In Jinja or in Python.
    fn set(&mut self, id: &str, variable: &str, value: &str, next: &str) {
        self.text += &if self.random.bool() {
            modifier(id, INPUT, variable, value, next)
        } else {
            let source =
                format!("{}{{'{variable}': {}}}", reads(value), value.replace("items|length", "len(items)"));
            code(id, INPUT, variable, &source, next)
        };
    }
}

/// Python that reads each variable which a text mentions.
fn reads(text: &str) -> String {
    let names =
        ["a", "b", "c", "limit", "items", "answer", "box"].into_iter().filter(|name| text.contains(name));
    names.map(|name| format!("{name} = elitea_state.get('{name}')\\n")).collect()
}

pub fn model(id: &str, next: &str) -> String {
    let mapping = "{system: {type: fixed, value: s}, task: {type: fixed, value: t}}";
    format!(
        "- {{id: {id}, type: llm, input: [], input_mapping: {mapping}, output: [answer], transition: {next}}}\n"
    )
}

pub fn router(id: &str, input: &str, test: &str, then: &str, otherwise: &str) -> String {
    let condition = format!("{{% if {test} %}}{then}{{% else %}}{otherwise}{{% endif %}}");
    format!(
        "- {{id: {id}, type: router, input: [{input}], condition: \"{condition}\", routes: [{then}, {otherwise}]}}\n"
    )
}

pub fn modifier(id: &str, input: &str, output: &str, value: &str, next: &str) -> String {
    writing(id, &format!("type: state_modifier, template: \"{{{{ {value} }}}}\""), input, output, next)
}

pub fn code(id: &str, input: &str, output: &str, source: &str, next: &str) -> String {
    let body = format!("type: code, structured_output: true, code: {{type: fixed, value: \"{source}\"}}");
    writing(id, &body, input, output, next)
}

fn writing(id: &str, body: &str, input: &str, output: &str, next: &str) -> String {
    format!("- {{id: {id}, {body}, input: [{input}], output: [{output}], transition: {next}}}\n")
}
