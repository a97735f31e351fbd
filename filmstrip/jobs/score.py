"""The score job: how attractive each photo is, on its own."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from filmstrip.disk.files import StrPath, check_readable
from filmstrip.photos.keywords import embedded_keywords, tags_for
from filmstrip.photos.load import open_photo, to_upright_srgb
from filmstrip.photos.parallel import map_photos
from filmstrip.results.photos import ScoredPhoto, Scores
from filmstrip.sources.given import PhotoInput, photo_sources
from filmstrip.sources.source import Source
from triage_model.attractiveness.descriptor import DescriptorNetwork
from triage_model.attractiveness.features import visual_features
from triage_model.attractiveness.scorer import Sample, Scorer, read_scorer, tag_words
from triage_model.errors import InputError
from triage_model.pictures import SOURCE_PIXELS, fine_pixels
from triage_model.runtime.judge import Device, Judge, load_judge
from triage_model.runtime.model_folder import open_model_folder


def score_photos(
    photos: Iterable[PhotoInput],
    *,
    tags: Iterable[str] = (),
    scorer: StrPath | None = None,
    model: StrPath | None = None,
    device: Device = "auto",
) -> Scores:
    """Give each photo its features, the model's score and, with a scorer, its attractiveness.

    Args:
        photos: Paths, URLs, bytes, binary files, Pillow images or arrays. Results keep their order.
        tags: Tags for every photo. Without them each photo's own keywords are used.
        scorer: A file made by `filmstrip model attractiveness`.
        model: A model folder to use in place of the shipped model.
        device: Where the model runs.

    Raises:
        FilmstripError: With a one-line message that names the cause.
    """
    sources = photo_sources(photos)
    each_tags = tags_for(sources, tags)
    return score_files(sources, each_tags, load_judge(model, device), load_scorer(scorer, model))


def load_scorer(path: StrPath | None, model: StrPath | None) -> Scorer | None:
    if path is None:
        return None
    check_readable(Path(path))
    scorer = read_scorer(Path(path))
    fitting = (None, open_model_folder(model).fingerprint.partition("+")[0])
    if scorer.network is None and scorer.model_fingerprint not in fitting:
        raise InputError(
            f"{path}: was fitted on another model's embedding; pass that model, or fit it again"
        )
    return scorer


def score_files(
    sources: Sequence[Source],
    tags: Sequence[Sequence[str]],
    judge: Judge,
    scorer: Scorer | None,
) -> Scores:
    """Each source is closed once it has been read."""
    is_foreign = scorer and scorer.model_fingerprint != judge.descriptor_fingerprint
    network = scorer.network if scorer and is_foreign else None

    def score(source: Source, given: Sequence[str]) -> ScoredPhoto:
        with source:
            sample, model_score = sample_photo(source, given, judge, network)
        return ScoredPhoto(
            path=source.identity,
            score=model_score,
            features=dict(sorted(sample.visual.items())),
            tags=sample.tags,
            attractiveness=scorer.favourites(sample) if scorer else None,
            is_attractive=scorer.is_attractive(sample) if scorer else None,
        )

    return Scores(tuple(map_photos(score, sources, tags)))


def sample_photo(
    path: Path | Source,
    tags: Sequence[str],
    judge: Judge,
    network: DescriptorNetwork | None = None,
) -> tuple[Sample, float]:
    """A photo as a scorer sees it, and the model's score. Without `tags`, its keywords serve."""
    with open_photo(path) as photo:
        words = tag_words(tags or embedded_keywords(photo))
        pixels = fine_pixels(to_upright_srgb(photo, SOURCE_PIXELS))
    assessing = judge.assess(pixels)
    features = visual_features(pixels)
    descriptor = network.describe(pixels) if network else assessing.result().descriptor
    return Sample(features, words, descriptor), assessing.result().score
