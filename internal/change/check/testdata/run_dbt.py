"""Run dbt once for each line of standard input, and print whether it succeeded.

One process serves a whole test, because starting dbt costs more than running it.
"""

from __future__ import annotations

import contextlib
import sys

from dbt.cli.main import dbtRunner


def main() -> None:
    for line in sys.stdin:
        with contextlib.redirect_stdout(sys.stderr):
            result = dbtRunner().invoke([*line.split(), "--quiet", "--no-use-colors", "--log-level-file", "none"])
        print("ok" if result.success else "failed", flush=True)


if __name__ == "__main__":
    main()
