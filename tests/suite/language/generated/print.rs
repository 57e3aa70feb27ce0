//! Writes a generated program with spaces, line breaks and numbered comments wherever they may stand.

use fastrand::Rng;

use super::program::{Block, Expr, Program, Right, Statement, Test};
use super::reference::PROBES;

/// In a draft, these stand for optional blanks, blanks that may break the line, and the end of a line.
const SPACE: char = '·';
const GAP: char = '¬';
const END: char = '¶';

impl Program {
    pub fn print(&self, seed: u64, parallel: u32) -> String {
        let workflows = self.workflows.iter().enumerate().map(|(place, body)| {
            format!("workflow w{place}·(¬input:·int·=·3¬)·->·int {}¶", block(body, parallel))
        });
        let draft = format!("tool probe(n:·int,¬)·->·int¶{}", workflows.collect::<String>());
        let (mut rng, mut text, mut notes) = (Rng::with_seed(seed), String::new(), 1000..);
        for sign in draft.chars() {
            match (sign, rng.u32(0..24)) {
                (GAP | END, 0) => text += &format!(" # note {}\n", notes.next().unwrap()),
                (GAP | END, 1) => text += &format!("\n\t# note {}\n", notes.next().unwrap()),
                (GAP | END, 2) => text += "\n\n\n",
                (END, _) => text += "\n",
                (SPACE | GAP, width) => text += &" ".repeat(width as usize % 3),
                _ => text.push(sign),
            }
        }
        text
    }
}

fn block(statements: &Block, parallel: u32) -> String {
    format!("{{¬{}}}", statements.iter().map(|each| statement(each, parallel) + "¶").collect::<String>())
}

fn statement(statement: &Statement, parallel: u32) -> String {
    let block = |statements| block(statements, parallel);
    match statement {
        Statement::Declare { name, is_variable, value } => {
            format!("{} {name}·=·{}", if *is_variable { "var" } else { "let" }, right(value))
        }
        Statement::Assign(name, value) => format!("{name}·=·{}", right(value)),
        Statement::If(when, then, otherwise) if otherwise.is_empty() => {
            format!("if {}·{}", test(when), block(then))
        }
        Statement::If(when, then, otherwise) => {
            format!("if {}·{}¬else·{}", test(when), block(then), block(otherwise))
        }
        Statement::Match(value, zero, other) => {
            format!(
                "match {}·%·3·{{¶0·=>·{}¶1,·2·=>·{}¶else·=>·{{ fail \"never\" }}¶}}",
                expr(value),
                block(zero),
                block(other)
            )
        }
        Statement::Repeat { max, body, until, otherwise } => {
            format!("repeat max {max}·{}¬until {} ¬else·{}", block(body), test(until), block(otherwise))
        }
        Statement::While { test: when, max, body, otherwise } => {
            format!("while {} max {max}·{}¬else·{}", test(when), block(body), block(otherwise))
        }
        Statement::Retry { max, body, otherwise } => {
            let otherwise = otherwise.as_ref().map(|otherwise| format!("¬else·{}", block(otherwise)));
            format!("retry wait 1s max {max}·{}{}", block(body), otherwise.unwrap_or_default())
        }
        Statement::For { name, item, list, skips, body } => format!(
            "let {name}_all·=·for {item} in [¬{}] on_error {} parallel {parallel}·{}¶\
             let {name}·=·int(¬join([1]·+·[¬each·%·10 ¬for each in {name}_all¬],¬\"\"))",
            list.iter().map(|item| expr(item) + "¬,¬").collect::<String>(),
            if *skips { "skip" } else { "stop" },
            block(body),
        ),
        Statement::Yield(value) => format!("yield {}", right(value)),
        Statement::Return(value) => format!("return {}", right(value)),
        Statement::Fail => "fail \"\"\"\n      on\n        purpose\n  \"\"\"".into(),
        Statement::Break => "break".into(),
        Statement::Continue => "continue".into(),
    }
}

fn right(right: &Right) -> String {
    match right {
        Right::Value(value) => expr(value),
        Right::Probe(value) => format!("probe(¬n:¬{}¬%¬{PROBES}¬)", expr(value)),
        Right::Workflow(place, value) => format!("w{place}·({})", expr(value)),
    }
}

fn test(when: &Test) -> String {
    match when {
        Test::Less(left, right) => format!("{}·<·{}", expr(left), expr(right)),
        Test::IsEven(value) => format!("{}·%·2·==·0", expr(value)),
        Test::Not(inner) => format!("not {}", test(inner)),
        Test::Both(both) => format!("(¬{} ¬and ¬{}¬)", test(&both[0]), test(&both[1])),
    }
}

fn expr(value: &Expr) -> String {
    match value {
        Expr::Number(number) => number.to_string(),
        Expr::Name(name) => name.clone(),
        Expr::Sum(both) => format!("(({}¬+¬{})¬%¬1000)", expr(&both[0]), expr(&both[1])),
        Expr::Quotient(both) => format!("(¬{}¬//¬{}¬)", expr(&both[0]), expr(&both[1])),
        Expr::Digits(inner) => format!("len(¬\"{{{{·{}·}}}}\"¬)", expr(inner).replace(GAP, "·")),
    }
}
