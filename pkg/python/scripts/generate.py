"""Writes types.py and api.py from the API's description: generate.py OPENAPI_JSON FOLDER

The types come from datamodel-code-generator. This script gives it one more schema for each operation, with the
operation's query or body, and writes a method for each operation that names those types.
"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

HEADER = "# Code generated from contracts/openapi.json by make generate. DO NOT EDIT."
JSON, BYTES = "application/json", "application/octet-stream"
CONFIG = Path(__file__).parent.parent / "pyproject.toml"

API = '''{header}
"""One method for each operation of the API, except the event stream. Each method makes one attempt."""

from __future__ import annotations

from typing import cast

from typing_extensions import Unpack

from . import types
from ._call import AsyncOperations, Call, Operations


class Api(Operations):
    """The operations of the API, as blocking methods."""
{blocking}

class AsyncApi(AsyncOperations):
    """The operations of the API, as coroutines."""
{awaiting}
'''


def fields_of(operation: dict[str, Any]) -> dict[str, Any] | None:
    """Returns the schema of an operation's JSON body or query, or None if it has neither."""
    body: dict[str, Any] | None = operation.get("requestBody", {}).get("content", {}).get(JSON, {}).get("schema")
    query = [p for p in operation.get("parameters", []) if p["in"] == "query"]
    if body and query:
        sys.exit(f"{operation['operationId']} has both a body and a query, which Call cannot send")
    if query:
        required = [p["name"] for p in query if p.get("required")]
        return {"type": "object", "properties": {p["name"]: p["schema"] for p in query}, "required": required}
    return body


def method(verb: str, path: str, operation: dict[str, Any], fields: str | None, *, awaiting: bool) -> str:
    names = re.findall(r"{(\w+)}", path)
    parameters = ["self", *(f"{name}: str" for name in names)]
    arguments = [repr(verb.upper()), repr(re.sub(r"{\w+}", "{}", path)), f"[{', '.join(names)}]"]
    if BYTES in operation.get("requestBody", {}).get("content", {}):
        parameters.append("data: bytes")
        arguments.append("data=data")
    if fields:
        parameters.append(f"**fields: Unpack[types.{fields}]")
        arguments.append("body=fields" if "requestBody" in operation else "query=fields")
    answer = operation["responses"]["200"].get("content", {})
    if JSON in answer:
        result = "types." + answer[JSON]["schema"]["$ref"].rpartition("/")[2]
    else:
        result = "bytes"
        arguments.append("raw=True")
    description = textwrap.fill(operation["description"].partition("\n")[0], 115, subsequent_indent=" " * 8)
    return f'''
    {"async " * awaiting}def {operation["operationId"]}({", ".join(parameters)}) -> {result}:
        """{description}"""
        return cast("{result}", {"await " * awaiting}self._send(Call({", ".join(arguments)})))
'''


def reachable(schemas: dict[str, Any], roots: Any) -> dict[str, Any]:
    """Returns the schemas that roots refers to, directly or through other schemas."""
    found: dict[str, Any] = {}
    waiting = [roots]
    while waiting:
        for name in set(re.findall(r"#/components/schemas/(\w+)", json.dumps(waiting.pop()))) - set(found):
            found[name] = schemas[name]
            waiting.append(schemas[name])
    return found


def main(description: Path, folder: Path) -> None:
    api = json.loads(description.read_text(encoding="utf-8"))
    schemas = reachable(api["components"]["schemas"], api["paths"])
    operations = [(verb, path, operation) for path, verbs in api["paths"].items() for verb, operation in verbs.items()]
    blocking = awaiting = ""
    for verb, path, operation in sorted(operations, key=lambda each: each[2]["operationId"]):
        if operation["operationId"] == "events":
            continue
        name, fields = None, fields_of(operation)
        if fields:
            name = operation["operationId"].title().replace("_", "") + "Fields"
            schemas[name] = fields
        blocking += method(verb, path, operation, name, awaiting=False)
        awaiting += method(verb, path, operation, name, awaiting=True)
    (folder / "api.py").write_text(API.format(header=HEADER, blocking=blocking, awaiting=awaiting), encoding="utf-8")

    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary, "schemas.json")
        source.write_text(json.dumps({**api, "paths": {}, "components": {"schemas": dict(sorted(schemas.items()))}}))
        options = (
            "--input-file-type openapi --output-model-type typing.TypedDict --target-python-version 3.10 "
            "--disable-future-imports --enum-field-as-literal all --no-use-closed-typed-dict --formatters builtin"
        )
        files = ["--input", str(source), "--output", str(folder / "types.py"), "--custom-file-header", HEADER]
        subprocess.run([sys.executable, "-W", "ignore", "-m", "datamodel_code_generator", *options.split(), *files], check=True)
    # The generator's own line breaks depend on the folder, so the formatter must not keep them.
    settings = ["--config", str(CONFIG), "--config", "format.skip-magic-trailing-comma = true"]
    for command in (["check", "--select", "I", "--fix"], ["format"]):
        files = [str(folder / "api.py"), str(folder / "types.py")]
        subprocess.run([sys.executable, "-m", "ruff", *command, "--quiet", *settings, *files], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
