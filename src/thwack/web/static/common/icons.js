import { svg } from "./dom.js";

/** @type {Record<string, string>} */
const PATHS = {
  die: "M12 2.5l8.5 4.8v9.4L12 21.5l-8.5-4.8V7.3zM12 7.5l4.8 8H7.2zM12 2.5v5M3.5 16.7l3.7-1.2M20.5 16.7l-3.7-1.2",
  sword: "M20 4v4L10 18l-4-4L16 4zM4.5 12.5l7 7M8 16l-4 4",
  target: "M12 5a7 7 0 100 14 7 7 0 000-14zM12 2v6M12 16v6M2 12h6M16 12h6",
  next: "M5 5l10 7-10 7zM19 5v14",
  undo: "M9 4L4 9l5 5M4 9h10a6 6 0 010 12h-3",
  redo: "M15 4l5 5-5 5M20 9H10a6 6 0 000 12h3",
  up: "M12 19V5M6 11l6-6 6 6",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  more: "M5 11a1 1 0 100 2 1 1 0 000-2zM12 11a1 1 0 100 2 1 1 0 000-2zM19 11a1 1 0 100 2 1 1 0 000-2z",
  close: "M6 6l12 12M18 6L6 18",
  phone: "M8 2.5h8a2 2 0 012 2v15a2 2 0 01-2 2H8a2 2 0 01-2-2v-15a2 2 0 012-2zM11 18h2",
  seen: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z",
  hidden: "M3 9c4 7 14 7 18 0M6 12.5L4 16M12 14.5v4M18 12.5l2 3.5",
  theme: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 8h8M12 12h9M12 16h8",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  upload: "M12 15V4M7 9l5-5 5 5M5 20h14",
  link: "M9 15l6-6M11 6l1.5-1.5a4.9 4.9 0 017 7L18 13M13 18l-1.5 1.5a4.9 4.9 0 01-7-7L6 11",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  warning: "M12 3l10 18H2zM12 10v5M12 18h.01",
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  edit: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  chart: "M5 20V12M12 20V4M19 20V9",
};

/** @param {string} name */
export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
