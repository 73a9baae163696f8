// Slurm's notation for sets of nodes. What the reader types is left to the daemon to expand.

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Runs of consecutive numbers of like width: "001-003,007". @param {string[]} numbers */
function ranges(numbers) {
  /** @type {[string, string][]} */
  const runs = [];
  for (const digits of numbers) {
    const run = runs.at(-1);
    const next = run && String(Number(run[1]) + 1).padStart(run[0].length, "0");
    if (run && digits === next) run[1] = digits;
    else runs.push([digits, digits]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/** @param {string[]} names */
export function hostlist(names) {
  /** @type {Map<string, {stem: string, numbers: string[], tail: string}>} */
  const families = new Map();
  for (const name of [...new Set(names)].sort(naturalOrder)) {
    const [, stem = name, digits = "", tail = ""] = /^(.*?)(\d{1,9})(\D*)$/.exec(name) ?? [];
    const key = digits ? `${stem}[]${tail}` : name;
    const family = families.get(key) ?? { stem, numbers: [], tail };
    families.set(key, family);
    family.numbers.push(digits);
  }
  const spelled = [...families.values()].map(({ stem, numbers, tail }) =>
    numbers.length === 1 ? stem + numbers[0] + tail : `${stem}[${ranges(numbers)}]${tail}`,
  );
  return spelled.join(",");
}

/** The names in a hostlist that the daemon wrote. @param {string | null | undefined} list */
export function namesIn(list) {
  return (list?.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap((item) => {
    const [, stem, runs, tail] = /^(.*?)\[([\d,-]+)\](.*)$/.exec(item) ?? [];
    if (!runs) return item;
    return runs.split(",").flatMap((run) => {
      const [first, last = first] = run.split("-");
      const length = Number(last) - Number(first) + 1;
      const digits = (/** @type {number} */ i) =>
        String(Number(first) + i).padStart(first.length, "0");
      return Array.from({ length }, (_, i) => stem + digits(i) + tail);
    });
  });
}

/** Short enough for a table's cell. @param {string} list */
export function folded(list, length = 40) {
  return list.length > length ? `${list.slice(0, length - 1)}…` : list;
}
