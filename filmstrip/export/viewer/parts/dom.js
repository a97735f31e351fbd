// Small helpers for building the page. Text is only ever set as text.

const MESSAGE_MS = 4000;
let messageTimer;

export const byId = (id) => document.getElementById(id);
export const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** `texts` maps selectors within `parent` to what they say. */
export function setTexts(parent, texts) {
  for (const [selector, text] of Object.entries(texts)) parent.querySelector(selector).textContent = text;
}

/** `states` maps class names to whether they hold. */
export function setClasses(target, states) {
  for (const [name, holds] of Object.entries(states)) target.classList.toggle(name, Boolean(holds));
}

/** A tag's first word is its class. Falsy texts are left out. */
export function setTags(holder, texts) {
  const tag = (text) => element("span", { className: `tag ${text.split(" ")[0]}` }, text);
  holder.replaceChildren(...texts.filter(Boolean).map(tag));
}

export function say(text) {
  byId("message").textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => byId("message").replaceChildren(), MESSAGE_MS);
}
