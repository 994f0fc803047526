"""Writes the manual page and the completions from the program's own help."""
