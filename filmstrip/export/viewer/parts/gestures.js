// The mouse and fingers: zooming and panning a photo, and the second half of a double click.

import { drawZoom, isZoomed, panBy, toggleZoom, zoomBy } from "zoom";

const DRAG_PX = 6;
const SWIPE_PX = 60;
const WHEEL_PX_TO_DOUBLE = 300;
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PX = 16;

const distance = (first, second) => Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);

/** `onSwipe` gets 1 for the next photo, and -1 for the one before. */
export function watchFrame(frame, onSwipe) {
  const pointers = new Map();
  let [start, hasMoved, hasPinched] = [null, false, false];

  function pointIn({ clientX, clientY }) {
    const { left, top } = frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  frame.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) [start, hasMoved, hasPinched] = [event, false, false];
    pointers.set(event.pointerId, event);
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(event.pointerId, event);
    hasPinched ||= Boolean(other);
    hasMoved ||= hasPinched || distance(start, event) > DRAG_PX;
    if (other) zoomBy(distance(other, event) / (distance(other, last) || 1), frame, pointIn(other));
    else panBy([last.clientX - event.clientX, last.clientY - event.clientY], frame);
    drawZoom();
  });
  // Or Chromium takes a quick swipe for a fling, and spends the next tap on stopping it.
  frame.addEventListener("touchmove", (event) => event.preventDefault());
  frame.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  frame.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const travel = start.clientX - event.clientX;
    if (!isZoomed() && !hasPinched && Math.abs(travel) > SWIPE_PX) onSwipe(Math.sign(travel));
  });
  frame.addEventListener("click", (event) => {
    if (!hasMoved) toggleZoom(frame, pointIn(event));
    drawZoom();
  });
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / WHEEL_PX_TO_DOUBLE), frame, pointIn(event));
    drawZoom();
  });
}

/** A first click can put another control under the pointer. Only a `data-repeats` one takes both. */
export function ignoreSecondClicks() {
  let last = null;
  function onClick(event) {
    if (!event.detail) return; // From the keyboard.
    const isNear = last && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS && distance(last, event) < DOUBLE_CLICK_PX;
    const mayRepeat = event.target === last?.target && "repeats" in event.target.dataset;
    if ((isNear || event.detail > 1) && !mayRepeat) {
      event.stopPropagation();
      event.preventDefault();
    } else {
      last = event;
    }
  }
  addEventListener("click", onClick, { capture: true });
}
