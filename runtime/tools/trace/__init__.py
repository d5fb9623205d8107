"""Makes the calls of `opgen trace`, and reports what each launched and returned."""
