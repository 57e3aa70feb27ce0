//! Small pieces of wording that many findings share.

/// Beyond this many candidates, a file with a fault in every node would take quadratic time.
const MOST_CANDIDATES: usize = 500;

/// The candidate that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
    let wanted = fold(name);
    let allowed = (wanted.chars().count() / 3).min(3);
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| *candidate != name && candidate.len().max(name.len()) < 200)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= 6)
        .map(|candidate| (strsim::osa_distance(&wanted, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "1 step", "2 steps".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// "`a`, `b` or `c`", with a long list cut short.
pub fn names<T: AsRef<str>>(names: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let mut quoted: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    let last = match names.count() {
        0 => quoted.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if quoted.is_empty() { last } else { format!("{} {conjunction} {last}", quoted.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_a_close_name() {
        assert_eq!(closest("publsh", ["review", "publish"]), Some("publish"));
        assert_eq!(closest("filePath", ["file_path"]), Some("file_path"));
        assert_eq!(closest("a", ["b"]), None);
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(names(["a"], "or"), "`a`");
        assert_eq!(names(["a", "b", "c"], "and"), "`a`, `b` and `c`");
    }
}
