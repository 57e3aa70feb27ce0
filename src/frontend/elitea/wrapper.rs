//! Finds the pipelines in a file: plain YAML, an export, or an `instructions` block.

use memchr::memmem;

use crate::diagnostic::Finding;
use crate::frontend::tree::{Node, Tree};
use crate::source::{Snippet, Source};

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    /// The map with `entry_point`, `state` and `nodes`.
    pub root: Node<'a>,
    /// The YAML that `root` was read from.
    pub text: &'a str,
    /// The map with its settings, such as the step limit. A plain pipeline has none.
    pub settings: Option<Node<'a>>,
    /// The top of the file.
    pub file: Node<'a>,
    pub name: &'a str,
}

impl<'a> Pipeline<'a> {
    pub fn step_limit(&self) -> Option<u64> {
        let settings = self.settings?;
        let limit = settings.get("step_limit").or_else(|| settings.at("meta").get("step_limit"))?;
        limit.int()?.try_into().ok().filter(|limit| *limit > 0)
    }

    /// The name and type of each toolkit that the file says is attached.
    pub fn toolkits(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let holders = self.settings.into_iter().chain([self.file]);
        let listed =
            holders.flat_map(|holder| holder.at("toolkits").items().chain(holder.at("tools").items()));
        listed.filter_map(|toolkit| {
            let name = ["toolkit", "toolkit_name", "name"].iter().find_map(|key| toolkit.at(key).str())?;
            Some((name, toolkit.at("type").str()?))
        })
    }
}

/// Visits each pipeline that parses, and gives the faults in the YAML or JSON; or `None` for a file
/// that holds no pipeline.
pub fn unwrap(source: &Source, visit: &mut dyn FnMut(Pipeline)) -> Option<Vec<Finding>> {
    let text = source.text();
    if !["nodes", "entry_point", "agent_type"]
        .iter()
        .any(|key| memmem::find(text.as_bytes(), key.as_bytes()).is_some())
    {
        return None;
    }
    let is_markdown = ["md", "mdx", "markdown"].iter().any(|extension| source.has_extension(extension));
    let front_matter = front_matter(text).filter(|matter| is_markdown || has_line(matter, "agent_type"));
    let snippet = Snippet::verbatim(front_matter.unwrap_or(text), 0);
    let tree = parse(&snippet, source);
    let mut faults = Vec::new();
    if let Some(error) = &tree.error {
        let is_data = ["yaml", "yml", "json"].iter().any(|extension| source.has_extension(extension));
        let is_fenced = || text.lines().any(|line| line.starts_with("```"));
        let is_prose = front_matter.is_none() && (is_markdown || !is_data && is_fenced());
        let is_marked = is_pipeline(tree.root()) || !is_prose && has_markers(snippet.text());
        return is_marked.then(|| vec![error.clone()]);
    }
    let file = tree.root();
    let name = file.at("name").text();
    let mut is_found = is_pipeline(file);
    if is_found {
        let settings = (front_matter.is_some() || file.get("agent_type").is_some()).then_some(file);
        visit(Pipeline { root: file, text: snippet.text(), settings, file, name });
    }
    for (name, version) in versions(file) {
        let host = version.at("instructions");
        let is_declared = version.at("agent_type").str().map(|kind| kind == "pipeline");
        if host.str().is_none() || !is_declared.unwrap_or_else(|| has_markers(host.text())) {
            continue;
        }
        let snippet = host.snippet();
        let inner = Tree::yaml(&snippet).inside(host);
        match &inner.error {
            Some(error) => faults.push(error.clone()),
            None if is_declared.is_none() && !is_pipeline(inner.root()) => continue,
            None => {
                faults.extend(inner.duplicate_findings());
                visit(Pipeline {
                    root: inner.root(),
                    text: host.text(),
                    settings: Some(version),
                    file,
                    name,
                });
            }
        }
        is_found = true;
    }
    faults.extend(tree.duplicate_findings());
    is_found.then_some(faults)
}

fn parse<'a>(snippet: &'a Snippet<'a>, source: &Source) -> Tree<'a> {
    let opening = snippet.text().trim_start().strip_prefix(['{', '[']).map(str::trim_start);
    let is_json = opening.is_some_and(|rest| source.has_extension("json") || rest.starts_with(['"', '{']));
    if is_json { Tree::json(snippet) } else { Tree::yaml(snippet) }
}

/// From the opening `---` up to the closing one.
fn front_matter(text: &str) -> Option<&str> {
    let is_fence = |rest: &str| rest.lines().next().is_some_and(|line| line.trim_end() == "---");
    let closing = memmem::find_iter(text.as_bytes(), "\n---").find(|&at| is_fence(&text[at + 1..]));
    is_fence(text).then(|| &text[..closing.map_or(text.len(), |at| at + 1)])
}

/// Each map that may have `instructions`, with the name of its application.
fn versions(file: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let applications = [file].into_iter().chain(file.items()).chain(file.at("applications").items());
    applications.flat_map(|application| {
        let versions = [application, application.at("version_details")].into_iter();
        versions
            .chain(application.at("versions").items())
            .map(move |each| (application.at("name").text(), each))
    })
}

fn is_pipeline(root: Node) -> bool {
    let has = |key| root.get(key).is_some();
    let is_own = |node: Node| {
        let keys =
            ["transition", "input_mapping", "default_output", "variables_mapping", "variables_to_clean"];
        keys.iter().any(|key| node.get(key).is_some())
            || matches!(node.at("type").text(), "state_modifier" | "loop_from_tool" | "hitl")
    };
    // Other graph formats have `entry_point` and `nodes` too, but list their edges apart.
    has("entry_point") && (has("nodes") || root.at("state").is_map()) && !has("edges")
        || root.at("agent_type").text() == "pipeline"
            && !has("instructions")
            && (has("nodes") || has("state"))
        || root.at("nodes").items().any(|node| node.get("id").is_some() && is_own(node))
}

/// Whether text that does not parse was meant as a pipeline.
fn has_markers(text: &str) -> bool {
    let has = |key: &str| {
        has_line(text, key) || text.contains(&format!("\"{key}\":")) || text.contains(&format!("\\n{key}:"))
    };
    let is_declared = text.match_indices("agent_type").any(|(at, key)| {
        text[at + key.len()..].trim_start_matches(['"', '\'', ':', ' ']).starts_with("pipeline")
    });
    is_declared || has("entry_point") && (has("nodes") || has("state")) || has("nodes") && has("transition")
}

fn has_line(text: &str, key: &str) -> bool {
    text.lines().any(|line| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
}
