// A query, and its result as a table and, if it has times, as a chart.
import { html, useEffect, useMemo, useState } from "../vendor/standalone.module.js";
import { call, parse, path, useAction, usePolled } from "../api.js";
import { Chart, COLOURS } from "../chart.js";
import { plural, sqlName, text, time } from "../format.js";
import { Button, Editor, Empty, Failure, Heading, Panel, Rows } from "../parts.js";

const ROWS_SHOWN = 1000;
const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\))$/;

const firstQuery = (name) => `SELECT date_trunc('hour', __time) AS hour, count(*) AS row_count\nFROM ${sqlName(name)}\nGROUP BY ALL\nORDER BY hour`;

async function query(sql, live = true) {
  const began = performance.now();
  const response = await call("POST", `millrace/v1/query?format=json&limit=${ROWS_SHOWN}&live=${live}`, sql);
  const result = parse(await response.text());
  const publishedOnly = [...new URLSearchParams(response.headers.get("Millrace-Published-Only") ?? "")];
  return { ...result, sql, live, publishedOnly, millis: Math.round(performance.now() - began), truncated: response.headers.get("Millrace-Truncated") === "true" };
}

async function download({ sql, live }) {
  const href = URL.createObjectURL(await (await call("POST", `millrace/v1/query?format=csv&live=${live}`, sql)).blob());
  Object.assign(document.createElement("a"), { href, download: "result.csv" }).click();
  URL.revokeObjectURL(href);
}

/** A line for each numeric column and each value of the others. With two points at one time there is no line to draw. */
function lines({ columns, types, rows }) {
  const when = types.findIndex((type) => /^(TIMESTAMP[^[]*|DATE)$/.test(type));
  const numbers = [...types.keys()].filter((index) => NUMERIC.test(types[index]));
  const labels = [...types.keys()].filter((index) => index !== when && !numbers.includes(index));
  const byName = new Map();
  for (const row of rows.filter((each) => Number.isFinite(Date.parse(each[when])))) {
    for (const index of numbers) {
      const name = [...labels.map((label) => text(row[label])), ...(numbers.length > 1 || !labels.length ? [columns[index]] : [])].join(" · ");
      const points = byName.get(name) ?? byName.set(name, new Map()).get(name);
      if (points.has(Date.parse(row[when]))) return null;
      points.set(Date.parse(row[when]), row[index] === null ? null : Number(text(row[index])));
    }
  }
  const times = [...new Set([...byName.values()].flatMap((points) => [...points.keys()]))].sort((a, b) => a - b);
  if (times.length < 2 || byName.size > COLOURS.length) return null;
  return { names: [...byName.keys()], data: [times, ...[...byName.values()].map((points) => times.map((each) => points.get(each) ?? null))] };
}

function Result({ result }) {
  const chart = useMemo(() => lines(result), [result]);
  const action = useAction();
  const actions = html`
    <span class="muted" role="status">${result.truncated && "The first "}${plural(result.rows.length, "row")}, in ${result.millis} ms</span>
    <${Button} action=${action} work=${() => download(result)}>Download CSV<//>`;
  return html`
    <${Panel} title="Result" actions=${actions}>
      <${Failure} error=${action.error} />
      ${result.publishedOnly.map(([name, until]) => html`
        <p class="notice ${result.live ? "warn" : ""}">This has only the published rows of ${name}: what its stream read until about ${time(until)}.${result.live && " No realtime server gave its live rows."}</p>`)}
      ${chart && html`<${Chart} label="The result over time" ...${chart} />`}
      <${Rows} label="Result" names=${result.columns} rows=${result.rows} />
    <//>`;
}

function Columns({ name }) {
  const { result, error, run } = useAction();
  useEffect(() => { run(() => query(`DESCRIBE ${sqlName(name)}`)); }, []);
  return html`
    <${Failure} error=${error} />
    <dl class="columns">${result?.rows.map(([column, type]) => html`<dt>${column}</dt><dd>${type.toLowerCase()}</dd>`)}</dl>`;
}

function Tables({ chosen }) {
  const { data: published, error } = usePolled("druid/coordinator/v1/metadata/datasources", 10_000);
  const live = usePolled("millrace/v1/status", 10_000).data?.datasources.filter((each) => each.ledger.queryable) ?? [];
  const names = published && [...new Set([...published, ...live.map((each) => each.name)])].sort();
  return html`
    <${Panel} title="Tables">
      <${Failure} error=${error} />
      ${names?.length === 0 && html`<${Empty}>There are no rows yet. <a href="#/load">Load some data.</a><//>`}
      ${names?.map((name) => html`
        <div key=${name}><a href=${path`#/sql/${name}`}>${name}</a>${name === chosen && html`<${Columns} name=${name} />`}</div>`)}
    <//>`;
}

export function Sql({ subject: name }) {
  const [sql, setSql] = useState(name ? firstQuery(name) : sessionStorage.getItem("sql") ?? "");
  const [live, setLive] = useState(true);
  const action = useAction();
  const work = () => {
    sessionStorage.setItem("sql", sql);
    return query(sql, live);
  };
  useEffect(() => { if (name) action.run(() => query(sql)); }, []);
  const onKeyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && action.run(work);
  return html`
    <${Heading} title="SQL" />
    <div class="with-aside">
      <div class="stack">
        <${Panel} title="Query" actions=${html`<span class="muted">Ctrl+Enter</span><${Button} primary action=${action} work=${work}>Run<//>`}>
          <${Editor} label="SQL" rows="6" value=${sql} set=${setSql} onKeyDown=${onKeyDown} placeholder="Each datasource is a table. The dialect is DuckDB's." />
          <label class="tick"><input type="checkbox" checked=${!live} onChange=${() => setLive(!live)} />Published rows only</label>
          <${Failure} error=${action.error} />
        <//>
        ${action.busy && html`<${Empty}>Running…<//>`}
        ${action.result && html`<${Result} result=${action.result} />`}
      </div>
      <${Tables} chosen=${name} />
    </div>`;
}
