"""Print the seconds that sqlglot takes to find the lineage of the queries on standard input."""

import json
import sys
import time

import sqlglot
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import MappingSchema


def main() -> None:
    """Parse and qualify each query once, and trace each of its columns."""
    project = json.load(sys.stdin)
    tables = MappingSchema(dialect="postgres")
    for name, columns in project["Tables"].items():
        tables.add_table(name, dict.fromkeys(columns, "text"))
    start = time.perf_counter()
    for sql in project["Queries"]:
        tree = sqlglot.parse_one(sql, read="postgres")
        tree = qualify(tree, schema=tables, dialect="postgres", validate_qualify_columns=False, identify=False)
        scope = build_scope(tree)
        for column in tree.named_selects:
            lineage(column, tree, schema=tables, dialect="postgres", scope=scope, trim_selects=False, copy=False)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
