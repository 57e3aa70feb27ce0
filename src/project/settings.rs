//! `wfc.toml`

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use miette::{Result, WrapErr, miette};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::baseline::Baseline;
use super::stamps::Stamps;
use super::{catalogs, files};
use crate::diagnostic::{Rule, Severity, words};
use crate::ir::Catalog;
use crate::runtime;

pub const FILE_NAME: &str = "wfc.toml";

/// A settings file, with the files that it names read.
#[derive(Debug, Default)]
pub struct Settings {
    /// Its canonical path; `None` where there is no such file.
    pub path: Option<PathBuf>,
    pub table: Table,
    pub catalog: Catalog,
    /// One for each of `table.overrides`.
    pub override_catalogs: Vec<Catalog>,
    /// The `[[ignore]]` tables, by their file's path in a canonical folder.
    pub ignores: FxHashMap<PathBuf, Vec<Ignore>>,
    /// `None` too if the file that the settings name is not written yet.
    pub baseline: Option<Baseline>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    pub tools: Texts,
    pub step_limit: Option<u64>,
    pub max_model_calls: Option<u64>,
    pub fail_on: Option<Severity>,
    pub exclude: Globs,
    pub baseline: Option<PathBuf>,
    pub rules: Levels,
    pub overrides: Vec<Override>,
    ignore: Vec<Ignore>,
    pub run: runtime::settings::Settings,
}

/// Other settings for some of the files.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Override {
    pub paths: Globs,
    #[serde(default)]
    pub tools: Texts,
    pub step_limit: Option<u64>,
    pub max_model_calls: Option<u64>,
    #[serde(default)]
    pub rules: Levels,
}

/// Silences rules in one file, or in one node of it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    file: PathBuf,
    pub node: Option<String>,
    pub rules: Vec<RuleName>,
    #[serde(rename = "reason")]
    _reason: Option<String>,
}

pub type Levels = FxHashMap<RuleName, Level>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleName(pub Rule);

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

/// Patterns as in `.gitignore`: one with no `/` matches at any depth, and a folder matches all in it.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Texts")]
pub struct Globs(GlobSet);

impl Settings {
    pub(super) fn read(path: &Path, stamps: &mut Stamps) -> Result<Self> {
        let source = files::read_source(path)?;
        let table: Table = toml::from_str(source.text()).map_err(|why| {
            let place = source.position(why.span().map_or(0, |span| span.start as u32));
            let why = ["expected u64", "expected u32"]
                .iter()
                .fold(why.message().trim_end().to_owned(), |why, rust| {
                    why.replace(rust, "expected a whole number")
                });
            miette!("{}:{}:{}: {why}", source.name(), place.line, place.column)
        })?;
        Self::with_named_files(files::in_canonical_folder(path), table, stamps)
            .wrap_err_with(|| format!("in `{}`", source.name()))
    }

    fn with_named_files(path: PathBuf, mut table: Table, stamps: &mut Stamps) -> Result<Self> {
        let root = files::folder_of(&path);
        table.run.folder = Some(root.into());
        let baseline = table.baseline.as_ref().map(|name| root.join(name)).filter(|path| stamps.note(path));
        let mut read = |tools: &Texts| {
            let paths = tools.all().iter().map(|name| root.join(name));
            catalogs::read(paths.inspect(|path| _ = stamps.note(path)))
        };
        let mut ignores = FxHashMap::<_, Vec<_>>::default();
        for ignore in std::mem::take(&mut table.ignore) {
            ignores.entry(files::in_canonical_folder(&root.join(&ignore.file))).or_default().push(ignore);
        }
        Ok(Self {
            ignores,
            catalog: read(&table.tools)?,
            override_catalogs: table.overrides.iter().map(|each| read(&each.tools)).collect::<Result<_>>()?,
            baseline: baseline.as_deref().map(Baseline::read).transpose()?,
            path: Some(path),
            table,
        })
    }

    /// The folder from which its paths count.
    pub fn root(&self) -> &Path {
        self.path.as_deref().map_or(Path::new("."), files::folder_of)
    }
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// The rule that `name` is most likely a slip for.
pub fn closest_rule(name: &str) -> Option<&'static str> {
    words::closest(name, Rule::ALL.iter().map(|rule| rule.name()))
}

pub fn rule_named(name: &str) -> Result<Rule, String> {
    Rule::from_name(name.trim()).ok_or_else(|| match closest_rule(name) {
        Some(close) => format!("there is no rule `{name}`; did you mean `{close}`?"),
        None => format!("there is no rule `{name}`; `wfc explain` lists the rules"),
    })
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        rule_named(&name).map(Self)
    }
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

impl Globs {
    pub fn matches(&self, relative: &Path) -> bool {
        !self.0.is_empty() && relative.ancestors().any(|path| self.0.is_match(path))
    }
}

impl TryFrom<Texts> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Texts) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.all().iter().map(|pattern| pattern.trim_end_matches('/')) {
            let whole = match pattern.contains('/') {
                true => pattern.trim_start_matches("./").trim_start_matches('/').into(),
                false => format!("**/{pattern}"),
            };
            set.add(GlobBuilder::new(&whole).literal_separator(true).build()?);
        }
        set.build().map(Self)
    }
}
