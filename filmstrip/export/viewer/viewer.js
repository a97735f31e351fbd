// Connects keys and clicks to the actions, and draws the page after each.

import { currentActions, isPossible } from "actions";
import { album } from "album";
import { isUnsaved } from "choices";
import { byId, element } from "dom";
import { ignoreSecondClicks } from "gestures";
import { showCurrentCard } from "grid";
import { memory } from "memory";
import { buildOverview, drawOverview } from "overview";
import { followAddress, place, restorePlace } from "place";
import { drawReview } from "review";

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const [overview, review, help] = ["overview", "review", "help"].map(byId);
let redrawTimer;

/** A handler that makes a change, and then draws the page. */
function act(change) {
  return (...details) => {
    change(...details);
    draw();
    if (!place.isOpen && !help.open) showCurrentCard();
  };
}

function draw() {
  const wasOpen = !review.hidden;
  review.hidden = !place.isOpen;
  overview.inert = place.isOpen;
  if (place.isOpen) drawReview(act);
  else drawOverview();
  if (place.isOpen && !wasOpen) review.focus();
  document.body.classList.toggle("unsaved", isUnsaved());
  for (const button of (place.isOpen ? review : overview).querySelectorAll("[data-action]")) {
    const action = currentActions()[button.dataset.action];
    button.disabled = !isPossible(action);
    if (action.isOn) button.ariaPressed = action.isOn() && !button.disabled;
    if (action.keys) button.title = `${action.text} (${action.keys[0]})`;
  }
  drawHelp();
}

function drawHelp() {
  if (!help.open) return;
  const described = Object.values(currentActions()).filter((action) => action.keys);
  const rows = [...Map.groupBy(described, (action) => action.text)].flatMap(([text, actions]) => [
    element("dt", {}, actions.flatMap((action) => action.keys).join(", ")),
    element("dd", {}, text),
  ]);
  help.querySelector("dl").replaceChildren(...rows);
}

function perform(action) {
  if (isPossible(action)) act(action.run)();
}

function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Shift is part of typing a sign such as `?`.
  const isSign = /^[^a-z ]$/i.test(key);
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSign && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

addEventListener("keydown", (event) => {
  const name = keyName(event);
  const pressesControl = ["Enter", "Space"].includes(name) && event.target.matches("button:not(.card), summary");
  const action = Object.values(currentActions()).find(({ keys }) => keys?.includes(name));
  if (!action || pressesControl || help.open) return;
  event.preventDefault();
  // A held Enter would open a series and then accept every one after it unseen.
  if (!(event.repeat && name === "Enter")) perform(action);
});
addEventListener("click", (event) => {
  const action = currentActions()[event.target.closest("[data-action]")?.dataset.action];
  if (action) perform(action);
});
// A clicked button takes no focus, or Space and Enter would press it again.
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
addEventListener("popstate", act(followAddress));
addEventListener("resize", draw);
addEventListener("storage", (event) => {
  memory.refresh(event.key);
  // Another tab's step comes as one event for each photo.
  clearTimeout(redrawTimer);
  redrawTimer = setTimeout(draw);
});
addEventListener("beforeunload", (event) => isUnsaved() && !memory.isLasting && event.preventDefault());

document.title = `${album.title} · Filmstrip`;
ignoreSecondClicks();
buildOverview(act);
act(restorePlace)();
