"""Tells whether CPython compiles each program on standard input."""

import ast
import json
import sys
import warnings


def compiles(source: str) -> bool:
    try:
        compile(source, "<code>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        return False
    return True


warnings.simplefilter("ignore")
json.dump([compiles(source) for source in json.load(sys.stdin)], sys.stdout)
