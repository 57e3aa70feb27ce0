//! Small pieces of wording that many findings share.

/// Beyond this many candidates, a file with a fault in every node would take quadratic time.
const MOST_CANDIDATES: usize = 500;

/// The candidate that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted: Letters = folded(name).collect();
    let allowed = (wanted.len() / 3).min(3);
    // Each edit brings in at most one letter, which rules out most candidates at a glance.
    let own = letter_set(&wanted);
    let distance = |candidate: &str| {
        let letters: Letters = folded(candidate).collect();
        let others = letter_set(&letters);
        let least = (own & !others).count_ones().max((others & !own).count_ones()) as usize;
        (least.max(letters.len().abs_diff(wanted.len())) <= allowed)
            .then(|| strsim::osa_distance(&String::from_iter(&wanted), &String::from_iter(letters)))
    };
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| *candidate != name && candidate.len().max(name.len()) < 200)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= 6)
        .filter_map(|candidate| Some((distance(candidate).filter(|&found| found <= allowed)?, candidate)))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

type Letters = smallvec::SmallVec<[char; 32]>;

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|each| !matches!(each, '_' | '-' | ' ')).flat_map(char::to_lowercase)
}

fn letter_set(letters: &[char]) -> u64 {
    letters.iter().fold(0, |set, letter| set | 1 << (u32::from(*letter) % u64::BITS))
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
