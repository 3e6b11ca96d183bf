"""The files and variables that OpenClaw is started with."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark_assets.harnesses.openclaw.install import folder
from benchmark_assets.harnesses.programs import clean_environment
from benchmark_assets.harnesses.protocol import HarnessConfig
from benchmark_tasks.data.files import write_text

# Both are past anything that the proxy takes, so that only the gateway says what fits. OpenClaw would cut
# MEMORY.md to head and tail, and would send a prompt past its window with a reply limit of one token.
MEMORY_CHARS = 100_000_000
WINDOW = 100_000_000

# A call may wait for a slow model or a rate limit, and ctxbench has its own timeouts for those.
PATIENCE = 86_400

MEMORY_TOOLS = frozenset({"memory_search", "memory_get"})
# These come with the profile, or with `write`.
UNASKED = frozenset({"session_status", "gateway", "apply_patch"})

# Tools from a plug-in keep their names, where those from an MCP server get a prefix.
PLUGIN = """\
import { readFileSync } from "node:fs";

const offered = () => JSON.parse(readFileSync(process.env.CTXBENCH_TOOLS, "utf8"));

const runner = (name) => async (id, args) => {
  const response = await fetch(`${process.env.CTXBENCH_DOOR}/tools`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.CTXBENCH_DOOR_TOKEN}` },
    body: JSON.stringify({ id, name, arguments: args }),
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return { content: [{ type: "text", text: body.result }], details: {} };
};

export default {
  id: "ctxbench",
  register(api) {
    const tools = () => offered().map((tool) => ({ ...tool, label: tool.name, execute: runner(tool.name) }));
    api.registerTool(tools, { names: JSON.parse(process.env.CTXBENCH_TOOL_NAMES) });
  },
};
"""


@dataclass(frozen=True)
class Settings:
    """OpenClaw's configuration. `tools` are the strategy's that a turn may offer, and `granted` its own."""

    config: HarnessConfig
    root: Path
    proxy: str
    token: str
    tools: frozenset[str] = frozenset()
    granted: frozenset[str] = frozenset()

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    @property
    def offered(self) -> Path:
        return self.root / "tools.json"

    @property
    def searches(self) -> bool:
        return bool(self.granted & MEMORY_TOOLS)

    def _models(self) -> dict[str, Any]:
        model = {
            "id": self.config.model,
            "name": self.config.model,
            "contextWindow": WINDOW,
            "maxTokens": self.config.max_output,
            "compat": {"supportsUsageInStreaming": True},
        }
        provider = {
            "api": "openai-completions",
            "baseUrl": self.proxy,
            "apiKey": "${CTXBENCH_DOOR_TOKEN}",
            "timeoutSeconds": PATIENCE,
            "models": [model],
        }
        return {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"ctxbench": provider}}

    def _agent(self) -> dict[str, Any]:
        sampling = {"temperature": self.config.temperature, "maxTokens": self.config.max_output}
        return {
            "workspace": str(self.workspace),
            "model": {"primary": f"ctxbench/{self.config.model}", "fallbacks": []},
            "params": {name: value for name, value in sampling.items() if value is not None},
            "bootstrapMaxChars": MEMORY_CHARS,
            "bootstrapTotalMaxChars": MEMORY_CHARS,
            "timeoutSeconds": PATIENCE,
            "userTimezone": "UTC",
            "skipBootstrap": True,
            "skills": [],
            # Each of these would call the model of its own accord.
            "utilityModel": "",
            "heartbeat": {"every": "0m"},
            "compaction": {"enabled": False, "memoryFlush": {"enabled": False}},
        }

    def _tools(self) -> dict[str, Any]:
        allowed = self.tools | self.granted
        return {
            "profile": "minimal",
            "alsoAllow": sorted(allowed),
            "deny": sorted(UNASKED - allowed) if allowed else ["*"],
            "toolSearch": False,  # or the allowed tools hide behind one that searches for them
            "loopDetection": {"enabled": False},
            "fs": {"workspaceOnly": True},
            "web": {name: {"enabled": f"web_{name}" in self.granted} for name in ("search", "fetch")},
        }

    def _plugins(self) -> dict[str, Any]:
        return {
            "allow": ["memory-core", *["ctxbench"] * bool(self.tools)],
            "load": {"paths": [str(self.root / "plugin")] * bool(self.tools)},
            "entries": {"memory-core": {"config": {"dreaming": {"enabled": False}}}},
        }

    def configuration(self, port: int) -> dict[str, Any]:
        off = {"enabled": False}
        search = {"provider": "none", "sources": ["memory"], "rememberAcrossConversations": False}
        return {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": port,
                "auth": {"mode": "token", "token": "${OPENCLAW_GATEWAY_TOKEN}"},
                "controlUi": off,
                "reload": {"mode": "off"},
            },
            "models": self._models(),
            "agents": {"defaults": self._agent()},
            "tools": self._tools(),
            "plugins": self._plugins(),
            "memory": {"search": {"enabled": self.searches, **search}},
            "logging": {"file": str(self.root / "openclaw.log")},
            "update": {"checkOnStart": False, "auto": off},
            "discovery": {"mdns": {"mode": "off"}},
            **dict.fromkeys(("telemetry", "cron", "browser"), off),
        }

    def write(self, port: int) -> None:
        manifest = {
            "id": "ctxbench",
            "activation": {"onStartup": True},
            "contracts": {"tools": sorted(self.tools)},
            "configSchema": {"type": "object"},
        }
        files = {
            "state/openclaw.json": self.configuration(port),
            "state/agents/main/agent/settings.json": {"retry": {"provider": {"maxRetries": 0}}},
            "plugin/openclaw.plugin.json": manifest,
            "plugin/package.json": {"type": "module", "openclaw": {"extensions": ["./index.js"]}},
        }
        for name, content in files.items():
            write_text(self.root / name, json.dumps(content))
        write_text(self.root / "plugin" / "index.js", PLUGIN)
        for path in (self.root / "plugin", *(self.root / "plugin").iterdir()):
            path.chmod(0o700)  # it refuses a plug-in that others could write to

    def environment(self, key: str) -> dict[str, str]:
        return {
            **clean_environment(self.root / "home"),
            "OPENCLAW_STATE_DIR": str(self.root / "state"),
            "OPENCLAW_CONFIG_PATH": str(self.root / "state" / "openclaw.json"),
            "OPENCLAW_GATEWAY_TOKEN": key,
            "OPENCLAW_DISABLE_BONJOUR": "1",
            "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
            "OPENCLAW_NO_RESPAWN": "1",
            "OPENCLAW_SKIP_CHANNELS": "1",
            "NODE_COMPILE_CACHE": str(folder() / "compiled"),
            "NO_COLOR": "1",
            "CTXBENCH_DOOR": self.proxy,
            "CTXBENCH_DOOR_TOKEN": self.token,
            "CTXBENCH_TOOLS": str(self.offered),
            "CTXBENCH_TOOL_NAMES": json.dumps(sorted(self.tools)),
        }
