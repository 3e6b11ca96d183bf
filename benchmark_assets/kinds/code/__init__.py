"""Questions about a git repository, for agents with tools."""
