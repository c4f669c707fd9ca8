// The frame around the pages. The address after # says which page is shown, and of what.
import { html, render, useEffect, useState } from "./vendor/standalone.module.js";
import { Datasource } from "./pages/datasource.js";
import { Fleet } from "./pages/fleet.js";
import { Jobs } from "./pages/jobs.js";
import { Load } from "./pages/load.js";
import { Rejects } from "./pages/rejects.js";
import { Sql } from "./pages/sql.js";

const TABS = [["", "Fleet", Fleet], ["load", "Load data", Load], ["rejects", "Rejects", Rejects], ["jobs", "Jobs", Jobs], ["sql", "SQL", Sql]];

function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  useEffect(() => {
    // A keyboard goes on from the top of the new page.
    if (hash) document.querySelector("h1").focus();
  }, [hash]);
  const [, page = "", subject = ""] = hash.split("/");
  return { hash, page, subject: new URLSearchParams(`=${subject}`).get("") };
}

function ThemeSwitch() {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
  const change = () => {
    localStorage.setItem("theme", other);
    setTheme(other);
  };
  return html`<button type="button" class="quiet" onClick=${change}>Use the ${other} theme</button>`;
}

function App() {
  const { hash, page, subject } = useRoute();
  const [tab, title, Tab] = TABS.find(([key]) => key === page) ?? TABS[0];
  const Page = page === "datasources" ? Datasource : Tab;
  document.title = `${subject || title} · Millrace`;
  return html`
    <header class="top">
      <a class="brand" href="#/"><img src="console/logo.svg" alt="" />Millrace</a>
      <nav>${TABS.map(([key, name]) => html`<a href="#/${key}" aria-current=${key === tab ? "page" : undefined}>${name}</a>`)}</nav>
      <${ThemeSwitch} />
    </header>
    <main><${Page} key=${hash} subject=${subject} /></main>`;
}

render(html`<${App} />`, document.body);
