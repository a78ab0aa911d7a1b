// Conditions and tactics as a form holds them, and as a roster writes them. The server judges what they mean.

/** @typedef {{joiner: string, kind: string, detail: string}} Condition `joiner` is "and" or "or", perhaps with " not". */
/** @typedef {{uses: string, conditions: Condition[]}} Tactic */

/** How each kind is written, and said. One that ends in a space goes on to a number or a name, as does the last. */
export const KINDS = [
  ["hurt", "it is down to half health"],
  ["ally hurt", "an ally is down to half health"],
  ["ally down", "an ally is down"],
  ["foe near", "a foe is next to it"],
  ["foes >= ", "standing foes are at least…"],
  ["foes <= ", "standing foes are at most…"],
  ["catches >= ", "the foes that it catches are at least…"],
  ["round >= ", "the round is at least…"],
  ["round <= ", "the round is at most…"],
  ["moved >= ", "it has moved at least…"],
  ["moved <= ", "it has moved at most…"],
  ["target hurt", "the target is down to half health"],
  ["target has my ", "the target has, from it, the effect…"],
  ["target has ", "the target has the effect…"],
  ["target is ", "the target is…"],
  ["anyone has my ", "anyone has, from it, the effect…"],
  ["ally near target", "an ally is next to the target"],
  ["from source", "the other creature put this effect on"],
  ["melee", "the attack is in melee"],
  ["ranged", "the attack is at range"],
  ["attack roll", "the attack rolls to hit"],
  ["save", "the attack calls for a save"],
  ["never", "never"],
  ["", "it or its attack has…"],
];

/** @param {string} kind */
export const takesDetail = (kind) => !kind || kind.endsWith(" ");

/** @type {(joiner: string, text: string) => Condition} */
function readCondition(joiner, text) {
  const [, not, written] = text.match(/^(not )?(.*)$/i) ?? [];
  const plain = written.replaceAll("_", " ").replace(/ ?([<>]=) ?/, " $1 ");
  const [kind] = KINDS.find(([one]) => (takesDetail(one) ? plain.startsWith(one) : plain === one)) ?? [""];
  return { joiner: joiner.toLowerCase() + (not ? " not" : ""), kind, detail: plain.slice(kind.length) };
}

/** Of a list, any will do. @type {(written: unknown) => Condition[]} */
export function readConditions(written) {
  const text = [written ?? []].flat().join(" or ").replace(/\s+/g, " ").trim();
  const parts = ["and", ...text.split(/ (and|or) /i)];
  return text ? parts.flatMap((part, place) => (place % 2 ? readCondition(parts[place - 1], part) : [])) : [];
}

/** One that still lacks its number or name is left out. @param {Condition[]} conditions */
export const writeConditions = (conditions) =>
  conditions
    .filter(({ kind, detail }) => !takesDetail(kind) || detail.trim())
    .map(({ joiner, kind, detail }) => `${joiner} ${kind}${takesDetail(kind) ? detail.trim() : ""}`)
    .join(" ")
    .replace(/^(and|or) /, "");

/** `names` are those of the creature's attacks and actions, which may themselves hold an "if". @type {(text: string, names: string[]) => Tactic} */
export function readTactic(text, names) {
  const known = names.filter((name) => `${text} if `.startsWith(`${name} if `));
  const uses = known.toSorted((one, other) => other.length - one.length)[0] ?? text.split(/ if /i)[0];
  return { uses, conditions: readConditions(text.slice(`${uses} if `.length)) };
}

/** @param {Tactic} tactic */
export const writeTactic = ({ uses, conditions }) => [uses, writeConditions(conditions)].filter(Boolean).join(" if ");
