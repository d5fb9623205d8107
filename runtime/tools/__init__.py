"""What opgen runs in the user's Python. `__main__.py`, in the folder above, starts each of them."""
