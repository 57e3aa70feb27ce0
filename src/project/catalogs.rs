//! Tool catalogs, of which the first to have a tool decides it.

use std::path::Path;

use indexmap::IndexMap;
use miette::{Result, miette};
use rustc_hash::FxBuildHasher;

use super::side_files;
use crate::ir::{Catalog, Toolkit};

pub fn read(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Catalog> {
    let read = |path: &Path| {
        Catalog::from_value(&side_files::read(path)?)
            .map_err(|why| miette!("`{}` is not a tool catalog: {why}", path.display()))
    };
    let catalogs: Vec<_> = paths.into_iter().map(|path| read(path.as_ref())).collect::<Result<_>>()?;
    Ok(merged(&catalogs))
}

pub fn merged<'a>(catalogs: impl IntoIterator<Item = &'a Catalog>) -> Catalog {
    let catalogs: Vec<_> = catalogs.into_iter().filter(|catalog| !catalog.toolkits.is_empty()).collect();
    if let [only] = catalogs[..] {
        return only.clone();
    }
    let mut by_name = IndexMap::<&str, IndexMap<&str, _, FxBuildHasher>, FxBuildHasher>::default();
    for toolkit in catalogs.into_iter().flat_map(|catalog| &catalog.toolkits) {
        let tools = by_name.entry(&toolkit.name).or_default();
        for tool in &toolkit.tools {
            tools.entry(&tool.name).or_insert(tool);
        }
    }
    let toolkits = by_name
        .into_iter()
        .map(|(name, tools)| Toolkit { name: name.into(), tools: tools.into_values().cloned().collect() });
    Catalog { toolkits: toolkits.collect() }
}
