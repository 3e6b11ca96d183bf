"""The names of our own tools, and the cap on every tool's result."""

SHELL, READ_FILE, LOAD_SKILL = OWN_TOOLS = ("shell", "read_file", "load_skill")

MOST_CHARS = 50_000
# Enough bytes to pass the cap, however wide their characters.
MOST_BYTES = 4 * (MOST_CHARS + 1)
MARKER = f"\n[Cut at {MOST_CHARS:,} characters. Ask for less.]"


def capped(text: str) -> str:
    """Databases and providers refuse a NUL and half a surrogate pair, so both are replaced."""
    text = text[: MOST_CHARS + 1].replace("\0", "\ufffd").encode(errors="replace").decode()
    return text if len(text) <= MOST_CHARS else text[: MOST_CHARS - len(MARKER)] + MARKER
