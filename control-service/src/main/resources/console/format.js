// Values as people read them. Times are in UTC.
const EXACT = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (number) => EXACT.format(number);

export const short = (number) => SHORT.format(number);

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, number)) / 10));
  return `${count(Number((number / 1024 ** power).toPrecision(3)))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const time = (iso) => iso.replace("T", " ").replace(/(\.\d+)?Z$/, "");

export const interval = (iso) => iso.split("/").map((end) => time(end).replace(" 00:00:00", "")).join(" to ");

export const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** An object or a list that is short stays on one line. */
export const pretty = (json) =>
  JSON.stringify(json, null, 2).replace(/[{[]\n(?:.*[^{[\n]\n)*? *[}\]]/g, (block) => {
    const line = block.replace(/\n */g, " ");
    return line.length <= 64 ? line : block;
  });

export const sqlName = (name) => `"${name.replaceAll('"', '""')}"`;
