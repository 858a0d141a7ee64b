// Gives a Node server the task's date, and random draws that are the same when a trial is resumed.
const crypto = require("node:crypto");

const now = Date.parse(process.env.TWENTYFOLD_NOW);
Date.now = () => now;
globalThis.Date = new Proxy(Date, {
  construct: (real, given, made) => Reflect.construct(real, given.length ? given : [now], made),
  apply: (real) => new real(now).toString(),
});

let draws = 0;
const draw = () =>
  crypto.createHash("sha256").update(`${process.env.TWENTYFOLD_SEED}/${draws++}`).digest();
Math.random = () => draw().readUIntBE(0, 6) / 2 ** 48;
crypto.randomUUID = crypto.webcrypto.randomUUID = () =>
  draw().toString("hex").replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
require("node:module").syncBuiltinESMExports();
