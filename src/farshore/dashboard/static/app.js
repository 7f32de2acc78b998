// Keeps the page current: asks for what the address names, again after each answer.

import { addressWith, chosen } from "./address.js";
import { morph } from "./dom.js";
import { frame, titleOf } from "./frame.js";

const RETRY_MS = 2000;
const STOPPED = "`farshore dashboard` has stopped. Start it again, and open the address it prints.";

let following, page, place;

function show(trouble = "") {
  document.title = `${titleOf(page)} · Farshore`;
  const focused = document.activeElement;
  morph(document.getElementById("app"), frame(page, trouble));
  // An element that has been moved loses the focus.
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

async function follow() {
  following?.abort();
  const { signal } = (following = new AbortController());
  let after = -1;
  // A browser allows a server few connections, so a hidden tab gives its own up.
  while (!signal.aborted && !(document.hidden && page)) {
    const choices = chosen();
    try {
      const response = await fetch(`page?${new URLSearchParams({ ...choices, after })}`, { signal });
      if (!response.ok) throw new Error(await response.text());
      page = { ...(await response.json()), choices };
      after = response.headers.get("Revision");
    } catch (error) {
      if (signal.aborted) return;
      show(error instanceof TypeError ? STOPPED : error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    if (signal.aborted) return;
    show();
    const here = [choices.section, choices.object, choices.section && choices.page].join();
    if (here !== place) scrollTo(0, history.state?.scroll ?? 0);
    place = here;
  }
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = localStorage.theme = theme;
}

history.scrollRestoration = "manual"; // The browser would restore it before the rows are there.
const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");
addEventListener("click", rememberScroll, { capture: true });
addEventListener("pagehide", rememberScroll);
addEventListener("hashchange", follow);
addEventListener("visibilitychange", follow);
addEventListener("input", ({ target }) => {
  history.replaceState(history.state, "", addressWith({ text: target.value, page: "" }));
  follow();
});
addEventListener("click", ({ target }) => {
  if (!target.closest(".theme")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((localStorage.theme ?? system) === "dark" ? "light" : "dark");
});
addEventListener("keydown", (event) => {
  const filter = document.querySelector("input");
  if (event.key !== "/" || !filter || event.target === filter) return;
  event.preventDefault();
  filter.focus();
});

setTheme(localStorage.theme);
follow();
