"""Generated requests, valid and not, against the API's own OpenAPI schema."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support.servers import Server

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def test_schemathesis_finds_no_server_error_and_no_mismatch(project, tmp_path):
    item = project.add("Sign in", "--label", "auth")
    project.json("escalate", "Which?", "--item", item)
    project.json("walk", "start")
    # Real names get requests past the lookups. Ending the walk would close the routes after it.
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.item" = "{item}"\n"path.walk" = 1\n"path.escalation" = "esc-1"\n'
        '"query.wait" = 0\n'
    )
    with Server(project) as server:
        schema = server.operator("GET", "/openapi.json")
        schema["paths"]["/api/v1/walks/{walk}/end"] = schema["paths"].pop(
            "/api/v1/walks/{walk}/end"
        )
        (tmp_path / "openapi.json").write_text(json.dumps(schema))
        command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json"]
        command += ["--url", server.url, "-H", f"Authorization: Bearer {server.operator.token}"]
        command += ["--checks", CHECKS, "--phases", "coverage,fuzzing", "--mode", "all"]
        command += ["--seed", "7", "--max-examples", "30", "--generation-database", "none"]
        command += ["--no-color", "--exclude-operation-id", "follow_events"]  # it never ends
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    assert f"Tested: {sum(map(len, schema['paths'].values())) - 1}" in done.stdout
