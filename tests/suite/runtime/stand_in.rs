//! An HTTP server on loopback that stands in for a model or any other service, faults included.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Asked {
    /// Such as `GET /rates?x=1`.
    pub line: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub enum Answer {
    Sends {
        status: u16,
        header: String,
        body: String,
    },
    /// Says nothing until the client gives up.
    Hangs,
    Dies,
}

pub struct StandIn {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Asked {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// The last message to a model.
    pub fn prompt(&self) -> String {
        self.json()["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().into()
    }
}

impl Answer {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Sends { status, header: "content-type: application/json".into(), body: body.to_string() }
    }

    pub fn message(message: Value) -> Self {
        let usage = json!({"prompt_tokens": 7, "completion_tokens": 3});
        Self::status(200, json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::message(json!({"role": "assistant", "content": text.into()}))
    }
}

impl StandIn {
    /// `answer` gets each request and how many came before it.
    pub fn new(answer: impl Fn(&Asked, usize) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = asked.clone();
        let answer = Arc::new(move |request: Asked| {
            let earlier = {
                let mut log = log.lock().unwrap();
                log.push(request.clone());
                log.len() - 1
            };
            answer(&request, earlier)
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answer.clone();
                std::thread::Builder::new()
                    .stack_size(1 << 20)
                    .spawn(move || serve(&stream, &*answer))
                    .unwrap();
            }
        });
        Self { url, asked }
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn prompts(&self) -> Vec<String> {
        self.asked().iter().map(Asked::prompt).collect()
    }

    pub fn wait_for(&self, requests: usize) {
        wait_until(|| self.asked.lock().unwrap().len() >= requests);
    }

    /// A `wfc.toml` in which it is the default model.
    pub fn as_model(&self) -> String {
        format!("[run.models.default]\nurl = \"{}/v1\"\nmodel = \"small\"\n", self.url)
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "what the test waits for did not happen");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn serve(mut stream: &TcpStream, answer: &impl Fn(Asked) -> Answer) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let head: Vec<_> =
            (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some((line, _)) = head.first().and_then(|line| line.rsplit_once(' ')) else { return Ok(()) };
        let fields = head.iter().filter_map(|field| field.split_once(": "));
        let headers: BTreeMap<_, String> =
            fields.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        match answer(Asked { line: line.into(), headers, body: String::from_utf8(body).unwrap() }) {
            Answer::Sends { status, header, body } => {
                let head =
                    format!("HTTP/1.1 {status} \r\n{header}\r\ncontent-length: {}\r\n\r\n", body.len());
                stream.write_all((head + &body).as_bytes())?;
            }
            Answer::Hangs => return io::copy(&mut reader, &mut io::sink()).map(drop),
            Answer::Dies => return Ok(()),
        }
    }
}
