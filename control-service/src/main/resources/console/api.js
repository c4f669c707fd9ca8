// Calls the fleet's API. The browser adds the token that it was given for this page.
import { useCallback, useEffect, useState } from "./vendor/standalone.module.js";

const ROOT = location.origin + location.pathname.replace(/[^/]*$/, "");
const POLL_MILLIS = 2000;

/** A path or address, with each name made safe to stand in it. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

/** The response. Throws an error whose message can be shown as it is. */
export async function call(method, target, body) {
  const response = await fetch(ROOT + target, { method, body, headers: { "Content-Type": "application/json" } })
    .catch(() => Promise.reject(new Error("The control service does not answer.")));
  if (!response.ok) {
    const reply = await response.json().catch(() => ({}));
    throw Object.assign(new Error(reply.error ?? `The API answered ${response.status}.`), { status: response.status });
  }
  return response;
}

/** A whole number that a double cannot hold keeps its digits. */
export const parse = (text) =>
  JSON.parse(text, (key, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source) ? JSON.rawJSON(context.source) : value);

export const get = async (target) => parse(await (await call("GET", target)).text());

export const post = async (target, body) => parse(await (await call("POST", target, body)).text());

/** The latest answer to a GET, asked again while the page is in view. A failure leaves the last answer. */
export function usePolled(target, period = POLL_MILLIS) {
  const [answer, setAnswer] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer;
    let wanted = target !== null;
    const ask = async (isFirst) => {
      if (isFirst || !document.hidden) {
        const result = await get(target).then((data) => ({ data, error: null }), (error) => ({ error }));
        if (wanted) setAnswer((last) => ({ ...(last.target === target && last), ...result, target }));
      }
      if (wanted && period) timer = setTimeout(ask, period);
    };
    if (wanted) ask(true);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [target, period, round]);
  const refresh = useCallback(() => setRound((last) => last + 1), []);
  return { ...(answer.target === target && answer), refresh };
}

/** Something that the user starts. `run` does nothing while the last is under way. */
export function useAction() {
  const [state, setState] = useState({});
  const run = async (work) => {
    if (state.busy) return;
    setState({ busy: true });
    setState(await work().then((result) => ({ result }), (error) => ({ error })));
  };
  return { ...state, run };
}
