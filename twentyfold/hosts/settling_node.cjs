// The watcher of settling.py for Node: hangs up once the work that requests began is done.
const hooks = require("node:async_hooks");
const http = require("node:http");
const net = require("node:net");

const LIMIT_MS = 5000;
const ofRequest = Symbol();
// By id, the timers and native queries that a request began.
const begun = new Map();
// Connections to other servers that are yet to answer.
const waiting = new Set();

const hook = hooks.createHook({
  init(id, type, _, resource) {
    if (type !== "HTTPINCOMINGMESSAGE" && !hooks.executionAsyncResource()[ofRequest]) return;
    resource[ofRequest] = true;
    if (type === "Timeout" || type.startsWith("sqlite")) begun.set(id, resource);
  },
  destroy: (id) => begun.delete(id),
});

// PostgreSQL may answer in pieces. It is done only once it says that it is ready for a query.
const greetsPostgres = (data) =>
  Buffer.isBuffer(data) && data.length > 8 && data.readInt32BE(0) === data.length && data.readInt32BE(4) >> 16 === 3;
const endsReady = (data) => data.subarray(-6, -1).toString("latin1") === "Z\0\0\0\x05";

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...given) {
  // First, because Node's own `connect` puts back its own `write`.
  connect.apply(this, given);
  const { write, push } = this;
  let postgres = false;
  this.write = (...data) => {
    postgres ||= greetsPostgres(data[0]);
    waiting.add(this);
    return write.apply(this, data);
  };
  this.push = (...data) => {
    if (!postgres || !Buffer.isBuffer(data[0]) || endsReady(data[0])) waiting.delete(this);
    return push.apply(this, data);
  };
  waiting.add(this.once("close", () => waiting.delete(this)));
  return this;
};

const isDue = (work) =>
  !work.hasRef || (work.hasRef() && !work._repeat && work._idleTimeout < LIMIT_MS);
const isBusy = () =>
  waiting.size > 0 ||
  [...begun.values()].some(isDue) ||
  process.getActiveResourcesInfo?.().some((kind) => /Req|Immediate/.test(kind));

function hangUpWhenDone(asker) {
  const deadline = performance.now() + LIMIT_MS;
  const looking = setInterval(() => {
    if (performance.now() > deadline) [begun, waiting].forEach((each) => each.clear());
    else if (isBusy()) return;
    clearInterval(looking);
    asker.destroy();
  }, 1);
}

const watcher = net.createServer(hangUpWhenDone).on("error", () => {});
http.Server.prototype.listen = function (...given) {
  if (!watcher.listening) watcher.listen(`${process.env.TMPDIR}/.settled`).unref();
  hook.enable();
  return net.Server.prototype.listen.apply(this, given);
};
