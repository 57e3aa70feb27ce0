//! The language server.
//!
//! One thread answers in order. A document is checked when a request needs it or when no message
//! is waiting, so a burst of keystrokes costs one check.

mod actions;
mod completion;
mod diagnostics;
mod document;
mod hints;
mod ignoring;
mod navigation;
mod outline;
mod places;
mod requests;
mod server;
mod transport;

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use server::Server;

/// How often an idle server looks whether settings, catalogs or a baseline have changed. Looking
/// works in every editor, which watching through the protocol does not.
const LOOK_EVERY: Duration = Duration::from_millis(400);

/// Serves until the editor leaves, and tells whether it asked for a shutdown first.
pub fn serve() -> io::Result<bool> {
    let mut server = Server::new();
    match converse(&mut server) {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(why),
        _ => Ok(server.was_shut_down()),
    }
}

fn converse(server: &mut Server) -> io::Result<()> {
    let frames = transport::listen()?;
    loop {
        let first = match frames.recv_timeout(LOOK_EVERY) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            received => received.ok(),
        };
        server.look_at_settings();
        for frame in first.into_iter().chain(frames.try_iter()) {
            let flow = match transport::parse(&frame) {
                Ok(message) => server.receive(message),
                Err(refusal) => transport::send(&refusal).map(ControlFlow::Continue)?,
            };
            server.take_messages().iter().try_for_each(transport::send)?;
            if flow.is_break() {
                return Ok(());
            }
        }
        server.check_all();
        server.take_messages().iter().try_for_each(transport::send)?;
    }
}
