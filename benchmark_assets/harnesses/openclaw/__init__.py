"""OpenClaw, the npm package, through its own agent runtime."""
