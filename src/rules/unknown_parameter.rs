//! `unknown-parameter`

use super::Subject;
use crate::diagnostic::Finding;

pub(super) fn check(_subject: &Subject, _findings: &mut Vec<Finding>) {}
