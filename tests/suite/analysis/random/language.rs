//! Random `.wf` programs: counter loops, nested, with flaws thrown in.

use fastrand::Rng;

use super::chance::{once_in, pick};

const HEADER: &str = r#"tool check() -> bool
tool number() -> int
workflow main(items: list[int], n: int, mode: "x" | "y", limit: int = 3) {
"#;

struct Writer<'a> {
    random: &'a mut Rng,
    lines: Vec<String>,
    /// Ends the names of the variables, since a `for` body has its own.
    scope: usize,
    scopes: usize,
    /// Whether only constants and counters decide, so that every run is the same.
    is_closed: bool,
}

pub fn program(random: &mut Rng, is_closed: bool) -> String {
    let mut writer = Writer { random, lines: Vec::new(), scope: 0, scopes: 0, is_closed };
    writer.declare();
    writer.block(0, false);
    format!("{HEADER}{}\n}}\n", writer.lines.join("\n"))
}

impl Writer<'_> {
    fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into().replace('@', &self.scope.to_string()));
    }

    fn declare(&mut self) {
        for counter in ["a@", "b@", "c@"] {
            let start = pick(self.random, &[0, 0, 0, 1, 4]);
            self.line(format!("var {counter} = {start}"));
        }
        let list = if self.is_closed { "[1, 2, 3]" } else { "items" };
        self.line(format!("var rest@ = {list}\nvar more@ = true\nvar ok@ = false\nvar word@ = \"new\""));
        self.line("var box@ = {n: 0}");
    }

    fn counter(&mut self) -> &'static str {
        pick(self.random, &["a@", "b@", "c@"])
    }

    fn limit(&mut self) -> &'static str {
        let all = [
            "2",
            "3",
            "5",
            "2.5",
            "len(rest@)",
            "b@",
            "limit",
            "n",
            "n",
            "len(items)",
            "len(items)",
            "n + 1",
        ];
        pick(self.random, &all[..if self.is_closed { 6 } else { all.len() }])
    }

    fn whole_limit(&mut self) -> &'static str {
        Some(self.limit()).filter(|limit| !limit.contains('.')).unwrap_or("4")
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth > 1 { 8 } else { 11 }) {
            0..3 => format!(
                "{} {} {}",
                self.counter(),
                pick(self.random, &["<", "<=", ">", ">=", "==", "!="]),
                self.limit()
            ),
            3 => pick(self.random, &["more@", "len(rest@) > 0", "word@ == \"old\"", "a@ % 2 == 0"]).into(),
            4 if !self.is_closed => "mode == \"x\"".into(),
            4..8 => "ok@".into(),
            8 => format!("not ({})", self.condition(depth + 1)),
            _ => format!(
                "({} {} {})",
                self.condition(depth + 1),
                pick(self.random, &["and", "or"]),
                self.condition(depth + 1)
            ),
        }
    }

    fn block(&mut self, depth: u32, can_break: bool) {
        for _ in 0..self.random.u32(1..4) {
            self.statement(depth, can_break);
        }
    }

    fn statement(&mut self, depth: u32, can_break: bool) {
        match self.random.u32(if depth == 0 { 4 } else { 0 }..if depth > 2 { 9 } else { 17 }) {
            0..3 => self.line("llm(\"go\")"),
            3..6 if !self.is_closed => self.line("ok@ = check()"),
            3..8 => self.assignment(),
            8 => {
                let jumps = [(can_break, "break"), (can_break, "continue"), (self.scope == 0, "fail \"no\"")];
                let (condition, (is_allowed, jump)) = (self.condition(1), pick(self.random, &jumps));
                self.line(format!("if {condition} {{ {} }}", if is_allowed { jump } else { "llm(\"so\")" }));
            }
            9 | 10 => {
                let condition = self.condition(0);
                self.line(format!("if {condition} {{"));
                self.block(depth + 1, can_break);
                if self.random.bool() {
                    self.line("} else {");
                    self.block(depth + 1, can_break);
                }
                self.line("}");
            }
            11 => self.capped_loop(depth),
            12 => self.for_each(depth),
            _ => self.counter_loop(depth),
        }
    }

    fn assignment(&mut self) {
        let (counter, other, condition) = (self.counter(), self.counter(), self.condition(1));
        let all = [
            format!("{counter} += 1"),
            format!("{counter} = {counter} - 1"),
            format!("{counter} = 0"),
            format!("{counter} = {other} + 1"),
            format!("{counter} = {counter} // 2"),
            format!("more@ = {condition}"),
            format!("{counter} = min({counter} + 2, {})", self.whole_limit()),
            format!("box@ = {{n: {}}}", pick(self.random, &["box@.n + 1", "0", "a@"])),
            "rest@ = rest@[1:]".into(),
            "rest@ += [1]".into(),
            "word@ = \"old\"".into(),
            format!("{counter} = number()"),
            "ask(\"well?\")".into(),
        ];
        let index = self.random.usize(..all.len() - if self.is_closed { 2 } else { 0 });
        self.line(all[index].clone());
    }

    fn counter_loop(&mut self, depth: u32) {
        let (counter, limit, stride) = (self.counter(), self.limit(), pick(self.random, &[1, 1, 1, 2, 3]));
        let (start, test, step) = match self.random.u32(..11) {
            0 => (
                format!("{counter} = 5"),
                format!("{counter} > 0"),
                format!("{counter} = {counter} - {stride}"),
            ),
            1 => ("rest@ += [0]".into(), "len(rest@) > 0".into(), format!("rest@ = rest@[{stride}:]")),
            2 => (
                "box@ = {n: 0}".into(),
                format!("box@.n < {limit}"),
                format!("box@ = {{n: box@.n + {stride}}}"),
            ),
            3 => {
                let step = format!("{counter} = min({counter} + {stride}, {})", self.whole_limit());
                (format!("{counter} = 0"), format!("{counter} < {limit}"), step)
            }
            4 | 5 => self.two_counters(limit),
            _ => {
                let test = format!("{counter} {} {limit}", pick(self.random, &["<", "<", "<", "<=", "!="]));
                (format!("{counter} = 0"), test, format!("{counter} += {stride}"))
            }
        };
        let test = if once_in(self.random, 4) {
            format!("{test} {} not ok@", pick(self.random, &["and", "and", "or"]))
        } else {
            test
        };
        let (first, last) = match self.random.u32(..6) {
            0 => ("while true {".into(), format!("if not ({test}) {{ break }}")),
            1 => ("more@ = true\nwhile more@ {".into(), format!("more@ = {test}")),
            2 => (format!("while {test} max 3 {{"), String::new()),
            _ => (format!("while {test} {{"), String::new()),
        };
        let (resets, steps_first) = (!once_in(self.random, 3), self.random.bool());
        self.line(format!(
            "{}\n{first}\n{}",
            if resets { &start } else { "" },
            if steps_first { &step } else { "" }
        ));
        self.block(depth + 1, true);
        self.line(format!("{}\n{last}\n}}", if steps_first { "" } else { &step }));
    }

    /// The start, test and step of a loop in which each round advances one of two counters.
    fn two_counters(&mut self, limit: &str) -> (String, String, String) {
        let (first, second) = (format!("a@ < {limit}"), format!("b@ < {}", self.limit()));
        let tests =
            [first.clone(), format!("{first} and {second}"), format!("({first} or {second})"), "true".into()];
        let choice = pick(self.random, &[&second[..], &second, "not ok@", &format!("{second} and not ok@")])
            .to_owned();
        let stop = format!("if not ({first}) {{ break }}");
        let [before, between] =
            [(); 2].map(|()| pick(self.random, &["", "", &stop, &format!("llm(\"so\")\n{stop}")]).to_owned());
        let reset = pick(self.random, &["", "b@ = 0", "b@ = 0"]);
        let step = format!("if {choice} {{\n{before}\nb@ += 1\n}} else {{\n{between}\na@ += 1\n{reset}\n}}");
        ("a@ = 0\nb@ = 0".into(), tests[self.random.usize(..tests.len())].clone(), step)
    }

    fn capped_loop(&mut self, depth: u32) {
        let (is_retry, most) = (self.random.bool(), self.random.u32(1..4));
        self.line(format!("{} max {most} {{", if is_retry { "retry" } else { "repeat" }));
        self.block(depth + 1, !is_retry);
        let until = if is_retry { String::new() } else { format!("until {}", self.condition(0)) };
        self.line(format!("}} {until} else {{ llm(\"else\") }}"));
    }

    fn for_each(&mut self, depth: u32) {
        let all =
            ["[1, 2]", "rest@", "range(0, a@)", "items", "items[1:]", "chunks(items, 2)", "range(0, n)"];
        let list = pick(self.random, &all[..if self.is_closed { 1 } else { all.len() }]);
        self.scopes += 1;
        self.line(format!("for item{} in {list} {{", self.scopes));
        let outer = std::mem::replace(&mut self.scope, self.scopes);
        self.declare();
        self.block(depth + 1, false);
        self.scope = outer;
        self.line("}");
    }
}
