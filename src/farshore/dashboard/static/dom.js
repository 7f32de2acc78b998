// Building and updating elements. Strings only ever become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";

// `name` is a tag with classes, as in "td.dim". Attributes and children that are absent are skipped.
function builder(create) {
  return (name, ...children) => {
    const [tag, ...classes] = name.split(".");
    const element = create(tag);
    if (classes.length) element.setAttribute("class", classes.join(" "));
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [key, value] of Object.entries(attributes)) {
      if (key === "css") Object.assign(element.style, value); // The policy forbids a style attribute.
      else if (value != null && value !== false) element.setAttribute(key, value);
    }
    element.append(...children.flat(Infinity).filter((child) => child || child === 0));
    return element;
  };
}

export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS(SVG, tag));

// Makes `old` like `fresh` in place, so that focus, selection and scrolling outlast an update.
export function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (fresh.data.startsWith(old.data)) old.appendData(fresh.data.slice(old.length));
    else old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else old.setAttribute(name, value);
  }
  if (old.nodeName === "INPUT" && old !== document.activeElement) old.value = fresh.value;
  morphChildren(old, [...fresh.childNodes]);
}

// An element with a `data-key` stays with its object when the order changes. Others go by position.
function morphChildren(parent, freshes) {
  const keyOf = (node) => node.dataset?.key;
  const olds = Map.groupBy([...parent.childNodes], keyOf);
  const pairs = freshes.map((fresh) => [olds.get(keyOf(fresh))?.shift(), fresh]);
  [...olds.values()].flat().forEach((unused) => unused.remove());
  pairs.forEach(([old, fresh], at) => {
    const node = old ?? fresh;
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
    if (old) morph(old, fresh);
  });
}
