// What the pages are built from. Preact sets every value as text, never as markup.
import { html } from "./vendor/standalone.module.js";
import { count, text } from "./format.js";

export const Panel = ({ title, actions, children }) => html`
  <section class="panel" aria-label=${title}>
    <header><h2>${title}</h2><div class="row">${actions}</div></header>
    ${children}
  </section>`;

export const Heading = ({ title, children }) => html`
  <div class="heading"><h1 tabindex="-1">${title}</h1><div class="row">${children}</div></div>`;

export const Failure = ({ error }) => error && html`<p class="notice bad" role="alert">${error.message}</p>`;

export const Notes = ({ notes }) => notes?.map((note) => html`<p class="notice warn">${note}</p>`);

export const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

export const Badge = ({ state }) => html`<span class="badge ${state.toLowerCase()}">${state.toLowerCase()}</span>`;

/** Shows its child, a function of the data, once a polled answer has some. */
export const Loaded = ({ answer, children }) => html`
  <${Failure} error=${answer.error} />
  ${answer.data ? children(answer.data) : !answer.error && html`<${Empty}>Loading…<//>`}`;

/** It stays in the tab order while it is busy, so that it keeps the focus. */
export const Button = ({ action, work, primary, children }) => html`
  <button type="button" class=${primary ? "primary" : ""} aria-disabled=${action.busy ? "true" : "false"}
    onClick=${() => action.run(work)}>${children}</button>`;

export const Field = ({ label, value, set, ...rest }) => html`
  <label>${label}<input value=${value} onInput=${(event) => set(event.target.value)} ...${rest} /></label>`;

export const Choice = ({ label, value, set, options }) => html`
  <label>${label}
    <select value=${value} onChange=${(event) => set(event.target.value)}>
      ${options.map(([key, name]) => html`<option value=${key}>${name}</option>`)}
    </select>
  </label>`;

export const Editor = ({ label, value, set, ...rest }) => html`
  <textarea aria-label=${label} value=${value} spellcheck=${false} autocapitalize="off" wrap="off"
    onInput=${(event) => set(event.target.value)} ...${rest}></textarea>`;

/** Each column is its title, a function of the row, and perhaps a class. */
export const Table = ({ label, columns, rows }) => html`
  <div class="scroll" tabindex="0" role="group" aria-label=${label}>
    <table>
      <thead><tr>${columns.map(([title, , kind]) => html`<th scope="col" class=${kind}>${title}</th>`)}</tr></thead>
      <tbody>
        ${rows.map((row) => html`<tr>${columns.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}</tr>`)}
      </tbody>
    </table>
  </div>`;

/** Stored values or a query's, with each row as an array. */
export function Rows({ label, names, rows }) {
  const cell = (value) => (value == null ? html`<span class="muted">null</span>` : html`<span>${text(value)}</span>`);
  const kind = (index) => (rows.some((row) => typeof row[index] === "number" || row[index]?.rawJSON) ? "value number" : "value");
  const columns = names.map((name, index) => [name, (row) => cell(row[index]), kind(index)]);
  return html`<${Table} label=${label} columns=${columns} rows=${rows} />`;
}

export const Figures = ({ figures }) => html`
  <dl class="figures">
    ${figures.map(([name, value, kind]) => html`<div class=${kind}><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;

/** Where every event has gone, and what its owner should hear about them. */
export function Ledger({ ledger }) {
  const parts = [["stored", "stored"], ["filtered", "filtered"], ["rejected", "rejected"], ["inFlight", "in flight"]]
    .concat([["discarded", "discarded"], ["lost", "lost"]].filter(([key]) => ledger[key]));
  const live = ledger.queryable ? [["queryable in flight", count(ledger.queryable)]] : [];
  const notes = [
    ...ledger.notNumbers.map((each) => `${each.column} is null for ${count(each.count)} values that are not numbers, such as "${each.example}".`),
    ...ledger.fractionsCut.map((each) => `${each.column} is long, and cut the fraction off ${count(each.count)} values, such as ${each.example}.`),
    ...ledger.neverValued.map((each) => `${each.column} never had a value${each.similarField ? `; the input has a field "${each.similarField}"` : ""}.`),
  ];
  return html`
    <${Figures} figures=${[["read", count(ledger.read)], ...parts.map(([key, name]) => [name, count(ledger[key]), `part ${key}`]), ...live]} />
    <div class="shares" aria-hidden="true">
      ${parts.map(([key]) => ledger[key] > 0 && html`<span class="part ${key}" style=${{ flexGrow: ledger[key] }}></span>`)}
    </div>
    <${Notes} notes=${notes} />`;
}
