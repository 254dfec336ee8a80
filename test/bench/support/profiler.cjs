// Preloaded into a process that is to be profiled. One SIGUSR2 starts a CPU profile, and the next writes it out.
const { renameSync, writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { join } = require("node:path");

const file = join(process.env.BENCH_HOME, `${process.pid}.cpuprofile`);
let session;

process.on("SIGUSR2", () => {
  if (session) {
    session.post("Profiler.stop", (_error, { profile }) => {
      writeFileSync(`${file}.new`, JSON.stringify(profile));
      renameSync(`${file}.new`, file);
    });
    session.disconnect();
    session = undefined;
  } else {
    session = new Session();
    session.connect();
    session.post("Profiler.enable");
    session.post("Profiler.start");
  }
});
