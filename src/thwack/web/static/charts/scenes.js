// A replay as it stands after each entry of its log.

/** @import { CreatureNow as State, LineShape as Entry, ReplayShape as Replay } from "thwack-api" */
/** @typedef {number[]} Square Along the length, the width and the height. */
/**
 * @typedef {object} Scene
 * @property {Entry} [entry]
 * @property {Map<string, Square>} places
 * @property {Map<string, State>} states
 * @property {Square[]} trail The move just made, from where it began.
 * @property {Square[]} area That of the use under way.
 */

/** The start, and then one scene for each entry that no later one tells again. @type {(replay: Pick<Replay, "start" | "states" | "log">) => Scene[]} */
export function scenesOf({ start, states = {}, log }) {
  /** @type {Scene[]} */
  const scenes = [
    { places: new Map(Object.entries(start ?? {})), states: new Map(Object.entries(states)), trail: [], area: [] },
  ];
  for (const entry of log.filter((one) => !one.told_later)) {
    const before = scenes[scenes.length - 1];
    const [from, to] = [before.places.get(entry.actor), entry.path?.at(-1)];
    const isSameUse =
      (!entry.using || entry.by_feature) && entry.turn === before.entry?.turn && entry.round === before.entry?.round;
    scenes.push({
      entry,
      places: to ? new Map(before.places).set(entry.actor, to) : before.places,
      states: new Map([...before.states, ...Object.entries(entry.states ?? {})]),
      trail: from && entry.path ? [from, ...entry.path] : [],
      area: entry.squares ?? (isSameUse && (!to || entry.actor !== entry.turn) ? before.area : []),
    });
  }
  return scenes;
}

const LEAST_SQUARES_SHOWN = 12;

/**
 * The first square and the number of squares to show along one axis. Most of an open field is never stood on, and
 * showing it all makes the creatures too small to read.
 * @type {(scenes: Scene[], axis: number, size: number) => [number, number]}
 */
export function spanInUse(scenes, axis, size) {
  const used = new Set(scenes.flatMap(({ places, trail }) => [...places.values(), ...trail].map((one) => one[axis])));
  const [low, high] = [Math.min(size, ...used), Math.max(0, ...used)];
  const count = Math.min(size, Math.max(high - low + 3, LEAST_SQUARES_SHOWN));
  return [Math.max(0, Math.min(size - count, Math.floor((low + high + 1 - count) / 2))), count];
}

/** Two or three letters for each name, all different where that can be. @param {string[]} names */
export function badges(names) {
  const taken = new Set();
  return new Map(
    names.map((name) => {
      const [, word = name, number = ""] = name.match(/^(.+?)[- ](\d+)$/) ?? [];
      const [first, ...others] = [...word.replace(/\s/g, "")];
      const tried = [...(number ? [""] : []), ...others].map((letter) => first.toUpperCase() + letter + number);
      const badge = tried.find((one) => !taken.has(one)) ?? first.toUpperCase() + number;
      taken.add(badge);
      return [name, badge];
    }),
  );
}
