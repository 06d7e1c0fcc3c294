"""Writing aligned clips as a TFDS data set."""

import contextlib
import functools
import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from array_record.python import array_record_module
from etils import epath
from tensorflow_datasets.core import writer
from tqdm import tqdm

from emotts_jax.data import dataset
from emotts_jax.data.aligned import AlignedClip
from emotts_jax.data.inventory import Inventory, Voice
from emotts_jax.data.records import record, waveform
from emotts_jax.data.script import Script
from emotts_jax.files.atomic import replacing
from emotts_jax.text.lexicon import Lexicon

_CLIPS_PER_SHARD = 512


class EmottsSpeech(tfds.core.ShardBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    """Shard by shard, because TFDS's other builder needs TensorFlow to shuffle a large split."""

    name = dataset.NAME
    VERSION = tfds.core.Version(dataset.VERSION)

    def __init__(
        self,
        out: epath.Path,
        splits: Mapping[str, Sequence[AlignedClip]],
        inventory: Inventory,
        voices: Mapping[str, Voice],
        lexicon: Lexicon | None,
        waveforms: bool = False,
    ) -> None:
        self._splits, self._inventory, self._voices = splits, inventory, voices
        self._lexicon, self._waveforms = lexicon, waveforms
        super().__init__(data_dir=out, file_format="array_record")

    def write(self) -> None:
        offline = tfds.download.DownloadConfig(try_download_gcs=False)
        # Nothing is downloaded, yet TFDS announces a download, and makes a folder for it beside the data set.
        with tempfile.TemporaryDirectory() as unused, contextlib.redirect_stdout(io.StringIO()):
            self.download_and_prepare(download_dir=unused, download_config=offline)

    def _info(self) -> tfds.core.DatasetInfo:
        layout = dataset.array_layout(self._inventory.audio)
        if self._waveforms:
            layout[dataset.WAVEFORM] = ((self._inventory.audio.hop,), np.float16)
        arrays = {
            name: tfds.features.Tensor(shape=(None, *shape), dtype=dtype, encoding="bytes")
            for name, (shape, dtype) in layout.items()
        }
        texts = {name: tfds.features.Text() for name in ("id", "plan")}
        features = tfds.features.FeaturesDict({**texts, **arrays})
        return tfds.core.DatasetInfo(builder=self, features=features, description="Speech for emotts_jax.")

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list]:
        progress = tqdm(desc="Writing", total=sum(map(len, self._splits.values())), unit="clip")
        return {
            split: [
                functools.partial(self._records, clips[start : start + _CLIPS_PER_SHARD], progress)
                for start in range(0, len(clips), _CLIPS_PER_SHARD)
            ]
            for split, clips in self._splits.items()
        }

    def _records(self, clips: Sequence[AlignedClip], progress: tqdm) -> Iterator[tuple[str, dict]]:
        reader = Script(self._inventory)
        for each in clips:
            (analysis,) = each.shard.load([each.row])
            assert not isinstance(analysis, str)
            voice = self._voices[each.clip.speaker]
            fields = record(each.sentence(self._lexicon), analysis, voice, self._inventory.audio, reader)
            if self._waveforms:
                untrimmed = each.sentence(self._lexicon)
                fields[dataset.WAVEFORM] = waveform(each.clip.audio, untrimmed, voice, self._inventory.audio)
            yield each.clip.id, {"id": each.clip.id, **fields}
            progress.update()
        if progress.n == progress.total:
            progress.close()

    def _example_writer(self) -> writer.ExampleWriter:
        return _UncompressedWriter(self.info.file_format)


class _UncompressedWriter(writer.ExampleWriter):
    """Half-precision spectra hardly compress, and inflating them would slow every training step."""

    def write(self, path: epath.PathLike, examples: Iterable[tuple[Any, bytes]]) -> None:
        with replacing(path) as local:
            records = array_record_module.ArrayRecordWriter(str(local), "group_size:1,uncompressed")
            for _, serialised in examples:
                records.write(serialised)
            records.close()
