//! Jinja, lowered to expressions.
