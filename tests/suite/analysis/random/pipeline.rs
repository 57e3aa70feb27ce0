//! Random ELITEA pipelines: a chain whose routers jump back and ahead, so that cycles nest, overlap
//! and are entered at the side.

use std::fmt::Write;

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
  status: {type: str, value: new}
  messages: {type: list}
nodes:
";
const INPUT: &str = "input: [a, b, c, limit, more, items, answer, status]";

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
        match self.random.u32(..12) {
            0..3 => self.model(&id, &next),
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

    fn model(&mut self, id: &str, next: &str) {
        let mapping = "{system: {type: fixed, value: s}, task: {type: fixed, value: t}}";
        writeln!(self.text, "- {{id: {id}, type: llm, input: [], input_mapping: {mapping}, output: [answer], transition: {next}}}").unwrap();
    }

    fn router(&mut self, id: &str, test: &str, then: &str, otherwise: &str) {
        let condition = format!("{{% if {test} %}}{then}{{% else %}}{otherwise}{{% endif %}}");
        writeln!(
            self.text,
            "- {{id: {id}, type: router, {INPUT}, condition: \"{condition}\", routes: [{then}, {otherwise}]}}"
        )
        .unwrap();
    }

    /// In Jinja or in Python.
    fn set(&mut self, id: &str, variable: &str, value: &str, next: &str) {
        let body = if self.random.bool() {
            format!("type: state_modifier, template: \"{{{{ {value} }}}}\"")
        } else {
            let names =
                ["a", "b", "c", "limit", "items", "answer"].into_iter().filter(|name| value.contains(name));
            let reads: String = names.map(|name| format!("{name} = elitea_state.get('{name}')\\n")).collect();
            let code = format!("{reads}{{'{variable}': {}}}", value.replace("items|length", "len(items)"));
            format!("type: code, structured_output: true, code: {{type: fixed, value: \"{code}\"}}")
        };
        writeln!(self.text, "- {{id: {id}, {body}, {INPUT}, output: [{variable}], transition: {next}}}")
            .unwrap();
    }
}
