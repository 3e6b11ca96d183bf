"""`agentic`: a model calls a search tool and a SQL tool."""
