#!/usr/bin/env node
// Runs the binary of this platform's package, as if it had been started itself.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** goldsweep's exit code for a job that could not be done. An agent takes 2 from a hook as an order. */
const NOT_DONE = process.argv[2] === "hook" ? 1 : 2;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  process.stderr.write(`goldsweep: ${message}\n`);
  process.exit(NOT_DONE);
}

/** @returns {boolean} Whether this is a Linux whose C library is not glibc, such as Alpine. */
function lacksGlibc() {
  if (process.platform !== "linux") return false;
  const report = /** @type {{ header?: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return report.header?.glibcVersionRuntime === undefined;
}

/** @returns {string} */
function findBinary() {
  /** @type {{ version: string, optionalDependencies: Record<string, string> }} */
  const own = require(`${__dirname}/package.json`);
  const platform = `${process.platform}-${process.arch}`;
  const name = `goldsweep-${platform}`;
  try {
    /** @type {{ version: string }} */
    const { version } = require(`${name}/package.json`);
    if (version !== own.version) {
      fail(`${name} has version ${version}, and goldsweep has ${own.version}. Install your packages again.`);
    }
    return require.resolve(`${name}/goldsweep${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const isMusl = lacksGlibc();
    if (isMusl || !(name in own.optionalDependencies)) {
      const system = isMusl ? `${platform} without glibc` : platform;
      fail(`npm has no binary for ${system}. Build one with \`cargo install\`.`);
    }
    return fail(
      `the package ${name}, which holds the binary, is not installed.\n` +
        "It is an optional dependency: install again without --omit=optional or --no-optional.\n" +
        "If node_modules or the lock file comes from another platform, delete it first.",
    );
  }
}

const binary = findBinary();
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) {
  // Windows sends Ctrl-C to both, and `kill` there would end the binary in mid-write.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = signal === null ? (code ?? NOT_DONE) : 128 + constants.signals[signal];
  // A shell stops a script only if its command died of the signal. Node ignores some, hence the code.
  if (signal !== null && signals.includes(signal)) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
