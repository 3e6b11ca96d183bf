"""The strategies of a `retention` suite. Each turns an observation into an action."""
