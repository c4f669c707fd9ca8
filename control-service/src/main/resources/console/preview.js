// What a spec makes of some events, kept in step with both as they are typed.
import { html, useEffect, useState } from "./vendor/standalone.module.js";
import { post } from "./api.js";
import { count } from "./format.js";
import { Empty, Failure, Figures, Notes, Panel, Rows } from "./parts.js";
import { readSpec, withEvents } from "./specs.js";

const PAUSE_MILLIS = 300;

function Result({ preview: { ledger, rows, warnings } }) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  const figures = [
    ["events", count(ledger.read)],
    ["rows", count(ledger.rows)],
    ["roll-up", ledger.rows ? `${(ledger.stored / ledger.rows).toFixed(1)}×` : "–"],
    ["filtered", count(ledger.filtered)],
    ["rejected", count(ledger.rejected), ledger.rejected ? "bad" : ""],
  ];
  const notes = [
    ...warnings,
    ...ledger.firstRejects.map((each) => `${each.origin}: ${each.reason}`),
    ...ledger.notNumbers.map((each) => `${each.column} would be null for values such as "${each.example}".`),
    ...ledger.fractionsCut.map((each) => `${each.column} is long, and would cut the fraction off values such as ${each.example}.`),
    ...ledger.neverValued.map((each) => `${each.column} has no value in these events.`),
  ];
  return html`
    <${Figures} figures=${figures} />
    <${Notes} notes=${notes} />
    ${rows.length > 0 && html`<${Rows} label="Rows" names=${names} rows=${rows.map((row) => names.map((name) => row[name]))} />`}`;
}

export function Preview({ spec, events }) {
  const [{ preview, error }, setState] = useState({});
  useEffect(() => {
    let wanted = true;
    const ask = async () => post("millrace/v1/preview", JSON.stringify({ spec: JSON.stringify(withEvents(readSpec(spec), "")), events }));
    const timer = setTimeout(async () => {
      const state = await ask().then((answer) => ({ preview: answer }), (failure) => ({ error: failure }));
      if (wanted) setState(state);
    }, PAUSE_MILLIS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [spec, events]);
  return html`
    <${Panel} title="Preview">
      <${Failure} error=${error} />
      ${preview ? html`<${Result} preview=${preview} />` : !error && html`<${Empty}>Trying the spec…<//>`}
    <//>`;
}
