//! Small random edits, of the kinds that typing makes.

const PIECES: [&str; 36] = [
    " ", "  ", "\t", "\n", "\r\n", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", "[", "]", "{", "}", ",",
    "&a ", "*a", "!", "|", ">", "?", "%", "@", "`", "---\n", "<<: ", "{{", "0", ".", "名", "\u{1}", "\u{a0}",
];

pub fn edit(text: &mut String, random: &mut fastrand::Rng) {
    let at = text.floor_char_boundary(random.usize(..=text.len()));
    let next = text.ceil_char_boundary(at + 1);
    let line = text[..at].rfind('\n').map_or(0, |last| last + 1)
        ..text[at..].find('\n').map_or(text.len(), |ahead| at + ahead + 1);
    let piece = PIECES[random.usize(..PIECES.len())];
    match random.u8(..10) {
        0..4 => text.insert_str(at, piece),
        4 => text.replace_range(at..next, piece),
        5 => text.replace_range(at..next, ""),
        6 => text.replace_range(line, ""),
        7 => text.insert_str(line.start, &String::from(&text[line])),
        8 => text.insert_str(line.start + text[line].find(": ").map_or(0, |colon| colon + 2), piece),
        _ => text.truncate(at),
    }
}
