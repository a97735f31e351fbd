// Choices in the browser that are not in force, and that only the person can bring back: those that
// a cull's `--choices` overtook, and those stored in format 1, which knew photos by name alone.

import { album, allPhotos } from "album";
import { decide, forgetStored, outcomeOf, storedChoice } from "choices";
import { memory } from "memory";

function outcomesByName() {
  return new Map(
    (memory.get(album.path) ?? []).flatMap(({ keepers, others }) => [
      ...keepers.map((name) => [name, "kept"]),
      ...others.map((name) => [name, keepers.length ? "outdone" : "rejected"]),
    ]),
  );
}

/** By photo, the outcomes that differ from those in force. */
export function earlierOutcomes() {
  const byName = outcomesByName();
  const pairs = allPhotos.map((photo) => [photo, storedChoice(photo)?.outcome ?? byName.get(photo.name)]);
  return new Map(pairs.filter(([photo, outcome]) => outcome && outcome !== outcomeOf(photo)));
}

export function adoptEarlier() {
  decide(earlierOutcomes());
}

export function forgetEarlier() {
  for (const photo of earlierOutcomes().keys()) forgetStored(photo);
  memory.set(album.path, null);
}
