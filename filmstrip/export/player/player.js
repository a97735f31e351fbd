"use strict";

const summary = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const video = find("video");
// Players round, and a time just short of a frame's shows the frame before.
const NUDGE_S = 0.001;

function tile(frame, onClick = () => {}) {
  const button = document.createElement("button");
  const source = `data:image/jpeg;base64,${frame.jpeg}`;
  button.append(Object.assign(new Image(), { loading: "lazy", src: source, alt: "" }));
  button.append(`${frame.timecode} · ${frame.score.toFixed(2)}`);
  button.addEventListener("click", () => {
    video.currentTime = frame.timeS + NUDGE_S;
    video.play().catch(() => {});
    find(".current")?.classList.remove("current");
    button.classList.add("current");
    onClick();
  });
  return button;
}

function explain(pick) {
  find("#about").textContent = `${pick.timecode}: ${pick.reasons.join(", ")}`;
  find("h2").hidden = !pick.runnersUp.length;
  find("#runners-up").replaceChildren(...pick.runnersUp.map((frame) => tile(frame)));
}

document.title = `${summary.title} · Filmstrip`;
find("h1").textContent = summary.title;
video.addEventListener("error", () => (find("#problem").hidden = false));
video.src = summary.address;
for (const pick of summary.picks) find("#picks").append(tile(pick, () => explain(pick)));
