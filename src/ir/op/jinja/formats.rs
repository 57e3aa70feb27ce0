//! How long a formatted text may get. minijinja would allocate whatever a format asks for.

use super::arguments::Arguments;
use crate::ir::value::{Extent, text_fits};

/// minijinja panics a little above this.
const MAX_DECIMALS: u64 = 60_000;

/// At least the sum of the widths and precisions of a format, in either style.
pub fn widths(format: &str) -> u64 {
    sum_of_numbers(printf_specs(format).chain(field_specs(format)))
}

/// For `format % arguments`.
pub(super) fn printf_fits(format: &str, arguments: Arguments) -> Result<(), String> {
    fits(printf_specs(format).collect(), arguments)
}

/// For `format.format(arguments)`.
pub(super) fn fields_fit(format: &str, arguments: Arguments) -> Result<(), String> {
    fits(field_specs(format).collect(), arguments)
}

fn fits(specs: Vec<&str>, arguments: Arguments) -> Result<(), String> {
    let mut all = arguments.positional.iter().chain(arguments.named().map(|(_, value)| value));
    let precisions = specs.iter().filter_map(|spec| Some(spec.rsplit_once('.')?.1));
    if sum_of_numbers(precisions) > MAX_DECIMALS && all.clone().any(|value| value.as_str().is_none()) {
        return Err(format!("a format asks for more than {MAX_DECIMALS} decimals"));
    }
    text_fits(sum_of_numbers(specs.iter().copied()).try_into().unwrap_or(usize::MAX))?;
    // One argument may fill every place.
    all.try_for_each(|value| Extent::of(value).times(specs.len()).fits())
}

/// The `-8.2` of each `%(name)-8.2f`.
fn printf_specs(format: &str) -> impl Iterator<Item = &str> {
    let mut rest = format;
    std::iter::from_fn(move || {
        rest = rest.split_once('%')?.1;
        if rest.starts_with('(') {
            rest = rest.split_once(')')?.1;
        }
        let spec;
        (spec, rest) = rest.split_at(rest.find(|next| !"0123456789#-+ .".contains(next))?);
        rest = rest.strip_prefix('%').unwrap_or(rest);
        Some(spec)
    })
}

/// The `>8.2f` of each `{name:>8.2f}`.
fn field_specs(format: &str) -> impl Iterator<Item = &str> {
    let mut rest = format;
    std::iter::from_fn(move || {
        rest = rest.split_once('{')?.1;
        while let Some(after_escape) = rest.strip_prefix('{') {
            rest = after_escape.split_once('{')?.1;
        }
        let field;
        (field, rest) = rest.split_once('}')?;
        Some(field.split_once(':').map_or("", |(_, spec)| spec))
    })
}

fn sum_of_numbers<'a>(specs: impl Iterator<Item = &'a str>) -> u64 {
    let runs = specs.flat_map(|spec| spec.split(|next: char| !next.is_ascii_digit()));
    runs.filter_map(|digits| digits.parse().ok()).fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_numbers_in_a_place_are_widths() {
        assert_eq!(super::widths("%(a1)-8.2f of 900%% 70 {0:>20} {{'id': 4000}}"), 30);
    }
}
