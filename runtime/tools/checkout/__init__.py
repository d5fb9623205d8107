"""Builds some ops of a checkout against the installed torch_npu."""
