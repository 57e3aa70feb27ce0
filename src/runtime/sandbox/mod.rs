//! Runs the code of a workflow with no files, network or environment.
