"""OpenClaw, the npm package, through its own agent runtime."""

# The most that it adds to a request: its own system prompt, and its memory tools where they are granted.
ADDED_BYTES = 14_000
