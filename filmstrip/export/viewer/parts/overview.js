// The first screen: counts, filters and notices, above a card for each series.

import { album, allPhotos } from "album";
import { isReviewed, keepersOf } from "choices";
import { byId, counted, element, setTexts } from "dom";
import { earlierOutcomes } from "earlier";
import { drawGrid, seriesOfCard } from "grid";
import { FILTERS, goTo, place, setFilter, setOpen } from "place";

/** `act` makes a handler that draws the page again. */
export function buildOverview(act) {
  byId("title").textContent = album.title;
  for (const filter of Object.keys(FILTERS)) {
    byId("filters").append(element("button", { value: filter, onclick: act(() => setFilter(filter)) }));
  }
  const open = act((card) => {
    goTo(seriesOfCard(card));
    setOpen(true);
  });
  byId("grid").addEventListener("click", ({ target }) => target.closest(".card") && open(target.closest(".card")));
  byId("grid").addEventListener("error", showPicturesMissing, { capture: true, once: true });
  byId("scroller").addEventListener("scroll", drawGrid);
  byId("left-out").addEventListener("toggle", drawGrid);
  byId("left-out").hidden = !album.leftOut.length;
  setTexts(byId("left-out"), { summary: `${counted(album.leftOut.length, "file")} left out` });
  for (const text of album.leftOut) byId("left-out").lastElementChild.append(element("li", {}, text));
}

export function drawOverview() {
  const keeperCount = album.series.reduce((count, series) => count + keepersOf(series).length, 0);
  const reviewed = `${album.series.filter(isReviewed).length} of ${album.series.length} series reviewed`;
  byId("counts").textContent = `${counted(allPhotos.length, "photo")} · ${keeperCount} kept · ${reviewed}`;
  byId("empty").hidden = place.listed.length > 0;
  drawFilters();
  drawOffer();
  drawGrid();
}

function drawFilters() {
  for (const button of byId("filters").children) {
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
  const advice = `Put the folder ${album.picturesName} beside this page, or cull again.`;
  Object.assign(byId("missing"), { hidden: false, textContent: `Pictures are missing. ${advice}` });
}
