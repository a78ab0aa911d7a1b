// The plan that every step of the lab shares: the party, the foes, and what has been changed in them. Who fights comes
// from the roster as it is now, so the plan holds only what the user chose.

import { changed, fold, freeName, likeMonster, tableAt, valueAt } from "../roster/changes.js";

/** @import { Change, Table } from "../roster/changes.js" */
/** @import { Question } from "./address.js" */
/** @import { Dial } from "./dials.js" */
/** @import { Subject } from "./subject.js" */
/** @typedef {{name: string, side: string, count: string}} Fighter */
/** @typedef {Pick<Subject, "roster" | "players">} Cast */

/**
 * `party`, `sides`, `counts` and `changes` are rows of a name and its text. `again` has `[name, side, count]` for a
 * creature that is on a second side. So has `monsters`, followed by the bestiary's name for it if that is another.
 */
export const usualPlan = () => ({
  party: [],
  sides: [],
  counts: [],
  again: [],
  monsters: [],
  changes: [],
  setting: "",
});

/** The plan's parts of a question, and the rest. @type {(question: Question) => [Question, Question]} */
export function apart(question) {
  const some = (/** @type {boolean} */ ofPlan) =>
    Object.fromEntries(Object.entries(question).filter(([key]) => Object.hasOwn(usualPlan(), key) === ofPlan));
  return [some(true), some(false)];
}

/** Rows with this text for `name`, or with no text, none. @type {(rows: string[][], name: string, text?: string) => string[][]} */
export const withRow = (rows, name, text) => [
  ...rows.filter(([one]) => one !== name),
  ...(text === undefined ? [] : [[name, text]]),
];

/** @param {Cast} cast */
export const playersSide = ({ players }) => players ?? "party";
/** @type {(cast: Cast, fighter: {side: string}) => boolean} */
export const isInParty = (cast, { side }) => fold(side) === fold(playersSide(cast));
/** @param {Fighter} fighter */
export const isPresent = ({ name, count }) => name && !/^\s*0*\s*$/.test(count);

/** Everyone who could fight, each with its side and number. @type {(cast: Cast, plan: Question) => Fighter[]} */
export function listed(cast, { party, sides, counts }) {
  const [chosen, sideOf, countOf] = [party, sides, counts].map((rows) => new Map(rows));
  return Object.entries(cast.roster.creatures).map(([name, { side = "", count = 1 }]) => {
    const isLeftOut = chosen.get(name) === "out" && isInParty(cast, { side });
    return {
      name,
      side: sideOf.get(name) ?? (chosen.get(name) === "in" ? playersSide(cast) : side),
      count: countOf.get(name) ?? (isLeftOut ? "" : String(count || (chosen.get(name) === "in" ? 1 : 0))),
    };
  });
}

/** Those with a number above 0, the party first. @type {(cast: Cast, plan: Question) => Fighter[]} */
export function fighters(cast, plan) {
  const again = plan.again.map((/** @type {string[]} */ [name, side, count]) => ({ name, side, count }));
  const present = [...listed(cast, plan), ...again].filter(isPresent);
  return [true, false].flatMap((wanted) => present.filter((one) => isInParty(cast, one) === wanted));
}

/** @type {(cast: Cast, plan: Question) => Fighter[]} */
export const partyOf = (cast, plan) => fighters(cast, plan).filter((one) => isInParty(cast, one));
/** @type {(cast: Cast, plan: Question) => Fighter[]} */
export const foesIn = (cast, plan) => fighters(cast, plan).filter((one) => !isInParty(cast, one));
/** @type {(cast: Cast, plan: Question) => string} */
const foesSide = (cast, plan) => listed(cast, plan).find((one) => one.side && !isInParty(cast, one))?.side ?? "foes";

/** As a person would list them. @param {{name: string, count: string}[]} some */
export const counted = (some) =>
  some.map(({ name, count }) => (count.trim() === "1" ? name : `${name} x${count.trim()}`)).join(", ");

/**
 * The foes in a row of the day. One with no number is a single one, whatever number another step has given it.
 * @type {(cast: Cast, typed: string) => string[]}
 */
export function foesTyped({ roster }, typed) {
  const isKnown = (/** @type {string} */ text) => Object.keys(roster.creatures).map(fold).includes(fold(text));
  const named = isKnown(typed) ? [typed] : typed.split(/,| and (?=\d|an? )/);
  return named.map((text) => text.trim()).flatMap((text) => (isKnown(text) ? `${text} x1` : text || []));
}

/** @type {(plan: Question, name: string, isIn: boolean) => Question} */
export const withMember = ({ party, sides, counts }, name, isIn) => ({
  party: withRow(party, name, isIn ? "in" : "out"),
  sides: withRow(sides, name),
  counts: withRow(counts, name),
});

/**
 * The name of the bestiary's monster in this plan, which it joins with no copies yet. The roster may have its own
 * creature of that name, which serves only if it is that monster, unchanged.
 * @type {(cast: Cast & Partial<Pick<Subject, "own">>, plan: Question, monster: string) => string}
 */
export function enlist(cast, plan, monster) {
  /** @type {string[][]} */
  const rows = plan.monsters;
  const known = rows.find((row) => (row[3] ?? row[0]) === monster);
  if (known) return known[0];
  const { like, side = "", count: _, ...changes } = tableAt(cast.own?.roster ?? {}, "creatures", monster);
  const isThere = like === likeMonster(monster).like && !Object.keys(changes).length && !isInParty(cast, { side });
  if (isThere) return monster;
  const name = freeName([...Object.keys(cast.roster.creatures), ...rows.map(([one]) => one)], monster);
  plan.monsters = [...rows, [name, foesSide(cast, plan), "0", ...(name === monster ? [] : [monster])]];
  return name;
}

/** Make these the only foes. Monsters that are not among them, or named in `kept`, leave the plan.
 * @type {(cast: Cast, plan: Question, foes: {name: string, count: string}[], kept?: string) => void} */
export function chooseFoes(cast, plan, foes, kept = "") {
  const [side, wanted] = [foesSide(cast, plan), new Map(foes.map(({ name, count }) => [name, count]))];
  for (const { name } of foesIn(cast, plan)) plan.counts = withRow(plan.counts, name, "");
  for (const [name, count] of wanted)
    [plan.counts, plan.sides] = [withRow(plan.counts, name, count), withRow(plan.sides, name, side)];
  plan.again = [];
  plan.monsters = plan.monsters.filter((/** @type {string[]} */ [name]) => wanted.has(name) || kept.includes(name));
}

/** Give a field this value in every step. @type {(plan: Question, dial: Dial, value: unknown) => void} */
export function useValue(plan, { key, path }, value) {
  if (path.length === 3 && path[2] === "count") plan.counts = withRow(plan.counts, path[1], String(value));
  else plan.changes = withRow(plan.changes, key, String(value));
}

/**
 * The changes that give a field this value in a roster as it is `written`.
 * @type {(subject: Pick<Subject, "roster" | "system">, written: Table, dial: Dial, value: unknown) => Change[]}
 */
export function setting({ roster, system }, written, { path, entry }, value) {
  const [record, name] = [path.slice(0, -1), path[path.length - 1]];
  if (entry !== undefined && typeof valueAt(written, path) !== "string") return [{ path: [...path, entry], value }];
  const whole = entry === undefined ? value : { ...tableAt(roster, ...path), [entry]: value };
  // An unhurt creature stays so when its maximum moves, and a hurt one has no more than that.
  const pools = system.creature
    .filter((field) => field.out_of === name)
    .map((field) => [...record, field.name])
    .filter((pool) => !(Number(valueAt(roster, pool)) <= Number(value)));
  return [{ path, value: whole }, ...pools.map((pool) => ({ path: pool }))];
}

/** The roster as `written`, with the plan's sides, numbers and changes.
 * @type {(subject: Cast & Pick<Subject, "system">, written: Table, plan: Question, dials: Dial[]) => Table} */
export function planned(subject, written, plan, dials) {
  const values = new Map(plan.changes);
  /** @type {Change[]} */
  const changes = [
    ...listed(subject, plan).flatMap(({ name, side, count }) => [
      { path: ["creatures", name, "side"], value: side || undefined },
      { path: ["creatures", name, "count"], value: Number(count) },
    ]),
    ...plan.again.map((/** @type {string[]} */ [name, side, count]) => ({
      path: ["creatures", name],
      add: { like: name, side, count: Number(count) },
    })),
    ...dials.flatMap((dial) => (values.get(dial.key) ? setting(subject, written, dial, values.get(dial.key)) : [])),
  ];
  return changes.reduce(changed, written);
}
