// The first screen: a card for each series.

import { album, allPhotos, fileName, pictureOf } from "album";
import { isReviewed, keepersOf, tagsOf } from "choices";
import { byId, copyOf, counted, element, setTags, setTexts } from "dom";
import { earlierOutcomes } from "earlier";
import { FILTERS, goTo, place, setFilter, setOpen } from "place";

const [screen, grid] = [byId("overview"), byId("grid")];
const cards = new Map();
// What each card shows now, so that only those that change are drawn again.
const drawn = new Map();

export const columnCount = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;

/** `act` makes a handler that draws the page again. */
export function buildOverview(act) {
  byId("title").textContent = album.title;
  for (const filter of Object.keys(FILTERS)) {
    byId("filters").append(element("button", { value: filter, onclick: act(() => setFilter(filter)) }));
  }
  for (const series of album.series) {
    const card = grid.appendChild(copyOf("card"));
    card.onclick = act(() => {
      goTo(series);
      setOpen(true);
    });
    cards.set(series, card);
  }
  grid.addEventListener("error", showPicturesMissing, { capture: true, once: true });
  byId("left-out").hidden = !album.leftOut.length;
  setTexts(byId("left-out"), { summary: `${counted(album.leftOut.length, "file")} left out` });
  for (const text of album.leftOut) byId("left-out").lastElementChild.append(element("li", {}, text));
}

export function drawOverview() {
  const listed = new Set(place.listed);
  let keeperCount = 0;
  for (const series of album.series) {
    const keepers = keepersOf(series);
    keeperCount += keepers.length;
    drawCard(series, keepers, listed.has(series));
  }
  const reviewed = `${album.series.filter(isReviewed).length} of ${album.series.length} series reviewed`;
  byId("counts").textContent = `${counted(allPhotos.length, "photo")} · ${keeperCount} kept · ${reviewed}`;
  byId("empty").hidden = listed.size > 0;
  drawFilters();
  drawOffer();
}

export function showCurrentCard() {
  const card = cards.get(place.series);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

function drawCard(series, keepers, isListed) {
  const [card, shown, tags] = [cards.get(series), keepers[0] ?? series.photos[0], tagsOf(series)];
  const state = [shown.id, keepers.length, isListed, tags].join();
  if (drawn.get(series) === state) return;
  drawn.set(series, state);
  card.hidden = !isListed;
  card.title = shown.name;
  card.classList.toggle("unkept", !keepers.length);
  card.querySelector("img").src = pictureOf(shown, "thumbnail");
  setTexts(card, { ".name": fileName(shown.name), ".tally": `${keepers.length} of ${series.photos.length} kept` });
  setTags(card.querySelector(".tags"), tags);
}

function drawFilters() {
  for (const button of screen.querySelectorAll("#filters button")) {
    const count = album.series.filter(FILTERS[button.value]).length;
    button.textContent = `${button.value} ${count}`;
    button.ariaPressed = button.value === place.filter;
    button.disabled = !count && button.value !== place.filter;
  }
}

function drawOffer() {
  const count = earlierOutcomes().size;
  byId("offer").hidden = !count;
  setTexts(byId("offer"), { span: `This browser holds other, earlier choices for ${counted(count, "photo")}.` });
}

function showPicturesMissing() {
  const folder = album.picturesName;
  byId("missing").hidden = false;
  byId("missing").textContent = `Pictures are missing. Put the folder ${folder} beside this page, or cull again.`;
}
