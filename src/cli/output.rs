//! Results go to standard output, and all else to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::LazyLock;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use codespan_reporting::term::termcolor::{Buffer, Color, ColorSpec, WriteColor};
use miette::{IntoDiagnostic, Report, Result, WrapErr};

use crate::diagnostic::Finding;
use crate::project::files;
use crate::report::{Format, describe, terminal};
use crate::source::Source;

/// In characters. A message may quote a value of any size.
const LONGEST_MESSAGE: usize = 4_000;

/// Whether each stream takes colour, as `NO_COLOR` and `CLICOLOR_FORCE` have it.
pub static OUTPUT_TAKES_COLOUR: LazyLock<bool> = LazyLock::new(|| takes_colour(&io::stdout()));
pub static ERROR_TAKES_COLOUR: LazyLock<bool> = LazyLock::new(|| takes_colour(&io::stderr()));
static OUTPUT_IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

fn takes_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Writes to standard output. A reader that has gone away is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match write_all(io::stdout(), text.as_ref()) {
        Err(why) if why.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.into_diagnostic().wrap_err("cannot write to standard output"),
    }
}

/// Prints a file's own text: exactly into a pipe, and made safe for a terminal.
pub fn print_verbatim(text: &str) -> Result<()> {
    if *OUTPUT_IS_TERMINAL { print(&*terminal::lines(text)) } else { print(text) }
}

/// Writes to the file of `-o`, or to standard output if there is none or it is `-`.
pub fn write(path: Option<&Path>, text: &str) -> Result<()> {
    match path.filter(|path| !files::is_standard_input(path)) {
        Some(path) => files::replace(path, text),
        None => print_verbatim(text),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: impl AsRef<[u8]>) {
    write_all(io::stderr(), text.as_ref()).ok();
}

pub fn tell_findings<'a>(source: &Source, findings: impl IntoIterator<Item = &'a Finding>) {
    tell(Format::Full.render(source, findings, *ERROR_TAKES_COLOUR));
}

pub fn tell_failure(failure: &Report) {
    tell_as("error", Color::Red, &describe(failure));
    if let Some(help) = failure.help() {
        tell_as("  help", Color::Cyan, &help.to_string());
    }
}

pub fn tell_warning(text: &str) {
    tell_as("warning", Color::Yellow, text);
}

fn tell_as(kind: &str, colour: Color, text: &str) {
    let mut out = if *ERROR_TAKES_COLOUR { Buffer::ansi() } else { Buffer::no_color() };
    let mut draw = || {
        out.set_color(ColorSpec::new().set_fg(Some(colour)).set_bold(true))?;
        out.write_all(kind.as_bytes())?;
        out.reset()?;
        writeln!(out, ": {}", terminal::indented(&terminal::shortened(text, LONGEST_MESSAGE), "  "))
    };
    if draw().is_ok() {
        tell(out.as_slice());
    }
}

fn write_all(stream: impl RawStream + AsLockedWrite, bytes: &[u8]) -> io::Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    let mut stream = AutoStream::always(stream);
    stream.write_all(bytes)?;
    stream.flush()
}
