"""Readers for the files that users bring. Each names the place and the cure when it refuses one."""
