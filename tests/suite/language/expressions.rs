//! The values of expressions.

use serde_json::json;

use super::{output, run, workflow};

#[test]
fn each_expression_has_its_value() {
    for (expression, value) in [
        ("1 + 2 * 3 - -4", json!(11)),
        ("[7 / 2, 6 / 3, -7 // 2, -7 % 3, 1_000, 1e3]", json!([3.5, 2.0, -4, 2, 1000, 1000.0])),
        ("not 1 > 2 and (false or 1 == 1.0)", json!(true)),
        (r#"["a" in "cat", 2 not in [1], "k" in {k: 1}]"#, json!([true, true, true])),
        (r#"[[1, 2, 3][-1], [1, 2, 3][1:], "añb"[:2], {"a b": 1}["a b"]]"#, json!([3, [2, 3], "añ", 1])),
        ("[[x * y for y in range(1, 3)] for x in range(3) if x > 0]", json!([[1, 2], [2, 4]])),
        (r#"[x for x in "[1, 2]"]"#, json!([1, 2])),
        ("chunks([1, 2, 3], 2)", json!([[1, 2], [3]])),
        (r#"join(["a", 1, true, null, [2]], "|")"#, json!("a|1|true|null|[2]")),
        (r#"[split("a,,b", ","), split(" a  b ")]"#, json!([["a", "", "b"], ["a", "b"]])),
        (r#"[trim(" a "), lower("É"), upper("é"), len("é")]"#, json!(["a", "é", "É", 1])),
        ("[min([2, 1]), max([2, 1]), max(1, 3), sum([]), sum([1, 0.5])]", json!([1, 2, 3, 0, 1.5])),
        ("[any([]), all([]), any([false, true]), all([false, true])]", json!([false, true, true, false])),
        (r#"[str(true), str("a"), int("12"), int(2.9), float("1.5")]"#, json!(["true", "a", 12, 2, 1.5])),
        (r#"[to_json("a"), from_json("{\"a\": [1]}").a]"#, json!(["\"a\"", [1]])),
        (r#"url_encode("a b/é~")"#, json!("a%20b%2F%C3%A9~")),
        (r#"path({items: [{n: 1}, {n: 5}]}, "$.items[?@.n > 2].n")"#, json!([5])),
        (r#"path("{\"a\": {\"b\": 1}}", "$..b")"#, json!([1])),
        (r#""\u00e9\ud83d\ude00\t\/""#, json!("é😀\t/")),
        (
            r#""{{ {a: [null]} }} {{ 1.0 }} {{ join(["a", "}}"], "{{ 1 }}") }}""#,
            json!(r#"{"a":[null]} 1.0 a1}}"#),
        ),
        (r#""{\"a\": {\"b\": 1}} \{{ x }} {{{ 1 }}}""#, json!(r#"{"a": {"b": 1}} {{ x }} {1}"#)),
        (r#""{{ "\{{ 1 }}" }} # kept""#, json!("{{ 1 }} # kept")),
        ("\"\"\"\n    a \"b\"\n\n      {{ 1 }}\\n c\n  \"\"\"", json!("a \"b\"\n\n  1\n c")),
        ("\"\"\"\r\n\ta\r\n\tb\r\n\"\"\"", json!("a\nb")),
        (r#""""say "hi"""""#, json!("say \"hi\"")),
    ] {
        assert_eq!(output(&workflow(&format!("return {expression}")), json!({})), value, "{expression}");
    }
}

#[test]
fn a_failing_expression_says_why() {
    for (expression, why) in [
        ("[1][1]", "index 1 is outside"),
        (r#"from_json("{}").name"#, "no field `name`"),
        ("1 // 0", "division by zero"),
        (r#"int("x")"#, "not an integer"),
        ("chunks([1], 0)", "at least 1 item"),
        (r#"split("a", "")"#, "separator"),
        ("min([])", "empty list"),
    ] {
        let report = run(&workflow(&format!("return {expression}")), json!({}));
        assert!(report["error"].as_str().unwrap().contains(why), "{expression}: {report:#}");
    }
}
