// The rejected events by reason, and a second try for them.
import { html, useState } from "../vendor/standalone.module.js";
import { call, path, post, useAction, usePolled } from "../api.js";
import { plural, pretty } from "../format.js";
import { Badge, Button, Editor, Empty, Failure, Heading, Loaded, Panel } from "../parts.js";
import { Preview } from "../preview.js";
import { isStream, readSpec } from "../specs.js";

/** Listing them reads files of deep storage, so it is done only when asked for. */
const ONCE = 0;

/** The range of the field at fault: its member in JSON, or else the value that the reason quotes. */
function fault({ event, field, reason }) {
  const key = event.indexOf(JSON.stringify(field ?? null));
  const member = field && key >= 0 && /^"(\\.|[^"\\])*"\s*:\s*("(\\.|[^"\\])*"|[^,}\]]*)/.exec(event.slice(key));
  if (member) return [key, key + member[0].length];
  const value = /"([^"]+)"/.exec(reason)?.[1];
  const start = value ? event.indexOf(value) : -1;
  return start < 0 ? [0, 0] : [start, start + value.length];
}

function Group({ group, showsDatasource }) {
  const { event, origin, reason } = group.first;
  const [start, end] = fault(group.first);
  return html`
    <article class="reject">
      <div class="row">
        <strong>${plural(group.count, "event")}</strong>
        <${Badge} state=${group.kind} />
        ${group.field && html`<code>${group.field}</code>`}
        ${showsDatasource && html`<a href=${path`#/rejects/${group.datasource}`}>Mend ${group.datasource}</a>`}
      </div>
      <p>${reason}</p>
      <pre>${event.slice(0, start)}${end > start && html`<mark>${event.slice(start, end)}</mark>`}${event.slice(end)}</pre>
      <p class="muted">The first of them, at ${origin}${group.replayable < group.count && `. ${group.replayable} can be replayed`}.</p>
    </article>`;
}

function Mend({ name, spec, groups }) {
  const [text, setText] = useState(pretty(spec));
  const [alsoStream, setAlsoStream] = useState(true);
  const action = useAction();
  const replay = async () => {
    if (isStream(readSpec(text)) && alsoStream && text !== pretty(spec)) await post("druid/indexer/v1/supervisor", text);
    // The fleet's own copy still has the secrets that this one hides.
    const { task } = await post(path`millrace/v1/datasources/${name}/rejects/replay`, text === pretty(spec) ? "" : text);
    location.hash = path`#/jobs/${task}`;
  };
  const remove = async () => {
    if (!confirm(`Delete every reject of ${name}? This cannot be undone.`)) return;
    const { task } = await (await call("DELETE", path`millrace/v1/datasources/${name}/rejects`)).json();
    location.hash = path`#/jobs/${task}`;
  };
  // Other rows cannot be read without the header or the schema that their reject keeps.
  const events = groups.map((group) => group.first.event).filter((event) => event.startsWith("{")).join("\n");
  const replayable = groups.reduce((sum, group) => sum + group.replayable, 0);
  return html`
    <div class="pair wide-right">
      <${Panel} title="Mend the spec">
        <${Editor} label="Spec" rows="20" value=${text} set=${setText} />
        <div class="row fields spread">
          ${isStream(spec) && html`
            <label class="tick"><input type="checkbox" checked=${alsoStream} onChange=${() => setAlsoStream(!alsoStream)} />Give the stream this spec too</label>`}
          <${Button} action=${action} work=${remove}>Delete all<//>
          <${Button} primary action=${action} work=${replay}>Replay ${plural(replayable, "event")}<//>
        </div>
        <${Failure} error=${action.error} />
      <//>
      ${events && html`<${Preview} spec=${text} events=${events} />`}
    </div>`;
}

export function Rejects({ subject: name }) {
  const rejects = usePolled(name ? path`millrace/v1/rejects?datasource=${name}` : "millrace/v1/rejects", ONCE);
  const spec = usePolled(name ? path`millrace/v1/datasources/${name}/rejects/spec` : null, ONCE);
  return html`
    <${Heading} title=${name ? `Rejects of ${name}` : "Rejects"}><button type="button" onClick=${rejects.refresh}>Refresh</button><//>
    <${Loaded} answer=${rejects}>${(groups) => html`
      <${Panel} title="By reason">
        ${groups.map((group) => html`<${Group} group=${group} showsDatasource=${!name} />`)}
        ${!groups.length && html`<${Empty}>There are none. An event that cannot be stored is kept here, with its reason, until it is replayed or deleted.<//>`}
      <//>
      ${name && groups.length > 0 && html`<${Loaded} answer=${spec}>${(known) => html`<${Mend} name=${name} spec=${known} groups=${groups} />`}<//>`}`}<//>`;
}
