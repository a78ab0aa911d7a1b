// Saving a chart as a picture, with its title and legend, in the colours that are on screen.

import { download, h, svg } from "../common/dom.js";
import { iconButton } from "../common/widgets.js";

/** @import { Content } from "../common/dom.js" */
/** @typedef {{height: number, marks: Content}} Drawing */

const [WIDTH, MARGIN, LINE, SHARPNESS] = [900, 20, 20, 2];
const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity"];
const TYPE = ["font-family", "font-size", "font-weight"];

/** A picture has no style sheet, so each mark must carry its own look. @param {SVGElement} picture */
function standingAlone(picture) {
  const stage = h("div.chart.unseen", picture);
  document.body.append(stage);
  for (const mark of picture.querySelectorAll("*")) {
    const style = getComputedStyle(mark);
    const keys = mark.tagName === "text" ? [...PAINT, ...TYPE, "text-anchor"] : PAINT;
    for (const key of keys) mark.setAttribute(key, style.getPropertyValue(key));
  }
  picture.querySelectorAll("[style]").forEach((mark) => mark.removeAttribute("style"));
  stage.remove();
  return new XMLSerializer().serializeToString(picture);
}

/** @type {(title: string, draw: (width: number) => Drawing, key: [Content, string][]) => Promise<void>} */
async function savePicture(title, draw, key) {
  const drawing = draw(WIDTH - 2 * MARGIN);
  const top = MARGIN + LINE * (key.length + 1.5);
  const height = Math.ceil(top + drawing.height + MARGIN);
  /** @type {(y: number, ...marks: Content[]) => SVGElement} */
  const placed = (y, ...marks) => svg("g", { transform: `translate(${MARGIN} ${y})` }, marks);
  const picture = svg(
    "svg",
    { width: WIDTH, height },
    svg("rect.paper", { width: WIDTH, height }),
    placed(MARGIN, svg("text.picture-title", { y: 12 }, title)),
    key.map(([mark, name], place) =>
      placed(MARGIN + LINE * (place + 1.2), mark, svg("text", { x: mark ? 32 : 0, y: 9 }, name)),
    ),
    placed(top, drawing.marks),
  );
  const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(standingAlone(picture))}` });
  await image.decode();
  const canvas = h("canvas", { width: WIDTH * SHARPNESS, height: height * SHARPNESS });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((content) => content && download(`${title.slice(0, 80)}.png`, content));
}

/**
 * `key()` gives each line of the legend: a sample of the mark, if it has one, and its name.
 * @type {(title: string, draw: (width: number) => Drawing, key?: () => [Content, string][]) => HTMLElement}
 */
export const pictureButton = (title, draw, key = () => []) =>
  iconButton("Save as a picture", "download", () => savePicture(title, draw, key()));
