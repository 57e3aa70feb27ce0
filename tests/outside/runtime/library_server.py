"""An MCP server made with the official SDK: over stdio, or over HTTP on the port that is given."""

import os
import sys
from typing import Any

from mcp.server import MCPServer, ServerRequestContext
from mcp.types import ListToolsResult, PaginatedRequestParams
from pydantic import BaseModel

PAGE = 2


class PagedServer(MCPServer):
    async def _handle_list_tools(
        self, ctx: ServerRequestContext[Any], params: PaginatedRequestParams | None
    ) -> ListToolsResult:
        tools = (await super()._handle_list_tools(ctx, params)).tools
        start = int(params.cursor) if params and params.cursor else 0
        end = start + PAGE
        return ListToolsResult(tools=tools[start:end], next_cursor=str(end) if end < len(tools) else None)


class Book(BaseModel):
    title: str
    pages: int


server = PagedServer("library")


@server.tool()
def books(shelf: str) -> list[Book]:
    """The books on a shelf."""
    return [Book(title=f"{shelf} {number}", pages=number * 100) for number in (1, 2, 3)]


@server.tool()
def book(title: str) -> Book:
    return Book(title=title, pages=len(title))


@server.tool()
def label(title: str, pages: int) -> str:
    return f"{title} ({pages})"


@server.tool()
def lend(title: str) -> bool:
    raise ValueError(f"{title} is out")


@server.tool()
def crash() -> str:
    print("the roof fell in", file=sys.stderr, flush=True)
    os._exit(1)


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
