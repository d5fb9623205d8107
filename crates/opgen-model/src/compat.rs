//! Which changes to an op break its callers.
