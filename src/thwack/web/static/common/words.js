// The values and details that the rules write as keys, as a person would say them.

import { spoken } from "./dom.js";

/** By the field that holds them. @type {Record<string, Record<string, string>>} */
const CHOICES = {
  cost: { extra: "bonus action", legendary: "legendary action", part: "only as part of another" },
  targeting: { focus: "foes in the order listed", weakest: "the weakest", nearest: "the nearest", random: "at random" },
  ends: {
    turn_end: "the end of its turn",
    turn_start: "the start of its turn",
    source_turn_end: "the end of the source’s turn",
    source_turn_start: "the start of the source’s turn",
  },
  when: {
    using: "it starts an attack or action",
    attacking: "it attacks",
    attacked: "it is attacked",
    misses: "it misses",
    hit_by: "it is hit",
    hits: "it hits",
    taking_damage: "it takes damage",
    unharmed: "a hit's damage has all been taken away",
    dropping: "it would drop",
    damaged: "it has been damaged",
    critical: "it scores a critical",
    drops_foe: "it drops a foe",
    fails_save: "it fails a save",
    foe_uses: "a foe starts something",
    foe_leaves: "a foe leaves its reach",
    foe_enters: "a foe enters its reach",
    turn_start: "its turn starts",
    turn_end: "its turn ends",
  },
};

/** @type {(field: string, value: string) => string} */
export const choiceInWords = (field, value) =>
  Object.hasOwn(CHOICES[field] ?? {}, value) ? CHOICES[field][value] : spoken(value);

/** @param {string} key */
const keyInWords = (key) => spoken(key.replaceAll(".", " ")).replace(/\b(?:hp|ac|dc)\b/g, (word) => word.toUpperCase());

/** Several calls, each with its own damage. @param {string} detail */
const attackByAttack = (detail) =>
  detail.replace(/to_hit=\[([^\]]*)\], damage=\[([^\]]*)\]/, (whole, /** @type {string} */ hits, amounts) => {
    const [each, damages] = [hits.split(", "), amounts.split(", ")];
    if (each.length !== damages.length) return whole;
    return each.map((hit, place) => (damages[place] === "None" ? hit : `${hit} for ${damages[place]}`)).join("; ");
  });

/** A log entry's detail: `to_hit=17, advantage=true` is "17 to hit, advantage". @param {string} detail */
export const detailInWords = (detail) =>
  attackByAttack(detail).replace(/([\p{L}\d_.]+)([-+]?)=(\[[^\]]*\]|[^,]*)/gu, (_, key, sign, written) => {
    const [words, value] = [keyInWords(key), written.replace(/^\[|\]$/g, "")];
    if (value === "true" || value === "false") return value === "true" ? words : `no ${words}`;
    if (["to_hit", "damage"].includes(key) && !sign && /[a-z]{2}/.test(value))
      return value.replaceAll(/none|null/gi, "–");
    return ["to_hit", "damage"].includes(key) && !sign ? `${value} ${words}` : `${words} ${sign}${value}`;
  });

/** @type {Record<string, string>} */
const SECRECY = {
  unseen: "is unseen by players",
  true: "is seen, but not its numbers",
  false: "is seen with its numbers",
  none: "is seen as its side is",
};

/** What changed: "claw.max_hp 4 → 5" has its keys as words. @param {string} headline */
export const editInWords = (headline) =>
  headline
    .replace(/(?<= )hidden \w+ → (unseen|true|false|none)\b/, (_, now) => SECRECY[now])
    .replace(/(?<=^| )\S*[_.]\S*[a-z](?= (?:\[[^\]]*\]|\S+) →)/g, keyInWords);

/** `1d6!+4d6` is one handful. @param {string} dice */
const withWildDie = (dice) =>
  dice.replace(/^1d(\d+)!\+(\d+)d\1(?=$|[-+])/, (_, die, more) => `${Number(more) + 1}d${die} (the wild die first)`);

/** Dice to roll at the table: `2d20kh1` is "2d20 (the higher counts)". @param {string} dice */
export const diceInWords = (dice) =>
  withWildDie(dice).replace(/(d\d+)((?:k[hl]1|ro\d+|min\d+|!)+)(?![\w<>=])/g, (_, die, /** @type {string} */ rules) => {
    const words = [...rules.matchAll(/k[hl]1|(ro|min)(\d+)|!/g)].map(
      ([rule, kind, face]) =>
        ({ kh1: "the higher counts", kl1: "the lower counts", "!": "it explodes" })[rule] ??
        (kind === "ro" ? `a ${face} is rolled again` : `each at least ${face}`),
    );
    return `${die} (${words.join("; ")})`;
  });
