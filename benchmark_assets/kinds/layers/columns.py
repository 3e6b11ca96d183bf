"""The columns that only this kind fills."""

MEASURED = {"effects": str}
GRADED = {"impossible": bool, "right_tools": bool}
DESCRIPTIONS = {
    "effects": "What the tools did in a layers suite, as JSON.",
    "impossible": "The strategy lacks the text, tools or memory that the task needs.",
    "right_tools": "It called the tools that the task calls for and no others, `remember` aside.",
}
