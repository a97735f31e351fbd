"""A library as people keep it: copies, twins, links, bins and other files."""

import shutil

import av
import pytest
from PIL import Image, ImageDraw

import filmstrip
from filmstrip.photos.load import load_photo
from tests.albums import (
    kept,
    landscape,
    names,
    needs_exiftool,
    read_tags,
    save_shot,
    write_album,
    write_tags,
)

COPIES = {
    "sent": lambda photo, path: photo.resize((480, 320)).save(path, quality=75),
    "exported": lambda photo, path: photo.reduce(2).save(path, exif=photo.getexif()),
    "recompressed": lambda photo, path: photo.save(path, quality=50, exif=photo.getexif()),
    "stripped": lambda photo, path: photo.save(path, quality=98),
    "sideways": lambda photo, path: photo.reduce(2).rotate(90, expand=True).save(path),
    "backup": lambda photo, path: shutil.copy(photo.filename, path),
}


def test_an_original_beats_every_copy_of_it(tmp_path):
    album = tmp_path / "album"
    for seed in (1, 2, 3):
        original = save_shot(album / f"{seed}.jpg", landscape(seed, (900, 600)), 600 * seed)
        for kind, write in COPIES.items():
            write(Image.open(original), album / f"0 {kind} {seed}.jpg")
    culling = filmstrip.cull(album, keep=2)
    assert kept(culling) == ["1", "2", "3"]
    for original, *copies in (series.photos for series in culling.series):
        assert [(one.verdict, one.duplicate_of) for one in copies] == [("copy", original.path)] * 6


def test_a_small_change_makes_another_photo(tmp_path):
    changed = landscape(1)
    ImageDraw.Draw(changed).line((300, 200, 310, 200), "black", 3)
    save_shot(tmp_path / "album" / "1.jpg", landscape(1), 0)
    save_shot(tmp_path / "album" / "2.jpg", changed)
    culling = filmstrip.cull(tmp_path / "album")
    assert not any(photo.duplicate_of for series in culling.series for photo in series.photos)


def test_a_large_blink_is_not_the_original_of_a_small_open_eye(shared_data, tmp_path):
    with av.open(shared_data / "footage" / "face_blink_closeup.mp4") as video:
        frames = video.decode(video=0)
        opened, closed = (next(f for f in frames if f.time >= s).to_image() for s in (1.6, 1.75))
    save_shot(tmp_path / "album" / "closed.jpg", closed)
    save_shot(tmp_path / "album" / "open.jpg", opened.resize([x * 9 // 10 for x in opened.size]))
    [series] = filmstrip.cull(tmp_path / "album").series
    assert [(one.path.stem, one.verdict) for one in series.photos] == [
        ("open", "keeper"),
        ("closed", "faulty"),
    ]


@needs_exiftool
@pytest.mark.parametrize(
    ("raw_name", "jpeg_name", "has_tags"),
    [
        ("IMG_1.DNG", "IMG_1.jpg", True),
        ("RAW/IMG_1.dng", "JPG/IMG_1.jpg", True),
        ("RAW/IMG_1.dng", "JPG/IMG_1.jpg", False),
        ("PXL_1.RAW-02.ORIGINAL.dng", "PXL_1.RAW-01.MP.COVER.jpg", False),
        ("IMG_1.dng", "exports/harbour.jpg", True),
    ],
)
def test_twins_are_one_photo(shared_data, tmp_path, raw_name, jpeg_name, has_tags):
    raw, jpeg = (tmp_path / "album" / name for name in (raw_name, jpeg_name))
    source = shared_data / "photo-formats" / "raw_canon_6d_reduced.dng"
    save_shot(jpeg, load_photo(source, min_pixels=10**5))
    raw.parent.mkdir(exist_ok=True)
    shutil.copyfile(source, raw)
    if has_tags:
        write_tags(jpeg, "-TagsFromFile", raw, "-EXIF:all", "--Orientation")
    [series] = filmstrip.cull(tmp_path / "album", xmp=True, copy_keepers=tmp_path / "out").series
    assert [(photo.path, photo.twins) for photo in series.photos] == [(jpeg, (raw,))]
    for name in (raw_name, jpeg_name):
        assert read_tags(tmp_path / "out" / name)["Rating"] == series.photos[0].stars
    assert raw.with_suffix(".xmp").exists()


@pytest.mark.parametrize("time_s", [0, None])
def test_strangers_that_share_a_name_are_two_photos(shared_data, tmp_path, time_s):
    jpeg = save_shot(tmp_path / "album" / "IMG_1.jpg", landscape(2), time_s)
    raw = jpeg.with_suffix(".dng")
    shutil.copyfile(shared_data / "photo-formats" / "raw_canon_6d_reduced.dng", raw)
    assert {photo.path for photo in filmstrip.cull(jpeg.parent).keepers} == {jpeg, raw}
    jpeg.write_text("damaged")
    [keeper] = filmstrip.cull(jpeg.parent).keepers
    assert (keeper.path, keeper.twins) == (raw, (jpeg,))


def test_bins_and_links_add_no_photo_and_other_media_are_listed(tmp_path):
    album = write_album(tmp_path / "album")
    before = names(filmstrip.cull(album))
    for folder in ("#recycle", "@Recycle", "#snapshot", "$RECYCLE.BIN", "M4ROOT/THMBNL"):
        save_shot(album / folder / "deleted.jpg", landscape(4))
    (album / "a link.jpg").symlink_to("c1.jpg")
    for name in ("layers.psd", "scan.jp2", "clip.360", "c1.mov"):
        (album / name).write_text("some format")
    culling = filmstrip.cull(album)
    assert (names(culling), culling.videos) == (before, (album / "clip.360",))
    assert [failure.path.name for failure in culling.unreadable] == ["layers.psd", "scan.jp2"]
