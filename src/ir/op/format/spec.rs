//! How one value is written: `[[fill]align][sign][#][0][width][grouping][.precision][type]`.

use crate::ir::Value;
use crate::ir::value::MAX_TEXT_BYTES;

const MAX_DECIMALS: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    /// `<`, `>`, `^`, or `=` to pad between the sign and the digits.
    pub align: Option<char>,
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the next character if it is one of these.
pub(super) fn take(rest: &mut &str, any_of: &str) -> Option<char> {
    let next = rest.chars().next().filter(|next| any_of.contains(*next))?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

/// Takes the digits that come next, if there are any.
pub(super) fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = split_digits(rest);
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()))
}

impl Spec {
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut characters = text.chars();
        let fill = characters.next().filter(|_| characters.as_str().starts_with(['<', '>', '^', '=']));
        text = &text[fill.map_or(0, char::len_utf8)..];
        let rest = &mut text;
        let spec = Self {
            fill,
            align: take(rest, "<>^="),
            sign: take(rest, "+- "),
            is_alternate: take(rest, "#").is_some(),
            pads_with_zeros: take(rest, "0").is_some(),
            width: take_number(rest).unwrap_or(0),
            grouping: take(rest, ",_"),
            precision: take(rest, ".").map_or(Some(None), |_| take_number(rest).map(Some))?,
            kind: take(rest, "bcdeEfFgGnosxX%"),
        };
        rest.is_empty().then_some(spec)
    }

    /// Gives `None` where Python raises.
    pub fn write(self, value: &Value) -> Option<String> {
        match (value, self.kind, value.as_int()) {
            (Value::Str(text), None | Some('s'), _) if self.sign.or(self.grouping).is_none() => {
                let kept: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
                self.pad("", &kept, '<')
            }
            (_, Some('c'), Some(code)) => {
                self.pad("", &char::from_u32(code.try_into().ok()?)?.to_string(), '>')
            }
            (_, None | Some('b' | 'd' | 'n' | 'o' | 'x' | 'X'), Some(whole)) if self.precision.is_none() => {
                self.integer(whole, 0)
            }
            (_, None | Some('n'), Some(_)) | (_, Some('b' | 'c' | 'd' | 'o' | 's' | 'x' | 'X'), _) => None,
            _ => self.float(value.as_number()?),
        }
    }

    /// With at least so many digits.
    pub fn integer(self, whole: i64, least: usize) -> Option<String> {
        let size = whole.unsigned_abs();
        let (prefix, digits) = match self.kind {
            Some('b') => ("0b", format!("{size:b}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('x') => ("0x", format!("{size:x}")),
            Some('X') => ("0X", format!("{size:X}")),
            _ => ("", size.to_string()),
        };
        let digits = (least <= MAX_DECIMALS).then(|| format!("{digits:0>least$}"))?;
        let lead = self.sign_of(whole < 0) + if self.is_alternate { prefix } else { "" };
        self.number(&lead, &digits, "", if prefix.is_empty() { 3 } else { 4 })
    }

    fn float(self, number: f64) -> Option<String> {
        let (size, decimals) = (number.abs(), self.precision.unwrap_or(6));
        let percent = if self.kind == Some('%') { "%" } else { "" };
        let text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if decimals > MAX_DECIMALS => return None,
            _ if !size.is_finite() => Value::Float(size).python_repr(),
            None if self.precision.is_none() => Value::Float(size).python_repr(),
            Some('f') => format!("{size:.decimals$}"),
            Some('%') => format!("{:.decimals$}", size * 100.0),
            Some('e') => {
                let (digits, exponent) = scientific(size, decimals);
                format!("{digits}e{exponent:+03}")
            }
            _ => self.general(size, decimals.max(1)),
        };
        let text =
            if matches!(self.kind, Some('E' | 'F' | 'G')) { text.to_uppercase() } else { text } + percent;
        let (whole, rest) = split_digits(&text);
        let point = if self.is_alternate && size.is_finite() && !rest.starts_with('.') { "." } else { "" };
        self.number(
            &self.sign_of(number.is_sign_negative() && !number.is_nan()),
            whole,
            &[point, rest].concat(),
            3,
        )
    }

    /// With so many significant digits, and an exponent only where the number is large or small.
    fn general(self, size: f64, significant: usize) -> String {
        let trim = |digits: String| match digits.contains('.') && !self.is_alternate {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits,
        };
        // With no type, a plain number keeps a decimal.
        let keeps_decimal = self.kind.is_none();
        let (digits, exponent) = scientific(size, significant - 1);
        if !(-4..significant as i32 - i32::from(keeps_decimal)).contains(&exponent) {
            return format!("{}e{exponent:+03}", trim(digits));
        }
        let plain = trim(format!("{size:.0$}", (significant as i32 - 1 - exponent) as usize));
        if keeps_decimal && !plain.contains('.') { plain + ".0" } else { plain }
    }

    fn sign_of(self, is_negative: bool) -> String {
        if is_negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') }.into_iter().collect()
    }

    /// `lead` is the sign and prefix, and `rest` all after the whole digits.
    fn number(self, lead: &str, whole: &str, rest: &str, group: usize) -> Option<String> {
        let usual = if self.pads_with_zeros { '=' } else { '>' };
        let Some(separator) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.pad(lead, &[whole, rest].concat(), usual);
        };
        // Zeros that pad are grouped as digits are.
        let has_zeros = self.filler() == '0' && self.align.unwrap_or(usual) == '=';
        let room = if has_zeros { self.width.saturating_sub(lead.len() + rest.len()) } else { 0 };
        let least =
            Some(room - room.saturating_sub(1) / (group + 1)).filter(|least| *least <= MAX_DECIMALS)?;
        let digits = format!("{whole:0>least$}");
        let mut grouped = String::new();
        for (place, digit) in digits.char_indices() {
            grouped.extend((place > 0 && (digits.len() - place) % group == 0).then_some(separator));
            grouped.push(digit);
        }
        self.pad(lead, &(grouped + rest), usual)
    }

    fn filler(self) -> char {
        self.fill.unwrap_or(if self.pads_with_zeros { '0' } else { ' ' })
    }

    fn pad(self, lead: &str, body: &str, usual: char) -> Option<String> {
        let gap = Some(self.width.saturating_sub(lead.len() + body.chars().count()));
        let gap = gap.filter(|gap| *gap <= MAX_TEXT_BYTES)?;
        let counts = match self.align.unwrap_or(usual) {
            '<' => [0, 0, gap],
            '^' => [gap / 2, 0, gap - gap / 2],
            '=' => [0, gap, 0],
            _ => [gap, 0, 0],
        };
        let [before, between, after] = counts.map(|count| self.filler().to_string().repeat(count));
        Some([&before, lead, &between, body, &after].concat())
    }
}

fn scientific(size: f64, decimals: usize) -> (String, i32) {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, ""));
    (digits.into(), exponent.parse().unwrap_or(0))
}
