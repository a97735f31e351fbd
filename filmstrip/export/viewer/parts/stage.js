// The large pictures: as many of a series as fit side by side.

import { fileName, originalOf, personName, pictureOf } from "album";
import { isNew } from "choices";
import { byId, copyOf, setClasses, setTags, setTexts } from "dom";
import { watchFrame } from "gestures";
import { goTo, place, stepPhoto } from "place";
import { drawZoom, setPictureSize } from "zoom";

const MAX_COUNT = 6;
const MIN_CELL_PX = [330, 270];
const MIN_PHOTO_SIDE_PX = 250;
const CAPTION_PX = 90;

const stage = byId("stage");
let figures = new Map();

/** The page of the series that holds the current photo. Returns its photos. */
export function drawStage(keepers, isSingle, act) {
  const { series, photo: current } = place;
  const { count, columns } = layOut(isSingle ? 1 : series.photos.length, series.photos[0].sizePx);
  const first = count * Math.floor(series.photos.indexOf(current) / count);
  // The last page is filled from the one before, unless the current photo's page is there already.
  const isShown = figures.size === count && figures.has(current);
  const photos = isShown ? [...figures.keys()] : series.photos.slice(0, first + count).slice(-count);
  if (!isShown) {
    figures = new Map(photos.map((photo) => [photo, figures.get(photo) ?? makeFigure(photo, series, act)]));
    stage.replaceChildren(...figures.values());
  }
  stage.style.cssText = `--columns: ${columns}; --rows: ${Math.ceil(count / columns)}`;
  for (const [photo, figure] of figures) drawVerdict(figure, photo, keepers);
  drawZoom();
  return photos;
}

/** The most photos that leave each enough room, in the columns that show them largest. */
function layOut(photoCount, [widthPx, heightPx]) {
  for (let count = Math.min(photoCount, MAX_COUNT); count > 1; count--) {
    let best = null;
    for (let columns = 1; columns <= count; columns++) {
      const [width, height] = [stage.clientWidth / columns, stage.clientHeight / Math.ceil(count / columns)];
      const shownWidth = Math.min(width, ((height - CAPTION_PX) * widthPx) / heightPx);
      const isLarge = shownWidth * Math.max(heightPx / widthPx, 1) >= MIN_PHOTO_SIDE_PX;
      const fits = isLarge && width >= MIN_CELL_PX[0] && height >= MIN_CELL_PX[1];
      if (fits && shownWidth > (best?.shownWidth ?? 0)) best = { count, columns, shownWidth };
    }
    if (best) return best;
  }
  return { count: 1, columns: 1 };
}

function makeFigure(photo, series, act) {
  const figure = copyOf("photo");
  setTexts(figure, {
    ".number": series.photos.indexOf(photo) + 1,
    ".name": fileName(photo.name),
    ".reasons": explain(photo, series),
    ".chance": `${Math.round(100 * photo.chance)}% best · `,
    ".score": `score ${photo.score.toFixed(2)}`,
  });
  figure.querySelector(".name").title = photo.name;
  // While the click is on its way down, so that a button then acts on this photo.
  figure.addEventListener("click", act(() => goTo(series, photo)), { capture: true });
  const frame = figure.querySelector(".frame");
  setPictureSize(frame, photo.sizePx);
  watchFrame(frame, act(stepPhoto));
  load(frame, photo);
  return figure;
}

/** Its reasons, with whose face each fault is in. */
function explain(photo, series) {
  if (photo.original) return `${photo.reasons[0]} of ${fileName(photo.original)}`;
  const isGroup = series.photos.some(({ faces }) => faces.length > 1);
  const withNames = (reason) => {
    const people = photo.faces.filter(({ fault }) => fault === reason).map(({ person }) => personName(person));
    return isGroup && people.length ? `${reason} (${people.sort().join(", ")})` : reason;
  };
  return photo.reasons.map(withNames).join(", ");
}

/** The best picture that can be had, with a note unless it is the photo itself. */
function load(frame, photo) {
  const [image, note] = [frame.querySelector("img"), frame.querySelector(".source")];
  const sources = [
    photo.pictures.preview
      ? { address: pictureOf(photo, "preview"), text: "Preview, not the full photo" }
      : { address: originalOf(photo), text: "" },
    { address: pictureOf(photo, "thumbnail"), text: "Photo not found: this is its thumbnail", isMissing: true },
    { text: "Photo and thumbnail not found", isMissing: true },
  ];
  function tryNext() {
    const { address, text, isMissing } = sources.shift();
    note.textContent = text;
    setClasses(note, { missing: isMissing });
    if (address) image.src = address;
  }
  image.style.backgroundImage = `url("${pictureOf(photo, "thumbnail")}")`;
  image.addEventListener("error", tryNext);
  tryNext();
}

function drawVerdict(figure, photo, keepers) {
  const isKept = keepers.includes(photo);
  setClasses(figure, { kept: isKept, faulty: photo.isFaulty, current: photo === place.photo });
  Object.assign(figure.querySelector(".keep"), { textContent: isKept ? "✓ Kept" : "Keep", ariaPressed: isKept });
  const isRepeat = !isKept && keepers.length > 0;
  setTags(figure.querySelector(".tags"), [
    isNew(photo, place.series) && "new",
    photo.original ? "copy" : photo.isFaulty ? "faulty" : isRepeat && "repeat",
    ...photo.twins.map((twin) => `+${twin}`),
  ]);
}
