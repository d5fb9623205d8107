"""The calls of `opgen trace --official`: ATen's ops on PyTorch's OpInfo samples, and their judge, which is the CPU."""

# This puts the samples' helpers on the path.
from .. import trace  # noqa: F401
