// One zoom for all the photos on stage, so that each shows the same spot.

import { byId, clamp } from "dom";

const STEP = Math.SQRT2;
const MIN_CLOSE_LOOK = 2;
const MAX_PIXEL_RATIO = 4;
const PAN_SHARE = 0.2;

const stage = byId("stage");
/** `factor` is 1 where a photo just fits. The centre is in shares of its width and height. */
const view = { factor: 1, centre: [0.5, 0.5] };

const currentFrame = () => stage.querySelector(".current .frame");
export const isZoomed = () => view.factor > 1;

/** Along each axis: the frame's length, the photo's at `factor`, and where the photo starts. */
function axesOf(frame, factor = view.factor) {
  const aspect = Number(frame.dataset.aspect);
  const width = factor * Math.min(frame.clientWidth, frame.clientHeight * aspect);
  const lengths = [[frame.clientWidth, width], [frame.clientHeight, width / aspect]];
  return lengths.map(([room, length], axis) => {
    // An edge of the photo never comes inside the frame, unless the whole photo fits.
    const wanted = room / 2 - view.centre[axis] * length;
    return { room, length, start: length > room ? clamp(wanted, room - length, 0) : (room - length) / 2 };
  });
}

/** The factor at which a pixel of the picture is a pixel of the screen. */
function actualSize(frame) {
  return frame.querySelector("img").naturalWidth / devicePixelRatio / axesOf(frame, 1)[0].length;
}

const closeLook = (frame) => Math.max(actualSize(frame), MIN_CLOSE_LOOK);

export function drawZoom() {
  const frames = [...stage.querySelectorAll(".frame")].map((frame) => [frame, axesOf(frame)]);
  const percent = Math.round((100 * view.factor) / actualSize(currentFrame()));
  for (const [frame, [across, down]] of frames) {
    const box = { left: across.start, top: down.start, width: across.length, height: down.length };
    for (const [side, px] of Object.entries(box)) frame.querySelector("img").style[side] = `${px}px`;
  }
  stage.classList.toggle("zoomed", isZoomed());
  byId("zoom").value = isZoomed() && Number.isFinite(percent) ? `${percent}%` : "Fit";
}

export function resetZoom() {
  Object.assign(view, { factor: 1, centre: [0.5, 0.5] });
}

/** The spot under `point`, in pixels from the frame's corner, stays where it is. */
function zoomTo(factor, frame, point) {
  const before = axesOf(frame);
  view.factor = clamp(factor, 1, Math.max(MAX_PIXEL_RATIO * actualSize(frame), 2 * MIN_CLOSE_LOOK));
  view.centre = axesOf(frame).map(({ room, length }, axis) => {
    const at = point?.[axis] ?? room / 2;
    return clamp((at - before[axis].start) / before[axis].length, 0, 1) + (room / 2 - at) / length;
  });
}

export function zoomBy(ratio, frame = currentFrame(), point = null) {
  zoomTo(view.factor * ratio, frame, point);
}

/** Steps lie on a ladder through the actual size, so that one of them is exactly 100%. */
export function stepZoom(direction) {
  const actual = actualSize(currentFrame()) || 1;
  const rung = Math.log(view.factor / actual) / Math.log(STEP);
  zoomTo(actual * STEP ** Math.round(rung + direction), currentFrame());
}

export function toggleZoom(frame = currentFrame(), point = null) {
  if (isZoomed()) resetZoom();
  else zoomTo(closeLook(frame), frame, point);
}

export function zoomOn(centre) {
  Object.assign(view, { centre, factor: isZoomed() ? view.factor : closeLook(currentFrame()) });
}

/** Move the view by pixels of the screen. */
export function panBy(shift, frame = currentFrame()) {
  view.centre = axesOf(frame).map(({ room, length, start }, axis) => (room / 2 - start + shift[axis]) / length);
}

export function stepPan(across, down) {
  const { clientWidth, clientHeight } = currentFrame();
  panBy([across * PAN_SHARE * clientWidth, down * PAN_SHARE * clientHeight]);
}
