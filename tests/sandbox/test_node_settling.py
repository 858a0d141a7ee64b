"""Node's watcher, against a database that answers slowly on a connection that stays open."""

import os
import shutil
import subprocess

import pytest

from tests.parts import require
from twentyfold.hosts.settling import FOR_NODE

SCRIPT = """
const [net, http] = [require("node:net"), require("node:http")];
const [question, ...pieces] = process.argv.slice(1).map((each) => Buffer.from(each, "hex"));
let sent = 0;
const database = net.createServer((link) => {
  link.write("hello");
  link.on("data", () => {
    pieces.forEach((each, at) => setTimeout(() => (link.write(each), sent++), 200 * (at + 1)));
  });
});
database.listen(0, "127.0.0.1", () => {
  http.createServer().listen(0, "127.0.0.1");
  const link = net.connect(database.address().port, "127.0.0.1").once("data", () => {
    link.write(question);
    // From another process, or the watcher would wait for its own asker.
    const ask = "require('node:net').connect(process.env.TMPDIR + '/.settled').resume()";
    const { spawn } = require("node:child_process");
    spawn(process.execPath, ["-e", ask]).on("exit", () => (console.log(sent), process.exit()));
  });
});
"""
POSTGRES = [b"\0\0\0\x09\0\3\0\0\0", b"R\0\0\0\x08\0\0\0\0", b"Z\0\0\0\x05I"]


@pytest.mark.parametrize("said", [[b"SET a 1", b"OK"], POSTGRES], ids=["any", "postgresql"])
def test_a_step_lasts_until_a_query_has_its_whole_answer(tmp_path, said):
    require(shutil.which("node"), "Node is not installed")
    command = ["node", "-r", FOR_NODE, "-e", SCRIPT, *(each.hex() for each in said)]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)
    assert int(done.stdout) == len(said) - 1
