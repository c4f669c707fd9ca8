// The tasks, and one task's progress, log and report.
import { html, useEffect, useState } from "../vendor/standalone.module.js";
import { call, path, post, useAction, usePolled } from "../api.js";
import { count, duration, pretty, time } from "../format.js";
import { Badge, Button, Empty, Failure, Heading, Ledger, Loaded, Panel, Table } from "../parts.js";

const Progress = ({ job: { task, done, phase } }) => task.status === "RUNNING"
  ? html`<progress value=${done} aria-label="Progress"></progress> <span class="muted">${phase}</span>`
  : html`<span class="muted">took ${duration(task.duration / 1000)}</span>`;

const COLUMNS = [
  ["submitted (UTC)", ({ task }) => html`<a href=${path`#/jobs/${task.id}`}>${time(task.createdTime)}</a>`],
  ["type", ({ task }) => task.type, "detail"],
  ["datasource", ({ task }) => html`<a href=${path`#/datasources/${task.dataSource}`}>${task.dataSource}</a>`],
  ["status", ({ task }) => html`<${Badge} state=${task.status} />`],
  ["progress", (job) => html`<${Progress} job=${job} />`, "detail"],
  ["read", ({ ledger }) => count(ledger.read), "number detail"],
  ["rejected", ({ ledger }) => count(ledger.rejected), "number detail"],
];

const List = () => html`
  <${Heading} title="Jobs" />
  <${Loaded} answer=${usePolled("millrace/v1/jobs")}>${(jobs) => html`
    <${Panel} title="The latest">
      ${jobs.length
        ? html`<${Table} label="Jobs" columns=${COLUMNS} rows=${jobs} />`
        : html`<${Empty}>No job has run. <a href="#/load">Load some data</a> to start one.<//>`}
    <//>`}<//>`;

/** Both change only when the job does. */
function LogAndReport({ id, job }) {
  const [[log, report], setTexts] = useState([]);
  useEffect(() => {
    const read = async (part) => (await call("GET", path`druid/indexer/v1/task/${id}/${part}`)).text();
    Promise.all([read("log"), read("reports")])
      .then(([lines, json]) => setTexts([lines, pretty(JSON.parse(json))]), (error) => setTexts([error.message]));
  }, [JSON.stringify(job)]);
  return html`
    <${Panel} title="Log"><pre>${log}</pre><//>
    <details class="panel"><summary>Report</summary><pre>${report}</pre></details>`;
}

function One({ id }) {
  const answer = usePolled(path`millrace/v1/jobs/${id}`, 1000);
  const action = useAction();
  const task = answer.data?.task;
  const stop = async () => confirm("Stop this job? It will publish nothing.") && post(path`druid/indexer/v1/task/${id}/shutdown`);
  return html`
    <${Heading} title=${task ? `${task.type} of ${task.dataSource}` : "Job"}>
      ${task && html`
        <${Badge} state=${task.status} />
        ${task.status === "RUNNING" && html`<${Button} action=${action} work=${stop}>Stop<//>`}
        ${answer.data.ledger.rejected > 0 && html`<a class="button" href=${path`#/rejects/${task.dataSource}`}>See the rejects</a>`}
        <a class="button" href=${path`#/datasources/${task.dataSource}`}>Datasource</a>
        ${task.status === "SUCCESS" && html`<a class="button primary" href=${path`#/sql/${task.dataSource}`}>Query</a>`}`}
    <//>
    <${Failure} error=${action.error ?? (task?.errorMsg && new Error(task.errorMsg))} />
    <${Loaded} answer=${answer}>${(job) => html`
      <${Panel} title="Ledger" actions=${html`<${Progress} job=${job} />`}><${Ledger} ledger=${job.ledger} /><//>
      <${LogAndReport} id=${id} job=${job} />`}<//>`;
}

export const Jobs = ({ subject }) => (subject ? html`<${One} id=${subject} />` : html`<${List} />`);
