// The album as Filmstrip culled it.

import { byId } from "dom";

export const album = JSON.parse(byId("data").textContent);
export const allPhotos = album.series.flatMap((series) => series.photos);

const seriesByPhotoId = new Map(album.series.flatMap((series) => series.photos.map(({ id }) => [id, series])));

export const seriesWith = (photoId) => seriesByPhotoId.get(photoId);
export const fileName = (path) => path.split("/").pop();

/** `kind` is "thumbnail", "faces" or "preview". */
export const pictureOf = (photo, kind) => `${album.picturesAddress}/${photo.pictures[kind]}`;
export const originalOf = (photo) => `${album.albumAddress}/${photo.address}`;

/** People are lettered, since photos are numbered. */
export const personName = (person) => String.fromCharCode(65 + (person % 26)) + (Math.floor(person / 26) || "");
