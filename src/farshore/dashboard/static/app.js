// Keeps the page current: asks for what the address names, again after each answer.

import { addressWith, chosen } from "./address.js";
import { morph } from "./dom.js";
import { frame, titleOf } from "./frame.js";

const RETRY_MS = 2000;
const STOPPED = "`farshore dashboard` has stopped. Start it again, and open the address it prints.";

let following, page, place;

function show(trouble = "") {
  document.title = `${titleOf(page)} · Farshore`;
  morph(document.getElementById("app"), frame(page, trouble));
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
      page = await response.json();
      after = response.headers.get("Revision");
    } catch (error) {
      if (signal.aborted) return;
      show(error instanceof TypeError ? STOPPED : error.message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    page.choices = choices;
    show();
    const here = [choices.section, choices.object, choices.section && choices.page].join();
    if (here !== place) scrollTo(0, 0);
    place = here;
  }
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = localStorage.theme = theme;
}

addEventListener("hashchange", follow);
addEventListener("visibilitychange", follow);
addEventListener("input", ({ target }) => {
  history.replaceState(null, "", addressWith({ text: target.value, page: "" }));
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
