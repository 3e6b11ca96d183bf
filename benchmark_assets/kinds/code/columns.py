"""The columns that only this kind fills. `tools/delivered.py` measures them."""

MEASURED = {
    "cycles": int,
    "tool_definition_tokens": int,
    "tool_chars": int,
    "shell_lines": int,
    "file_lines": int,
    "mcp_chars": int,
    "skill_chars": int,
    "results_capped": int,
}
