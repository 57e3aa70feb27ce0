//! elitea
