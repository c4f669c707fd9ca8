// The stages as a flow, and the datasources that pass through them.
import { html } from "../vendor/standalone.module.js";
import { path, usePolled } from "../api.js";
import { bytes, count, duration, plural, short } from "../format.js";
import { Badge, Empty, Heading, Loaded, Panel, Table } from "../parts.js";

const WORK = { connector: "reads files and tables", parser: "makes column blocks", rollup: "merges rows", writer: "builds segments" };

const Rate = ({ rate, unit }) => html`
  <p class="rate">${unit === "bytes" ? bytes(Math.round(rate)) : short(rate)}<small>${unit === "bytes" ? "/s" : ` ${unit}/s`}</small></p>`;

const Stage = ({ stage, needsMore }) => html`
  <li class="stage ${stage.rate > 0 ? "moving" : ""} ${needsMore ? "slow" : ""}">
    <h3>${stage.name}${needsMore && html` <${Badge} state="scale" />`}</h3>
    <p class="muted">${WORK[stage.name]}</p>
    <${Rate} rate=${stage.rate} unit=${stage.rateUnit} />
    <dl>
      <dt>replicas</dt><dd>${stage.replicas}</dd>
      <dt>waiting</dt><dd>${short(stage.waiting)} ${stage.waitingUnit}</dd>
      <dt>lag</dt><dd>${duration(stage.secondsBehind)}</dd>
      ${stage.held > 0 && html`<dt>holding</dt><dd>${short(stage.held)} events</dd>`}
    </dl>
  </li>`;

/** It stands beside the flow, which never waits for it. */
const Realtime = ({ live, queryable }) => html`
  <section class="stage beside ${live.replicas && live.unheld.length ? "slow" : ""}" aria-label="realtime">
    <div><h3>realtime</h3><p class="muted">answers for rows that are not published</p></div>
    <dl>
      <dt>replicas</dt><dd>${live.replicas}</dd>
      <dt>known to Druid</dt><dd>${live.announced}</dd>
      <dt>queryable</dt><dd>${short(queryable)} events</dd>
    </dl>
  </section>`;

function Flow({ status }) {
  const total = (key) => status.datasources.reduce((sum, each) => sum + each.ledger[key], 0);
  return html`
    <ol class="flow">
      ${status.stages.map((stage) => html`<${Stage} stage=${stage} needsMore=${status.advice.scale === stage.name} />`)}
      <li class="stage end ${status.storedRate > 0 ? "moving" : ""}">
        <h3>deep storage</h3>
        <p class="muted">has what is published</p>
        <${Rate} rate=${status.storedRate} unit="events" />
        <dl><dt>stored</dt><dd>${short(total("stored"))} events</dd><dt>written</dt><dd>${plural(total("segments"), "segment")}</dd></dl>
      </li>
    </ol>
    <${Realtime} live=${status.realtime} queryable=${total("queryable")} />
    ${status.problems.map((problem) => html`<p class="notice bad">${problem}</p>`)}
    <p class="notice ${status.advice.scale || status.problems.length ? "warn" : ""}" role="status">${status.advice.text}</p>`;
}

const COLUMNS = [
  ["datasource", (each) => html`<a href=${path`#/datasources/${each.name}`}>${each.name}</a>`],
  ["state", (each) => html`<${Badge} state=${each.state} />`],
  ["events/s", (each) => short(each.rate), "number detail"],
  ["unread", (each) => count(each.unread), "number detail"],
  ["read", (each) => count(each.ledger.read), "number detail"],
  ["stored", (each) => count(each.ledger.stored), "number"],
  ["in flight", (each) => count(each.ledger.inFlight), "number detail"],
  ["queryable", (each) => count(each.ledger.queryable), "number detail"],
  ["rejected", ({ name, ledger }) => (ledger.rejected ? html`<a class="bad" href=${path`#/rejects/${name}`}>${count(ledger.rejected)}</a>` : 0), "number"],
];

export const Fleet = () => html`
  <${Heading} title="Fleet"><a class="button primary" href="#/load">Load data</a><//>
  <${Loaded} answer=${usePolled("millrace/v1/status")}>${(status) => html`
    <${Flow} status=${status} />
    <${Panel} title="Datasources">
      ${status.datasources.length
        ? html`<${Table} label="Datasources" columns=${COLUMNS} rows=${status.datasources} />`
        : html`<${Empty}>There are none yet. <a href="#/load">Load some data</a>, or post the Druid spec that you have.<//>`}
    <//>`}<//>`;
