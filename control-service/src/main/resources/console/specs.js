// Small changes to a Druid spec. Each takes a spec and returns another.
import { parse } from "./api.js";

const SUMS = { long: "longSum", double: "doubleSum" };

const copy = (spec) => parse(JSON.stringify(spec));

export const isStream = (spec) => !/^index/.test(spec.type ?? "index") && !spec.job;

export function readSpec(text) {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`The spec is not JSON: ${error.message}`);
  }
}

/** The editor shows an inline source without its events, which are beside it. */
export function withEvents(spec, events) {
  const changed = copy(spec);
  const source = changed.spec?.ioConfig?.inputSource;
  if (source?.type === "inline") source.data ??= events;
  return changed;
}

/** A proposal for its sender's choice of source. A job appends, so that it can hide nothing by mistake. */
export function forSource(proposed, source) {
  const { inputFormat } = proposed.spec.ioConfig;
  if (source === "kafka") return proposed;
  const ioConfig = source === "push"
    ? { type: "push", inputFormat }
    : { type: "index_parallel", inputSource: { type: "inline" }, inputFormat, appendToExisting: true };
  return { type: ioConfig.type, spec: { ...proposed.spec, ioConfig } };
}

/** Rolling up makes a sum of each numeric dimension, and "none" makes it a dimension again. */
export function rolledUp(spec, granularity) {
  const changed = copy(spec);
  const schema = changed.spec.dataSchema;
  const rollup = granularity !== "none";
  const typeOf = (metric) => Object.keys(SUMS).find((type) => SUMS[type] === metric.type && metric.name === metric.fieldName);
  const metrics = schema.metricsSpec ?? [];
  const fields = [...(schema.dimensionsSpec?.dimensions ?? []), ...metrics.filter(typeOf).map((each) => ({ type: typeOf(each), name: each.name }))];
  const sums = fields.filter((each) => rollup && SUMS[each.type]);
  const counts = fields.some((each) => (each.name ?? each) === "count") ? "event_count" : "count";
  schema.dimensionsSpec = { ...schema.dimensionsSpec, dimensions: fields.filter((each) => !sums.includes(each)) };
  schema.metricsSpec = [
    ...(rollup ? [{ type: "count", name: counts }] : []),
    ...sums.map(({ type, name }) => ({ type: SUMS[type], name, fieldName: name })),
    ...metrics.filter((each) => !typeOf(each) && each.type !== "count"),
  ];
  schema.granularitySpec = { ...schema.granularitySpec, queryGranularity: granularity, rollup };
  return changed;
}
