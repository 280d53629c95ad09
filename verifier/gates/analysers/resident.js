// Runs pyright's command again and again in one process. Started by resident.py, with a socket for stdin.
// Each run analyses from nothing, as a new process would; what stays is the code that Node has compiled.
"use strict";
const net = require("net");
const path = require("path");
const readline = require("readline");

const program = require.resolve(process.argv[2]);
const folder = path.join(path.dirname(program), "dist");
const socket = new net.Socket({ fd: 0 });
let output = null;

// Starting the command again would make all its functions anew, and Node would compile them anew.
function evaluateOnce(modules) {
  for (const [id, evaluate] of Object.entries(modules)) {
    let first;
    modules[id] = function (module, ...rest) {
      if (first) module.exports = first.exports;
      else evaluate.call(this, (first = module), ...rest);
    };
  }
}

function start({ words, cwd }) {
  output = { stdout: "", stderr: "" };
  process.chdir(cwd);
  process.argv = [process.argv[0], program, ...words];
  process.exitCode = undefined;
  socket.unref(); // so that `beforeExit` comes when the command would have ended
  for (const file of [program, path.join(folder, "pyright.js")]) delete require.cache[file];
  require(program);
}

function finish() {
  if (!output) return;
  const answer = { ...output, status: process.exitCode, memory: process.memoryUsage().rss };
  output = null;
  process.chdir("/");
  socket.ref();
  socket.write(JSON.stringify(answer) + "\n");
}

for (const name of ["stdout", "stderr"]) {
  process[name].write = (text) => {
    if (output) output[name] += text;
    return true;
  };
}
evaluateOnce(require(path.join(folder, "pyright-internal.js")).modules ?? {});
process.on("beforeExit", finish);
readline.createInterface({ input: socket }).on("line", (line) => start(JSON.parse(line)));
