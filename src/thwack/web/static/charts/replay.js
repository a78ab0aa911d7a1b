// Watching one simulated fight: its map, with each move and area drawn beside its explanation.

import { fill, h, svg } from "../common/dom.js";
import { button, dialog, form, labelled, submit, textBox } from "../common/widgets.js";
import { badges, scenesOf, spanInUse } from "./scenes.js";

/** @import { ReplayShape as Replay, Watch } from "thwack-api" */
/** @import { Scene, Square } from "./scenes.js" */

const MILLISECONDS_A_STEP = 900;
const STEPS_RECALLED = 4;
const COLOURS = 4;

/** @type {(block: Watch, read: (number: string) => any) => HTMLElement} */
export function watcher({ examples }, read) {
  const status = h("span.muted", { role: "status" });
  async function watch(/** @type {string} */ number) {
    fill(status, "Setting it out…");
    try {
      const replay = await read(number);
      if (status.isConnected) player(`Fight ${number}`, replay);
    } finally {
      fill(status);
    }
  }
  const box = textBox("1", () => {}, { inputmode: "numeric" });
  return form(
    "form.buttons.watch",
    () => watch(box.value.trim() || "1"),
    labelled("Fight number", box),
    submit("Watch it", { icon: "play", kind: "offer" }),
    examples.map(([label, number]) => button(label, () => watch(String(number)), { kind: "quiet" })),
    status,
  );
}

/**
 * @param {Replay} replay
 * @param {Scene[]} scenes
 */
function map({ field, sides, start }, scenes) {
  const { length = 0, width = 0 } = field ?? {};
  const names = badges(Object.values(sides).flat());
  const colourOf = (/** @type {string} */ name) =>
    `side-${Object.values(sides).findIndex((side) => side.includes(name)) % COLOURS}`;
  const middle = (/** @type {Square} */ [x, y]) => `${x + 0.5},${y + 0.5}`;
  const [marks, standing] = [svg("g"), svg("g")];
  const lines = [
    ...Array.from({ length: length + 1 }, (_, x) => `M${x} 0V${width}`),
    ...Array.from({ length: width + 1 }, (_, y) => `M0 ${y}H${length}`),
  ];
  const tokens = new Map(
    [...names]
      .filter(([name]) => start?.[name])
      .map(([name, badge]) => {
        const [health, height] = [
          svg("rect.health", { x: -0.42, y: 0.36, height: 0.13 }),
          svg("text.height", { x: 0.4, y: -0.3 }),
        ];
        const node = svg("g.token", { class: [colourOf(name)], "data-name": name }, svg("title", name), [
          svg("circle", { r: 0.45 }),
          svg("text", { y: 0.13 }, badge),
          health,
          height,
        ]);
        return [name, { node, health, height }];
      }),
  );
  fill(
    standing,
    [...tokens.values()].map(({ node }) => node),
  );
  const key = h("ul.tags");

  /** @param {Scene} scene */
  function show({ entry, places, states, trail, area }) {
    const ends = [entry?.actor, entry?.target].flatMap((name) =>
      places.has(name ?? "") ? [places.get(name ?? "") ?? []] : [],
    );
    fill(
      marks,
      area.map(([x, y]) => svg("rect.area", { x, y, width: 1, height: 1 })),
      trail.length > 0 && svg("polyline.trail", { points: trail.map(middle).join(" ") }),
      ends.length > 1 && svg("polyline.blow", { points: ends.map(middle).join(" ") }),
    );
    for (const [name, { node, health, height }] of tokens) {
      const [[x, y, z] = [], state] = [places.get(name), states.get(name)];
      node.style.setProperty("translate", `${x + 0.5}px ${y + 0.5}px`);
      node.classList.toggle("out", Boolean(state?.out));
      node.classList.toggle("acting", name === entry?.actor);
      node.classList.toggle("struck", name === entry?.target);
      health.setAttribute("width", String(0.84 * (state ? Math.max(state.left, 0) / state.full || 0 : 1)));
      fill(height, z > 0 && `↑${z}`);
    }
    const tag = (/** @type {string[]} */ [name, badge]) =>
      h(
        "li.tag",
        { class: [colourOf(name), states.get(name)?.out && "out"] },
        field && h("b", `${badge} `),
        name,
        h("small", ` ${states.get(name)?.summary ?? ""}`),
      );
    fill(
      key,
      [...names].map(tag),
      field && field.square > 1 && h("li.fact", `A square is ${field.square} ${field.unit}`),
    );
  }
  const [[left, across], [top, down]] = [spanInUse(scenes, 0, length), spanInUse(scenes, 1, width)];
  const viewBox = `${left - 0.1} ${top - 0.1} ${across + 0.2} ${down + 0.2}`;
  const described = { viewBox, role: "img", "aria-label": "The field" };
  const drawing = field && svg("svg.map", described, svg("path.squares", { d: lines.join("") }), marks, standing);
  return { drawing, key, show };
}

/** @type {(title: string, replay: Replay) => void} */
function player(title, replay) {
  const scenes = scenesOf(replay);
  const ground = map(replay, scenes);
  const last = scenes.length - 1;
  let [now, timer] = [0, 0];
  const told = h("div.told", { "aria-live": "polite" });
  /** @type {HTMLInputElement} */
  const slider = h("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": "Step",
    oninput: () => jump(Number(slider.value)),
  });
  const playing = h("span");

  /** @param {number} step */
  function show(step) {
    now = Math.max(0, Math.min(last, step));
    if (now === last) pause();
    slider.value = String(now);
    const { entry } = scenes[now];
    ground.show(scenes[now]);
    const whose = entry?.turn && ` · ${entry.turn}’s turn`;
    fill(
      told,
      h("p.label", entry?.round ? `Round ${entry.round}` : "Before the fight", whose),
      h("p.headline", entry?.headline ?? "Everyone takes their place."),
      h(
        "ol.steps",
        entry?.steps.map(({ text }) => h("li", text)),
      ),
      now === last && h("p.headline", replay.headline),
      h(
        "ol.before",
        scenes
          .slice(Math.max(1, now - STEPS_RECALLED), now)
          .reverse()
          .map((one) => h("li.muted", one.entry?.headline)),
      ),
    );
  }
  const jump = (/** @type {number} */ step) => (pause(), show(step));
  function pause() {
    clearInterval(timer);
    fill(playing, button("Play", play, { icon: "play", kind: "primary", repeats: true, "data-focus": "play" }));
  }
  function play() {
    if (now === last) show(0);
    timer = setInterval(() => show(now + 1), MILLISECONDS_A_STEP);
    fill(playing, button("Pause", pause, { icon: "pause", kind: "primary", repeats: true, "data-focus": "play" }));
  }
  const nextTurn = () =>
    scenes.findIndex(
      ({ entry }, step) =>
        step > now && [entry?.turn, entry?.round].join() !== [scenes[now].entry?.turn, scenes[now].entry?.round].join(),
    );

  const box = dialog(
    title,
    h(
      "div.buttons.controls",
      playing,
      button("Back", () => jump(now - 1), { repeats: true }),
      button("Step", () => jump(now + 1), { repeats: true }),
      button("Next turn", () => jump(nextTurn() < 0 ? last : nextTurn()), { repeats: true }),
      slider,
    ),
    h("div.replay", ground.drawing, told, ground.key),
  );
  box.classList.add("wide");
  box.addEventListener("close", pause);
  box.addEventListener("keydown", ({ key, target }) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (way && target !== slider) jump(now + way);
  });
  jump(0);
  playing.querySelector("button")?.focus();
}
