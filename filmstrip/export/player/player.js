"use strict";

const summary = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const [video, still, picks] = ["video", "#still", "#picks"].map(find);
// Players round, and a time just short of a frame's shows the frame before.
const NUDGE_S = 0.001;
const SEEK_TOLERANCE_S = 0.01;

// Where this browser's clock stands at the video's start. Some count from the file's timestamps.
let originS = null;
let isUnplayable = false;
let heldFrame = null;

const pictureOf = (frame) => `data:image/jpeg;base64,${frame.jpeg}`;
const scoreOf = (frame) => `score ${frame.score.toFixed(2)}`;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function report(problem) {
  Object.assign(find("#problem"), { textContent: problem, hidden: !problem });
}

function hold(frame) {
  heldFrame = frame;
  still.src = pictureOf(frame);
  still.hidden = originS !== null && !isUnplayable;
  if (!still.hidden) return;
  report("");
  video.pause();
  video.controls = false; // They would shade the frame. They come back with the pointer, or with Space.
  video.currentTime = originS + frame.timeS + NUDGE_S;
}

function tile(frame, onClick) {
  const button = make("button");
  button.append(
    make("img", { loading: "lazy", src: pictureOf(frame), alt: "" }),
    make("span", { textContent: frame.timecode }),
    make("span", { textContent: scoreOf(frame), className: "score" }),
  );
  button.addEventListener("click", () => {
    hold(frame);
    find("[aria-current]")?.removeAttribute("aria-current");
    button.ariaCurrent = "true";
    onClick();
  });
  return button;
}

function describe(name, frame, reasons = []) {
  find("#about").textContent = `${name} at ${frame.timecode}: ${[scoreOf(frame), ...reasons].join(", ")}`;
}

function choose(pick, number, button) {
  // The picks are one stop for Tab, so that the runners-up are the next.
  picks.querySelector('[tabindex="0"]').tabIndex = -1;
  button.tabIndex = 0;
  describe(`Pick ${number}`, pick, pick.reasons);
  find("h2").hidden = !pick.runnersUp.length;
  find("#runners-up").replaceChildren(
    ...pick.runnersUp.map((frame) => tile(frame, () => describe(`Runner-up to pick ${number}`, frame))),
  );
  button.scrollIntoView({ block: "nearest" });
}

function giveUp(problem) {
  isUnplayable = true;
  report(`${problem} Picks show as small stills.`);
  video.hidden = true;
  hold(heldFrame ?? summary.picks[0]);
}

video.addEventListener("error", () => giveUp("This browser cannot play the video, or the video has moved."));
video.addEventListener("loadedmetadata", () => {
  // With a codec that it lacks, such as HEVC or ProRes, a browser plays the sound alone.
  if (!video.videoWidth) return giveUp("This browser cannot play the video's codec.");
  originS = video.currentTime > 0 ? summary.startS : 0;
  if (heldFrame) hold(heldFrame);
});
// Events come late, so each handler first asks whether a newer click or key has overtaken it.
video.addEventListener("seeked", () => {
  if (video.seeking || !video.paused || originS === null) return;
  // Chromium stops short in the last seconds of an MP4 whose timestamps start late.
  if (heldFrame && Math.abs(video.currentTime - originS - heldFrame.timeS) > SEEK_TOLERANCE_S) {
    still.hidden = false;
    report("This browser cannot seek to that frame, so it shows as a small still.");
  }
  heldFrame = null;
});
video.addEventListener("play", () => {
  if (video.paused) return;
  heldFrame = null;
  still.hidden = true;
  video.controls = true;
  report("");
});
video.addEventListener("pointerenter", () => (video.controls = true));
still.addEventListener("click", () => (still.hidden = !isUnplayable));

picks.addEventListener("keydown", (event) => {
  const buttons = [...picks.children];
  const columnCount = getComputedStyle(picks).gridTemplateColumns.split(" ").length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columnCount, ArrowDown: columnCount };
  const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
  if (!step || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const next = buttons[Math.min(Math.max(buttons.indexOf(event.target) + step, 0), buttons.length - 1)];
  next.focus();
  next.click();
});
// Both events, since a button takes Space for a click when it is let go. The player has its own Space.
for (const type of ["keydown", "keyup"]) {
  document.addEventListener(type, (event) => {
    if (event.key !== " " || (event.target === video && video.controls) || isUnplayable) return;
    event.preventDefault();
    if (type === "keyup" || event.repeat) return;
    if (video.paused) video.play().catch(() => {});
    else video.pause();
  });
}

document.title = `${summary.title} · Filmstrip`;
document.body.style.setProperty("--shape", summary.shape);
find("h1").textContent = summary.title;
summary.picks.forEach((pick, index) => {
  const button = tile(pick, () => choose(pick, index + 1, button));
  picks.append(Object.assign(button, { tabIndex: index ? -1 : 0 }));
});
video.src = summary.address;
