//! Templates and code: what is learnt from them, and how they run.

mod sandbox;
