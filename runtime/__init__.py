"""The files that opgen uses as they are. docs/architecture.md has a map of them."""
