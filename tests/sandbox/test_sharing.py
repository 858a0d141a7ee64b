import json
import subprocess
import sys
from pathlib import Path

from sandbox.guest import sharing

FORKING = """
import json, os, sys
from sharing import can_make_immortal, share_memory

rows = [{"id": str(number), "tags": [number + 1000]} for number in range(1000)]
share_memory()
for trial in range(2):
    if os.fork() == 0:
        before = sys.getrefcount(rows[5]["id"])
        held = rows[5]["id"]
        counted = sys.getrefcount(rows[5]["id"]) != before
        rows[5]["tags"].append(trial)
        del rows[6:]
        print(json.dumps([counted != can_make_immortal(), len(rows), rows[5]]), flush=True)
        sys.exit()
    assert os.wait()[1] == 0
print(len(rows))
"""


def test_forks_that_share_memory_do_not_see_each_others_changes():
    printed = subprocess.check_output(
        [sys.executable, "-c", FORKING], cwd=Path(sharing.__file__).parent, text=True
    )

    assert [json.loads(line) for line in printed.splitlines()] == [
        [True, 6, {"id": "5", "tags": [1005, 0]}],
        [True, 6, {"id": "5", "tags": [1005, 1]}],
        1000,
    ]
