//! Tells what monty lacks from a program's own mistakes, which it reports with the same exceptions.

use monty_types::ExcType;

use crate::runtime::sandbox::protocol::Ending;

/// The names that CPython or a platform defines. Any that monty has never gets this far.
const PREDEFINED: &str = "SandboxClient alita_client elitea_client zlib __import__ __builtins__ __file__ aiter anext \
    ascii breakpoint bytearray callable classmethod compile complex delattr dir eval exec exit format globals \
    input issubclass iter locals memoryview object property quit slice staticmethod super vars \
    BrokenPipeError BufferError ConnectionAbortedError ConnectionError ConnectionRefusedError \
    ConnectionResetError DeprecationWarning EOFError EnvironmentError ExceptionGroup FloatingPointError \
    GeneratorExit IOError IndentationError InterruptedError RuntimeWarning StopAsyncIteration SystemError \
    UnicodeError UserWarning Warning";

/// The attributes of CPython's texts, numbers, lists and dicts.
const ATTRIBUTES: [(&str, &str); 7] = [
    (
        "str",
        "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha \
         isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust \
         lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit \
         rstrip split splitlines startswith strip swapcase title translate upper zfill",
    ),
    ("list", "append clear copy count extend index insert pop remove reverse sort"),
    ("dict", "clear copy fromkeys get items keys pop popitem setdefault update values"),
    (
        "int",
        "as_integer_ratio bit_count bit_length denominator from_bytes imag is_integer numerator real to_bytes",
    ),
    ("float", "as_integer_ratio fromhex hex imag is_integer real"),
    ("bool", "bit_length imag real"),
    ("NoneType", ""),
];

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

pub(super) fn of_name(name: &str) -> Option<Ending> {
    has(PREDEFINED, name).then(|| Ending::lacking(format!("`{name}`")))
}

/// In doubt it is a gap: to stop is better than to blame the workflow.
pub(super) fn of_exception(kind: ExcType, message: &str, source: &str) -> Option<Ending> {
    let quoted: Vec<_> = message.split('\'').skip(1).step_by(2).collect();
    let defines = |keyword, name: &str| source.contains(&format!("{keyword} {name}"));
    let is_gap = match (kind, &quoted[..]) {
        (ExcType::MemoryError, _) => return Some(Ending::out_of_memory()),
        (ExcType::AttributeError, [owner, name]) => {
            let is_real = match ATTRIBUTES.iter().find(|(class, _)| class == owner) {
                Some((_, names)) => has(names, name),
                None => !defines("class", owner),
            };
            let lacked = match owner.trim_start_matches("_wfc_") {
                "module" | "type" => format!("`.{name}`"),
                owner => format!("`{owner}.{name}`"),
            };
            return (is_real || name.starts_with("__")).then(|| Ending::lacking(lacked));
        }
        // A message that the program holds is of an exception that it raises itself.
        _ if source.contains(message) => false,
        (ExcType::NotImplementedError | ExcType::ImportError | ExcType::ModuleNotFoundError, _) => {
            !defines("raise", &kind.to_string())
        }
        (ExcType::RePatternError | ExcType::AttributeError, _) => true,
        // Python takes a boolean wherever it takes a number.
        (ExcType::TypeError, ["bool", "bool" | "int" | "float"] | ["int" | "float", "bool"] | ["bool"]) => {
            message.contains("operand") || message.contains("integer")
        }
        (ExcType::TypeError, ["str", ..]) if message.contains("for %") => true,
        (ExcType::TypeError, _) if message.contains("keyword argument") => {
            !defines("def", message.split('(').next().unwrap_or(""))
        }
        _ => ["not yet", "not implemented", "Monty", "monty", "not currently"]
            .iter()
            .any(|sign| message.contains(sign)),
    };
    is_gap.then(|| {
        Ending::Cannot(format!("the sandbox cannot run this code as Python does ({kind}: {message})"))
    })
}
