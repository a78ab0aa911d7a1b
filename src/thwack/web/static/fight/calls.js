// Reading what a player calls out: "17 to hit, 9 slashing", "crit, 22 on goblin 2", or only "17 9".

import { fold } from "../roster/changes.js";

/**
 * @typedef {object} Call
 * @property {number} [toHit]
 * @property {"hit" | "critical" | "miss"} [verdict]
 * @property {{amount: number, type: string}[]} amounts Of damage, or of healing.
 * @property {Call[]} [each] For a line that calls several attacks, with ; between them.
 * @property {string} [target]
 * @property {string} [problem]
 */

/** @type {[RegExp, Call["verdict"]][]} */
const VERDICTS = [
  [/\b(?:nat(?:ural)? ?20|crit(?:ical|s)?(?: hit)?)\b/g, "critical"],
  [/\b(?:nat(?:ural)? ?1|miss(?:es|ed)?)\b/g, "miss"],
  [/\bhits?\b/g, "hit"],
];
const FILLERS = /\b(?:a|an|and|plus|for|of|points?|it|is|that|does|deals?|dealing|total|more|i|got|rolled)\b|[!’']s?/g;
const ONLY_AMOUNTS = /\b(?:damage|dmg|heals?|healing|healed|hp)\b/g;
const [HEALING, HARM] = [/\bheal(?:s|ing|ed)?\b/, /\b(?:damage|dmg|to[ -]?hit)\b/];
const SUM_TO_HIT = /\d\s*[-+]\s*\d+\s*to[ -]?hit|^\s*to[ -]?hit[ :]*\d+\s*\+/;

/** @typedef {{toHit: number, damage: number, type: string}} Example The game's own numbers, and the attack's own type. */

/** @type {(example: Example, rollsToHit: boolean, isOfSeveral?: boolean) => string} */
export function callLike({ toHit, damage, type }, rollsToHit, isOfSeveral) {
  if (isOfSeveral) return rollsToHit ? `${toHit} ${damage}; miss; hit ${damage + 2}` : `${damage}; ${damage + 2}`;
  return `${rollsToHit ? `${toHit} to hit, ` : ""}${damage} ${type}`;
}

/** Each whole name, the longest first, and then each word that belongs to just one. @param {string[]} names */
function waysToSay(names) {
  const whole = names.toSorted((one, other) => other.length - one.length).map((name) => [fold(name), name]);
  const words = whole.flatMap(([said, name]) => [...new Set(said.match(/\p{L}{2,}/gu))].map((word) => [word, name]));
  return [...whole, ...words.filter(([word]) => words.filter(([other]) => other === word).length === 1)];
}

/** The text without "on NAME", and that name. @type {(text: string, names: string[]) => [string, string?]} */
function withoutTarget(text, names) {
  for (const [said, name] of waysToSay(names)) {
    const words = said.split(" ").map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    const pattern = new RegExp(
      `(?:^|\\s)(?:on|at|to|against|vs\\.?)\\s+(?:the\\s+)?${words.join("[-_\\s]*")}(?=$|[\\s,.;:])`,
    );
    if (pattern.test(text)) return [text.replace(pattern, " , "), name];
  }
  return [text];
}

/** @typedef {{names: string[], rollsToHit: boolean, heals?: boolean, example: Example}} Context */

/** @type {(line: string, context: Context) => Call} */
export function readCall(line, context) {
  const each = line
    .split(";")
    .filter((part) => part.trim())
    .map((part) => readOne(part, context));
  if (each.length < 2) return each[0] ?? { amounts: [] };
  const isJudged = each.map(({ toHit, verdict }) => toHit !== undefined || Boolean(verdict));
  const problem =
    each.find((one) => one.problem)?.problem ??
    (new Set(isJudged).size > 1 && "Give each attack its total to hit, or call it a hit, a crit or a miss.");
  return { amounts: [], each, ...(problem && { problem }) };
}

/**
 * A number with no word is the total to hit if the attack `rollsToHit` and that has not been said, and else an amount.
 * @type {(line: string, context: Context) => Call}
 */
function readOne(line, { names, rollsToHit, heals, example }) {
  const addUp = `Add up the total to hit, as in ${callLike(example, true)}.`;
  let [text, target] = withoutTarget(line.toLowerCase().replaceAll("−", "-"), names);
  /** @type {Call} */
  const call = { amounts: [], ...(target && { target }) };
  const refused = (/** @type {string} */ problem) => ({ ...call, problem });
  const [, unknown] = text.match(/\b(?:on|at|against|vs)\s+([^,;]+)/) ?? [];
  if (unknown) return refused(`Nobody here is called “${unknown.trim()}”.`);
  if (/\dd\d|\bd\d/.test(text)) return refused("Type what the dice came to, or leave it to Thwack to roll them.");
  if (/\d,\d{3}|\d{7}/.test(text)) return refused("Type whole numbers below a million, in digits alone.");
  if (SUM_TO_HIT.test(text)) return refused(addUp);
  if (!heals && HEALING.test(text)) return refused("This action does not heal. To heal the targets, type H and Enter.");
  if (heals && HARM.test(text)) return refused("This action heals. To damage the targets, type D and Enter.");

  /** @type {number[]} */
  const totals = [];
  text = text.replace(
    /(-?\d+)\s*(?:to[ -]?hit|hits\b(?!\s*points))|\bto[ -]?hit\b[ :]*(-?\d+)/g,
    (_, before, after) => {
      totals.push(Number(before ?? after));
      return " , ";
    },
  );
  text = text.replace(/\bhit points?\b/g, "hp");
  for (const [pattern, verdict] of VERDICTS) text = text.replace(pattern, () => ((call.verdict ??= verdict), " , "));
  const parts = [
    ...text.replace(FILLERS, " ").matchAll(/(\+?)\s*(-?\d+)\s*([^\d,.;:+/-]*)|[^\s\d,.;:+/-][^\d,.;:+/-]*/g),
  ];
  let isAmountNext = false;
  const numbers = [];
  for (const [whole, plus, digits, words] of parts) {
    const type = (words ?? whole).replace(ONLY_AMOUNTS, "").trim();
    if (!digits && type) return refused(`“${type}” is not understood. Say it like ${callLike(example, rollsToHit)}.`);
    if (digits) numbers.push({ amount: Number(digits), type, isBare: !words.trim() && !isAmountNext, plus });
    isAmountNext = !digits;
  }
  const isOneAmount = !numbers[1] || numbers[1].plus;
  const isSettled = totals.length > 0 || !rollsToHit || (call.verdict && call.verdict !== "miss" && isOneAmount);
  if (!isSettled && numbers[0]?.isBare) {
    if (numbers[1]?.plus) return refused(addUp);
    totals.push(Number(numbers.shift()?.amount));
  }
  if (totals.length > 1 || numbers.slice(1).some(({ isBare, plus }) => isBare && !plus))
    return refused("Put ; between attacks, and + between the parts of one attack’s damage.");
  if (numbers.some(({ amount }) => amount < 0)) return refused("An amount cannot be below 0.");
  if (totals.length && call.verdict !== "critical") delete call.verdict;
  return {
    ...call,
    ...(totals.length && { toHit: totals[0] }),
    amounts: numbers.map(({ amount, type }) => ({ amount, type })),
  };
}

/** @param {Call} call */
export const callsTotals = ({ toHit, verdict, amounts, each }) =>
  toHit !== undefined || Boolean(verdict ?? each) || amounts.length > 0;

/** A plain sum, unless types were called. @param {Call} call */
function amountOf({ amounts }) {
  if (amounts.some(({ type }) => type))
    return amounts.map(({ amount, type }) => `${amount} ${type}`.trim()).join(" + ");
  return amounts.length ? amounts.reduce((total, { amount }) => total + amount, 0) : null;
}

/** As the fight's commands take it. Null is for Thwack to roll. @type {(call: Call, heals: boolean) => Record<string, unknown>} */
export function commandFor(call, heals) {
  const { toHit, verdict, amounts, each } = call;
  if (heals) return { heal: amountOf({ amounts: amounts.map(({ amount }) => ({ amount, type: "" })) }) };
  if (each) return { to_hit: each.flatMap((one) => one.verdict ?? one.toHit ?? []), damage: each.map(amountOf) };
  return {
    to_hit: verdict === "miss" ? verdict : toHit,
    hit: verdict === "hit",
    critical: verdict === "critical",
    damage: amountOf(call),
  };
}

/** How it was understood. @type {(call: Call, heals: boolean) => string} */
export function callInWords({ toHit, verdict, amounts, each }, heals) {
  if (each) return each.map((one) => callInWords(one, heals) + (one.target ? ` on ${one.target}` : "")).join("; ");
  const amount = amounts.map(({ amount, type }) => `${amount} ${type || (heals ? "healing" : "damage")}`).join(" + ");
  return [toHit !== undefined && `${toHit} to hit`, verdict && `a ${verdict}`, amount].filter(Boolean).join(", ");
}
