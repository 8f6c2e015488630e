"""Serve a module's FastMCP object over standard input and output."""

import contextlib
import importlib
import sys


def main(module: str, variable: str) -> None:
    """Import the module, and run the server that the variable holds."""
    with contextlib.redirect_stdout(sys.stderr):
        server = getattr(importlib.import_module(module), variable, None)
    if server is None or not callable(getattr(server, "run", None)):
        sys.exit(f'{module} has no MCP server named "{variable}"; set "server_var"')
    server.run(transport="stdio")


main(sys.argv.pop(1), sys.argv.pop(1))
