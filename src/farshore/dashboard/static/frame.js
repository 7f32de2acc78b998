// What surrounds every page: the sections, the cluster, and whether the data is current.

import { address } from "./address.js";
import { h } from "./dom.js";
import { objectPage } from "./object.js";
import { listPage, overviewPage } from "./overview.js";
import { count, prose } from "./widgets.js";

export const titleOf = (page) => page?.object?.name ?? page?.choices.section ?? "Overview";

export function frame(page, trouble) {
  const stale = trouble || page?.outage;
  const troubles = page?.troubles ?? [];
  const [tone, pulse] = stale
    ? ["failed", "Not current"]
    : troubles.length ? ["waiting", "Live, but stalled"] : ["succeeded", "Live, read-only"];
  const since = page ? ` since ${new Date(page.confirmed).toLocaleTimeString()}` : "";
  const refused = page?.refused.length > 0 && `You may not list ${page.refused.join(", ")}.`;
  return h(
    "div",
    { id: "app" },
    h(
      "aside",
      h("a.brand", { href: "#" }, h("img", { src: "icon.svg", alt: "" }), "Farshore"),
      h("nav", page && navigation(page)),
      h(
        "footer",
        h(`div.pulse.${tone}`, pulse),
        page && !page.seesOperator && h("div", "Whether the operator runs is not known"),
        page && h("div", page.namespace ? `Namespace ${page.namespace}` : "All namespaces"),
        page && h("div.clip", { title: page.server }, page.server),
        h("button.theme", "Light or dark"),
      ),
    ),
    h(
      "main",
      h(
        "div.banners",
        stale && h("p.banner.failed", { role: "alert" }, `Not current${since}: `, prose(stale)),
        !stale && troubles.map((each) => h("p.banner.failed", { role: "alert" }, each)),
      ),
      h("div", refused && h("p.banner.waiting", refused)),
      page && content(page),
    ),
  );
}

function content(page) {
  if (page.overview) return overviewPage(page);
  return page.list ? listPage(page) : objectPage(page);
}

function navigation(page) {
  const current = page.overview ? "" : (page.object?.section ?? page.choices.section);
  const entry = (section, ...children) =>
    h("a", { href: address({ section }), "aria-current": section === current && "page" }, children);
  return [
    entry("", "Overview"),
    page.sections.map(({ name, total, phases }) => {
      const failed = phases.some((each) => each.state === "failed");
      const alarm = failed && h("i.dot.failed", { title: "Some have failed" });
      return entry(name, name, h("span.count", alarm, count(total)));
    }),
  ];
}
