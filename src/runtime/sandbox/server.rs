//! The child's side.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;

use super::protocol::Request;
use super::{javascript, python};
use crate::ir::Language;

/// Answers requests on standard input until it closes.
pub fn serve() -> io::Result<()> {
    // Reading goes on while a program runs, so that one that never ends does not outlive a killed parent.
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        _ = io::stdin().lock().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        std::process::exit(0);
    });
    limit_memory()?;
    let mut programs = python::Programs::default();
    let mut output = io::stdout().lock();
    for line in requests {
        let request: Request = serde_json::from_str(&line)?;
        let response = match request.language {
            Language::Python => programs.run(request),
            Language::JavaScript => javascript::run(&request),
        };
        let mut line = serde_json::to_vec(&response)?;
        line.push(b'\n');
        output.write_all(&line)?;
    }
    Ok(())
}

/// The limit counts what is only reserved too: the stack, and the allocator's first gigabyte.
fn limit_memory() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    for (resource, most) in [(rlimit::Resource::DATA, 3 << 29), (rlimit::Resource::CORE, 0)] {
        let most = resource.get()?.0.min(most);
        resource.set(most, most)?;
    }
    Ok(())
}
