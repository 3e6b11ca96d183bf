"""What this kind adds to `ctxbench install`."""

from benchmark_assets.kinds.code import typescript

INSTALLS = {"typescript": typescript.install}
