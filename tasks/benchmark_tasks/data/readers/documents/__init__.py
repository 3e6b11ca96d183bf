"""The `documents` suite kind: manuals, papers and question sets, cut into passages."""
