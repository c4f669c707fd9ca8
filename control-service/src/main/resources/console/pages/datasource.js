// One datasource: its ledger, its last hour, its segments, and the changes that can be undone.
import { html } from "../vendor/standalone.module.js";
import { path, post, useAction, usePolled } from "../api.js";
import { Chart } from "../chart.js";
import { bytes, count, interval, plural, time } from "../format.js";
import { Badge, Button, Empty, Failure, Heading, Ledger, Loaded, Panel, Table } from "../parts.js";

const RATE_MILLIS = 30_000;
const CATALOG_MILLIS = 5000;
const ROWS_LISTED = 50;

/** Events are stored once in each publish period, so a rate is taken over about that long. */
function rates(points, key) {
  let from = 0;
  return points.map((point) => {
    while (point.time - points[from].time > RATE_MILLIS && points[from + 1] !== point) from++;
    const millis = point.time - points[from].time;
    return millis ? Number(((1000 * (point[key] - points[from][key])) / millis).toPrecision(3)) : null;
  });
}

function Charts({ name }) {
  const points = usePolled(path`millrace/v1/datasources/${name}/history`).data ?? [];
  const times = points.map((point) => point.time);
  const panel = (title, names, values) => html`
    <${Panel} title=${title}>
      ${points.length > 1 ? html`<${Chart} label=${title} names=${names} data=${[times, ...values]} />` : html`<${Empty}>The first readings are being taken.<//>`}
    <//>`;
  // In the order that gives each the colour that it has in the ledger.
  const counts = ["stored", "read", "rejected"];
  return html`
    <div class="pair">
      ${panel("Throughput, in events a second", counts, counts.map((key) => rates(points, key)))}
      ${panel("Freshness, in seconds waiting to publish", ["waiting"], [points.map((point) => point.waitingSeconds)])}
    </div>`;
}

const STRETCH_COLUMNS = [
  ["interval (UTC)", (each) => interval(each.interval)],
  ["version", (each) => each.version],
  ["segments", (each) => count(each.segments), "number"],
  ["rows", (each) => count(each.rows), "number"],
  ["size", (each) => bytes(each.bytes), "number"],
];

const OPEN_COLUMNS = [
  ["open segment (UTC)", (each) => interval(each.interval)],
  ["since", (each) => time(each.since)],
  ["state", (each) => (each.published ? "being handed off" : "taking rows")],
];

/** A bar for each stretch of time. The higher its version, the deeper its colour. */
function Timeline({ stretches }) {
  const ends = stretches.map((each) => each.interval.split("/").map((end) => Date.parse(end)));
  const start = ends[0][0];
  const length = ends.at(-1)[1] - start;
  const largest = Math.max(1, ...stretches.map((each) => each.bytes));
  const versions = [...new Set(stretches.map((each) => each.version))].sort();
  const bar = (each, index) => html`
    <span title="${interval(each.interval)}: ${plural(each.segments, "segment")} of version ${each.version}" style=${{
      left: `${(100 * (ends[index][0] - start)) / length}%`,
      width: `${(100 * (ends[index][1] - ends[index][0])) / length}%`,
      height: `${10 + (90 * each.bytes) / largest}%`,
      opacity: 0.35 + (0.65 * (1 + versions.indexOf(each.version))) / versions.length,
    }}></span>`;
  return html`
    <div class="timeline" role="img" aria-label="The size of the segments over time">${stretches.map(bar)}</div>
    <p class="row spread muted"><span>${time(stretches[0].interval.split("/")[0])}</span><span>${time(stretches.at(-1).interval.split("/")[1])}</span></p>
    <${Table} label="The latest intervals" columns=${STRETCH_COLUMNS} rows=${stretches.slice(-ROWS_LISTED).reverse()} />`;
}

function Changes({ name, changes }) {
  const action = useAction();
  const rollBack = (each) => async () => {
    if (confirm(`Undo the ${each.kind} of ${interval(each.interval)} in ${name}?`)) {
      const { task } = await post(path`millrace/v1/datasources/${name}/rollback?change=${each.change}`);
      location.hash = path`#/jobs/${task}`;
    }
  };
  const columns = [
    ["when (UTC)", (each) => time(each.time)],
    ["change", (each) => each.kind],
    ["interval", (each) => interval(each.interval)],
    ["segments hidden", (each) => count(each.segmentsHidden), "number"],
    ["written", (each) => count(each.segmentsWritten), "number"],
    ["undo", (each) => html`<${Button} action=${action} work=${rollBack(each)}>Roll back<//>`, "number"],
  ];
  return html`
    <${Panel} title="Changes">
      <${Failure} error=${action.error} />
      ${changes.length
        ? html`<${Table} label="Changes" columns=${columns} rows=${changes.slice(0, ROWS_LISTED)} />`
        : html`<${Empty}>A replacement, replay, drop or compaction task shows here for as long as it can be rolled back.<//>`}
    <//>`;
}

function Segments({ name }) {
  const timeline = usePolled(path`millrace/v1/datasources/${name}/timeline`, CATALOG_MILLIS);
  const { data: catalog } = usePolled(path`millrace/v1/datasources/${name}/catalog`, CATALOG_MILLIS);
  const size = catalog && html`<span class="muted">${plural(catalog.segments, "segment")}, ${bytes(catalog.bytes)}</span>`;
  return html`
    <${Panel} title="Segments" actions=${size}>
      <${Loaded} answer=${timeline}>${(stretches) =>
        stretches.length ? html`<${Timeline} stretches=${stretches} />` : html`<${Empty}>None is published. A stream's rows show here once it publishes.<//>`}<//>
      ${catalog?.open?.length > 0 && html`<${Table} label="Open segments" columns=${OPEN_COLUMNS} rows=${catalog.open.slice(-ROWS_LISTED).reverse()} />`}
    <//>
    <${Changes} name=${name} changes=${catalog?.changes ?? []} />`;
}

function HowToPush({ name }) {
  const { data: spec } = usePolled(path`millrace/v1/datasources/${name}/spec`, 0);
  const address = (location.origin + path`/v1/post/${name}`).replaceAll("'", "%27");
  return spec?.type === "push" && html`
    <${Panel} title="Send it events">
      <pre>curl -H 'Content-Type: application/json' --data-binary @events.json '${address}'</pre>
      <p class="muted">On Kubernetes, use the address of the connector service, and add a token.</p>
    <//>`;
}

export function Datasource({ subject: name }) {
  const status = usePolled("millrace/v1/status");
  const action = useAction();
  const found = status.data?.datasources.find((each) => each.name === name);
  const order = { streaming: "suspend", suspended: "resume" }[found?.state];
  const steer = () => post(path`druid/indexer/v1/supervisor/${name}/${order}`).then(status.refresh);
  const publish = () => post(path`druid/indexer/v1/supervisor/${name}/publish`).then(status.refresh);
  return html`
    <${Heading} title=${name}>
      ${found && html`<${Badge} state=${found.state} />`}
      ${order === "suspend" && html`<${Button} action=${action} work=${publish}>Publish now<//>`}
      ${order && html`<${Button} action=${action} work=${steer}>${order === "suspend" ? "Suspend" : "Resume"}<//>`}
      <a class="button" href=${path`#/rejects/${name}`}>Rejects</a>
      <a class="button primary" href=${path`#/sql/${name}`}>Query</a>
    <//>
    <${Failure} error=${action.error} />
    <${Loaded} answer=${status}>${() => found
      ? html`<${Panel} title="Ledger"><${Ledger} ledger=${found.ledger} /><//><${HowToPush} name=${name} /><${Charts} name=${name} /><${Segments} name=${name} />`
      : html`<${Empty}>No datasource has this name. <a href="#/">See those that there are.</a><//>`}<//>`;
}
