// Everything that a key or a button can do. Buttons, their hints and the list of keys follow this.
//
// `run` does it; `keys` and `text` describe it; `can` says whether it is possible now, and `isOn`
// whether its switch is on.

import { seriesWith } from "album";
import { canRedo, canUndo, choose, keepersOf, redo, undo } from "choices";
import { byId, say } from "dom";
import { adoptEarlier, forgetEarlier } from "earlier";
import { hasFaces } from "faces";
import { columnCount } from "grid";
import { goTo, place, position, setOpen, stepPhoto, stepSeries } from "place";
import { layout } from "review";
import { saveChoices } from "saving";
import { isZoomed, stepPan, stepZoom, toggleZoom } from "zoom";

const keep = (photos) => choose(place.series, photos);
const isLast = () => position() === place.listed.length - 1;

function toggleKeeper() {
  const keepers = keepersOf(place.series);
  keep(keepers.includes(place.photo) ? keepers.filter((photo) => photo !== place.photo) : [...keepers, place.photo]);
}

function accept() {
  keep(keepersOf(place.series));
  if (!isLast()) return stepSeries(1);
  setOpen(false);
  say("That was the last series.");
}

/** Go to the series that changed, so that nothing changes out of sight. */
function retrace(step, verb) {
  const series = seriesWith(step().id);
  if (series !== place.series) goTo(series);
  say(`${verb} a choice in ${series.name}.`);
}

const toggle = (name) => ({ run: () => (layout[name] = !layout[name]), isOn: () => layout[name] });
const pan = (arrow, across, down) => ({ keys: [`Shift+${arrow}`], text: "Pan", run: () => stepPan(across, down) });

const everywhere = {
  undo: { keys: ["U", "Ctrl+Z"], text: "Undo", run: () => retrace(undo, "Undid"), can: canUndo },
  redo: { keys: ["Shift+U", "Ctrl+Shift+Z", "Ctrl+Y"], text: "Redo", run: () => retrace(redo, "Redid"), can: canRedo },
  first: { keys: ["Home"], text: "First or last series", run: () => stepSeries(-Infinity) },
  last: { keys: ["End"], text: "First or last series", run: () => stepSeries(Infinity) },
  save: { keys: ["S", "Ctrl+S"], text: "Save the choices to a file", run: saveChoices },
  help: { keys: ["?"], text: "Show the keys", run: () => byId("help").showModal() },
};

const overview = {
  left: { keys: ["←"], text: "Move", run: () => stepSeries(-1) },
  right: { keys: ["→"], text: "Move", run: () => stepSeries(1) },
  up: { keys: ["↑"], text: "Move", run: () => stepSeries(-columnCount()) },
  down: { keys: ["↓"], text: "Move", run: () => stepSeries(columnCount()) },
  open: { keys: ["Enter"], text: "Open the series", run: () => setOpen(true), can: () => position() >= 0 },
  adoptEarlier: { run: adoptEarlier },
  forgetEarlier: { run: forgetEarlier },
  ...everywhere,
};

const review = {
  previousPhoto: { keys: ["←"], text: "Another photo", run: () => stepPhoto(-1) },
  nextPhoto: { keys: ["→"], text: "Another photo", run: () => stepPhoto(1) },
  previousSeries: { keys: ["↑"], text: "Previous series", run: () => stepSeries(-1), can: () => position() > 0 },
  nextSeries: { keys: ["↓"], text: "Next series", run: () => stepSeries(1), can: () => !isLast() },
  keepOnly: { keys: ["K"], text: "Keep only this photo", run: () => keep([place.photo]) },
  toggleKeeper: { keys: ["Space"], text: "Keep or drop this photo", run: toggleKeeper },
  dropAll: { keys: ["X"], text: "Drop the whole series", run: () => keep([]) },
  suggest: {
    keys: ["R"],
    text: "Keep what Filmstrip suggested",
    run: () => keep(place.series.photos.filter((photo) => photo.isSuggested)),
  },
  accept: { keys: ["Enter"], text: "Accept the keepers, and go to the next series", run: accept },
  zoom: { keys: ["Z"], text: "Zoom to 100%, or back", run: () => toggleZoom() },
  zoomIn: { keys: ["+", "="], text: "Zoom in", run: () => stepZoom(1) },
  zoomOut: { keys: ["-"], text: "Zoom out", run: () => stepZoom(-1), can: isZoomed },
  panLeft: pan("←", -1, 0),
  panRight: pan("→", 1, 0),
  panUp: pan("↑", 0, -1),
  panDown: pan("↓", 0, 1),
  toggleSingle: { keys: ["O"], text: "One photo, or side by side", ...toggle("isSingle") },
  toggleFaces: { keys: ["F"], text: "Show or hide the faces", can: () => hasFaces(place.series), ...toggle("showsFaces") },
  close: { keys: ["Escape"], text: "Back to all series", run: () => setOpen(false) },
  ...everywhere,
};

export const currentActions = () => (place.isOpen ? review : overview);
export const isPossible = (action) => action.can?.() ?? true;
