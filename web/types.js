// The daemon's answers, as far as the page reads them. Only the type checker loads this file.
// Times are ISO 8601, and `nodes` is a hostlist unless it says otherwise.

/** @typedef {[from: number, to: number]} Span */
/** @typedef {string | null} Text */
/** @typedef {number | null} Value */

/**
 * @typedef {{id: number, check: string, stack: Text, variant: Text, metric: string, bytes: Value,
 *   rail: Text, node_count: Value, ranks: Value, threads: Value, unit: Text, better: string}} Measure
 * @typedef {Measure & {first: string, last: string, value: Value, paired: boolean, headline: boolean}} Listed
 * @typedef {{median: Value, p10: Value, p90: Value, min: Value, max: Value, count: number, failed: number}} Summary
 * @typedef {Measure & {step_s: number, group?: Text, path?: Text, sampled: boolean,
 *   points: (Summary & {time: string})[]}} Series
 * @typedef {Summary & {first: Text, last: Text, sampled: boolean}} Spread
 * @typedef {Measure & Spread} CurvePoint
 * @typedef {Spread & {edges: number[], counts: number[], outcomes: Record<string, number>}} Distribution
 * @typedef {Summary & {failed_share: Value, since: Text, until: Text}} Side
 * @typedef {Measure & {a: Side, b: Side, ratio: Value, low: Value, high: Value, change: Value,
 *   verdict: string, group: Text, path: Text}} Comparison
 * @typedef {{fact: string, a: Text, b: Text, nodes: Text}} DifferingFact
 * @typedef {{type: string, time: string, nodes: Text, node_count: number, part?: Text,
 *   id?: number, text?: string,
 *   who?: Text, fact?: string, from?: Text, to?: Text, stack?: Text, switch?: Text}} Change
 */

/**
 * @typedef {{measure: Measure | null, time: string, names: string[], groups: Text[], switches: Text[],
 *   group: number[], switch: number[], value: Value[], distance: Value[], age_s: Value[],
 *   failed: number[], at_times: number[], incident: Value[]}} ClusterMap
 * @typedef {{by: string, since: Text, time: string, names: string[], switches: Text[], samples: number[],
 *   cells: [number, number, Value, Value][], incidents: number[][]}} Matrix
 * @typedef {{name: string, group: string, switch: Text, state: string, reason: Text, retired: boolean,
 *   coverage: string, why: Text, last_measured: Text, incidents: number[]}} NodeState
 * @typedef {{fact: string, value: string, since: string, usual: Text, share: Value,
 *   stack: Text, check: Text, variant: Text}} NodeFact
 * @typedef {{name: string, group: string, switch: Text, facts: NodeFact[],
 *   measures: (Measure & {value: Value, peers: Value, distance: Value, last: Text, failed: boolean,
 *     at_times: boolean, samples: number, incident: Value})[],
 *   counters: {name: string, delta: number, time: string}[]}} NodeDetail
 */

/**
 * @typedef {{kind: string, names: string[], text: string}} Oddity
 * @typedef {{name: string, rate: Text, best_rate: Text, state: string, since: Text,
 *   ends: {device: string, port: number}[]}} Link
 * @typedef {Partial<Link> & {kind: string, name: string, level: number}} Hop
 * @typedef {{from: string, to: string, path: string, routed: boolean, hops: Hop[]}} Way
 * @typedef {Hop & {guid?: Text, description?: Text, parent: Text, nodes: Text, node_count: number,
 *   members: string[], links: Link[], defects: {name: string, until: Text, text: string}[],
 *   history: {time: string, name: string, what: string, from: Text, to: Text}[],
 *   errors: {time: string, port: string, counter: string, delta: number}[]}} Component
 * @typedef {{count: number, failed: number, value: Value, distance: Value,
 *   points: [time: string, distance: number][]}} CrossedSide
 * @typedef {{measure: Measure | null, by: Text, since: string, counted_since: string, until: string,
 *   crossed: CrossedSide, within: CrossedSide, others: CrossedSide, others_share_nodes: boolean,
 *   pairs: {node: string, peer: string, time: string, value: Value, expected: Value, distance: Value}[]}} Crossed
 * @typedef {{time: string, since: Text, odd: Oddity[], trunks: [lower: number, upper: number, cables: number][],
 *   switches: {name: string, level: number, nodes: number, rails: string[], samples: number}[]}} SwitchMap
 */

/**
 * @typedef {{type: string, time: Text, fact?: string, from?: Text, to?: Text, mark?: number,
 *   text?: string, affected_with: number, others_with: number, others: number}} Cause
 * @typedef {{total: number, slow: number, failed: number}} Launches
 * @typedef {object} Evidence
 * @property {Text} [unit]
 * @property {Value} [before]
 * @property {Value} [after]
 * @property {Value} [peers]
 * @property {number} [reruns]
 * @property {Value} [share] of the culprit's samples that are bad
 * @property {Text} [group] whose figures these are, where the incident has several
 * @property {Text} [twins] what the samples cannot tell from the culprit
 * @property {{time: string, value: Value, expected: Value, bad: boolean}[]} [series]
 * @property {(Measure & {change: Value})[]} [measures]
 * @property {Launches & {worst: Value, reason: Text, others?: (Launches & {stack: string})[]}} [launches]
 * @property {{name: string, against: string, value: number, yardstick: number, ratio: number,
 *   at_least: number}} [contrast]
 * @property {{node: string, fact: string, value: string, expected: Text}[]} [hardware]
 * @property {{affected_with: Text, affected_without: Text, others_with: Text, others_without: Text}[]} [changes]
 */

/**
 * @typedef {Measure & {state: string, severity: string, kind: string, scope: string, culprit: string,
 *   nodes: string[], hostlist: Text, measure: Value, change: Value, last_good: Text, began: string,
 *   worsened: Text,
 *   confirmed: Text, resolved: Text, merged_into: Value, watch: Text, acked: boolean, silenced: boolean,
 *   summary: string, next: string[], causes: Cause[], evidence?: Evidence | null,
 *   timeline?: {time: string, event: string, who: Text, text: Text}[]}} Incident `id` is its own.
 * @typedef {{id: number, nodes: Text, until: string, who: Text, reason: Text}} Silence
 */

/**
 * @typedef {{id: number, check: string, stack: Text, variant: Text, nodes: Text, ranks: number,
 *   duration_s: Value, outcome: string, exit_status: Value, reason: Text, stdout: Text, stderr: Text}} Run
 * @typedef {{id: number, state: string, purpose: string, request: Value, group: Text, checks: string[], nodes: Text,
 *   node_count: number, scheduler_id: Text, reason: Text, planned: string, submitted: Text,
 *   started: Text, ended: Text, node_seconds: Value, outcomes: Record<string, number>,
 *   withheld?: boolean, script?: Text,
 *   log?: Text, duration_s: Value,
 *   runs?: Run[]}} Job
 * @typedef {{nodes: string, reason: string}} NodeReason
 * @typedef {{request: number, kind: string, state: string, stopped: Text, who: Text, time: string,
 *   nodes: Text, checks: string[], progress: {done: number, total: number}, pass?: Text,
 *   fail_reasons?: NodeReason[], untested_reasons?: NodeReason[], missed_rollout_reasons?: NodeReason[],
 *   unmeasured?: NodeReason[], launches?: number, failed_launches?: number, trouble?: Text,
 *   switch_reasons?: {switch: string, reason: string}[], resumed?: Text, still_drained?: Text,
 *   checks_left_out?: {checks: string | string[], reason: string}[],
 *   ended: Text, finding?: boolean, measured?: Text, counts?: {pass: number, fail: number, untested: number},
 *   results?: (Measure & {median: Value, min: Value, max: Value, samples: number, failed: number})[],
 *   failures?: {job: number, check: string, variant: Text, nodes: Text, outcome: string, reason: Text}[],
 *   incidents?: {id: number, state: string, summary: string}[]}} Request
 * @typedef {Incident & {bearing: string, job_nodes: Text}} JobFault
 * @typedef {{job: Text, user: Text, name: Text, running: boolean, nodes: string[], hostlist: Text,
 *   since: string, until: string, verdict: string, summary: string, incidents: JobFault[],
 *   related: JobFault[], slowest: {node: string, measure: Measure, value: Value, distance: Value} | null,
 *   at_fault: string[], in_doubt: string[], cleared: string[], not_measured: string[],
 *   measured_from: Text, measured_to: Text, changes: Change[]}} Why
 */

/**
 * @typedef {object} Status
 * @property {string} version
 * @property {Text} label
 * @property {string} health
 * @property {string} verdict
 * @property {string} scheduler
 * @property {{who: Text, time: string, reason: Text} | null} paused
 * @property {{nodes: number, fresh: number, pending: number, stale: number, latest: Text,
 *   stale_after_s: Value}} coverage
 * @property {{limit: Value, used: Value, node_hours: Value}} budget
 * @property {{queued: number, running: number}} jobs
 * @property {{critical: number, warning: number, info: number, suspect: number}} incidents
 * @property {string[]} problems
 * @property {string[]} checks
 * @property {string[]} stacks
 */

/**
 * @typedef {object} Answers by the name of the route
 * @property {{changes: Change[], total: number}} changes
 * @property {{a: string, b: string, verdict: string, summary: string, notes: string[], rows: Comparison[],
 *   periods: Record<"a" | "b", {since: Text, until: Text}>, facts: DifferingFact[]}} compare
 * @property {{points: CurvePoint[]}} curves
 * @property {Crossed} crossed
 * @property {Distribution} distribution
 * @property {Component & Way} fabric one of the two, by what was asked
 * @property {{incidents: Incident[], total: number}} incidents
 * @property {{jobs: Job[]}} jobs
 * @property {ClusterMap} map
 * @property {Matrix} matrix
 * @property {{measures: Listed[]}} measures
 * @property {NodeDetail} node
 * @property {{nodes: NodeState[], unknown: Text}} nodes
 * @property {{requests: Request[]}} requests
 * @property {{silences: Silence[]}} silences
 * @property {Status} status
 * @property {SwitchMap} switches
 * @property {{series: Series[]}} trend
 * @property {Why} why
 */

/** @typedef {{user: Text, may_change: boolean}} Session Who the daemon takes the reader for. */

export {};
