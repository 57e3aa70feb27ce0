//! `wfc graph`: what each format shows, and that users' text stays text in it.

use serde_json::json;

use crate::support::{Folder, assert_snapshot};

const PROGRAM: &str = r#"tool wiki.write(text: str) -> str

workflow main(topics: list[str]) -> list[str] {
  return for topic in topics max 20 {
    var tries = 0
    while tries < 3 {
      let draft = llm("Write on {{ topic }}")
      if tries > 5 {
        fail "too many"
      }
      tries += 1
    }
    yield wiki.write(text: topic)
  }
}
"#;

fn picture(name: &str, text: &str, format: &str) -> String {
    let output = Folder::with(&[(name, text)]).wfc(&["graph", name, "--format", format]);
    assert_eq!(output.status, 0, "{output:#?}");
    output.stdout
}

#[test]
fn each_format_shows_bounds_bodies_calls_and_dead_routes() {
    for format in ["svg", "mermaid", "dot"] {
        let picture = picture("main.wf", PROGRAM, format);
        for part in [
            "at most 20 rounds",
            "at most 3 rounds",
            "wiki.write",
            "never: tries",
            "warning: unreachable-route",
        ] {
            assert!(picture.contains(part), "no `{part}` in\n{picture}");
        }
    }
    assert_snapshot("graph-mermaid", PROGRAM, &picture("main.wf", PROGRAM, "mermaid"));
}

#[test]
fn the_same_file_gives_the_same_picture() {
    let first = picture("main.wf", PROGRAM, "svg");
    assert!((0..5).all(|_| picture("main.wf", PROGRAM, "svg") == first));
}

#[test]
fn a_hostile_id_stays_text() {
    let pipeline = r#"
entry_point: &id "a<b>&lt;\"]--> x[\\N\e[2J%%{i}\n`y`"
nodes:
  - {id: *id, type: router, condition: "{% if input %}END{% endif %}", input: [input], routes: [END], default_output: *id}
"#;
    let shown = |format| picture("pipeline.yaml", pipeline, format);
    assert!(
        shown("svg").contains(r#">a&lt;b&gt;&amp;lt;"]--&gt; x[\N[2J%%{i} `y`</text>"#),
        "{}",
        shown("svg")
    );
    assert!(shown("dot").contains(r#"label="a<b>&amp;lt;\"]--> x[\\N[2J%%{i} `y`\n"#), "{}", shown("dot"));
    let escaped =
        "a#60;b#62;#38;lt#59;#34;#93;#45;#45;#62; x#91;#92;N#91;2J#37;#37;#123;i#125; #96;y#96;<br>";
    assert!(shown("mermaid").contains(escaped), "{}", shown("mermaid"));
}

/// A Dify app whose nodes have these titles, with an edge for each pair of places.
fn canvas(titles: &[&str], edges: impl Iterator<Item = (usize, usize)>) -> String {
    let node = |(id, title): (usize, _)| {
        let kind = if id == 0 { "start" } else { "llm" };
        json!({"id": format!("n{id}"), "data": {"type": kind, "title": title, "model": {"name": "small"}}})
    };
    let nodes = Vec::from_iter(titles.iter().enumerate().map(node));
    let edges = Vec::from_iter(
        edges.map(|(from, to)| json!({"source": format!("n{from}"), "target": format!("n{to}")})),
    );
    json!({"app": {}, "workflow": {"graph": {"nodes": nodes, "edges": edges}}}).to_string()
}

#[test]
fn plain_words_that_mermaid_would_obey_stay_text() {
    let titles = ["Start", "direction LR", "1. www.a.org", "fa:fa-x $$ \\n ﬂ°60¶ß"];
    let expected = r##"flowchart TD
  n0["Start"]
  n1[["direction#32;LR<br>llm<br>calls small"]]
  n2[["1#46; www#46;a.org<br>llm<br>calls small"]]
  n3[["fa#58;|fa-x #36;|#36; #92;|n ﬂ|°60¶|ß<br>llm<br>calls small"]]
  n0 --> n1
  n0 --> n2
  n0 --> n3
"##;
    assert_eq!(
        picture("app.json", &canvas(&titles, (1..4).map(|to| (0, to))), "mermaid").replace('\u{2060}', "|"),
        expected
    );
}

#[test]
fn each_of_many_long_arrows_is_drawn() {
    let edges = (0..298).flat_map(|from| [(from, from + 1), (from, 299)]);
    let svg = picture("app.json", &canvas(&["Step"; 300], edges), "svg");
    assert_eq!(svg.matches("marker-end").count(), 2 * 298);
}

#[test]
fn unconnected_parts_stand_side_by_side() {
    let svg = picture("app.json", &canvas(&["Step"; 6], [(0, 3), (1, 4), (2, 5)].into_iter()), "svg");
    let corner = |rest: &str| {
        let (x, y) = rest.split_once(')').unwrap().0.split_once(' ').unwrap();
        (x.parse::<f64>().unwrap(), y.parse::<f64>().unwrap())
    };
    let corners: Vec<_> = svg.split("<g transform=\"translate(").skip(1).map(corner).collect();
    assert_eq!(corners.len(), 6, "{svg}");
    assert!((0..3).all(|part| corners[part].1 < corners[part + 3].1), "{corners:?}");
    assert!([0, 1, 3, 4].iter().all(|&shape| corners[shape].0 < corners[shape + 1].0), "{corners:?}");
}

#[test]
fn the_output_is_never_the_input() {
    let folder = Folder::with(&[("main.wf", PROGRAM)]);
    for command in ["graph", "compile"] {
        assert_eq!(folder.wfc(&[command, "main.wf", "-o", "./main.wf"]).status, 2);
        assert_eq!(folder.read("main.wf"), PROGRAM);
    }
}
