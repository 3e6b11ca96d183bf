"""What an agent works with in a repository: a sandboxed shell, structural tools, and any MCP server."""
