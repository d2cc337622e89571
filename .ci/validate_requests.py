#!/usr/bin/env python3
"""Checks the requests that the tests' fake GitHub logged against GitHub's own descriptions."""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from graphql import GraphQLSchema, build_client_schema, parse, validate
from jsonschema import Draft4Validator

Json = dict[str, Any]

# GitHub puts this cursor in its `Link` headers and demands it for deep pages, but does not list it.
CURSORS = {"issues/list-for-repo": {"after": {"type": "string"}}}


def resolve(api: Json, item: Json) -> Json:
    if "$ref" not in item:
        return item
    section, name = item["$ref"].split("/")[-2:]
    return resolve(api, api["components"][section][name])


def violations(api: Json, schema: Json, value: object) -> Iterator[str]:
    validator = Draft4Validator({**schema, "components": api["components"]})
    return (error.message for error in validator.iter_errors(value))


def faults(api: Json, request: Json) -> Iterator[str]:
    url, method = urlsplit(request["url"]), request["method"].lower()
    templates = [
        template
        for template, methods in api["paths"].items()
        if method in methods and re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", template), url.path)
    ]
    if not templates:
        yield "there is no such operation"
        return
    operation = api["paths"][min(templates, key=lambda it: it.count("{"))][method]
    parameters = (resolve(api, it) for it in operation.get("parameters", []))
    schemas = {it["name"]: it["schema"] for it in parameters if it["in"] == "query"}
    schemas |= CURSORS.get(operation["operationId"], {})
    for name, text in parse_qsl(url.query):
        if name in schemas:
            yield from violations(api, schemas[name], int(text) if text.isdigit() else text)
        else:
            yield f"there is no parameter {name}"
    if "requestBody" in operation:
        schema = resolve(api, operation["requestBody"]["content"]["application/json"]["schema"])
        # GitHub ignores a field that it does not know, which would hide a misspelling.
        yield from violations(api, {**schema, "additionalProperties": False}, request["body"])
    elif request["body"] is not None:
        yield "it takes no body"


def graphql_faults(schema: GraphQLSchema, body: Json) -> Iterator[str]:
    yield from (error.message for error in validate(schema, parse(body["query"])))
    if set(re.findall(r"\$(\w+)", body["query"])) != set(body["variables"]):
        yield "the variables are not those of the query"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=Path)
    parser.add_argument("graphql_schema", type=Path)
    parser.add_argument("log", type=Path)
    args = parser.parse_args()
    api = json.loads(args.description.read_bytes())
    requests = [json.loads(line) for line in sorted(set(args.log.read_bytes().splitlines()))]
    schema = build_client_schema(json.loads(args.graphql_schema.read_bytes()), assume_valid=True)
    found = [
        f"{it['method']} {it['url']}: {why}"
        for it in requests
        for why in (
            graphql_faults(schema, it["body"]) if it["url"] == "/graphql" else faults(api, it)
        )
    ]
    print(*found, f"{len(requests)} distinct requests, {len(found)} faults", sep="\n")
    sys.exit(1 if found or not requests else 0)


if __name__ == "__main__":
    main()
