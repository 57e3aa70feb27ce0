//! Runs JavaScript on QuickJS, each time in a new realm.

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::{CatchResultExt, CaughtError, Context, Ctx, Function, Promise, Runtime};

use super::protocol::{Ending, MAX_MEMORY_BYTES, MAX_PRINTED_BYTES, Request, Response};
use crate::ir::Value;

const MAX_STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Host {
    printed: String,
    /// Once set it is the ending, whatever the program catches.
    stop: Option<Ending>,
}

pub(super) fn run(request: &Request) -> Response {
    let host = Rc::new(RefCell::new(Host::default()));
    let ending =
        evaluate(request, &host).unwrap_or_else(|why| Ending::Cannot(format!("the sandbox fails: {why}")));
    let Host { printed, stop } = host.take();
    Response { ending: stop.unwrap_or(ending), printed, slept_ms: 0 }
}

fn evaluate(request: &Request, host: &Rc<RefCell<Host>>) -> rquickjs::Result<Ending> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    let watched = host.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || watched.borrow().stop.is_some())));
    Context::full(&runtime)?.with(|context| {
        Ok(match call(&context, request, host).catch(&context) {
            Ok(ending) if ending.contains(r#""raised":"InternalError: out of memory""#) => {
                Ending::out_of_memory()
            }
            Ok(ending) => serde_json::from_str(&ending)
                .unwrap_or_else(|why| Ending::Cannot(format!("cannot read the code's result: {why}"))),
            Err(CaughtError::Error(rquickjs::Error::WouldBlock)) => {
                Ending::Cannot("the code waits for a promise that nothing settles".into())
            }
            // The harness catches all that the program throws, unless it has no memory left to do so.
            Err(_) => Ending::out_of_memory(),
        })
    })
}

fn call(context: &Ctx, request: &Request, host: &Rc<RefCell<Host>>) -> rquickjs::Result<String> {
    let (printing, lacking) = (host.clone(), host.clone());
    let print = Function::new(context.clone(), move |line: String| {
        let mut host = printing.borrow_mut();
        if host.printed.len() + line.len() > MAX_PRINTED_BYTES {
            host.stop.get_or_insert_with(Ending::out_of_memory);
        } else {
            host.printed += &line;
        }
        host.stop.is_none()
    })?;
    let lack = Function::new(context.clone(), move |what: String| {
        lacking.borrow_mut().stop.get_or_insert_with(|| Ending::lacking(what));
    })?;
    let harness: Function = context.eval(include_str!("harness.js"))?;
    let (form, arguments) = (format!("{:?}", request.form), Value::from(request.arguments.clone()).to_json());
    harness.call::<_, Promise>((form, request.source.as_str(), arguments, print, lack))?.finish()
}
