//! The floor under `wfc check`: prints the seconds that the YAML, JSON, Python and Jinja parsers alone
//! take over the files named, with no tree, analysis or IO.

use std::hint::black_box;
use std::time::Instant;

use wfc::frontend::tree::{Node, Tree};
use wfc::source::Snippet;

#[derive(Default)]
struct Texts {
    yaml: Vec<String>,
    json: Vec<String>,
    python: Vec<String>,
    jinja: Vec<String>,
}

impl Texts {
    fn add_embedded(&mut self, node: Node) {
        let code = node.at("code");
        let python =
            code.at("value").str().or(code.str().filter(|_| node.at("code_language").text() == "python3"));
        self.python.extend(python.map(String::from));
        self.jinja
            .extend(["condition", "template"].iter().filter_map(|key| node.at(key).str()).map(String::from));
        node.items().chain(node.entries().map(|(_, value)| value)).for_each(|child| self.add_embedded(child));
    }

    fn parse(&self) {
        for text in &self.yaml {
            black_box(granit_parser::Parser::new_from_str(text).map_while(Result::ok).count());
        }
        for text in &self.json {
            black_box(jiter::Jiter::new(text.as_bytes()).next_skip().is_ok());
        }
        for text in &self.python {
            black_box(ruff_python_parser::parse_module(text).is_ok());
        }
        for text in &self.jinja {
            black_box(minijinja::machinery::parse(text, "", Default::default()).is_ok());
        }
    }
}

fn main() -> std::io::Result<()> {
    let mut texts = Texts::default();
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        if path.ends_with(".json") {
            texts.json.push(text);
        } else {
            texts.add_embedded(Tree::yaml(&Snippet::verbatim(&text, 0)).root());
            texts.yaml.push(text);
        }
    }
    let mut seconds = [(); 21].map(|()| {
        let started = Instant::now();
        texts.parse();
        started.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("{}", seconds[seconds.len() / 2]);
    Ok(())
}
