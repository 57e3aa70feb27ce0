//! Shows a run on standard error as it goes.

use std::fmt::Write;
use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashMap;

use super::origin::Origin;
use super::tally::Tally;
use crate::cli::output;
use crate::diagnostic::words;
use crate::ir::{Callee, SiteId, Value};
use crate::machine::{Effect, Failure, Machine, Request};
use crate::report::terminal;
use crate::runtime::{Outcome, Secrets, Task, Watcher};

/// After this many lines, a terminal gets one line of progress, and failures.
const LINES_ON_A_TERMINAL: usize = 200;
const BUFFER_BYTES: usize = 32 << 10;
const ARGUMENT_CHARACTERS: usize = 48;
const SHOWN_ARGUMENTS: usize = 4;

pub struct Trace<'a> {
    machine: &'a Machine,
    secrets: &'a Secrets,
    origin: &'a Origin<'a>,
    /// Each site's name, made safe for a terminal.
    names: Vec<String>,
    buffer: String,
    /// The site that the last line is about, while that line can take more.
    open_line: Option<SiteId>,
    is_quiet: bool,
    /// How many more lines a terminal gets; `None` for a pipe or file, which gets all.
    lines_left: Option<usize>,
    open_questions: usize,
    /// For each loop, since it last started.
    items_ended: FxHashMap<Option<SiteId>, usize>,
    progress: Option<ProgressBar>,
    tally: Tally,
}

impl<'a> Trace<'a> {
    pub fn new(machine: &'a Machine, secrets: &'a Secrets, origin: &'a Origin<'a>, is_quiet: bool) -> Self {
        let names = machine
            .sites
            .iter()
            .map(|site| terminal::one_line(site.title.as_ref().unwrap_or(&site.id)).into());
        Self {
            machine,
            secrets,
            origin,
            names: names.collect(),
            buffer: String::new(),
            open_line: None,
            is_quiet,
            lines_left: io::stderr().is_terminal().then_some(LINES_ON_A_TERMINAL),
            open_questions: 0,
            items_ended: FxHashMap::default(),
            progress: None,
            tally: Tally::default(),
        }
    }

    pub fn finish(mut self) -> Tally {
        self.clear_progress();
        self.flush();
        self.tally
    }

    fn show(&mut self, effect: &Effect) {
        match effect {
            Effect::Visit(site) => {
                self.close_line();
                self.buffer.push_str("→ ");
                self.buffer.push_str(&self.names[site.index()]);
                self.open_line = Some(*site);
            }
            Effect::Call(request) => self.show_call(request),
            Effect::Sleep { milliseconds, .. } if *milliseconds > 0 => {
                self.say(None, &format!("waits {} s", *milliseconds as f64 / 1000.0));
            }
            Effect::ItemsStarted { site, count } => self.say(*site, &words::count(*count, "item")),
            Effect::ItemEnded { site, index, count, failure: None } => {
                let ended = self.items_ended[site].min(*count);
                // A run of many items writes little else, and `format!` is slow.
                let [index, ended, count] = [*index, ended, *count].map(|number| number.to_string());
                self.begin(*site);
                self.buffer.extend(["item ", &index, " is done (", &ended, " of ", &count, ")"]);
                self.end_line();
            }
            Effect::Rejected(_) => self.say(None, "the reply is not of its declared type"),
            _ => {}
        }
    }

    fn show_call(&mut self, request: &Request) {
        let (site, label) = (request.site(self.machine), request.label(self.machine).trim_start_matches('$'));
        match site.filter(|site| self.names[site.index()] == label) {
            Some(site) if self.open_line == Some(site) => {}
            Some(site) => self.show(&Effect::Visit(site)),
            None => {
                self.begin(site);
                self.buffer.push_str(&terminal::one_line(label));
            }
        }
        let arguments = self.secrets.hide_in(&request.listed_arguments(self.machine).unwrap_or_default());
        self.buffer.push('(');
        for (place, (name, value)) in arguments.as_record().into_iter().flatten().enumerate() {
            self.buffer.push_str(if place > 0 { ", " } else { "" });
            if place == SHOWN_ARGUMENTS {
                self.buffer.push('…');
                break;
            }
            _ = write!(self.buffer, "{}: {}", terminal::one_line(name), brief(name, value));
        }
        self.buffer.push(')');
        self.end_line();
    }

    fn say(&mut self, site: Option<SiteId>, text: &str) {
        self.begin(site);
        self.buffer.push_str(text);
        self.end_line();
    }

    /// Users' own text, which may have many lines.
    fn quote(&mut self, site: Option<SiteId>, text: &str) {
        self.say(site, &terminal::indented(&self.secrets.hide(text), "    "));
    }

    /// Goes on with the line of the site's visit, or starts one of its own.
    fn begin(&mut self, site: Option<SiteId>) {
        if site.is_none() || site != self.open_line {
            self.close_line();
            self.buffer.push_str("  ");
            self.buffer.push_str(site.map_or("", |site| &self.names[site.index()]));
        }
        self.buffer.push_str(if site.is_some() { ": " } else { "" });
    }

    fn close_line(&mut self) {
        if self.open_line.is_some() {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        self.open_line = None;
        self.buffer.push('\n');
        self.lines_left = self.lines_left.map(|left| left.saturating_sub(1));
        if self.buffer.len() > BUFFER_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.close_line();
        match &self.progress {
            _ if self.buffer.is_empty() => {}
            Some(progress) => progress.suspend(|| output::tell(&self.buffer)),
            None => output::tell(&self.buffer),
        }
        self.buffer.clear();
    }

    fn show_progress(&mut self, steps: u64) {
        let Tally { items, items_ended, .. } = self.tally;
        let progress = self.progress.get_or_insert_with(|| ProgressBar::new(0));
        let layout = if items > items_ended {
            "{bar:24} {pos} of {len} items, {eta} left, {wide_msg}"
        } else {
            "{wide_msg}"
        };
        progress.set_style(ProgressStyle::with_template(layout).expect("both layouts are valid"));
        progress.update(|state| {
            state.set_len(items);
            state.set_pos(items_ended);
        });
        progress.set_message(self.tally.describe(steps));
    }

    fn clear_progress(&mut self) {
        if let Some(progress) = self.progress.take() {
            progress.finish_and_clear();
        }
    }
}

impl Watcher for Trace<'_> {
    fn effect(&mut self, effect: &Effect, is_past: bool) {
        match effect {
            Effect::ItemsStarted { site, count } => {
                self.tally.items += *count as u64;
                self.items_ended.insert(*site, 0);
            }
            Effect::ItemEnded { site, failure, .. } => {
                self.tally.items_failed += u64::from(failure.is_some());
                self.tally.items_ended += 1;
                *self.items_ended.entry(*site).or_default() += 1;
            }
            Effect::Call(request) if *request.callee(self.machine) == Callee::Person => {
                self.open_questions += 1
            }
            _ => {}
        }
        match effect {
            // The visit came after a new result, and so was shown.
            Effect::Call(request)
                if is_past && self.open_line.is_some() && self.open_line == request.site(self.machine) =>
            {
                self.say(self.open_line, "from the checkpoint");
            }
            _ if is_past => {}
            Effect::Say { site, text } => self.quote(*site, &text.text_or_json()),
            Effect::ItemEnded { site, index, failure: Some(failure), .. } => {
                let Failure { site: cause, message } = failure;
                self.quote(*site, &format!("item {index} failed{}: {message}", self.origin.at(*cause)));
            }
            _ if self.is_quiet || self.lines_left == Some(0) => {}
            _ => self.show(effect),
        }
    }

    fn outcome(&mut self, task: &Task, outcome: &Outcome, is_past: bool) {
        let (Some(request), Some(reply)) = (task.request(), &outcome.reply) else { return };
        self.tally.add_call(&request.callee(self.machine), reply, is_past);
        self.open_questions -= usize::from(task.question(self.machine).is_some());
        if let Some(why) = reply.error.as_ref().filter(|_| !is_past && !self.is_quiet) {
            self.quote(request.site(self.machine), &format!("failed: {why}"));
        }
    }

    fn rest(&mut self, steps: u64) {
        self.flush();
        if self.open_questions > 0 {
            self.clear_progress();
        } else if self.lines_left == Some(0) {
            self.show_progress(steps);
        }
    }
}

/// The start of an argument's JSON, at a cost that does not grow with the argument.
fn brief(name: &str, value: &Value) -> String {
    // Headers often hold a key, and traces go to logs.
    if name == "headers" {
        return "…".into();
    }
    // Of a conversation, the last message says most.
    let last_said = value.as_list().filter(|_| name == "messages").and_then(|all| all.last()?.get("content"));
    let mut bytes = [0; 4 * ARGUMENT_CHARACTERS + 4];
    let mut cursor = io::Cursor::new(&mut bytes[..]);
    _ = serde_json::to_writer(&mut cursor, last_said.unwrap_or(value));
    let json = String::from_utf8_lossy(&cursor.get_ref()[..cursor.position() as usize]);
    terminal::one_line(&terminal::shortened(&json, ARGUMENT_CHARACTERS)).into_owned()
}
