"""Prints the tables that Django or SQLAlchemy makes of the project in a folder."""

import importlib
import os
import sys
from collections.abc import Iterator


def django_facts() -> Iterator[str]:
    import django
    from django.apps import apps

    os.environ["DJANGO_SETTINGS_MODULE"] = "site_config.settings"
    django.setup()
    for model in apps.get_models(include_auto_created=True):
        meta = model._meta
        if meta.proxy or meta.app_config.name.startswith("django."):
            continue
        for field in meta.local_concrete_fields:
            yield f"{meta.db_table}.{field.column} {'null' if field.null else 'required'}"
            if field.remote_field:
                yield f"{meta.db_table}.{field.column} refers to {field.related_model._meta.db_table}"


def sqlalchemy_facts() -> Iterator[str]:
    for metadata in importlib.import_module("store").everything:
        for table in metadata.tables.values():
            for column in table.columns:
                yield f"{table.name}.{column.name} {'null' if column.nullable else 'required'}"
                for key in column.foreign_keys:
                    yield f"{table.name}.{column.name} refers to {key.column.table.name}"


sys.path.insert(0, sys.argv[1])
for fact in django_facts() if os.path.exists(os.path.join(sys.argv[1], "manage.py")) else sqlalchemy_facts():
    print("fact", fact)
