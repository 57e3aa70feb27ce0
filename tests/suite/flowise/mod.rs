//! The Flowise front end.

mod agentflow;
mod editor;
mod files;
mod flow;
mod references;
mod runs;
mod sequential;
mod verdict;
