"""The model on the CPU, in onnxruntime."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from PIL import Image

from triage_model.pictures import Floats, Pixels, is_model_size, pad_for_encoder, resize_for_model
from triage_model.runtime.devices import core_count
from triage_model.runtime.judge import Assessment, Judge
from triage_model.runtime.model_folder import ENCODER_FILE, HEAD_FILE, ModelFolder
from triage_model.runtime.onnx_session import import_runtime, load_session


class OnnxJudge(Judge):
    """Runs each picture alone on one thread, so that no result depends on load or core count."""

    def __init__(self, folder: ModelFolder) -> None:
        self.fingerprint, self._encoder_name = folder.fingerprint, folder.encoder_name
        self._pool = ThreadPoolExecutor(core_count(), "judge")
        # An import would only take turns with the caller's. Loading does run beside them.
        import_runtime()
        self._encoder = self._pool.submit(load_session, folder.path / ENCODER_FILE)
        self._head = self._pool.submit(load_session, folder.path / HEAD_FILE)

    def assess(self, picture: Pixels) -> Future[Assessment]:
        return self._pool.submit(self._assess, picture)

    def compare(self, first: Floats, second: Floats) -> Floats:
        [log_odds] = self._head.result().run(None, {"differences": first - second})
        return np.asarray(log_odds, dtype=np.float32)

    def _assess(self, picture: Pixels) -> Assessment:
        if not is_model_size(picture):
            picture = resize_for_model(Image.fromarray(picture))
        padded = pad_for_encoder(picture, self._encoder_name)
        outputs = self._encoder.result().run(None, {"pictures": padded[None]})
        return Assessment.from_outputs(outputs, 0, picture)
