"""Prints the views, fields and explores that lkml finds in a project, a fact on each line."""

import pathlib
import sys

import lkml

for path in pathlib.Path(sys.argv[1]).rglob("*.lkml"):
    parsed = lkml.load(path.read_text())
    for explore in parsed.get("explores", []):
        print("fact explore", explore["name"].lstrip("+"), explore.get("label", "").replace('\\"', '"'))
    for view in parsed.get("views", []):
        name = view["name"].lstrip("+")
        print("fact view", name)
        for kind in ("dimension", "dimension_group", "measure", "filter", "parameter"):
            for field in view.get(kind + "s", []):
                print("fact field", name, field["name"], kind, field.get("type", ""))
