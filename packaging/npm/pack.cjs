#!/usr/bin/env node
// Packs the npm packages from built binaries: one for each given platform, and the launcher.
// Example: packaging/npm/pack.cjs dist x86_64-unknown-linux-gnu=target/release/goldsweep
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/** @type {Record<string, { os: string, cpu: string, libc?: string[] }>} By Rust's target. */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: ["glibc"] },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: ["glibc"] },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};
const checkout = path.join(__dirname, "..", "..");

/**
 * @param {string} key
 * @returns {string}
 */
function ofCrate(key) {
  const manifest = fs.readFileSync(path.join(checkout, "Cargo.toml"), "utf8");
  const value = new RegExp(`^${key} = "(.+)"`, "m").exec(manifest)?.[1];
  if (value === undefined) throw new Error(`Cargo.toml has no ${key}`);
  return value;
}

/** @param {{ os: string, cpu: string }} platform */
function nameOf(platform) {
  return `goldsweep-${platform.os}-${platform.cpu}`;
}

/**
 * @param {string} out
 * @param {object} manifest
 * @param {Record<string, string>} programs Where each file comes from, by its name in the package.
 */
function pack(out, manifest, programs) {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), "goldsweep-npm-"));
  try {
    for (const [name, from] of Object.entries(programs)) {
      fs.copyFileSync(from, path.join(stage, name));
      fs.chmodSync(path.join(stage, name), 0o755);
    }
    fs.copyFileSync(path.join(__dirname, "README.md"), path.join(stage, "README.md"));
    fs.writeFileSync(path.join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    execFileSync("npm", ["pack", "--silent", "--pack-destination", out], { cwd: stage, stdio: "inherit" });
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

const [folder, ...pairs] = process.argv.slice(2);
if (folder === undefined || pairs.length === 0) {
  process.stderr.write("Usage: pack.cjs OUT TARGET=BINARY...\n");
  process.exit(2);
}
const out = path.resolve(folder);
const [version, description] = [ofCrate("version"), ofCrate("description")];
fs.mkdirSync(out, { recursive: true });
for (const pair of pairs) {
  const [target = "", ...binary] = pair.split("=");
  const platform = PLATFORMS[target];
  if (platform === undefined) throw new Error(`${target} is none of ${Object.keys(PLATFORMS).join(", ")}`);
  const manifest = {
    name: nameOf(platform),
    version,
    description: `The goldsweep binary for ${target}`,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.libc,
    // Yarn would leave it in a zip file, from which nothing can run.
    preferUnplugged: true,
  };
  pack(out, manifest, { [platform.os === "win32" ? "goldsweep.exe" : "goldsweep"]: binary.join("=") });
}
const launcher = {
  name: "goldsweep",
  version,
  description,
  // For the hooks that `goldsweep init --agents` writes.
  main: "goldsweep.cjs",
  bin: { goldsweep: "goldsweep.cjs" },
  engines: { node: ">=18" },
  optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((it) => [nameOf(it), version])),
};
pack(out, launcher, { "goldsweep.cjs": path.join(__dirname, "goldsweep.cjs") });
