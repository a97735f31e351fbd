// The second screen: one series, with its photos on stage, its faces and a strip of all of them.

import { pictureOf } from "album";
import { keepersOf, tagsOf } from "choices";
import { byId, copyOf, setClasses, setTags, setTexts } from "dom";
import { buildFaces, drawFaces, hasFaces } from "faces";
import { goTo, place, position } from "place";
import { drawStage } from "stage";
import { resetZoom } from "zoom";

export const layout = { isSingle: false, showsFaces: true };

const [screen, strip] = [byId("review"), byId("strip")];
let builtSeries = null;

/** `act` makes a handler that draws the page again. */
export function drawReview(act) {
  const { series, photo: current } = place;
  const keepers = keepersOf(series);
  if (series !== builtSeries) build(series, act);
  setTexts(screen, {
    "#position": `${position() + 1} of ${place.listed.length}${place.filter === "All" ? "" : ` · ${place.filter}`}`,
    "#series-name": series.name,
  });
  setTags(byId("series-tags"), tagsOf(series).filter((text) => text !== "seen"));
  byId("faces").hidden = !(layout.showsFaces && hasFaces(series));
  drawFaces(keepers);
  // The stage gets what room is left.
  const onStage = drawStage(keepers, layout.isSingle, act);
  series.photos.forEach((photo, number) => {
    const states = { kept: keepers.includes(photo), current: photo === current, "on-stage": onStage.includes(photo) };
    setClasses(strip.children[number], states);
  });
  strip.querySelector(".current").scrollIntoView({ block: "nearest", inline: "nearest" });
  const [first, last] = [onStage[0], onStage.at(-1)].map((photo) => series.photos.indexOf(photo) + 1);
  const shown = first === last ? first : `${first}–${last}`;
  byId("on-stage").textContent = `${shown} of ${series.photos.length}`;
}

function build(series, act) {
  builtSeries = series;
  resetZoom();
  setClasses(screen, { lone: series.photos.length === 1 });
  buildFaces(series, act);
  const thumbnails = series.photos.map((photo, number) => {
    const thumbnail = copyOf("thumbnail");
    Object.assign(thumbnail, { title: photo.name, onclick: act(() => goTo(series, photo)) });
    thumbnail.querySelector("img").src = pictureOf(photo, "thumbnail");
    setTexts(thumbnail, { ".number": number + 1 });
    setClasses(thumbnail, { faulty: photo.isFaulty });
    return thumbnail;
  });
  strip.replaceChildren(...thumbnails);
}
