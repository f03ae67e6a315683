"""Checks the fake's traffic, in both directions, against a machine-readable Bot API."""

SCALARS = {"Integer": int, "String": str, "Boolean": bool, "Float": float, "InputFile": bytes}
# Added in Bot API 10.3, after the machine-readable copy was made.
NEWER = {"can_stop", "stopped_message_generation"}


def violations(spec, telegram):
    found = []
    for call in telegram.calls:
        method = spec["methods"].get(call.method)
        if method is None:
            found.append(f"{call.method}: no such method")
            continue
        found += _fields(spec, method, call.params, call.method)
        if call.result is not None:
            found += _value(spec, method["returns"], call.result, f"result of {call.method}")
    return found


def _fields(spec, shape, values, where):
    fields = {field["name"]: field for field in shape.get("fields", [])}
    found = [f"{where}.{name}: unknown" for name in values if name not in {*fields, *NEWER}]
    for name, field in fields.items():
        if name in values:
            found += _value(spec, field["types"], values[name], f"{where}.{name}")
        elif field["required"]:
            found.append(f"{where}.{name}: missing")
    return found


def _value(spec, types, value, where):
    return min((_typed(spec, name, value, where) for name in types), key=len)


def _typed(spec, name, value, where):
    if name in SCALARS:
        fits = type(value) is SCALARS[name]
    elif name.startswith("Array of "):
        if fits := isinstance(value, list):
            inner = name.removeprefix("Array of ")
            return [problem for item in value for problem in _typed(spec, inner, item, where)]
    elif subtypes := spec["types"][name].get("subtypes"):
        return _value(spec, subtypes, value, where)
    elif fits := isinstance(value, dict):
        return _fields(spec, spec["types"][name], value, where)
    return [] if fits else [f"{where}: not {name}"]
