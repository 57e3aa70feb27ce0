//! The fenced blocks of a Markdown page.

pub struct Fence {
    pub line: usize,
    pub language: String,
    pub tags: Vec<String>,
    pub text: String,
}

impl Fence {
    pub fn has(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// The value of a tag such as `file=NAME`.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.tags.iter().find_map(|tag| tag.strip_prefix(name)?.strip_prefix('='))
    }
}

pub fn fences(page: &str) -> Vec<Fence> {
    let mut fences = Vec::new();
    let mut lines = page.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let opening = line.trim_start();
        let info = opening.trim_start_matches('`');
        let (indent, ticks) = (line.len() - opening.len(), &opening[..opening.len() - info.len()]);
        if ticks.len() < 3 || info.contains('`') {
            continue;
        }
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != ticks);
        let text = body.map(|line| format!("{}\n", line.get(indent..).unwrap_or(""))).collect();
        let mut words = info.split_whitespace().map(String::from);
        fences.push(Fence {
            line: index + 1,
            language: words.next().unwrap_or_default(),
            tags: words.collect(),
            text,
        });
    }
    fences
}
