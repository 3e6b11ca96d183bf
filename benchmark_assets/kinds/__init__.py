"""The suite kinds that bring their own play, tools, columns and section of the report."""
