// Each person's face across the series: a row for each person, and a column for each photo with one.

import { personName, pictureOf } from "album";
import { byId, counted, element, setClasses } from "dom";
import { goTo, place } from "place";
import { drawZoom, zoomOn } from "zoom";

const MAX_COLUMNS_AT_SIDE = 4;
const MIN_WIDTH_FOR_SIDE_PX = 1000;

const [panel, note] = [byId("faces"), byId("faces-note")];
const table = panel.querySelector("table");

const columnsOf = (series) => series.photos.filter((photo) => photo.faces.length);
export const hasFaces = (series) => series.photos.some((photo) => photo.faces.length || photo.smallFaceCount);

export function buildFaces(series, act) {
  const photos = columnsOf(series);
  const people = [...new Set(photos.flatMap(({ faces }) => faces.map(({ person }) => person)))].sort((a, b) => a - b);
  const smallCount = Math.max(...series.photos.map((photo) => photo.smallFaceCount));
  note.hidden = !smallCount;
  note.textContent = `${counted(smallCount, "face")} ${smallCount > 1 ? "were" : "was"} too small to check. Zoom in to see for yourself.`;
  const numbers = photos.map((photo) => element("th", { scope: "col" }, series.photos.indexOf(photo) + 1));
  const rows = people.map((person) => [
    element("th", { scope: "row" }, personName(person)),
    ...photos.map((photo) => makeCell(photo, person, act)),
  ]);
  table.hidden = !people.length;
  table.replaceChildren(...[[element("th"), ...numbers], ...rows].map((cells) => element("tr", {}, ...cells)));
  panel.scrollTo(0, 0);
}

export function drawFaces(keepers) {
  const photos = columnsOf(place.series);
  // One long row, or a note alone, would waste a side of the screen.
  const isFlat = table.hidden || (table.rows.length === 2 && photos.length > MAX_COLUMNS_AT_SIDE);
  setClasses(panel, { below: isFlat || innerWidth < MIN_WIDTH_FOR_SIDE_PX });
  for (const row of table.rows) {
    photos.forEach((photo, column) => {
      setClasses(row.cells[column + 1], { current: photo === place.photo, kept: keepers.includes(photo) });
    });
  }
  table.querySelector("th.current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function makeCell(photo, person, act) {
  const number = photo.faces.findIndex((face) => face.person === person);
  if (number < 0) return element("td", {}, element("span", { className: "face" }), "not seen");
  const { centre, fault } = photo.faces[number];
  const image = element("img", { src: pictureOf(photo, "faces"), alt: `Person ${personName(person)}`, loading: "lazy" });
  image.style.objectPosition = `${(100 * number) / Math.max(photo.faces.length - 1, 1)}% 0`;
  function showClose() {
    act(() => goTo(place.series, photo))();
    zoomOn(centre);
    drawZoom();
  }
  const button = element("button", { className: "face", tabIndex: -1, onclick: showClose }, image);
  return element("td", { className: fault ? "faulty" : "" }, button, fault ?? "fine");
}
