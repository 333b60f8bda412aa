"""One MP4 file a scene."""

from pathlib import Path

from tqdm import tqdm

from mupeg_bench.exports.format import Format, Request, summary, write_scene_table


def _write(request: Request, out: Path) -> str:
    scenes = request.scenes()
    for stored in tqdm(scenes.edition.scenes(scenes.split), "copying"):
        (out / f"{stored.id}.mp4").write_bytes(stored.mp4())
    write_scene_table(scenes, out)
    return summary(scenes)


MP4 = Format(_write, ("video",))
