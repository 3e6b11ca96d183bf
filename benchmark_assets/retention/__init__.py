"""Serves a `retention` suite by the OpenEnv protocol."""
