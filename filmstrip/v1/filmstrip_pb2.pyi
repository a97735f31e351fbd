import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Effort(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EFFORT_UNSPECIFIED: _ClassVar[Effort]
    EFFORT_FAST: _ClassVar[Effort]
    EFFORT_BALANCED: _ClassVar[Effort]
    EFFORT_THOROUGH: _ClassVar[Effort]

class PictureFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PICTURE_FORMAT_UNSPECIFIED: _ClassVar[PictureFormat]
    PICTURE_FORMAT_NONE: _ClassVar[PictureFormat]
    PICTURE_FORMAT_JPEG: _ClassVar[PictureFormat]
    PICTURE_FORMAT_PNG: _ClassVar[PictureFormat]
    PICTURE_FORMAT_WEBP: _ClassVar[PictureFormat]
    PICTURE_FORMAT_AVIF: _ClassVar[PictureFormat]

class Decoder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DECODER_UNSPECIFIED: _ClassVar[Decoder]
    DECODER_PYAV: _ClassVar[Decoder]
    DECODER_DECORD: _ClassVar[Decoder]

class EdlDialect(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EDL_DIALECT_UNSPECIFIED: _ClassVar[EdlDialect]
    EDL_DIALECT_AVID: _ClassVar[EdlDialect]
    EDL_DIALECT_RESOLVE: _ClassVar[EdlDialect]

class FileRole(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FILE_ROLE_UNSPECIFIED: _ClassVar[FileRole]
    FILE_ROLE_STRIP: _ClassVar[FileRole]
    FILE_ROLE_STILL: _ClassVar[FileRole]
    FILE_ROLE_THUMBNAIL: _ClassVar[FileRole]
    FILE_ROLE_UNIFORM_SAMPLE: _ClassVar[FileRole]
    FILE_ROLE_EXPORT: _ClassVar[FileRole]
    FILE_ROLE_PHOTO: _ClassVar[FileRole]
    FILE_ROLE_COMPARISON: _ClassVar[FileRole]
    FILE_ROLE_CLIP_FRAME: _ClassVar[FileRole]
EFFORT_UNSPECIFIED: Effort
EFFORT_FAST: Effort
EFFORT_BALANCED: Effort
EFFORT_THOROUGH: Effort
PICTURE_FORMAT_UNSPECIFIED: PictureFormat
PICTURE_FORMAT_NONE: PictureFormat
PICTURE_FORMAT_JPEG: PictureFormat
PICTURE_FORMAT_PNG: PictureFormat
PICTURE_FORMAT_WEBP: PictureFormat
PICTURE_FORMAT_AVIF: PictureFormat
DECODER_UNSPECIFIED: Decoder
DECODER_PYAV: Decoder
DECODER_DECORD: Decoder
EDL_DIALECT_UNSPECIFIED: EdlDialect
EDL_DIALECT_AVID: EdlDialect
EDL_DIALECT_RESOLVE: EdlDialect
FILE_ROLE_UNSPECIFIED: FileRole
FILE_ROLE_STRIP: FileRole
FILE_ROLE_STILL: FileRole
FILE_ROLE_THUMBNAIL: FileRole
FILE_ROLE_UNIFORM_SAMPLE: FileRole
FILE_ROLE_EXPORT: FileRole
FILE_ROLE_PHOTO: FileRole
FILE_ROLE_COMPARISON: FileRole
FILE_ROLE_CLIP_FRAME: FileRole

class Source(_message.Message):
    __slots__ = ("path", "upload_name", "url", "size_bytes")
    PATH_FIELD_NUMBER: _ClassVar[int]
    UPLOAD_NAME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    path: str
    upload_name: str
    url: str
    size_bytes: int
    def __init__(self, path: _Optional[str] = ..., upload_name: _Optional[str] = ..., url: _Optional[str] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class SummarizeOptions(_message.Message):
    __slots__ = ("video", "frame_count", "effort", "start_offset", "end_offset", "width_pixels", "compare", "strip_format", "still_format", "thumbnail_format", "window_length", "shots", "poster", "enhance", "decoder", "sprite_width_pixels", "runners_up", "export_names", "video_uri", "edl_dialect", "timeline_start", "lut_name", "best_count", "at_offsets", "aspect", "still_widths_pixels", "quality", "column_count", "timestamps", "header", "clip_length", "clip_width_pixels", "clips")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FRAME_COUNT_FIELD_NUMBER: _ClassVar[int]
    EFFORT_FIELD_NUMBER: _ClassVar[int]
    START_OFFSET_FIELD_NUMBER: _ClassVar[int]
    END_OFFSET_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    STRIP_FORMAT_FIELD_NUMBER: _ClassVar[int]
    STILL_FORMAT_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FORMAT_FIELD_NUMBER: _ClassVar[int]
    WINDOW_LENGTH_FIELD_NUMBER: _ClassVar[int]
    SHOTS_FIELD_NUMBER: _ClassVar[int]
    POSTER_FIELD_NUMBER: _ClassVar[int]
    ENHANCE_FIELD_NUMBER: _ClassVar[int]
    DECODER_FIELD_NUMBER: _ClassVar[int]
    SPRITE_WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    RUNNERS_UP_FIELD_NUMBER: _ClassVar[int]
    EXPORT_NAMES_FIELD_NUMBER: _ClassVar[int]
    VIDEO_URI_FIELD_NUMBER: _ClassVar[int]
    EDL_DIALECT_FIELD_NUMBER: _ClassVar[int]
    TIMELINE_START_FIELD_NUMBER: _ClassVar[int]
    LUT_NAME_FIELD_NUMBER: _ClassVar[int]
    BEST_COUNT_FIELD_NUMBER: _ClassVar[int]
    AT_OFFSETS_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    STILL_WIDTHS_PIXELS_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    COLUMN_COUNT_FIELD_NUMBER: _ClassVar[int]
    TIMESTAMPS_FIELD_NUMBER: _ClassVar[int]
    HEADER_FIELD_NUMBER: _ClassVar[int]
    CLIP_LENGTH_FIELD_NUMBER: _ClassVar[int]
    CLIP_WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    CLIPS_FIELD_NUMBER: _ClassVar[int]
    video: Source
    frame_count: int
    effort: Effort
    start_offset: _duration_pb2.Duration
    end_offset: _duration_pb2.Duration
    width_pixels: int
    compare: bool
    strip_format: PictureFormat
    still_format: PictureFormat
    thumbnail_format: PictureFormat
    window_length: _duration_pb2.Duration
    shots: bool
    poster: bool
    enhance: bool
    decoder: Decoder
    sprite_width_pixels: int
    runners_up: bool
    export_names: _containers.RepeatedScalarFieldContainer[str]
    video_uri: str
    edl_dialect: EdlDialect
    timeline_start: str
    lut_name: str
    best_count: int
    at_offsets: _containers.RepeatedCompositeFieldContainer[_duration_pb2.Duration]
    aspect: float
    still_widths_pixels: _containers.RepeatedScalarFieldContainer[int]
    quality: int
    column_count: int
    timestamps: bool
    header: bool
    clip_length: _duration_pb2.Duration
    clip_width_pixels: int
    clips: bool
    def __init__(self, video: _Optional[_Union[Source, _Mapping]] = ..., frame_count: _Optional[int] = ..., effort: _Optional[_Union[Effort, str]] = ..., start_offset: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., end_offset: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., width_pixels: _Optional[int] = ..., compare: _Optional[bool] = ..., strip_format: _Optional[_Union[PictureFormat, str]] = ..., still_format: _Optional[_Union[PictureFormat, str]] = ..., thumbnail_format: _Optional[_Union[PictureFormat, str]] = ..., window_length: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., shots: _Optional[bool] = ..., poster: _Optional[bool] = ..., enhance: _Optional[bool] = ..., decoder: _Optional[_Union[Decoder, str]] = ..., sprite_width_pixels: _Optional[int] = ..., runners_up: _Optional[bool] = ..., export_names: _Optional[_Iterable[str]] = ..., video_uri: _Optional[str] = ..., edl_dialect: _Optional[_Union[EdlDialect, str]] = ..., timeline_start: _Optional[str] = ..., lut_name: _Optional[str] = ..., best_count: _Optional[int] = ..., at_offsets: _Optional[_Iterable[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]]] = ..., aspect: _Optional[float] = ..., still_widths_pixels: _Optional[_Iterable[int]] = ..., quality: _Optional[int] = ..., column_count: _Optional[int] = ..., timestamps: _Optional[bool] = ..., header: _Optional[bool] = ..., clip_length: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., clip_width_pixels: _Optional[int] = ..., clips: _Optional[bool] = ...) -> None: ...

class SummarizeRequest(_message.Message):
    __slots__ = ("options", "chunk", "lut_chunk")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    LUT_CHUNK_FIELD_NUMBER: _ClassVar[int]
    options: SummarizeOptions
    chunk: bytes
    lut_chunk: bytes
    def __init__(self, options: _Optional[_Union[SummarizeOptions, _Mapping]] = ..., chunk: _Optional[bytes] = ..., lut_chunk: _Optional[bytes] = ...) -> None: ...

class SummarizeResponse(_message.Message):
    __slots__ = ("progress", "pick", "file", "report")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    PICK_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    progress: Progress
    pick: Pick
    file: FileChunk
    report: Report
    def __init__(self, progress: _Optional[_Union[Progress, _Mapping]] = ..., pick: _Optional[_Union[Pick, _Mapping]] = ..., file: _Optional[_Union[FileChunk, _Mapping]] = ..., report: _Optional[_Union[Report, _Mapping]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("share_done",)
    SHARE_DONE_FIELD_NUMBER: _ClassVar[int]
    share_done: float
    def __init__(self, share_done: _Optional[float] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("start_offset", "seconds")
    START_OFFSET_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    start_offset: _duration_pb2.Duration
    seconds: float
    def __init__(self, start_offset: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., seconds: _Optional[float] = ...) -> None: ...

class Pick(_message.Message):
    __slots__ = ("time", "timecode", "window_start", "window_end", "candidate_count", "score", "reasons", "uniform_sample_time", "layout", "enhancements", "preview", "runners_up", "rank")
    TIME_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    WINDOW_START_FIELD_NUMBER: _ClassVar[int]
    WINDOW_END_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_SAMPLE_TIME_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    ENHANCEMENTS_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    RUNNERS_UP_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    time: Position
    timecode: str
    window_start: Position
    window_end: Position
    candidate_count: int
    score: float
    reasons: _containers.RepeatedScalarFieldContainer[str]
    uniform_sample_time: Position
    layout: StripLayout
    enhancements: _containers.RepeatedScalarFieldContainer[str]
    preview: bytes
    runners_up: _containers.RepeatedCompositeFieldContainer[RunnerUp]
    rank: int
    def __init__(self, time: _Optional[_Union[Position, _Mapping]] = ..., timecode: _Optional[str] = ..., window_start: _Optional[_Union[Position, _Mapping]] = ..., window_end: _Optional[_Union[Position, _Mapping]] = ..., candidate_count: _Optional[int] = ..., score: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., uniform_sample_time: _Optional[_Union[Position, _Mapping]] = ..., layout: _Optional[_Union[StripLayout, _Mapping]] = ..., enhancements: _Optional[_Iterable[str]] = ..., preview: _Optional[bytes] = ..., runners_up: _Optional[_Iterable[_Union[RunnerUp, _Mapping]]] = ..., rank: _Optional[int] = ...) -> None: ...

class RunnerUp(_message.Message):
    __slots__ = ("time", "timecode", "score", "preview")
    TIME_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    time: Position
    timecode: str
    score: float
    preview: bytes
    def __init__(self, time: _Optional[_Union[Position, _Mapping]] = ..., timecode: _Optional[str] = ..., score: _Optional[float] = ..., preview: _Optional[bytes] = ...) -> None: ...

class StripLayout(_message.Message):
    __slots__ = ("column_count", "tile_width_pixels", "tile_height_pixels", "gap_pixels", "width_pixels")
    COLUMN_COUNT_FIELD_NUMBER: _ClassVar[int]
    TILE_WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    TILE_HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    GAP_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    column_count: int
    tile_width_pixels: int
    tile_height_pixels: int
    gap_pixels: int
    width_pixels: int
    def __init__(self, column_count: _Optional[int] = ..., tile_width_pixels: _Optional[int] = ..., tile_height_pixels: _Optional[int] = ..., gap_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ...) -> None: ...

class Report(_message.Message):
    __slots__ = ("warnings", "video")
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    video: VideoInfo
    def __init__(self, warnings: _Optional[_Iterable[str]] = ..., video: _Optional[_Union[VideoInfo, _Mapping]] = ...) -> None: ...

class VideoInfo(_message.Message):
    __slots__ = ("width_pixels", "height_pixels", "frame_rate", "timecode_rate", "start_timecode", "origin", "end", "has_audio", "audio_channel_count", "audio_rate_hertz", "colour_primaries", "colour_transfer", "colour_matrix", "has_private_timecode", "size_bytes", "container_start_seconds")
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    FRAME_RATE_FIELD_NUMBER: _ClassVar[int]
    TIMECODE_RATE_FIELD_NUMBER: _ClassVar[int]
    START_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    HAS_AUDIO_FIELD_NUMBER: _ClassVar[int]
    AUDIO_CHANNEL_COUNT_FIELD_NUMBER: _ClassVar[int]
    AUDIO_RATE_HERTZ_FIELD_NUMBER: _ClassVar[int]
    COLOUR_PRIMARIES_FIELD_NUMBER: _ClassVar[int]
    COLOUR_TRANSFER_FIELD_NUMBER: _ClassVar[int]
    COLOUR_MATRIX_FIELD_NUMBER: _ClassVar[int]
    HAS_PRIVATE_TIMECODE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    CONTAINER_START_SECONDS_FIELD_NUMBER: _ClassVar[int]
    width_pixels: int
    height_pixels: int
    frame_rate: str
    timecode_rate: str
    start_timecode: str
    origin: Position
    end: Position
    has_audio: bool
    audio_channel_count: int
    audio_rate_hertz: int
    colour_primaries: int
    colour_transfer: int
    colour_matrix: int
    has_private_timecode: bool
    size_bytes: int
    container_start_seconds: float
    def __init__(self, width_pixels: _Optional[int] = ..., height_pixels: _Optional[int] = ..., frame_rate: _Optional[str] = ..., timecode_rate: _Optional[str] = ..., start_timecode: _Optional[str] = ..., origin: _Optional[_Union[Position, _Mapping]] = ..., end: _Optional[_Union[Position, _Mapping]] = ..., has_audio: _Optional[bool] = ..., audio_channel_count: _Optional[int] = ..., audio_rate_hertz: _Optional[int] = ..., colour_primaries: _Optional[int] = ..., colour_transfer: _Optional[int] = ..., colour_matrix: _Optional[int] = ..., has_private_timecode: _Optional[bool] = ..., size_bytes: _Optional[int] = ..., container_start_seconds: _Optional[float] = ...) -> None: ...

class FileChunk(_message.Message):
    __slots__ = ("role", "data", "last", "name")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    role: FileRole
    data: bytes
    last: bool
    name: str
    def __init__(self, role: _Optional[_Union[FileRole, str]] = ..., data: _Optional[bytes] = ..., last: _Optional[bool] = ..., name: _Optional[str] = ...) -> None: ...

class RankSeriesRequest(_message.Message):
    __slots__ = ("photo", "chunk")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    photo: Source
    chunk: bytes
    def __init__(self, photo: _Optional[_Union[Source, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class RankSeriesResponse(_message.Message):
    __slots__ = ("photos",)
    PHOTOS_FIELD_NUMBER: _ClassVar[int]
    photos: _containers.RepeatedCompositeFieldContainer[RankedPhoto]
    def __init__(self, photos: _Optional[_Iterable[_Union[RankedPhoto, _Mapping]]] = ...) -> None: ...

class RankedPhoto(_message.Message):
    __slots__ = ("name", "rank", "score", "win_probability", "reasons", "request_index")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    WIN_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_INDEX_FIELD_NUMBER: _ClassVar[int]
    name: str
    rank: int
    score: float
    win_probability: float
    reasons: _containers.RepeatedScalarFieldContainer[str]
    request_index: int
    def __init__(self, name: _Optional[str] = ..., rank: _Optional[int] = ..., score: _Optional[float] = ..., win_probability: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., request_index: _Optional[int] = ...) -> None: ...

class ScorePhotosRequest(_message.Message):
    __slots__ = ("photo", "chunk", "tags")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    photo: Source
    chunk: bytes
    tags: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, photo: _Optional[_Union[Source, _Mapping]] = ..., chunk: _Optional[bytes] = ..., tags: _Optional[_Iterable[str]] = ...) -> None: ...

class ScorePhotosResponse(_message.Message):
    __slots__ = ("photos",)
    PHOTOS_FIELD_NUMBER: _ClassVar[int]
    photos: _containers.RepeatedCompositeFieldContainer[ScoredPhoto]
    def __init__(self, photos: _Optional[_Iterable[_Union[ScoredPhoto, _Mapping]]] = ...) -> None: ...

class ScoredPhoto(_message.Message):
    __slots__ = ("name", "score", "features", "tags", "attractiveness", "attractive")
    class FeaturesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    ATTRACTIVENESS_FIELD_NUMBER: _ClassVar[int]
    ATTRACTIVE_FIELD_NUMBER: _ClassVar[int]
    name: str
    score: float
    features: _containers.ScalarMap[str, float]
    tags: _containers.RepeatedScalarFieldContainer[str]
    attractiveness: float
    attractive: bool
    def __init__(self, name: _Optional[str] = ..., score: _Optional[float] = ..., features: _Optional[_Mapping[str, float]] = ..., tags: _Optional[_Iterable[str]] = ..., attractiveness: _Optional[float] = ..., attractive: _Optional[bool] = ...) -> None: ...

class EnhanceOptions(_message.Message):
    __slots__ = ("photo", "no_crop", "no_color", "aspect", "extension", "quality", "comparison_format", "strength", "pad", "keep_x", "keep_y")
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    NO_CROP_FIELD_NUMBER: _ClassVar[int]
    NO_COLOR_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    EXTENSION_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FORMAT_FIELD_NUMBER: _ClassVar[int]
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    KEEP_X_FIELD_NUMBER: _ClassVar[int]
    KEEP_Y_FIELD_NUMBER: _ClassVar[int]
    photo: Source
    no_crop: bool
    no_color: bool
    aspect: float
    extension: str
    quality: int
    comparison_format: PictureFormat
    strength: float
    pad: bool
    keep_x: float
    keep_y: float
    def __init__(self, photo: _Optional[_Union[Source, _Mapping]] = ..., no_crop: _Optional[bool] = ..., no_color: _Optional[bool] = ..., aspect: _Optional[float] = ..., extension: _Optional[str] = ..., quality: _Optional[int] = ..., comparison_format: _Optional[_Union[PictureFormat, str]] = ..., strength: _Optional[float] = ..., pad: _Optional[bool] = ..., keep_x: _Optional[float] = ..., keep_y: _Optional[float] = ...) -> None: ...

class EnhanceRequest(_message.Message):
    __slots__ = ("options", "chunk")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    options: EnhanceOptions
    chunk: bytes
    def __init__(self, options: _Optional[_Union[EnhanceOptions, _Mapping]] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class EnhanceResponse(_message.Message):
    __slots__ = ("result", "file")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    result: Enhancement
    file: FileChunk
    def __init__(self, result: _Optional[_Union[Enhancement, _Mapping]] = ..., file: _Optional[_Union[FileChunk, _Mapping]] = ...) -> None: ...

class Enhancement(_message.Message):
    __slots__ = ("changes", "preference", "crop", "width_pixels", "height_pixels", "warnings")
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    PREFERENCE_FIELD_NUMBER: _ClassVar[int]
    CROP_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedScalarFieldContainer[str]
    preference: float
    crop: CropBox
    width_pixels: int
    height_pixels: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, changes: _Optional[_Iterable[str]] = ..., preference: _Optional[float] = ..., crop: _Optional[_Union[CropBox, _Mapping]] = ..., width_pixels: _Optional[int] = ..., height_pixels: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class CropBox(_message.Message):
    __slots__ = ("left_pixels", "top_pixels", "width_pixels", "height_pixels", "rotation_degrees")
    LEFT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    TOP_PIXELS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_PIXELS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PIXELS_FIELD_NUMBER: _ClassVar[int]
    ROTATION_DEGREES_FIELD_NUMBER: _ClassVar[int]
    left_pixels: int
    top_pixels: int
    width_pixels: int
    height_pixels: int
    rotation_degrees: float
    def __init__(self, left_pixels: _Optional[int] = ..., top_pixels: _Optional[int] = ..., width_pixels: _Optional[int] = ..., height_pixels: _Optional[int] = ..., rotation_degrees: _Optional[float] = ...) -> None: ...

class GetModelInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelInfoResponse(_message.Message):
    __slots__ = ("version", "model_fingerprint", "encoder", "device", "scorer_loaded", "limits")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    SCORER_LOADED_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    model_fingerprint: str
    encoder: str
    device: str
    scorer_loaded: bool
    limits: _containers.ScalarMap[str, float]
    def __init__(self, version: _Optional[str] = ..., model_fingerprint: _Optional[str] = ..., encoder: _Optional[str] = ..., device: _Optional[str] = ..., scorer_loaded: _Optional[bool] = ..., limits: _Optional[_Mapping[str, float]] = ...) -> None: ...
