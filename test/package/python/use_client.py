# Uses a client that openapi-python-client has made: python use_client.py URL TOKEN MCP_URL
import sys

from wakeful_client import AuthenticatedClient, models
from wakeful_client.api.connectors import post_agent_connectors
from wakeful_client.api.messages import post_agent_messages
from wakeful_client.api.runs import get_run_events

url, token, mcp_url = sys.argv[1:]
client = AuthenticatedClient(base_url=url, token=token)

body = models.PostAgentConnectorsBody.from_dict({"id": "mail", "url": mcp_url, "auth": {"kind": "bearer", "token": "secret"}})
print(type(post_agent_connectors.sync("main", client=client, body=body)).__name__)

body = models.PostAgentMessagesBody(text="remember that I like tea")
run = post_agent_messages.sync("main", client=client, body=body, wait=30)
events = get_run_events.sync(run.id, client=client).items
print(type(events[0]).__name__, events[0].at.year > 2000, events[-1].run.reply)
print([type(event).__name__ for event in get_run_events.sync(run.id, client=client, last_event_id=str(int(events[-2].id))).items])
