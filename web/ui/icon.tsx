const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Z";

const PATHS = {
  overview: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  inbox: "M3 13h5l1.5 3h5l1.5-3h5M3 13l2.5-8h13l2.5 8v6H3Z",
  runs: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  reviews: "M4 5h16v11H11l-4 4v-4H4ZM9 10.5l2 2 4-4",
  layers: "M12 4l9 4.5-9 4.5-9-4.5ZM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  plus: "M12 5v14M5 12h14",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  alert: "M12 4 2.5 20h19ZM12 10v4.5M12 17.3h.01",
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17h.01`,
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  minus: "M6 12h12",
  spinner: "M12 3a9 9 0 1 0 9 9",
  merge:
    "M7 8v8M7 8a2 2 0 1 0 0-4 2 2 0 0 0 0 4Zm0 12a2 2 0 1 0 0-4 2 2 0 0 0 0 4Zm11-5a2 2 0 1 0 0-4 2 2 0 0 0 0 4ZM7 8c1 4 4 5 9 5",
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13ZM15.5 15.5 20 20",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  external: "M14 5h5v5M19 5l-8 8M18 14v5H5V6h5",
  chevron: "M9.5 6l6 6-6 6",
  model: "M12 3.5l2.2 6.3 6.3 2.2-6.3 2.2-2.2 6.3-2.2-6.3L3.5 12l6.3-2.2Z",
  terminal: "M5 7l5 5-5 5M13 17h6",
  file: "M6 3.5h8l4 4v13H6ZM14 3.5v4h4",
  pencil: "M4.5 19.5l1-4L16 5l3 3L8.5 18.5ZM14 7l3 3",
  flask: "M9 4h6M10 4v6l-5 9.5h14L14 10V4M7.5 15h9",
  flag: "M5.5 21V4M5.5 5h13l-3 4 3 4h-13",
  shield: "M12 3.5 5 6v6c0 4 3 7 7 8.5 4-1.5 7-4.5 7-8.5V6ZM9 12l2.2 2.2L15 10",
  lock: "M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8ZM4.5 20c1-3.5 4-5 7.5-5s6.5 1.5 7.5 5",
  dot: "M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6Z",
  system: "M3.5 5h17v11h-17ZM9 20h6M12 16v4",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8ZM12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1.1 1.1M17.3 17.3l1.1 1.1M5.6 18.4l1.1-1.1M17.3 6.7l1.1-1.1",
  dark: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5Z",
  leave: "M10 5H5v14h5M15 8l4 4-4 4M19 12H9",
  logo: "M8 8.5v7M8 8.5a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5Zm0 10.5a1.75 1.75 0 1 0 0-3.5A1.75 1.75 0 0 0 8 19Zm4.2-6.8 2.2 2.3 4.1-5",
} as const;

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { readonly name: IconName }) => (
  <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
