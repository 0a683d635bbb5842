"""Serves moto on a free loopback port, which it prints, until its standard input closes."""

import copy
import functools
import logging
import sys
import threading

from moto import backends
from moto.core import responses
from moto.dynamodb.models.table import Table
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)


def snapshot(table, _memo):
    """moto copies the whole table before each transaction, to roll back to. Ours only ever replace or
    delete whole items, so the copy can share them, which keeps long tests from slowing down."""
    twin = copy.copy(table)
    twin.items = copy.copy(table.items)
    for partition, items in table.items.items():
        twin.items[partition] = dict(items)
    return twin


query_all = Table.query


def query(table, hash_key, range_comparison, range_objs, *rest, **named):
    """moto sorts and sizes the whole table for each query. This gives it only the items that can match."""
    index_name = rest[4] if len(rest) > 4 else named.get("index_name")
    if index_name:
        keys = [key["AttributeName"] for key in table.get_index(index_name, error_if_not=True).schema]
        everything = (item for items in table.items.values() for item in items.values())
        candidates = [item for item in everything if all(key in item.attrs for key in keys)]
    else:
        candidates = [
            item
            for item in table.items.get(hash_key, {}).values()
            if not range_comparison or item.range_key.compare(range_comparison, range_objs)
        ]
    view = copy.copy(table)
    view.all_items = lambda: candidates
    return query_all(view, hash_key, range_comparison, range_objs, *rest, **named)


Table.__deepcopy__ = snapshot
Table.query = query

# For each request, moto would list its own folder twice and inspect a class.
MODULES = frozenset(backends.list_of_moto_modules())
backends.list_of_moto_modules = lambda: MODULES
responses.method_names_from_class = functools.cache(responses.method_names_from_class)

# With more than one thread, moto's conditional writes are not atomic.
server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app), threaded=False)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.port, flush=True)
sys.stdin.read()
