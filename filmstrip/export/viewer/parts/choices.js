// What the person has seen and chosen. A choice is filed under each photo's content, not its name.

import { album } from "album";
import { memory } from "memory";

const UNSAVED_KEY = `unsaved:${album.path}`;
const [undoSteps, redoSteps] = [[], []];

// Made once, since counting an album looks up each many times.
const choiceKey = (photo) => (photo.choiceKey ??= `choice:${photo.id}`);
const seenKey = (photo) => (photo.seenKey ??= `seen:${photo.id}`);

/** The browser's `{outcome, atMs}`, which a cull's later choice may have overtaken. */
export const storedChoice = (photo) => memory.get(choiceKey(photo));

/** "kept", "outdone" or "rejected". Undefined if nobody chose with this photo before them. */
export function outcomeOf(photo) {
  const [stored, applied] = [storedChoice(photo), photo.applied];
  return (stored && stored.atMs > (applied?.atMs ?? 0) ? stored : applied)?.outcome;
}

/** By the rule of `filmstrip cull`: a photo that the person did not see is kept if it would be. */
export function keepersOf({ photos }) {
  const keepers = photos.filter((photo) => (outcomeOf(photo) ? outcomeOf(photo) === "kept" : photo.isSuggested));
  const hasLostKeeper = !keepers.length && photos.some((photo) => outcomeOf(photo) === "outdone");
  return hasLostKeeper ? photos.filter((photo) => !outcomeOf(photo) && !photo.original).slice(0, 1) : keepers;
}

export const isChosen = (series) => series.photos.some(outcomeOf);
export const isNew = (photo, series) => !outcomeOf(photo) && isChosen(series);
export const hasNew = (series) => isChosen(series) && !series.photos.every(outcomeOf);
export const isDropped = (series) => isChosen(series) && !keepersOf(series).length;
export const isReviewed = (series) => series.photos.every((photo) => outcomeOf(photo) || memory.get(seenKey(photo)));
export const isUnsaved = () => Boolean(memory.get(UNSAVED_KEY));
export const canUndo = () => undoSteps.length > 0;
export const canRedo = () => redoSteps.length > 0;

/** The words that sum up where a series stands. */
export function tagsOf(series) {
  if (isChosen(series)) return [isDropped(series) ? "dropped" : "chosen", hasNew(series) && "new photos"];
  return [isReviewed(series) && "seen", series.isPoor && "poor", series.isCloseCall && "close call"];
}

export function markSeen(series) {
  for (const photo of series.photos) memory.set(seenKey(photo), 1);
}

export const markSaved = () => memory.set(UNSAVED_KEY, null);

/** Keep exactly these photos of the series. */
export function choose(series, keepers) {
  const dropped = keepers.length ? "outdone" : "rejected";
  decide(new Map(series.photos.map((photo) => [photo, keepers.includes(photo) ? "kept" : dropped])));
}

/** Give photos their outcomes, as one step that can be undone. */
export function decide(outcomes) {
  if ([...outcomes].every(([photo, outcome]) => outcomeOf(photo) === outcome)) return;
  // Later than the cull's own choice, even where that machine's clock is ahead.
  const timeFor = (photo) => Math.max(Date.now(), (photo.applied?.atMs ?? 0) + 1);
  undoSteps.push(store([...outcomes].map(([photo, outcome]) => [photo, { outcome, atMs: timeFor(photo) }])));
  redoSteps.length = 0;
}

export const forgetStored = (photo) => memory.set(choiceKey(photo), null);

/** Each returns a photo that it changed. */
export const undo = () => replay(undoSteps, redoSteps);
export const redo = () => replay(redoSteps, undoSteps);

function replay(from, to) {
  const step = from.pop();
  to.push(store(step));
  const [[photo]] = step;
  return photo;
}

/** Returns the step that reverses this one. */
function store(step) {
  const reverse = step.map(([photo]) => [photo, storedChoice(photo)]);
  for (const [photo, choice] of step) memory.set(choiceKey(photo), choice);
  memory.set(UNSAVED_KEY, true);
  return reverse;
}
