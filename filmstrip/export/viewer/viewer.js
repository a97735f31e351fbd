"use strict";

const album = JSON.parse(document.getElementById("data").textContent);
const [grid, dialog, photosView, saveButton] = ["grid", "series", "photos", "save"].map((id) =>
  document.getElementById(id),
);
const storageKey = `filmstrip:${album.album}`;
const MIN_ZOOM = 2;
let seriesNumber = 0;
let photoNumber = 0;

const clamp = (number, count) => Math.min(Math.max(number, 0), count - 1);
const picture = (file) => `${album.picturesAddress}/${file}`;
const fileName = (photo) => photo.name.split("/").pop();
const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const element = (name, properties) => Object.assign(document.createElement(name), properties);
const tag = (text, kind = "") => element("span", { className: `tag ${kind}`, textContent: text });

function setText(parent, selector, text) {
  Object.assign(parent.querySelector(selector), { textContent: text, title: text });
}

// Choices

function choices() {
  const names = (series, isKeeper) =>
    series.photos.filter((photo) => photo.isKeeper === isKeeper).map((photo) => photo.name);
  return album.series
    .filter((series) => series.isChosen)
    .map((series) => ({ keepers: names(series, true), others: names(series, false) }));
}

function restoreChoices() {
  let stored = [];
  try {
    stored = JSON.parse(localStorage.getItem(storageKey)) ?? [];
  } catch {
    // Storage can be switched off. Saving to a file still works.
  }
  const keepers = new Set(stored.flatMap((choice) => choice.keepers));
  const others = new Set(stored.flatMap((choice) => choice.others));
  for (const series of album.series) {
    series.suggested = series.photos.map((photo) => photo.isKeeper);
    series.wasChosen = series.isChosen;
    if (series.photos.some(({ name }) => keepers.has(name) || others.has(name))) {
      series.isChosen = true;
      for (const photo of series.photos) photo.isKeeper = keepers.has(photo.name);
    }
  }
}

function choose(isKeeper, isChosen = true) {
  const series = album.series[seriesNumber];
  series.photos.forEach((photo, number) => (photo.isKeeper = isKeeper(photo, number)));
  series.isChosen = isChosen;
  drawCard(seriesNumber);
  drawVerdicts();
  drawCounts();
  saveButton.classList.add("unsaved");
  try {
    localStorage.setItem(storageKey, JSON.stringify(choices()));
  } catch {
    addEventListener("beforeunload", warnIfUnsaved);
  }
}

function warnIfUnsaved(event) {
  if (saveButton.classList.contains("unsaved")) event.preventDefault();
}

const toggleKeeper = () => choose((photo, number) => photo.isKeeper !== (number === photoNumber));

function saveChoices() {
  const saved = { format_version: album.formatVersion, album: album.album, choices: choices() };
  const file = new Blob([JSON.stringify(saved, null, 2)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: `${album.title}.choices.json` }).click();
  saveButton.classList.remove("unsaved");
}

// The grid of series

function drawCard(number) {
  const [series, card] = [album.series[number], grid.children[number]];
  const keepers = series.photos.filter((photo) => photo.isKeeper);
  const shown = keepers[0] ?? series.photos[0];
  card.classList.toggle("dropped", !keepers.length);
  card.querySelector("img").src = picture(shown.thumbnail);
  setText(card, ".name", fileName(shown));
  const tags = [];
  if (series.isChosen) tags.push(tag("chosen", "chosen"));
  else if (series.isPoor) tags.push(tag("poor", "poor"));
  if (series.photos.length > 1) tags.push(tag(`${keepers.length} of ${series.photos.length}`));
  card.querySelector(".tags").replaceChildren(...tags);
}

function drawCounts() {
  const photos = album.series.flatMap((series) => series.photos);
  const keeperCount = photos.filter((photo) => photo.isKeeper).length;
  setText(document, "#counts", `${photos.length} photos · ${album.series.length} series · ${keeperCount} kept`);
}

function moveInGrid(number) {
  seriesNumber = clamp(number, album.series.length);
  grid.children[seriesNumber].focus({ preventScroll: true });
  grid.children[seriesNumber].scrollIntoView({ block: "nearest" });
}

// One series, side by side

function drawPhoto(photo, number) {
  const figure = copyOf("photo");
  const [frame, image] = [figure.querySelector(".frame"), figure.querySelector("img")];
  // The thumbnail shows while the photo loads, and stands in if the card has been taken out.
  frame.style.backgroundImage = `url("${picture(photo.thumbnail)}")`;
  image.addEventListener("error", () => (image.src = picture(photo.thumbnail)), { once: true });
  image.src = photo.preview ? picture(photo.preview) : `${album.albumAddress}/${photo.address}`;
  setText(figure, ".name", fileName(photo));
  figure.querySelector(".name").title = photo.name;
  setText(figure, ".figures", `${Math.round(100 * photo.chance)}% best · score ${photo.score.toFixed(2)}`);
  setText(figure, ".reasons", photo.reasons.join(", "));
  figure.querySelector("meter").value = photo.chance;
  const tags = [...photo.twins.map((twin) => `+${twin}`), ...(photo.isDuplicate ? ["duplicate"] : [])];
  figure.querySelector(".tags").append(...tags.map((text) => tag(text)));
  const faces = photo.faces.map((file) => element("img", { src: picture(file), alt: "A face" }));
  figure.querySelector(".faces").append(...faces);
  figure.addEventListener("pointerdown", () => (photoNumber = number));
  frame.addEventListener("click", toggleZoom);
  frame.addEventListener("pointermove", (event) => {
    const box = frame.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    photosView.style.setProperty("--origin", `${100 * x}% ${100 * y}%`);
  });
  figure.querySelector(".keep").addEventListener("click", toggleKeeper);
  return figure;
}

function drawVerdicts() {
  album.series[seriesNumber].photos.forEach((photo, number) => {
    const figure = photosView.children[number];
    figure.classList.toggle("kept", photo.isKeeper);
    figure.querySelector(".keep").textContent = photo.isKeeper ? "Kept" : "Keep";
  });
}

function openSeries(number) {
  seriesNumber = clamp(number, album.series.length);
  const { name, photos, isPoor } = album.series[seriesNumber];
  setText(dialog, "#series-name", name);
  setText(dialog, "#series-note", isPoor ? "Even the best photo is poor" : "");
  photosView.className = "";
  const columnCount = photos.length === 4 ? 2 : Math.min(photos.length, 3);
  photosView.style.cssText = `--columns: ${columnCount}; --rows: ${photos.length > 3 ? 2 : 1}; --origin: 50% 50%`;
  photosView.replaceChildren(...photos.map(drawPhoto));
  drawVerdicts();
  if (!dialog.open) dialog.showModal();
  moveInSeries(photos.findIndex((photo) => photo.isKeeper));
}

function moveInSeries(number) {
  photoNumber = clamp(number, photosView.children.length);
  photosView.children[photoNumber].focus();
}

// All the photos zoom and pan together, to one pixel of the photo for each of the screen.
function toggleZoom() {
  const image = photosView.children[photoNumber].querySelector("img");
  const fit = Math.max(image.naturalWidth / image.clientWidth, image.naturalHeight / image.clientHeight);
  photosView.style.setProperty("--zoom", Math.max(fit / devicePixelRatio, MIN_ZOOM));
  photosView.classList.toggle("zoomed");
}

// Keys

const columnCount = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
const gridKeys = {
  arrowleft: () => moveInGrid(seriesNumber - 1),
  arrowright: () => moveInGrid(seriesNumber + 1),
  arrowup: () => moveInGrid(seriesNumber - columnCount()),
  arrowdown: () => moveInGrid(seriesNumber + columnCount()),
  home: () => moveInGrid(0),
  end: () => moveInGrid(Infinity),
  enter: () => openSeries(seriesNumber),
  s: saveChoices,
};
const seriesKeys = {
  arrowleft: () => moveInSeries(photoNumber - 1),
  arrowright: () => moveInSeries(photoNumber + 1),
  arrowup: () => openSeries(seriesNumber - 1),
  arrowdown: () => openSeries(seriesNumber + 1),
  k: () => choose((_, number) => number === photoNumber),
  " ": toggleKeeper,
  u: () => {
    const { suggested, wasChosen } = album.series[seriesNumber];
    choose((_, number) => suggested[number], wasChosen);
  },
  z: toggleZoom,
  s: saveChoices,
};

addEventListener("keydown", (event) => {
  const action = (dialog.open ? seriesKeys : gridKeys)[event.key.toLowerCase()];
  const pressesControl = ["Enter", " "].includes(event.key) && event.target.matches("header button, summary");
  if (action && !pressesControl && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    action();
  }
});
saveButton.addEventListener("click", saveChoices);
document.getElementById("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => moveInGrid(seriesNumber));

document.title = `${album.title} · Filmstrip`;
setText(document, "#title", album.title);
restoreChoices();
album.series.forEach((_, number) => {
  grid.appendChild(copyOf("card")).addEventListener("click", () => openSeries(number));
  drawCard(number);
});
drawCounts();
if (album.unreadable.length) {
  const list = document.getElementById("unreadable");
  list.hidden = false;
  setText(list, "summary", `Could not be read: ${album.unreadable.length}`);
  for (const text of album.unreadable) list.lastElementChild.append(element("li", { textContent: text }));
}
moveInGrid(0);
