// The file of choices, for `filmstrip cull --choices` and `filmstrip model train`.

import { album, allPhotos } from "album";
import { isChosen, markSaved, outcomeOf } from "choices";
import { element, say } from "dom";
import { memory } from "memory";

function describe({ photos }) {
  const names = (...outcomes) => photos.filter((photo) => outcomes.includes(outcomeOf(photo))).map(({ name }) => name);
  return { keepers: names("kept"), others: names("outdone", "rejected") };
}

export function saveChoices() {
  memory.refresh();
  const saved = {
    format_version: album.formatVersion,
    album: album.path,
    choices: album.series.filter(isChosen).map(describe),
    photos: Object.fromEntries(allPhotos.filter(outcomeOf).map(({ name, identity }) => [name, identity])),
  };
  const file = new Blob([JSON.stringify(saved, null, 2)], { type: "application/json" });
  const download = `${album.title}.choices.json`;
  element("a", { href: URL.createObjectURL(file), download }).click();
  markSaved();
  say(`Saved ${download}. Apply it with filmstrip cull --choices.`);
}
