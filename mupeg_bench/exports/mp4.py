"""One MP4 file a scene."""

from pathlib import Path

from tqdm import tqdm

from mupeg_bench.exports.format import Format, Request, summary, write_scene_table
from mupeg_bench.store.shard import StoredScene


def stored_mp4(scene: StoredScene) -> bytes:
    """The file as the shard holds it: encoding it again would change the benchmark's pixels."""
    with scene._group() as group:
        return bytes(group["video"][()].tobytes())


def _write(request: Request, out: Path) -> str:
    scenes = request.scenes()
    for stored in tqdm(scenes.edition.scenes(scenes.split), "copying"):
        (out / f"{stored.id}.mp4").write_bytes(stored_mp4(stored))
    write_scene_table(scenes, out)
    return summary(scenes)


MP4 = Format(_write, ("video",))
