//! Runs against real servers on loopback.

mod llama;
mod mcp;
#[path = "../../suite/runtime/stand_in.rs"]
pub mod stand_in;
#[cfg(feature = "temporal")]
mod temporal;
#[cfg(unix)]
mod terminal;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::support::Folder;

/// A process that ends with the test.
struct Server(Child);

impl Server {
    /// Starts the command that `on_port` gives for a free port, and waits until it listens.
    fn listening(on_port: impl FnOnce(&str) -> Command) -> (Self, String) {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = on_port(&address.port().to_string());
        let mut server =
            Self(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        stand_in::wait_until(|| {
            assert_eq!(server.0.try_wait().unwrap(), None, "the server has ended");
            TcpStream::connect(address).is_ok()
        });
        (server, address.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn report(folder: &Folder, more: &[&str]) -> serde_json::Value {
    let ran = folder.wfc(&[&["run", "main.wf", "--format", "json"], more].concat());
    assert_eq!(ran.status, 0, "{ran:#?}");
    ran.json()
}
