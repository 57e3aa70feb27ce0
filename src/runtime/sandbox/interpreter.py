"""Answers the sandbox's requests on a real interpreter, for `--python`."""

from __future__ import annotations

import ast
import asyncio
import base64
import contextlib
import datetime
import functools
import inspect
import io
import json
import math
import os
import zlib
from types import CodeType
from typing import Any

RESULT = "__wfc_result"
CLIENTS = ("elitea_client", "alita_client", "SandboxClient")


class Returned(BaseException):
    """Carries the value of a top-level `return`."""


class TopLevel(ast.NodeTransformer):
    """Turns `return` into raising `Returned`, which no handler of the program sees."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.Try):
            passes = ast.Name("__wfc_returned", ast.Load())
            node.handlers.insert(0, ast.ExceptHandler(passes, None, [ast.Raise()]))
        if isinstance(node, ast.Return):
            value = node.value or ast.Constant(None)
            return ast.Raise(ast.Call(ast.Name("__wfc_returned", ast.Load()), [value], []))
        return node


@functools.lru_cache(maxsize=256)
def compiled(source: str, form: str) -> CodeType:
    module = ast.parse(source)
    last = module.body[-1] if module.body else None
    if isinstance(last, ast.Expr):
        rest = source.encode().splitlines()[(last.end_lineno or 1) - 1][last.end_col_offset :]
        if not rest.strip().startswith(b";"):
            module.body[-1] = ast.Assign([ast.Name(RESULT, ast.Store())], last.value)
    if form == "body":
        module = TopLevel().visit(module)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile(ast.fix_missing_locations(module), "<code>", "exec", flags, True)
    return code


def evaluate(source: str, form: str, arguments: dict[str, Any]) -> object:
    scope: dict[str, Any] = {"__name__": "__main__", "__wfc_returned": Returned}
    scope.update(json=json, base64=base64, zlib=zlib)
    if form != "main":
        scope.update(arguments)
    try:
        pending = eval(compiled(source, form), scope)
        if inspect.iscoroutine(pending):
            asyncio.run(pending)
    except Returned as returned:
        return returned.args[0]
    return eval("main", scope)(**arguments) if form == "main" else scope.get(RESULT)


def plain(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): plain(field) for key, field in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, (str, int, float)):
        return value
    return {"type": "not_serializable", "repr": repr(value)}


def ending(request: dict[str, Any]) -> dict[str, object]:
    try:
        return {"result": plain(evaluate(request["source"], request["form"], request["arguments"]))}
    except ModuleNotFoundError as error:
        return {"cannot": f"the interpreter does not have the module `{error.name}`"}
    except (Exception, SystemExit) as error:  # noqa: BLE001 - any exception is the answer
        message = error.msg if isinstance(error, SyntaxError) else error
        if isinstance(error, NameError) and any(name in str(error) for name in CLIENTS):
            return {"cannot": f"only the platform has its client: {message}"}
        return {"raised": f"{type(error).__name__}: {message}"}


def serve() -> None:
    # Nothing that a program reads or writes may get between the requests and their answers.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    for line in requests:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            end = ending(json.loads(line))
        print(json.dumps({"ending": end, "printed": printed.getvalue()}), file=answers, flush=True)


serve()
