//! A process that runs one program after another.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::protocol::{MAX_RESPONSE_BYTES, Request, Response};

#[derive(Debug)]
pub(super) struct Child {
    /// Killed when dropped.
    _process: tokio::process::Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// What it means if it gives no answer.
    if_silent: String,
}

impl Child {
    pub fn embedded(executable: Option<&Path>) -> Result<Self, String> {
        let executable = executable.map_or_else(std::env::current_exe, |path| Ok(path.into()));
        let mut command = Command::new(executable.map_err(|why| format!("cannot find wfc itself: {why}"))?);
        command.arg(super::SUBCOMMAND).env_clear();
        Self::start(command, "the code needs more memory or stack than the sandbox allows".into())
    }

    pub fn real_python(interpreter: &Path) -> Result<Self, String> {
        let mut command = Command::new(interpreter);
        command.args(["-c", include_str!("interpreter.py")]);
        Self::start(command, format!("`{}` ended without a result", interpreter.display()))
    }

    fn start(mut command: Command, if_silent: String) -> Result<Self, String> {
        // Ctrl-C is for the parent, which would take the child's death for the code's failure.
        #[cfg(unix)]
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        let mut process = command
            .spawn()
            .map_err(|why| format!("cannot start `{}`: {why}", command.as_std().get_program().display()))?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { _process: process, input, output: BufReader::new(output), if_silent })
    }

    pub async fn ask(&mut self, request: &Request, time_limit: Duration) -> Result<Response, String> {
        let mut line = Vec::new();
        match tokio::time::timeout(time_limit, self.exchange(request, &mut line)).await {
            Err(_) => Err(format!("the code is stopped after {time_limit:?}, its time limit")),
            _ if line.len() as u64 == MAX_RESPONSE_BYTES => {
                Err(format!("the result of the code is larger than {} MB", MAX_RESPONSE_BYTES >> 20))
            }
            Ok(Ok(1..)) => {
                serde_json::from_slice(&line).map_err(|why| format!("cannot read the code's result: {why}"))
            }
            Ok(_) => Err(self.if_silent.clone()),
        }
    }

    async fn exchange(&mut self, request: &Request, answer: &mut Vec<u8>) -> std::io::Result<usize> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        self.input.write_all(&line).await?;
        self.input.flush().await?;
        (&mut self.output).take(MAX_RESPONSE_BYTES).read_until(b'\n', answer).await
    }
}
