"""The columns that only this kind fills."""

MEASURED = {"effects": str}
GRADED = {"impossible": bool, "right_tools": bool}
