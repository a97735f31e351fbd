"""A choice belongs to the photos that the person saw."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import filmstrip
from filmstrip.jobs.model.datasets import read_judgements
from filmstrip.photos.identity import Identity, find_again
from tests import RELEASED, media
from tests.albums import (
    kept,
    landscape,
    needs_exiftool,
    read_tags,
    save_choices,
    save_shot,
    write_album,
    write_tags,
)

RELEASED_CHOICES = RELEASED / "choices.json"


@pytest.fixture
def album(tmp_path):
    return write_album(tmp_path / "album")


@pytest.fixture
def choices(album):
    return save_choices(album, {"b2_blurred": ["b1_sharp"], None: ["c1"]})


def test_choices_of_format_1_open_whole(album, tmp_path):
    culling = filmstrip.cull(album, choices=RELEASED_CHOICES)
    assert kept(culling) == ["a1_soft", "b1_sharp", "b2_blurred"]
    assert all(series.is_chosen for series in culling.series)
    moved = tmp_path / "choices.json"
    moved.write_text(RELEASED_CHOICES.read_text().replace("/tmp/album", "album"))
    [series] = read_judgements(moved)
    assert [path.stem for path in series.paths] == ["a1_soft", "a2_sharp", "a3_blurred"]


def test_format_1_drops_no_stranger_that_has_taken_a_name(album, tmp_path):
    save_shot(album / "a3_blurred.jpg", landscape(4), 900)
    save_shot(album / "c1.jpg", landscape(3), 10**8)
    old = shutil.copy(RELEASED_CHOICES, tmp_path)
    os.utime(old, (1.8e9, 1.8e9))
    assert {"a3_blurred", "c1"} < set(kept(filmstrip.cull(album, choices=old)))


def test_a_new_shoot_under_the_same_names_is_not_chosen(album, choices):
    filmstrip.cull(album, choices=choices, xmp=True)
    save_shot(album / "c1.jpg", landscape(4), 900)
    culling = filmstrip.cull(album, choices=choices)
    assert (kept(culling), len(culling.warnings)) == (["a2_sharp", "b2_blurred", "c1"], 1)
    for name in ("b1_sharp", "b2_blurred"):
        save_shot(album / f"{name}.jpg", landscape(6), 3)
    for use in (lambda: filmstrip.cull(album, choices=choices), lambda: read_judgements(choices)):
        with pytest.raises(filmstrip.InputError, match="is about"):
            use()


@needs_exiftool
def test_choices_follow_photos_that_are_renamed_moved_or_tagged(album, choices, tmp_path):
    (album / "b2_blurred.jpg").rename(album / "z.jpg")
    write_tags(album / "b1_sharp.jpg", "-XMP:Title=Dawn")
    assert [path.stem for path in read_judgements(choices)[0].paths] == ["z", "b1_sharp"]
    culling = filmstrip.cull(album.rename(tmp_path / "moved"), choices=choices)
    assert (kept(culling), culling.warnings) == (["a2_sharp", "z"], ())
    assert culling.series[2].photos[0].verdict == "rejected"


def test_a_photo_added_later_is_kept_if_it_would_be(album):
    choices = save_choices(album, {"a3_blurred": ["a1_soft"], "b1_sharp": []})
    culling = filmstrip.cull(album, choices=choices)
    assert kept(culling) == ["a2_sharp", "a3_blurred", "b1_sharp", "c1"]
    new = [photo.path.stem for series in culling.series for photo in series.photos if photo.is_new]
    assert new == ["a2_sharp", "b2_blurred"]


def test_a_retouched_keeper_leaves_its_series_with_one(album, choices):
    save_shot(album / "b2_blurred.jpg", media.blurred(landscape(2), 3), 4)
    assert kept(filmstrip.cull(album, choices=choices)) == ["a2_sharp", "b2_blurred"]


@needs_exiftool
def test_a_plain_cull_reverses_no_choice_in_the_sidecars(album, choices):
    filmstrip.cull(album, choices=choices, xmp=True)
    assert kept(filmstrip.cull(album, xmp=True, cache=False)) == ["a2_sharp", "b2_blurred"]
    assert read_tags(album / "b2_blurred.jpg.xmp")["Label"] == "Green"
    later = save_choices(album, {"b1_sharp": ["b2_blurred"]})
    assert kept(filmstrip.cull(album, choices=later)) == ["a2_sharp", "b1_sharp"]


def test_the_best_of_an_album_count_a_persons_keepers(album, choices):
    assert kept(filmstrip.cull(album, choices=choices, best=1)) == ["b2_blurred"]


_digests = st.sampled_from("abc")
_albums = st.dictionaries(
    st.sampled_from("uvwxyz").map(Path), st.builds(Identity, _digests, _digests)
)


@given(_albums, _albums)
def test_each_photo_is_found_once_and_only_by_its_content(before, after):
    found = find_again(list(before.items()), after)
    taken = [path for path in found if path]
    assert len(taken) == len(set(taken))
    for identity, path in zip(before.values(), found, strict=True):
        candidates = [after[path]] if path else [after[one] for one in after.keys() - taken]
        assert any(map(identity.matches, candidates)) == bool(path)
    assert find_again(list(before.items()), before) == list(before)
