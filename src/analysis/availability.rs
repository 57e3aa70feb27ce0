//! Which reads can come before their value is written.
