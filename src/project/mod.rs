//! Files on disk: finding them, settings, ignores, baselines and fixes.
