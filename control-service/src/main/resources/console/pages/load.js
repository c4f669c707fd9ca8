// From some events to a spec, and from the spec to a job or a stream.
import { html, useState } from "../vendor/standalone.module.js";
import { path, post, useAction } from "../api.js";
import { pretty } from "../format.js";
import { Button, Choice, Editor, Empty, Failure, Field, Heading, Notes, Panel } from "../parts.js";
import { Preview } from "../preview.js";
import { forSource, isStream, readSpec, rolledUp, withEvents } from "../specs.js";

const SOURCES = [["inline", "these events, once"], ["kafka", "a Kafka topic"], ["push", "HTTP pushes"]];
const GRANULARITIES = [["none", "no roll-up"], ["minute", "minutes"], ["hour", "hours"], ["day", "days"]];
const TIME_FIELDS = [["timeColumn", "Time column"], ["timeFormat", "Time format"], ["constantTime", "Constant time"]];
const MAX_FILE_BYTES = 1 << 20;

/** Four hours of made-up water gauges, up to now. */
function madeUpEvents() {
  const sites = ["weir", "wheel", "sluice"];
  const start = Date.now() - 240 * 60_000;
  return Array.from({ length: 240 }, (_, minute) => JSON.stringify({
    time: new Date(start + minute * 60_000).toISOString(),
    site: sites[minute % sites.length],
    litres: Math.round(400 + 150 * (minute % sites.length) + 120 * Math.sin(minute / 25)),
  })).join("\n");
}

/** A pattern that matches any line has the sampler give each record's text. */
async function sampleTopic(topic) {
  const inputFormat = { type: "regex", pattern: "([\\s\\S]*)", columns: ["line"], listDelimiter: "\u0000" };
  const request = { type: "kafka", spec: { ioConfig: { topic, inputFormat } }, samplerConfig: { numRows: 200, timeoutMs: 4000 } };
  const lines = (await post("druid/indexer/v1/sampler", JSON.stringify(request))).data.flatMap((each) => each.input?.line ?? []);
  if (!lines.length) throw new Error(`The topic ${topic} has no events that are text.`);
  return lines.join("\n");
}

async function readFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over 1 MiB. Paste its first lines, and load all of it with \`millrace run\`.`);
  return file.text();
}

function Events({ events, setEvents, propose }) {
  const [name, setName] = useState("events");
  const [source, setSource] = useState("inline");
  const [topic, setTopic] = useState("");
  const [time, setTime] = useState(null);
  const action = useAction();
  const askForTime = (error) => {
    if (error.message.includes("timeColumn")) setTime(time ?? {});
    throw error;
  };
  const ask = async () => {
    if (source === "kafka" && !topic) throw new Error("Name the topic.");
    const target = path`millrace/v1/proposal?datasource=${name}` + (source === "kafka" ? path`&topic=${topic}` : "");
    const { spec, notes } = await post(`${target}&${new URLSearchParams(time ?? {})}`, events).catch(askForTime);
    propose(forSource(spec, source), notes);
  };
  const open = ({ target: { files: [file] } }) => file && action.run(() => readFile(file).then(setEvents));
  const actions = html`
    <label class="button">Open a file<input class="hidden" type="file" onChange=${open} /></label>
    <button type="button" onClick=${() => setEvents(madeUpEvents())}>Make some up</button>`;
  return html`
    <${Panel} title="Events" actions=${actions}>
      <${Editor} label="Events" rows="7" value=${events} set=${setEvents} placeholder="Paste JSON lines, or CSV or TSV with a header." />
      <div class="row fields">
        <${Field} label="Datasource" value=${name} set=${setName} />
        <${Choice} label="Take events from" value=${source} set=${setSource} options=${SOURCES} />
        ${source === "kafka" && html`
          <${Field} label="Topic" value=${topic} set=${setTopic} />
          <${Button} action=${action} work=${() => sampleTopic(topic).then(setEvents)}>Sample the topic<//>`}
        ${time && TIME_FIELDS.map(([key, label]) => html`
          <${Field} label=${label} value=${time[key] ?? ""} set=${(value) => setTime({ ...time, [key]: value })} />`)}
        <${Button} primary action=${action} work=${ask}>Propose a spec<//>
      </div>
      <${Failure} error=${action.error} />
    <//>`;
}

function Spec({ text, setText, notes, events }) {
  const action = useAction();
  const submit = async () => {
    const spec = withEvents(readSpec(text), events);
    const reply = await post(`druid/indexer/v1/${isStream(spec) ? "supervisor" : "task"}`, JSON.stringify(spec));
    location.hash = reply.task ? path`#/jobs/${reply.task}` : path`#/datasources/${reply.id}`;
  };
  const granularity = /"queryGranularity": "(\w+)"/.exec(text)?.[1] ?? "none";
  const rollUp = (chosen) => action.run(async () => setText(pretty(rolledUp(readSpec(text), chosen))));
  return html`
    <${Panel} title="Spec">
      <${Notes} notes=${notes} />
      ${events && /"inputSource": *{(?! *"type": *"inline" *})/.test(text.replace(/\s+/g, " "))
        && html`<${Notes} notes=${["This spec has an input of its own, which Submit loads. The events above are only for the preview."]} />`}
      <${Editor} label="Spec" rows="22" value=${text} set=${setText} placeholder="A proposal shows here. Or paste the Druid spec that you have." />
      ${text && html`
        <div class="row fields spread">
          <${Choice} label="Roll up into" value=${granularity} set=${rollUp} options=${GRANULARITIES} />
          <${Button} primary action=${action} work=${submit}>Submit<//>
        </div>`}
      <${Failure} error=${action.error} />
    <//>`;
}

export function Load() {
  const [events, setEvents] = useState("");
  const [text, setText] = useState("");
  const [notes, setNotes] = useState([]);
  const propose = (spec, remarks) => {
    setText(pretty(spec));
    setNotes(remarks);
  };
  return html`
    <${Heading} title="Load data" />
    <${Events} events=${events} setEvents=${setEvents} propose=${propose} />
    <div class="pair wide-right">
      <${Spec} text=${text} setText=${setText} notes=${notes} events=${events} />
      ${text && events
        ? html`<${Preview} spec=${text} events=${events} />`
        : html`<${Panel} title="Preview"><${Empty}>With some events and a spec, the rows that would be stored show here.<//><//>`}
    </div>`;
}
