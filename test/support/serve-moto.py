"""Serves moto on a free loopback port, which it prints, until its standard input closes."""

import copy
import logging
import sys
import threading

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


Table.__deepcopy__ = snapshot

# With more than one thread, moto's conditional writes are not atomic.
server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app), threaded=False)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.port, flush=True)
sys.stdin.read()
