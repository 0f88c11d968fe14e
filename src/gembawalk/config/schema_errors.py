"""Word what Pydantic finds wrong with a file, by its key."""

from pydantic_core import ErrorDetails


def explained(error: ErrorDetails) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if error["type"] == "missing":
        return f"{key}: is required; add it"
    wanted = {"tuple_type": "write a list, in [square brackets]", "dataclass_type": "write a table"}
    fix = wanted.get(error["type"], error["msg"].replace("Input should be", "use"))
    return f"{key}: {error['input']!r:.60} will not do; {fix}"
