//! ELITEA pipelines.

mod findings;
mod runs;
mod wrappers;

use wfc::check::Options;
use wfc::ir::{Catalog, Value};

use crate::support::{in_checkout, read};

fn fixture(name: &str) -> String {
    read(in_checkout("tests/suite/elitea/fixtures").join(name))
}

fn options() -> Options {
    let catalog = Value::from_json(&read(in_checkout("tests/suite/elitea/tools.json"))).unwrap();
    let mut options = Options::default();
    options.context.catalog = Catalog::from_value(&catalog).unwrap();
    options
}
