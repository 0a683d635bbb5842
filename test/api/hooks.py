"""Takes most of Schemathesis's requests past the 404s, and keeps them short and on loopback."""

import atexit
import json
import os
import re
from collections import Counter

import schemathesis

FIXTURES = json.loads(os.environ["FIXTURES"])
ERASURES = ("DELETE /v1/me", "DELETE /v1/agents/{agent}", "POST /v1/agents/{agent}/memory/forget")
URL_FIELDS = ("url", "endpoint", "redirectUri", "iss")
NAMING_FIELDS = ("to", "version", "path")
CONDITIONS = ("cursor", "if-match", "if-none-match")

# One request in this many keeps the ids and conditions that were made up for it.
AS_GENERATED = 5

sent, succeeded = Counter(), Counter()


def user_for(label):
    """What deletes has users of its own, so that the other operations keep their ids."""
    if label in ERASURES:
        return FIXTURES["users"][f"erases-{ERASURES.index(label)}"]
    return FIXTURES["users"]["deletes" if label.startswith("DELETE") else "keeps"]


def pin_urls(value):
    """Whatever has a scheme keeps only its path, on the mock."""
    if not isinstance(value, dict):
        return
    for name, inner in value.items():
        if name in URL_FIELDS and isinstance(inner, str) and ":" in inner:
            value[name] = f"{FIXTURES['mock']}/{'/'.join(inner.split('/')[3:]) or 'mcp'}"
        pin_urls(inner)


def use_real_ids(case, user):
    ids = user["ids"]
    for collection, name in re.findall(r"(\w+)/\{(\w+)\}", case.operation.path):
        case.path_parameters[name] = ids[collection if name == "id" else name]
    for place in (case.query, case.headers):
        for name in CONDITIONS:
            place.pop(name, None)
    body = case.body if isinstance(case.body, dict) else {}
    for place in (case.query, body):
        place.update({name: ids[name] for name in NAMING_FIELDS if isinstance(place.get(name), str)})
    if isinstance(body.get("subscription"), dict):
        body["subscription"]["keys"] = user["keys"]


def meet_rules(label, body):
    """These have rules that span fields, which a schema does not state."""
    if not isinstance(body, dict):
        return
    if label == "POST /v1/agents/{agent}/messages":
        body.setdefault("text", "Hello")
        body.pop("replyTo", None)
        body.pop("attachments", None)
    if label == "POST /v1/chat/completions":
        body.update(model="main", messages=[{"role": "user", "content": "Hello"}])
    if "origin" in body and "/services" in label and sent[label] % 2:
        body["origin"] = FIXTURES["mock"]
    if label == "POST /v1/agents/{agent}/schedules":
        body.pop("message", None)
        body.setdefault("reminder", "Stretch")
        if sent[label] % 2:
            body["schedule"] = {"kind": "cron", "expr": "0 9 1 1 *"}


def shorten_wait(query):
    try:
        if 1 < float(query.get("wait", 0)) <= 3600:
            query["wait"] = 1
    except (TypeError, ValueError, OverflowError):
        pass


@schemathesis.hook
def before_call(context, case, kwargs):
    label = case.operation.label
    user = user_for(label)
    sent[label] += 1
    pin_urls(case.body)
    shorten_wait(case.query)
    if sent[label] % AS_GENERATED:
        use_real_ids(case, user)
        meet_rules(label, case.body)
    # While a forget is under way, the agent rightly answers 503.
    if label == ERASURES[2]:
        case.query["wait"] = 20
    secret = user["hookSecret"] if label == "POST /hooks/{address}" else user["token"]
    if " /admin/" in label:
        secret = FIXTURES["adminKey"]
    case.headers["Authorization"] = f"Bearer {secret}"


@schemathesis.hook
def after_call(context, case, response):
    succeeded[case.operation.label] += 200 <= response.status_code < 300


@atexit.register
def report():
    never = sorted(label for label in sent if not succeeded[label])
    print(f"{sum(sent.values())} requests, of which {sum(succeeded.values())} got a 2xx.")
    print(f"{len(never)} of {len(sent)} operations never did:", *never, sep="\n  ")
