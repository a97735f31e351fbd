// Where the person is: the filter, the series, the photo and the screen. It outlives a reload.

import { album, seriesWith } from "album";
import { hasNew, isDropped, isReviewed, keepersOf, markSeen } from "choices";
import { clamp } from "dom";
import { memory, tabMemory } from "memory";

export const FILTERS = {
  All: () => true,
  Unreviewed: (series) => !isReviewed(series),
  "Close calls": (series) => series.isCloseCall,
  Poor: (series) => series.isPoor,
  New: hasNew,
  Dropped: isDropped,
};
const PLACE_KEY = `place:${album.path}`;
const REVIEW_HASH = "#series";

export const place = {
  filter: "All",
  /** The series that pass the filter. While one is open none leaves, so that the count holds. */
  listed: album.series,
  series: album.series[0],
  photo: null,
  isOpen: false,
};

export const position = () => place.listed.indexOf(place.series);

export function goTo(series, photo = keepersOf(series)[0] ?? series.photos[0]) {
  Object.assign(place, { series, photo });
  if (place.isOpen) markSeen(series);
  if (position() < 0) relist();
  // A tab goes back to its own place, and a new tab to the latest.
  for (const store of [tabMemory, memory]) store.set(PLACE_KEY, { filter: place.filter, photoId: photo.id });
}

export function stepSeries(count) {
  const series = place.listed[clamp(position() + count, 0, place.listed.length - 1)];
  if (series && series !== place.series) goTo(series);
}

export function stepPhoto(count) {
  const { photos } = place.series;
  goTo(place.series, photos[clamp(photos.indexOf(place.photo) + count, 0, photos.length - 1)]);
}

export function setFilter(filter) {
  place.filter = filter;
  settle();
}

/** Each change of screen is a step in the browser's history, so that Back returns. */
export function setOpen(isOpen) {
  history.pushState(null, "", isOpen ? REVIEW_HASH : location.href.split("#")[0]);
  followAddress();
}

export function followAddress() {
  place.isOpen = location.hash === REVIEW_HASH;
  settle();
}

export function restorePlace() {
  const { filter, photoId } = tabMemory.get(PLACE_KEY) ?? memory.get(PLACE_KEY) ?? {};
  place.filter = filter in FILTERS ? filter : "All";
  place.series = seriesWith(photoId) ?? album.series[0];
  place.photo = place.series.photos.find(({ id }) => id === photoId);
  followAddress();
}

function relist() {
  const passes = FILTERS[place.filter];
  place.listed = album.series.filter((series) => passes(series) || (place.isOpen && series === place.series));
}

/** Apply the filter, and move on to the next series if this one fails it. */
function settle() {
  relist();
  const [listed, ahead] = [new Set(place.listed), album.series.slice(album.series.indexOf(place.series))];
  const series = ahead.find((one) => listed.has(one)) ?? place.listed.at(-1) ?? place.series;
  goTo(series, series === place.series ? place.photo : undefined);
}
