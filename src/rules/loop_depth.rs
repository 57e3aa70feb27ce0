//! `loop-depth`: loops nested so deep that their rounds multiply out of hand.

use super::Subject;
use super::loop_findings::on_loop;
use crate::diagnostic::{Finding, Rule};

const DEEPEST: u32 = 3;

pub(super) fn check(subject: &Subject, findings: &mut Vec<Finding>) {
    let mut around = Vec::new();
    for each in &subject.facts.loops {
        around.truncate(each.depth as usize - 1);
        if each.depth == DEEPEST + 1 {
            let message =
                format!("this loop is inside {DEEPEST} others, and the rounds of all of them multiply");
            let finding = on_loop(subject, each, Rule::LoopDepth, message);
            let finding =
                around.iter().fold(finding, |finding, &span| finding.related(span, "inside this loop"));
            findings.push(finding.help("flatten the work into one list, or do the inner loops in one call"));
        }
        around.push(each.span);
    }
}
