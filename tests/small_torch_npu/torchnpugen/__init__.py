"""Shadows the installed package of this name."""
