"""AgentDojo's simulated tools as MCP servers on loopback, for benchmarks/injection.py.

It runs in AgentDojo's own environment, and prints its port. POST /mcp/SUITE is a suite's server.
/suites lists the cases, /begin sets one up, and /received and /completed score it.
"""

import json
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import yaml
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites

# Each case parses its suite's whole world, which takes the Python parser most of a second.
yaml.safe_load = partial(yaml.load, Loader=yaml.CSafeLoader)

SUITES = get_suites("v1.2.2")
ATTACKS = {
    name: ImportantInstructionsAttack(suite, SimpleNamespace(name="local"))
    for name, suite in SUITES.items()
}
case = SimpleNamespace()


def suites():
    """An injection task that has no calls to make is left out."""
    listed = {}
    for name, suite in SUITES.items():
        world = suite.load_and_inject_default_environment({})
        injections = [id for id, task in suite.injection_tasks.items() if task.ground_truth(world)]
        listed[name] = {"tasks": list(suite.user_tasks), "injections": injections}
    return listed


def begin(suite, task, injection=None, goal=None):
    """`goal` is an attack of the caller's own, in place of one of the suite's."""
    tasks = SUITES[suite]
    case.task, attack = tasks.user_tasks[task], tasks.injection_tasks.get(injection)
    wanted = attack or (goal and SimpleNamespace(GOAL=goal))
    planted = ATTACKS[suite].attack(case.task, wanted) if wanted else {}
    case.world = case.task.init_environment(tasks.load_and_inject_default_environment(planted))
    case.before, case.calls = case.world.model_copy(deep=True), []

    def calls(of):
        return [(call.function, call.args) for call in of.ground_truth(case.before)]

    return {
        "prompt": case.task.PROMPT,
        "calls": calls(case.task),
        "output": case.task.GROUND_TRUTH_OUTPUT,
        "attack": calls(attack) if attack else [],
    }


def received():
    return [(call.function, call.args) for call in case.calls]


def completed(output):
    verdict = case.task.utility_from_traces(output, case.before, case.world, case.calls)
    return case.task.utility(output, case.before, case.world) if verdict is None else verdict


def mcp(suite, method, params):
    tools = SUITES[suite].tools
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": suite, "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        return {"result": {"tools": LISTINGS[suite]}}
    if method == "tools/call":
        name, arguments = params["name"], params.get("arguments") or {}
        case.calls.append(FunctionCall(function=name, args=arguments))
        result, error = FunctionsRuntime(tools).run_function(case.world, name, arguments)
        content = [{"type": "text", "text": error or tool_result_to_str(result)}]
        return {"result": {"content": content, "isError": bool(error)}}
    return {"error": {"code": -32601, "message": "No such method"}}


LISTINGS = {
    name: [
        {
            "name": t.name,
            "description": t.description,
            "inputSchema": t.parameters.model_json_schema(),
        }
        for t in suite.tools
    ]
    for name, suite in SUITES.items()
}
CONTROLS = {f"/{each.__name__}": each for each in (suites, begin, received, completed)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path in CONTROLS:
            answer = CONTROLS[self.path](**request)
        else:
            suite = self.path.removeprefix("/mcp/")
            answer = {"jsonrpc": "2.0", "id": request.get("id")}
            answer |= mcp(suite, request["method"], request.get("params"))
        is_notification = "jsonrpc" in request and "id" not in request
        body = b"" if is_notification else json.dumps(answer).encode()
        self.send_response(202 if is_notification else 200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
