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
DESCRIPTIONS = {
    "cycles": "The model's replies, in a code suite.",
    "tool_definition_tokens": "The tools' definitions as JSON, by cl100k_base. Every cycle pays them.",
    "tool_chars": "Characters of all tool results in the last request that was answered, after the cap.",
    "shell_lines": "Lines of those results from `shell`, notes and errors included.",
    "file_lines": "Lines of those results from `read_file`, notes and errors included.",
    "mcp_chars": "Characters of those results from MCP tools.",
    "skill_chars": "Characters of those results from `load_skill`.",
    "results_capped": "Tool results that were cut.",
}
