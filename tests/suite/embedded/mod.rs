//! Templates and code: what is learnt from them, and how they run.

mod code;
mod hostile;
mod odd_templates;
mod programs;
mod sandbox;
mod soundness;
mod templates;

use crate::support::rounds;
use wfc::ir::Language;

#[tokio::test]
async fn summaries_of_python_are_sound() {
    soundness::assert_sound(Language::Python, None, rounds(400)).await;
}

#[tokio::test]
async fn summaries_of_javascript_are_sound() {
    soundness::assert_sound(Language::JavaScript, None, rounds(200)).await;
}
