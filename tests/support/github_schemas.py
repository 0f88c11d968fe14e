"""GitHub's published schemas: the npm packages @octokit/graphql-schema and @octokit/openapi."""

import json
import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import graphql
from jsonschema import Draft4Validator

# Read now, because each test starts with the GITHUB_ variables cleared.
FOLDER = Path(
    os.environ.get("GITHUB_SCHEMAS") or Path(__file__).parents[2] / ".tools/node_modules"
).resolve()
_GRAPHQL = FOLDER / "@octokit/graphql-schema/schema.json"
_OPENAPI = FOLDER / "@octokit/openapi/generated/api.github.com.json"
_REPOSITORY = "/repos/{owner}/{repo}/"


def installed():
    return _GRAPHQL.is_file() and _OPENAPI.is_file()


@cache
def _graph():
    published = json.loads(_GRAPHQL.read_bytes())
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


@cache
def _document(query):
    document = graphql.parse(query)
    errors = graphql.validate(_graph(), document)
    assert not errors, errors
    return document


def execute(query, variables, root):
    """The answer to `query`. Only errors that carry a GitHub `type` are meant; others are bugs."""
    result = graphql.execute_sync(_graph(), _document(query), root, variable_values=variables)
    errors = result.errors or []
    assert all("type" in (error.extensions or {}) for error in errors), errors
    listed = [{"type": e.extensions["type"], "path": e.path, "message": e.message} for e in errors]
    return {"data": result.data} | ({"errors": listed} if listed else {})


@cache
def _openapi():
    def nullable(table):  # OpenAPI 3.0's own word, in JSON Schema's terms
        return {"anyOf": [table, {"type": "null"}]} if table.get("nullable") is True else table

    return json.loads(_OPENAPI.read_bytes(), object_hook=nullable)


def _resolved(table):
    while "$ref" in table:
        _, _, section, name = table["$ref"].split("/")
        table = _openapi()["components"][section][name]
    return table


def _check(value, content):
    schema = content["application/json"]["schema"]
    Draft4Validator({**schema, "components": _openapi()["components"]}).validate(value)


def _filled(schema, value):
    """`value`, with an empty one for each field that `schema` requires and it lacks."""
    schema = _resolved(schema)
    if schema.get("anyOf", [None])[-1] == {"type": "null"}:
        return None if value is None else _filled(schema["anyOf"][0], value)
    if "allOf" in schema:
        return _filled(schema["allOf"][0], value)
    if schema.get("type") == "array":
        return [_filled(schema["items"], each) for each in value or []]
    if schema.get("type") == "object":
        given, fields = value or {}, schema.get("properties", {})
        names = dict.fromkeys([*given, *schema.get("required", [])])
        return {name: _filled(fields.get(name, {}), given.get(name)) for name in names}
    if value is not None:
        return value
    empty = {"string": "", "integer": 0, "number": 0, "boolean": False}
    return schema["enum"][0] if "enum" in schema else empty.get(schema.get("type"))


class Operation:
    """The published REST operation that a request is for."""

    def __init__(self, method, template, path):
        self._spec = _openapi()["paths"][_REPOSITORY + template][method.lower()]
        found = re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", template), path)
        self.arguments = found and [unquote(part) for part in found.groups()]
        self.matches = bool(found)

    def check_request(self, body):
        if body is not None:
            content = self._spec["requestBody"]["content"]
            _check(body, content)
            schema = content["application/json"]["schema"]
            assert set(body) <= set(schema.get("oneOf", [schema])[0]["properties"]), body

    def reply(self, status, value):
        content = _resolved(self._spec["responses"][str(status)]).get("content")
        if not content:
            assert value is None
            return b""
        value = _filled(content["application/json"]["schema"], value)
        _check(value, content)
        return value
