"""An MCP server on stdio that starts at once, and behaves as FOLDER/server.json says.

    python mcp_server.py FOLDER

The file is read for each request: {"tools": [...], "result": TEXT, "fault": NAME}. Each start and
each call is appended to FOLDER/log.jsonl.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path


def serve(folder):
    def log(**event):
        with (folder / "log.jsonl").open("a") as file:
            print(json.dumps(event), file=file)

    log(pid=os.getpid(), env=dict(os.environ))
    fault = ""
    for line in sys.stdin:
        request, told = json.loads(line), json.loads((folder / "server.json").read_text())
        method, fault = request.get("method"), told.get("fault")
        if method == "tools/call":
            log(call=request["params"]["name"], arguments=request["params"].get("arguments"))
        if fault == f"dies at {method}":
            sys.exit(told.get("last_words", 1))
        if fault == "noisy":
            print("starting up\n" * 50, flush=True)
            print("a warning\n" * 20_000, file=sys.stderr)
        if "id" not in request or fault == f"hangs at {method}":
            continue
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "fake", "version": "1"},
            },
            "tools/list": {"tools": told["tools"]},
            "tools/call": {
                "content": [{"type": "text", "text": told["result"]}],
                "isError": fault == "refuses",
            },
        }.get(method)
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
    if fault == "stays":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(60)


def tool(name, description, /, **properties):
    schema = {"type": "object", "properties": {k: {"type": v} for k, v in properties.items()}}
    hints = {"readOnlyHint": True}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


class FakeServer:
    """Adds itself to a home's mcp.json."""

    def __init__(self, home, folder, name, tools, **entry):
        self._folder = folder
        self._told = {"tools": tools, "result": "Done."}
        folder.mkdir()
        self.set()
        file = home / "mcp.json"
        servers = json.loads(file.read_text())["mcpServers"] if file.exists() else {}
        servers[name] = {"command": sys.executable, "args": ["-IS", __file__, str(folder)], **entry}
        file.write_text(json.dumps({"mcpServers": servers}))

    def set(self, **told):
        self._told |= told
        (self._folder / "server.json").write_text(json.dumps(self._told))

    @property
    def calls(self):
        return [(event["call"], event["arguments"]) for event in self._log() if "call" in event]

    @property
    def starts(self):
        return [event for event in self._log() if "pid" in event]

    def _log(self):
        file = self._folder / "log.jsonl"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
