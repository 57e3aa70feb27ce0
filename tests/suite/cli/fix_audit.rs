//! Applies each fix of a file alone, and holds it to its promise.

use wfc::check::Checked;
use wfc::diagnostic::{Finding, Rule, Severity};
use wfc::project::{Flags, Project, fixes};
use wfc::source::Source;

#[derive(Default)]
pub struct Audit {
    pub fixes: usize,
    pub faults: Vec<String>,
}

impl Audit {
    /// Tries the text as it is, and with the other kind of line break.
    pub fn add(&mut self, name: &str, text: &str) {
        let plain = text.replace("\r\n", "\n");
        if self.add_exactly(&Source::new(name, &*plain)) {
            self.add_exactly(&Source::new(name, plain.replace('\n', "\r\n")));
        }
    }

    /// Tells whether the text has a fix.
    fn add_exactly(&mut self, source: &Source) -> bool {
        let policy = Project::new(Flags::default()).plain_policy(source.name().as_ref());
        let Some(before) = policy.check(source).unwrap() else { return false };
        let earlier = self.fixes;
        for (finding, fix) in
            before.findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?)))
        {
            self.fixes += 1;
            let (fixed, _) = fixes::apply(source, [fix]);
            let has_bare_break = |source: &Source| source.text().replace("\r\n", "").contains('\n');
            let fault = match policy.check(&fixed).unwrap() {
                None => Some("the file is no workflow".into()),
                Some(_) if source.text().contains("\r\n") && has_bare_break(&fixed) => {
                    Some("its line breaks are mixed".into())
                }
                Some(after) => fault(finding, &before, &after),
            };
            let place = format!("{}:{}", source.name(), source.line(finding.span.start));
            self.faults.extend(fault.map(|fault| format!("{place}: after \"{}\", {fault}", fix.title)));
        }
        self.fixes > earlier
    }
}

fn fault(fixed: &Finding, before: &Checked, after: &Checked) -> Option<String> {
    let count = |checked: &Checked, counts: &dyn Fn(&Finding) -> bool| {
        checked.findings.iter().filter(|each| counts(each)).count()
    };
    let is_same = |each: &Finding| (each.rule, &each.message) == (fixed.rule, &fixed.message);
    if count(after, &is_same) >= count(before, &is_same) {
        return Some("the finding stays".into());
    }
    let is_gained = |error: &&Finding| {
        let is_alike = |each: &Finding| (each.rule, each.severity) == (error.rule, Severity::Error);
        count(after, &is_alike) > count(before, &is_alike)
    };
    // A file that did not parse had the rest of its findings hidden.
    let is_judged = |error: &&Finding| error.rule == Rule::Syntax || !before.workflows.is_empty();
    after
        .findings
        .iter()
        .filter(is_judged)
        .find(is_gained)
        .map(|error| format!("there is a new error: {}", error.message))
}
