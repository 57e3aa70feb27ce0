//! Syntax errors: their words, their fixes, and how little one of them hides or causes.

use wfc::check::Options;
use wfc::diagnostic::Rule;
use wfc::frontend::Format;
use wfc::project::fixes;
use wfc::report;
use wfc::source::Source;

use super::{check, expect};
use crate::support::assert_snapshot;

pub const MANY_ERRORS: &str = r#"tool search(query) -> list[str]

workflow main(topic: str, depth: int) -> str {
  let hits = search(query: topic
  if depth = 0 && topic != '' {
    return "none"
  } elif depth > 3 {
    return "{{ topic | upper }}"
  }
  for hit in hits max {
    llm(hit)
  }
  let best = depth > 1 ? "a" : "b"
  return "{{ best"
}

workflow other(name: str) -> str {
  greeting = "Hello ${name}"
  return greeting
}
"#;

fn in_workflow(body: &str) -> String {
    format!("workflow main(n: int, s: str, xs: list[str]) {{\n{body}\n}}\n")
}

#[test]
fn one_file_shows_all_its_errors() {
    let (source, checked) = check(MANY_ERRORS);
    assert_snapshot(
        "wf-syntax-errors",
        MANY_ERRORS,
        &report::Format::Full.render(&source, &checked.findings, false),
    );
}

#[test]
fn a_habit_is_fixed_to_the_wf_way() {
    let (keeps, chooses) = (true, false);
    for (habit, ours, is_safe) in [
        ("return n > 1&&n < 5", "return n > 1 and n < 5", keeps),
        ("return n > 1 || n < 5", "return n > 1 or n < 5", keeps),
        ("return !(n > 1)", "return not (n > 1)", keeps),
        ("return !(n > 1) == true", "return not (n > 1) == true", chooses),
        ("return n === 1", "return n == 1", keeps),
        ("return n is not null", "return n != null", keeps),
        ("if n = 1 { return 1 }", "if n == 1 { return 1 }", chooses),
        ("if n > 1 { } elif n > 0 { }", "if n > 1 { } else if n > 0 { }", keeps),
        ("y = 1", "let y = 1", chooses),
        ("y = 1\ny = y + 1", "var y = 1\ny = y + 1", chooses),
        ("const y = 1", "let y = 1", keeps),
        ("return 1;", "return 1", keeps),
        ("// why", "# why", keeps),
        ("return 1 /* why */", "return 1 # why", keeps),
        ("return True", "return true", keeps),
        ("return None", "return null", keeps),
        (r#"return 'it\'s "so"'"#, r#"return "it's \"so\"""#, keeps),
        ("return {'a': 1}", r#"return {"a": 1}"#, keeps),
        (r#"return f"hi {s}""#, r#"return "hi {{ s }}""#, chooses),
        ("return `hi ${s}`", r#"return "hi {{ s }}""#, chooses),
        (r#"return "hi ${s}""#, r#"return "hi {{ s }}""#, chooses),
        (r#"return "hi {s}""#, r#"return "hi {{ s }}""#, chooses),
        ("return ${n} + 1", "return n + 1", keeps),
        ("return {{ n }}", "return n", keeps),
        (r#"return "\d""#, r#"return "\\d""#, chooses),
        ("return xs.length", "return len(xs)", keeps),
        ("var y = 0\ny++", "var y = 0\ny += 1", keeps),
        ("for x of xs { }", "for x in xs { }", keeps),
        ("llm(prompt=s)", "llm(prompt:s)", keeps),
        ("llm(s, s)", "llm(s, system: s)", chooses),
        ("let y: string = s", "let y: str = s", keeps),
        ("let y: string[] = xs", "let y: list[str] = xs", keeps),
        ("let y: Optional[str] = s", "let y: str? = s", keeps),
        ("match n {\n_ => { }\n}", "match n {\nelse => { }\n}", keeps),
        ("return [\n1\n2\n]", "return [\n1,\n2\n]", chooses),
    ] {
        let (source, checked) = check(&in_workflow(habit));
        let [finding] = &checked.findings[..] else { panic!("{habit}: {:#?}", checked.findings) };
        let fix = finding.fix.as_ref().unwrap_or_else(|| panic!("{habit} has no fix"));
        let (fixed, _) = fixes::apply(&source, [fix]);
        assert_eq!((fixed.text(), fix.safe), (&*in_workflow(ours), is_safe));
        assert_eq!(check(fixed.text()).1.findings, []);
    }
}

#[test]
fn one_slip_gives_one_error_in_the_users_words() {
    for (slip, line, words) in [
        ("for x in xs:\n    yield x", 2, "between `{` and `}`"),
        ("for (const x of xs) {\nllm(x)\n}", 2, "no parentheses"),
        ("try {\nllm(s)\n} catch (e) {\n}", 2, "`retry max 1"),
        ("raise Error(s)", 2, "`fail \"why\"`"),
        ("return n ? 1 : 2", 2, "no conditional expression"),
        ("let y = llm(s\nlet z = y", 2, "`(` is never closed"),
        ("var y = [1, 2\ny = [3]", 2, "`[` is never closed"),
        ("let y = llm(\"a)\nreturn y", 2, "`\"` is never closed"),
        ("let y = \"\"\"a\nreturn y", 2, "`\"\"\"` is never closed"),
        ("return \"{{ join(xs, \\\", \\\") }}\"", 2, "quotes need no backslash"),
        ("  if n > 1 {\n    if n > 2 {\n      llm(s)\n  }", 3, "`{` is never closed"),
        ("llm(s) }\nreturn 1", 3, "statements stand inside a workflow"),
        ("let y = n +", 2, "expected a value after `+`"),
        ("let match = 1\nreturn match", 2, "`match` is a keyword"),
        ("let y = 1 // the count", 2, "a comment starts with `#`"),
        ("for x in xs max n { }", 2, "a whole number from 1 after `max`"),
        ("for x in xs within 3s { }", 2, "`for` has no `within`"),
        ("repeat within 30 { }", 2, "a duration such as"),
        ("retry max 1 max 2 { }", 2, "`max` is given twice"),
        ("while max 3 { }", 2, "expected a condition"),
        ("var y = xs\ny.append(s)", 3, "`list += [item]`"),
        ("var y = xs\ny[0] = s", 3, "only a whole variable"),
        ("return len(llm(s))", 2, "a statement of its own"),
        ("return 1 < n < 3", 2, "do not chain"),
        ("match s {\n\"a\" => return 1\n}", 3, "expected `{`, found `return`"),
        ("match s {\nelse => { }\n\"a\" => { }\n}", 3, "must be the last arm"),
        ("return “a”", 2, "straight double quotes"),
        ("return\u{a0}1", 2, "U+00A0"),
        ("return 9999999999999999999", 2, "64 bits"),
        ("return path(xs, \"items[\")", 2, "no JSONPath query"),
        ("n + 1", 2, "not used"),
        ("yield 1", 2, "only in a `for`"),
        ("retry { fail s } else { break }", 2, "around it"),
    ] {
        let (source, checked) = check(&in_workflow(slip));
        let [finding] = &checked.findings[..] else { panic!("{slip}: {:#?}", checked.findings) };
        let said = format!("{} {}", finding.message, finding.help.as_deref().unwrap_or(""));
        assert!(said.contains(words), "{slip}: {said}");
        assert_eq!((finding.rule, source.line(finding.span.start)), (Rule::Syntax, line), "{slip}");
    }
}

#[test]
fn a_broken_declaration_hides_no_fault_in_another() {
    expect(
        r#"tool broken(a str) -> str  # expect: syntax
workflow first() {
  if true {  # expect: syntax
    broken(b: 1)
}
workflow second() {
  broken(c: 1)
  return nothing  # expect: undefined-variable
}"#,
    );
}

#[test]
fn words_of_a_header_are_names_elsewhere() {
    expect(
        r#"tool t(in: int, until: int, "x-y": int = 1) -> {type: str, for: int}
workflow main(max: int, wait: list[int], type: str) -> int {
  let parallel = t(in: max, until: max(wait))
  for within in wait max 3 { t(within, until: parallel.for) }
  var 名前 = 0
  while 名前 < max max 5 { 名前 += 1 }
  return 名前
}"#,
    );
}

#[test]
fn content_shows_the_format_where_the_name_does_not() {
    let format =
        |text| wfc::check::check(&Source::new("-", text), &Options::default()).map(|checked| checked.format);
    assert_eq!(format("# why\ntool t()\nworkflow main( {"), Some(Format::Wf));
    assert_eq!(format("workflow files (a list):\n- one"), None);
    assert_eq!(format("# Notes\n\nThe workflow main() runs daily."), None);
}
