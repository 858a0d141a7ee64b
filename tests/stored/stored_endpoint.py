"""A stand-in for the models that the stored homes name, at the address that they name."""

import contextlib
import errno
import threading
from pathlib import Path

import yaml

from tests import stand_in
from tests.installation import wait_until
from tests.stand_in import Fail, Say

# The address is part of a board's conditions, and a lab's endpoint is reached through no proxy.
# The port lies below those that a system hands out by itself.
HOST, PORT = "127.0.0.1", 20417
URL = f"http://{HOST}:{PORT}/v1"
LAB_KEY = "stand-in-key-of-the-lab"
QUESTION = "Shall I look into it?"
TASKS = ["hotels/quiet-room", "retail/broken-glasses", "retail/dead-kettle", "retail/late-parcel"]
_STORED_TASKS = yaml.safe_load(Path(__file__).with_name("references.yaml").read_text())
REFERENCES = {task["request"]: task for task in _STORED_TASKS.values()}


def solve(request):
    """Plays an agent that follows the reference, an agreeable judge and a user of few words."""
    if request.model == "stand-in-judge":
        return Say('{"reason": "It says so.", "answer": "yes"}')
    if request.model == "stand-in-user":
        return Say("Yes, please." if QUESTION in request.messages[-1][1] else "<END>")
    if request.model == "stand-in-lab" and LAB_KEY not in request.headers.get("authorization", ""):
        return Fail(401, {"error": {"message": "Incorrect API key provided"}})
    first = next(text for role, text in request.messages if role == "user")
    if (reference := REFERENCES.get(first)) is None:
        return Say("OK")
    if remaining := reference["calls"][len(request.results) :]:
        return Say(calls=[(remaining[0]["tool"], remaining[0].get("arguments", {}))])
    return Say(f"{reference['reply']} <DONE>")


def _listen():
    try:
        return stand_in._Server((HOST, PORT), stand_in._Handler)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise


@contextlib.contextmanager
def stored_endpoint(respond=solve):
    """Waits for the port, so tests that run side by side take turns."""
    with wait_until(_listen, seconds=3600) as server:
        server.stand_in = stand_in.StandIn(respond)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.stand_in
        finally:
            server.shutdown()
