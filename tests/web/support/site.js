// One installation of plumbline in a scratch folder, with its daemon on a free port.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const BUILD = resolve(process.env.PLUMBLINE_BUILD ?? "build");
const PLUMBLINE = join(BUILD, "plumbline");
const execute = (program, args) => promisify(execFile)(program, args, { maxBuffer: Infinity });

const SIMULATED_FILES = [
  "first.ibnetdiscover",
  "routes.dump_fts",
  "later.ibnetdiscover",
  "facts.csv",
  "samples.csv",
];

/** As objects by heading. No test reads a quoted cell. */
export function rowsOfCsv(text) {
  const lines = text
    .trim()
    .replaceAll(/"[^"]*"/g, "quoted")
    .split(/\r?\n/);
  const [headings, ...rows] = lines.map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, i) => [headings[i], cell])));
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), "plumbline-web-"));
  url = "";
  #daemon = null;

  constructor(configuration = "{}") {
    this.write("plumbline.yaml", configuration);
  }

  /** A site that has imported a simulated history up to now. Options are those of sim_fabric. */
  static async simulated(options) {
    const site = new Site();
    const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
    await execute(join(BUILD, "tests/sim/sim_fabric"), ["--now", ...flags, site.folder]);
    const files = SIMULATED_FILES.map((name) => site.path(name)).filter(existsSync);
    await site.run("import", ...files);
    return site;
  }

  path(name) {
    return join(this.folder, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name, text) {
    writeFileSync(this.path(name), text);
    return this.path(name);
  }

  get token() {
    return this.read("state/token").trim();
  }

  #options() {
    return ["--config", this.path("plumbline.yaml"), "--state", this.path("state")];
  }

  async text(...args) {
    return (await execute(PLUMBLINE, [...this.#options(), ...args])).stdout;
  }

  /** Returns the command's JSON. */
  async run(...args) {
    return JSON.parse(await this.text("--json", ...args));
  }

  sql(statement) {
    return execute("sqlite3", [this.path("state/plumbline.db"), statement]);
  }

  /** A restart keeps the port. */
  async serve() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const daemon = spawn(PLUMBLINE, [...this.#options(), "serve", "--listen", listen]);
    this.#daemon = daemon;
    let log = "";
    this.url = await new Promise((announce, fail) => {
      for (const stream of [daemon.stdout, daemon.stderr]) {
        stream.on("data", (text) => {
          log += text;
          const url = /http:\/\/[\d.]+:\d+(?=[/\s])/.exec(log);
          if (url) announce(`${url[0]}/`);
        });
      }
      daemon.on("close", () => fail(new Error(`the daemon ended:\n${log}`)));
    });
    return this;
  }

  async stop() {
    if (this.#daemon?.kill()) await once(this.#daemon, "exit");
    this.#daemon = null;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
