// The cards of the overview. Only those in view are in the page, so a huge album answers at once.

import { fileName, pictureOf } from "album";
import { keepersOf, tagsOf } from "choices";
import { byId, clamp, copyOf, setTags, setTexts } from "dom";
import { place, position } from "place";

const SPARE_ROW_COUNT = 2;

const [scroller, grid] = [byId("scroller"), byId("grid")];
let cards = new Map();

export const columnCount = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
export const seriesOfCard = (card) => [...cards.keys()].find((series) => cards.get(series) === card);

function rowHeight() {
  const { gridAutoRows, rowGap } = getComputedStyle(grid);
  return parseFloat(gridAutoRows) + parseFloat(rowGap);
}

export function drawGrid() {
  const [columns, height] = [columnCount(), rowHeight()];
  grid.style.height = `${Math.ceil(place.listed.length / columns) * height}px`;
  const top = scroller.scrollTop - grid.offsetTop;
  const firstRow = Math.max(Math.floor(top / height) - SPARE_ROW_COUNT, 0);
  const endRow = Math.ceil((top + scroller.clientHeight) / height) + SPARE_ROW_COUNT;
  const inView = place.listed.slice(firstRow * columns, Math.max(endRow, 0) * columns);
  grid.style.paddingTop = `${firstRow * height}px`;
  if (inView.length !== cards.size || !inView.every((series) => cards.has(series))) {
    cards = new Map(inView.map((series) => [series, cards.get(series) ?? copyOf("card")]));
    grid.replaceChildren(...cards.values());
  }
  cards.forEach(drawCard);
}

export function showCurrentCard() {
  const [row, height] = [Math.floor(position() / columnCount()), rowHeight()];
  // The notices above the first row come into view with it.
  const [top, bottom] = [row > 0 ? grid.offsetTop + row * height : 0, grid.offsetTop + (row + 1) * height];
  const margin = parseFloat(getComputedStyle(grid).rowGap);
  scroller.scrollTop = clamp(scroller.scrollTop, bottom - scroller.clientHeight, top - margin);
  drawGrid();
  (cards.get(place.series) ?? scroller).focus({ preventScroll: true });
}

function drawCard(card, series) {
  const [keepers, image] = [keepersOf(series), card.querySelector("img")];
  const shown = keepers[0] ?? series.photos[0];
  if (card.title !== shown.name) image.src = pictureOf(shown, "thumbnail");
  card.title = shown.name;
  card.ariaCurrent = series === place.series;
  card.classList.toggle("unkept", !keepers.length);
  setTexts(card, { ".name": fileName(shown.name), ".tally": `${keepers.length} of ${series.photos.length} kept` });
  setTags(card.querySelector(".tags"), tagsOf(series));
}
