//! Input past a limit gets one clear error, and large input within the limits gets none.

use serde_json::json;

use super::{check, errors, formatted, run, workflow};

#[test]
fn input_past_a_limit_is_refused() {
    let many = |count: usize, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    for (program, words) in [
        (workflow(&format!("return {}", "(".repeat(100_000))), "more than 64 deep"),
        (workflow(&"if true {".repeat(100)), "more than 64 deep"),
        (workflow(&format!("return {}", "\"{{ ".repeat(100))), "more than 64 deep"),
        (workflow(&format!("return 1{}", " + 1".repeat(2_000))), "operations deep"),
        (workflow(&format!("return {}true", "not ".repeat(2_000))), "operations deep"),
        (workflow(&format!("return path(1, \"${}\")", "[?@".repeat(50))), "levels of brackets"),
        (workflow(&format!("return path(1, \"${}\")", "[0,0]".repeat(30))), "could not be listed"),
        (
            many(10, |n| format!("type T{n} = {{a: T{0}, b: T{0}}}\n", n + 1))
                + "type T10 = int\n"
                + &workflow(""),
            "1000 parts",
        ),
        (format!("tool t({})\n{}", many(300, |n| format!("p{n}: int, ")), workflow("")), "255 parameters"),
        (
            many(40, |n| format!("workflow w{n}() {{ w{}() }}\n", n + 1)) + "workflow w40() { }",
            "more than 32 deep",
        ),
        (
            many(25, |n| {
                format!("workflow w{n}() {{\nw{0}()\nw{0}()\n# {1}\n}}\n", n + 1, "long ".repeat(1000))
            }) + "workflow w25() { }",
            "2 MB",
        ),
    ] {
        let (_, checked) = check(&program);
        assert!(
            matches!(errors(&checked)[..], [only] if only.contains(words)),
            "{words}: {:?}",
            errors(&checked)
        );
    }
}

#[test]
fn input_up_to_the_limits_is_read() {
    let doubling: String = (0..60).map(|n| format!("let v{} = {{a: v{n}, b: v{n}}}\n", n + 1)).collect();
    for body in [
        format!("return {}1{}", "(".repeat(63), ")".repeat(63)),
        format!("return 1{}", " + 1".repeat(180)),
        format!("return true{}", " or true".repeat(2_000)),
        format!("let v0 = llm(\"x\")\n{doubling}"),
    ] {
        assert_eq!(errors(&check(&formatted(&workflow(&body))).1), [""; 0]);
    }
}

#[test]
fn a_runaway_value_fails_the_run() {
    let long_text = "var s = \"x\"\nrepeat max 25 { s += s }\n";
    for (body, words) in [
        (format!("{long_text}s += s + s"), "a text grows past"),
        (format!("{long_text}var all = [s]\nrepeat max 9 {{ all += all }}"), "a value grows past"),
        (format!("{long_text}let all = for n in range(99) {{ yield s }}"), "item 31: a value grows past"),
        (format!("{long_text}return [len(s + str(n)) for n in range(9999)]"), "too much work"),
    ] {
        let report = run(&workflow(&body), json!({}));
        assert!(report["error"].to_string().contains(words), "{words}: {}", report["error"]);
    }
}
