//! The report of `wfc cost`.
