// The dashboard's modules that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bytes, change, number, percent, quantity } from "../../web/lib/format.js";
import { withGaps } from "../../web/lib/gaps.js";
import { hostlist, namesIn } from "../../web/lib/hostlist.js";
import { FACETS, choicesOf, harm } from "../../web/lib/measures.js";
import { addressOf } from "../../web/lib/search.js";
import { ageSeconds, iso, seconds } from "../../web/lib/time.js";

const plain = (text) => text.replaceAll("\u00a0", " ");

test("numbers keep three digits, and what is missing is never zero", () => {
  assert.deepEqual([0.41234, 14.44, 10735.2, 0, null].map(number), [
    "0.412",
    "14.4",
    "10,735",
    "0",
    "–",
  ]);
  assert.equal(plain(quantity(1.2, "us")), "1.2 µs");
  assert.equal(quantity(null, "us"), "–");
});

test("sizes are exact", () => {
  const labels = [0, 8, 1024, 100000, 1536, 4 << 20].map(bytes).map(plain);
  assert.deepEqual(labels, ["0 B", "8 B", "1 KiB", "100,000 B", "1,536 B", "4 MiB"]);
});

test("changes are signed, and large ones are factors", () => {
  const labels = [0.153, -0.042, 0.0001, 2, 2499].map(change);
  assert.deepEqual(labels, ["+15%", "−4.2%", "0%", "3.0×", "2,500×"]);
});

test("almost all is not rounded to all", () => {
  assert.deepEqual([0.9999, 1, 0.005, 0].map(percent), ["99.9%", "100%", "0.5%", "0%"]);
});

test("half the bandwidth is as bad as twice the latency", () => {
  assert.equal(harm(-0.5, { better: "higher" }), harm(1, { better: "lower" }));
});

test("hostlists keep padding and suffixes", () => {
  assert.equal(hostlist(["cn003", "cn001", "cn002", "cn007", "head"]), "cn[001-003,007],head");
  assert.equal(hostlist(["n9", "n10", "n011", "n1-ib", "n2-ib"]), "n[1-2]-ib,n[9-10,011]");
  assert.equal(hostlist(["r1n1", "r2n1", "r1n2"]), "r1n[1-2],r2n1");
});

test("a hostlist gives back its names", () => {
  const names = ["cn001", "cn002", "cn007", "head", "n1-ib", "n2-ib", "n9", "n10"];
  assert.deepEqual(namesIn(hostlist(names)), names);
  assert.deepEqual(namesIn(null), []);
});

test("times are read as the daemon reads them", () => {
  assert.deepEqual(["1d12h", "2 days", "90min", "7"].map(ageSeconds), [129600, 172800, 5400, NaN]);
  const times = ["2026-03-03 14:00", "2026-03-03t15:00+01:00", "2026-03-03T14:00:00Z", "soon"];
  assert.deepEqual(times.map(seconds).map(iso), [...Array(3).fill("2026-03-03T14:00:00Z"), ""]);
});

test("the search box tells a slow job from a name", () => {
  const typed = ["why 4815", "cn01 since 6h", "cn01 2d..1d", "leaf 7", "leaf1:3--spine1:1"];
  assert.deepEqual(typed.map(addressOf), [
    "#/why?job=4815",
    "#/why?nodes=cn01&since=6h",
    "#/why?nodes=cn01&since=2d&until=1d",
    "#/search?for=leaf+7",
    "#/search?for=leaf1:3--spine1:1",
  ]);
});

test("a pause in measuring breaks the line, and a burst of launches does not", () => {
  const breaks = (times) =>
    withGaps(times.map((x) => ({ x, y: 1 }))).filter(({ y }) => y === null).length;
  assert.equal(breaks([0, 10, 20, 30, 200, 210, 220]), 1);
  assert.equal(breaks([0, 1, 2, 100, 101, 102, 200, 201, 202, 300]), 0);
  assert.equal(breaks([]), 0);
});

test("choosing another size keeps the variant", () => {
  const measures = ["shm-on", "shm-off"].flatMap((variant) =>
    [1024, 8].map((size) => ({ check: "allgather", metric: "latency", bytes: size, variant })),
  );
  const choices = choicesOf(
    measures,
    measures[2],
    FACETS.find(({ key }) => key === "bytes"),
  );
  assert.deepEqual(choices, [measures[3], measures[2]]);
});
