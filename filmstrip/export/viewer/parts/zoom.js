// One zoom for all the photos on stage, so that each shows the same spot.
// Sizes come from the album's data, so a zoom is right before its photo has loaded.

import { byId, clamp } from "dom";

const STEP = Math.SQRT2;
const MIN_CLOSE_LOOK = 2;
const MAX_PIXEL_RATIO = 4;
const PAN_SHARE = 0.2;

const stage = byId("stage");
const sizes = new WeakMap();
/**
 * `sidePx` is the length on screen of a photo's longer side, so that 100% stays so in a frame of any
 * size. At 0 each photo fits its frame. The centre is in shares of its width and height.
 */
const view = { sidePx: 0, centre: [0.5, 0.5] };

const currentFrame = () => stage.querySelector(".current .frame");
const roomIn = (frame) => [frame.clientWidth, frame.clientHeight];
export const isZoomed = () => view.sidePx > 0;
export const setPictureSize = (frame, sizePx) => sizes.set(frame, sizePx);

// The longer side: where a pixel of the picture is one of the screen, where it just fits, and now.
const actualSide = (frame) => Math.max(...sizes.get(frame)) / devicePixelRatio;
const fittedSide = (frame) => Math.min(...roomIn(frame).map((room, axis) => room / shapeOf(frame)[axis]));
const shownSide = (frame) => Math.max(view.sidePx, fittedSide(frame));

const shapeOf = (frame) => sizes.get(frame).map((px) => px / Math.max(...sizes.get(frame)));
const closeLook = (frame) => Math.max(actualSide(frame), MIN_CLOSE_LOOK * fittedSide(frame));

/** Along each axis: the frame's length, the photo's, and where the photo starts. */
function axesOf(frame) {
  return roomIn(frame).map((room, axis) => {
    const length = shownSide(frame) * shapeOf(frame)[axis];
    // An edge of the photo never comes inside the frame, unless the whole photo fits.
    const wanted = room / 2 - view.centre[axis] * length;
    return { room, length, start: length > room ? clamp(wanted, room - length, 0) : (room - length) / 2 };
  });
}

export function drawZoom() {
  const frames = [...stage.querySelectorAll(".frame")].map((frame) => [frame, axesOf(frame)]);
  const percent = Math.round((100 * shownSide(currentFrame())) / actualSide(currentFrame()));
  for (const [frame, [across, down]] of frames) {
    const box = { left: across.start, top: down.start, width: across.length, height: down.length };
    for (const [side, px] of Object.entries(box)) frame.querySelector("img").style[side] = `${px}px`;
  }
  stage.classList.toggle("zoomed", isZoomed());
  byId("zoom").value = isZoomed() ? `${percent}%` : "Fit";
}

export function resetZoom() {
  Object.assign(view, { sidePx: 0, centre: [0.5, 0.5] });
}

/** The spot under `point`, in pixels from the frame's corner, stays where it is. */
function zoomTo(sidePx, frame, point) {
  if (sidePx <= fittedSide(frame)) return resetZoom();
  const before = axesOf(frame);
  view.sidePx = Math.min(sidePx, Math.max(MAX_PIXEL_RATIO * actualSide(frame), 2 * MIN_CLOSE_LOOK * fittedSide(frame)));
  view.centre = axesOf(frame).map(({ room, length }, axis) => {
    const at = point?.[axis] ?? room / 2;
    return clamp((at - before[axis].start) / before[axis].length, 0, 1) + (room / 2 - at) / length;
  });
}

export function zoomBy(ratio, frame, point) {
  zoomTo(shownSide(frame) * ratio, frame, point);
}

/** Steps lie on a ladder through the actual size, so that one of them is exactly 100%. */
export function stepZoom(direction) {
  const frame = currentFrame();
  const rung = Math.log(shownSide(frame) / actualSide(frame)) / Math.log(STEP);
  zoomTo(actualSide(frame) * STEP ** Math.round(rung + direction), frame);
}

export function toggleZoom(frame = currentFrame(), point = null) {
  if (isZoomed()) resetZoom();
  else zoomTo(closeLook(frame), frame, point);
}

export function zoomOn(centre) {
  Object.assign(view, { centre, sidePx: view.sidePx || closeLook(currentFrame()) });
}

/** Move the view by pixels of the screen. */
export function panBy(shift, frame = currentFrame()) {
  view.centre = axesOf(frame).map(({ room, length, start }, axis) => (room / 2 - start + shift[axis]) / length);
}

export function stepPan(across, down) {
  const [width, height] = roomIn(currentFrame());
  panBy([across * PAN_SHARE * width, down * PAN_SHARE * height]);
}
