//! Silences the findings that a comment or the settings name, and reports ignores that silence nothing.

pub mod comments;

use super::settings::{self, Ignore, RuleName};
use crate::check::{Checked, Options};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::source::{Source, Span};
use comments::Comment;

/// Whether these report anything rests on flags, which another run of `wfc` may have.
const RULES_SET_BY_FLAGS: &[Rule] =
    &[Rule::UnmappedParameter, Rule::UnknownParameter, Rule::TypeMismatch, Rule::StepLimit, Rule::OverBudget];

pub fn apply(source: &Source, checked: &mut Checked, entries: &[Ignore], options: &Options) {
    let comments = comments::read(source);
    if comments.is_empty() && entries.is_empty() {
        return;
    }
    // A file that is broken for now hides the findings that its ignores are for.
    let is_whole =
        !checked.workflows.is_empty() && checked.workflows.iter().all(|each| !each.workflow.is_incomplete);
    let was_tried = |rule| is_whole && (rule != Rule::OverBudget || options.max_model_calls.is_some());
    let mut sieve = Sieve { findings: &checked.findings, silenced: vec![false; checked.findings.len()] };
    let mut unused = Vec::new();
    for comment in &comments {
        unused.extend(faults_of(source, comment, |rule| sieve.under(comment, rule) || !was_tried(rule)));
    }
    if !unused.is_empty() {
        // In a string, it is a comment of embedded code or a line of a prompt. The second is no ignore.
        let strings = comments::strings(source, checked.format);
        unused.retain(|finding: &Finding| {
            let before = &strings[..strings.partition_point(|string| string.start <= finding.span.start)];
            before.last().is_none_or(|string| !string.covers(finding.span))
        });
    }
    for entry in entries {
        for &RuleName(rule) in &entry.rules {
            if !sieve.in_node(entry.node.as_deref(), rule) && was_tried(rule) && rule != Rule::UnusedIgnore {
                unused.push(unused_entry(checked, entry, rule));
            }
        }
    }
    let mut silenced = sieve.silenced.into_iter();
    checked.findings.retain(|_| silenced.next() == Some(false));
    if !entries.iter().any(|entry| entry.rules.contains(&RuleName(Rule::UnusedIgnore))) {
        checked.findings.extend(unused);
        checked.findings.sort_by_key(|finding| finding.span);
    }
}

struct Sieve<'a> {
    /// Sorted by place.
    findings: &'a [Finding],
    silenced: Vec<bool>,
}

impl Sieve<'_> {
    /// A comment reaches into the block only if its own line has nothing for it, so that the one on
    /// an outer loop does not hide an inner loop too.
    fn under(&mut self, comment: &Comment, rule: Rule) -> bool {
        [comment.line, comment.block].into_iter().any(|lines| {
            let first = self.findings.partition_point(|finding| finding.span.start < lines.start);
            let after = self.findings.partition_point(|finding| finding.span.start <= lines.end);
            self.silence(first..after, |finding| finding.rule == rule)
        })
    }

    fn in_node(&mut self, node: Option<&str>, rule: Rule) -> bool {
        self.silence(0..self.findings.len(), |finding| {
            finding.rule == rule && node.is_none_or(|node| finding.node.as_deref() == Some(node))
        })
    }

    fn silence(&mut self, among: std::ops::Range<usize>, matches: impl Fn(&Finding) -> bool) -> bool {
        let mut any = false;
        for index in among.filter(|&index| matches(&self.findings[index])) {
            self.silenced[index] = true;
            any = true;
        }
        any
    }
}

fn faults_of(source: &Source, comment: &Comment, mut is_used: impl FnMut(Rule) -> bool) -> Vec<Finding> {
    if comment.names.is_empty() {
        let finding = Finding::new(
            Rule::UnusedIgnore,
            comment.span,
            "this ignore names no rule, so it silences nothing",
        );
        return vec![finding.help("write `# wfc: ignore[rule] reason`")];
    }
    let mut faults = Vec::new();
    let mut may_be_unused = false;
    for (index, &span) in comment.names.iter().enumerate() {
        match Rule::from_name(source.slice(span)) {
            None => faults.push(misspelt(source, span)),
            Some(Rule::UnusedIgnore) => may_be_unused = true,
            Some(rule) if is_used(rule) => {}
            Some(rule) => faults.push(unused_name(source, comment, index, rule)),
        }
    }
    if may_be_unused { Vec::new() } else { faults }
}

fn misspelt(source: &Source, span: Span) -> Finding {
    let name = source.slice(span);
    let finding = Finding::new(
        Rule::UnusedIgnore,
        span,
        format!("there is no rule `{name}`, so this ignore silences nothing"),
    );
    match settings::closest_rule(name) {
        Some(close) => finding.help(format!("did you mean `{close}`?")).fix(Fix::choosing(
            format!("replace with `{close}`"),
            span,
            close,
        )),
        None => finding.help("`wfc explain` lists the rules"),
    }
}

fn unused_name(source: &Source, comment: &Comment, index: usize, rule: Rule) -> Finding {
    let name = comment.names[index];
    let (title, removed) = match (comment.names[..index].last(), comment.names.get(index + 1)) {
        (_, Some(next)) => (format!("remove `{}`", rule.name()), Span { end: next.start, ..name }),
        (Some(previous), None) => (format!("remove `{}`", rule.name()), Span { start: previous.end, ..name }),
        (None, None) => ("remove the comment".into(), with_its_space(source, comment.span)),
    };
    let fix = Fix { safe: !RULES_SET_BY_FLAGS.contains(&rule), ..Fix::keeping(title, removed, "") };
    Finding::new(Rule::UnusedIgnore, name, format!("this ignore of `{}` silences nothing", rule.name()))
        .help("remove it, or move it to the line of the finding or the one above")
        .fix(fix)
}

/// A comment with the space before it, or with its whole line if it stands alone.
fn with_its_space(source: &Source, comment: Span) -> Span {
    let number = source.line(comment.start);
    let line = source.line_span(number);
    match source.slice(Span { end: comment.start, ..line }).trim_end().len() {
        0 => Span { end: source.line_span(number + 1).start, ..line },
        kept => Span { start: line.start + kept as u32, ..line },
    }
}

fn unused_entry(checked: &Checked, entry: &Ignore, rule: Rule) -> Finding {
    let of_node = entry.node.as_ref().map(|id| format!(" for node `{id}`")).unwrap_or_default();
    let message =
        format!("the ignore of `{}`{of_node} in {} silences nothing", rule.name(), settings::FILE_NAME);
    let mut sites = checked.workflows.iter().flat_map(|each| &each.workflow.sites);
    let finding = match sites.find(|site| site.has_id && Some(&site.id) == entry.node.as_ref()) {
        Some(site) => site.finding(Rule::UnusedIgnore, site.span, message),
        None => Finding::new(Rule::UnusedIgnore, Span::default(), message),
    };
    finding.help(format!("remove it from {}", settings::FILE_NAME))
}
