//! Jinja2's filters, and the arguments that they take by name.

/// In order, for a binary search.
#[rustfmt::skip]
pub const FILTERS: &[&str] = &[
    "abs", "attr", "batch", "capitalize", "center", "count", "d", "default", "dictsort", "e", "escape",
    "filesizeformat", "first", "float", "forceescape", "format", "groupby", "indent", "int", "items", "join",
    "last", "length", "list", "lower", "map", "max", "min", "pprint", "random", "reject", "rejectattr",
    "replace", "reverse", "round", "safe", "select", "selectattr", "slice", "sort", "string", "striptags",
    "sum", "title", "tojson", "trim", "truncate", "unique", "upper", "urlencode", "urlize", "wordcount",
    "wordwrap", "xmlattr",
];

/// Gives `None` for a filter that takes any keyword, or is not Jinja2's.
pub fn keywords_of(filter: &str) -> Option<&'static [&'static str]> {
    Some(match filter {
        "attr" => &["name"],
        "batch" => &["linecount", "fill_with"],
        "center" => &["width"],
        "d" | "default" => &["default_value", "boolean"],
        "dictsort" => &["case_sensitive", "by", "reverse"],
        "filesizeformat" => &["binary"],
        "float" => &["default"],
        "groupby" => &["attribute", "default", "case_sensitive"],
        "indent" => &["width", "first", "blank"],
        "int" => &["default", "base"],
        "join" => &["d", "attribute"],
        "max" | "min" | "unique" => &["case_sensitive", "attribute"],
        "replace" => &["old", "new", "count"],
        "round" => &["precision", "method"],
        "slice" => &["slices", "fill_with"],
        "sort" => &["reverse", "case_sensitive", "attribute"],
        "sum" => &["attribute", "start"],
        "tojson" => &["indent"],
        "trim" => &["chars"],
        "truncate" => &["length", "killwords", "end", "leeway"],
        "urlize" => &["trim_url_limit", "nofollow", "target", "rel", "extra_schemes"],
        "wordwrap" => &["width", "break_long_words", "wrapstring", "break_on_hyphens"],
        "xmlattr" => &["autospace"],
        "format" | "map" | "reject" | "rejectattr" | "select" | "selectattr" => return None,
        _ => FILTERS.binary_search(&filter).map(|_| &[]).ok()?,
    })
}
