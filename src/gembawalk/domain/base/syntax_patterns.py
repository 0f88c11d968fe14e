"""Search source code with an ast-grep pattern."""

import re
from typing import Any

from msgspec import Struct

from gembawalk.domain.base.syntax import language_of, parse

# Outside a function, these languages read `f(x)` as a conversion or a declaration.
_FUNCTION_AROUND = {"go": "func f() {{\n{}\n}}", "c": "void f() {{\n{};\n}}"}
_FUNCTION_AROUND["cpp"] = _FUNCTION_AROUND["c"]
_TOP_LEVEL = r"(?m)^(package|import|func|type|#include)\b|^\w[\w *]* \*?\w+\([^()]*\)\s*\{"


class Search(Struct, frozen=True, array_like=True):
    language: str
    pattern: str
    selector: str = ""
    """The kind of node to look for, where `pattern` also gives the code around it."""

    def could_match(self, source: str) -> bool:
        """Whether `source` has each word that the pattern spells out. This needs no parser."""
        words = () if self.selector else re.findall(r"(?<![$\w])[a-z_]\w*", self.pattern.lower())
        lower = source.lower()
        return all(word in lower for word in words)

    def lines(self, source: str) -> tuple[int, ...]:
        """The line on which each match starts. A pattern that will not do raises ValueError."""
        if (root := parse(source, self.language)) is None:
            raise ValueError("the file is too long to parse")
        try:
            found = root.find_all(pattern=self._for_ast_grep())
        except RuntimeError as error:
            causes = re.findall(r"(?m)^ +\d+: (.*)", str(error).partition("Stack backtrace")[0])
            raise ValueError(causes[-1].split(". ")[0] if causes else str(error)) from None
        return tuple(sorted({node.range().start.line + 1 for node in found}))

    def _for_ast_grep(self) -> Any:
        pattern, around = self.pattern.strip(), _FUNCTION_AROUND.get(self.language)
        if self.selector:
            return {"context": pattern, "selector": self.selector}
        if around and re.fullmatch(r"(?s)[\w$.:]+\(.*\)", pattern):
            return {"context": around.format(pattern), "selector": "call_expression"}
        return pattern


def is_written_in(language: str, path: str) -> bool:
    return (own := language_of(path)) == language or (language, own) == ("typescript", "tsx")


def as_a_file(example: str, language: str) -> str:
    """Put a line or two of code where they would stand in a real file."""
    around = _FUNCTION_AROUND.get(language)
    if around and not re.search(_TOP_LEVEL, example):
        return around.format(example)
    return f"<?php\n{example}" if language == "php" and "<?" not in example else example
