//! Answers what a running program asks of its host: the time, chance, and little else.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use monty::{MontyRun, RunProgress};
use monty_types::{
    ExcType, ExtFunctionResult, MontyDate, MontyDateTime, MontyException, MontyObject as Object,
    MontyTimeZone, NameLookupResult, OsFunctionCall, PrintWriter, ResourceLimits, ResourceTracker,
};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{gaps, values};
use crate::ir::Value;
use crate::ir::op::jinja::JinjaOp;
use crate::runtime::sandbox::protocol::{Ending, MAX_MEMORY_BYTES, MAX_PRINTED_BYTES, Response};

struct Host<'a> {
    source: &'a str,
    printed: String,
    slept: Duration,
}

pub(super) fn run(program: MontyRun, inputs: Vec<Object>, source: &str) -> Response {
    let mut host = Host { source, printed: String::new(), slept: Duration::ZERO };
    let tracker = ResourceTracker::new(ResourceLimits::default().max_memory(MAX_MEMORY_BYTES));
    let mut progress = program.start(inputs, tracker, host.printer());
    let ending = loop {
        match host.answer(progress) {
            Ok(next) => progress = next,
            Err(ending) => break ending,
        }
    };
    Response { ending, printed: host.printed, slept_ms: host.slept.as_millis() as u64 }
}

type Progress = Result<RunProgress, MontyException>;

impl Host<'_> {
    fn printer(&mut self) -> PrintWriter<'_> {
        PrintWriter::CollectString(&mut self.printed, Some(MAX_PRINTED_BYTES))
    }

    /// An ending leaves the program suspended, so that it cannot catch one.
    fn answer(&mut self, progress: Progress) -> Result<Progress, Ending> {
        match progress {
            Ok(RunProgress::Complete(result)) => Err(Ending::Result(values::take(result))),
            Ok(RunProgress::FunctionCall(mut call)) => {
                let result = self.call(&call.function_name, std::mem::take(&mut call.args))?;
                Ok(call.resume(result, self.printer()))
            }
            Ok(RunProgress::NameLookup(lookup)) => {
                let found = match &*lookup.name {
                    "__name__" => NameLookupResult::Value(Object::String("__main__".into())),
                    name => gaps::of_name(name).map_or(Ok(NameLookupResult::Undefined), Err)?,
                };
                Ok(lookup.resume(found, self.printer()))
            }
            Ok(RunProgress::OsCall(call)) => {
                let result = match &call.function_call {
                    OsFunctionCall::DateTimeNow(zone) => Object::DateTime(self.moment(zone.as_ref())),
                    OsFunctionCall::DateToday => {
                        let MontyDateTime { year, month, day, .. } = self.moment(None);
                        Object::Date(MontyDate { year, month, day })
                    }
                    OsFunctionCall::Getenv(_) | OsFunctionCall::GetEnviron => {
                        return Err(Ending::lacking("an environment"));
                    }
                    _ => return Err(Ending::lacking("files")),
                };
                Ok(call.resume(result, self.printer()))
            }
            Ok(RunProgress::ResolveFutures(_)) => Err(Ending::lacking("anything to wait for")),
            Err(error) => {
                let (kind, message) = (error.exc_type(), error.message().unwrap_or(""));
                let class = kind.to_string();
                let class = class.rsplit('.').next().unwrap_or(&class);
                let message = as_cpython_words(kind, message);
                Err(gaps::of_exception(kind, &message, self.source)
                    .unwrap_or(Ending::Raised(format!("{class}: {message}"))))
            }
        }
    }

    fn call(&mut self, name: &str, mut arguments: Vec<Object>) -> Result<ExtFunctionResult, Ending> {
        let result = match (name, &mut arguments[..]) {
            ("_wfc_return", [result]) => {
                return Err(Ending::Result(values::take(std::mem::replace(result, Object::None))));
            }
            ("_wfc_lack", [Object::String(what)]) => return Err(Ending::lacking(what)),
            ("_wfc_inspect", [Object::Exception { exc_type, arg }]) => {
                gaps::of_exception(*exc_type, arg.as_deref().unwrap_or(""), self.source)
                    .map_or(Ok(Object::None), Err)?
            }
            ("_wfc_inspect", _) => Object::None,
            ("_wfc_literal", [text]) => {
                // Anything but a text is refused as a name is.
                let text = if let Object::String(text) = text { text.as_str() } else { "name" };
                return Ok(
                    values::literal(text).map_or_else(ExtFunctionResult::Error, ExtFunctionResult::Return)
                );
            }
            ("_wfc_now", []) => Object::Float(self.now().as_secs_f64()),
            ("_wfc_sleep", [seconds]) => {
                let seconds = values::take(seconds.clone()).as_number().unwrap_or(0.0);
                self.slept += Duration::try_from_secs_f64(seconds.min(1e9)).unwrap_or_default();
                Object::None
            }
            ("_wfc_chance", []) => {
                Object::Float((RandomState::new().hash_one(0) >> 11) as f64 / (1u64 << 53) as f64)
            }
            ("_wfc_unescape", [Object::String(text)]) => {
                Object::String(html_escape::decode_html_entities(text).into())
            }
            ("_wfc_quote", [Object::String(text), Object::String(safe)]) => {
                let quote = |character: char| match character.to_string() {
                    kept if safe.contains(character) || "_.-~".contains(character) => kept,
                    other => utf8_percent_encode(&other, NON_ALPHANUMERIC).to_string(),
                };
                Object::String(text.chars().map(quote).collect())
            }
            ("_wfc_unquote", [Object::String(text)]) => {
                Object::String(percent_decode_str(text).decode_utf8_lossy().into())
            }
            ("_wfc_percent", [Object::String(format), given]) => percent(format, given.clone())?,
            _ => return gaps::of_name(name).map_or(Ok(ExtFunctionResult::NotFound(name.into())), Err),
        };
        Ok(ExtFunctionResult::Return(result))
    }

    fn now(&self) -> Duration {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default() + self.slept
    }

    /// The local time of the sandbox is UTC.
    fn moment(&self, zone: Option<&MontyTimeZone>) -> MontyDateTime {
        let now = self.now();
        let seconds = now.as_secs() as i64 + zone.map_or(0, |zone| i64::from(zone.offset_seconds));
        let (mut year, mut month, mut day) = (1970, 1, seconds / 86_400);
        loop {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
            if day < length {
                break;
            }
            (year, month, day) = (year + i32::from(month == 12), month % 12 + 1, day - length);
        }
        MontyDateTime {
            year,
            month: month as u8,
            day: day as u8 + 1,
            hour: (seconds / 3600 % 24) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
            microsecond: now.subsec_micros(),
            offset_seconds: zone.map(|zone| zone.offset_seconds),
            timezone_name: zone.and_then(|zone| zone.name.clone()),
        }
    }
}

fn as_cpython_words(kind: ExcType, message: &str) -> String {
    match kind {
        // monty gives a key that is text without its quotes.
        ExcType::KeyError if message.parse::<i64>().is_err() => Value::from(message).python_repr(),
        ExcType::TypeError => message.replace("str indices", "string indices"),
        _ => message.into(),
    }
}

fn percent(format: &str, given: Object) -> Result<Object, Ending> {
    let given = if let Object::Tuple(items) = given { items } else { vec![given] };
    let take = |object| match object {
        Object::Exception { arg, .. } => arg.unwrap_or_default().into(),
        object => values::take(object),
    };
    let operands: Vec<_> = [format.into()].into_iter().chain(given.into_iter().map(take)).collect();
    let text = JinjaOp::Percent
        .apply(&operands)
        .map_err(|why| Ending::lacking(format!("this use of `%` ({why})")))?;
    Ok(values::give(&text))
}
