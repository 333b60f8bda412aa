"""One MP4 file a scene."""

import shutil
from pathlib import Path

from tqdm import tqdm

from mupeg_bench.exports.format import Format, Request, summary, write_scene_table


def _write(request: Request, out: Path) -> str:
    splits = request.load()
    for scenes in splits:
        for stored in tqdm(scenes.edition.scenes(scenes.split), f"copying {scenes.split}"):
            with stored.open_video() as video, (out / f"{stored.id}.mp4").open("wb") as copy:
                shutil.copyfileobj(video, copy)
    write_scene_table(splits, out)
    return summary(splits)


MP4 = Format(_write, ("video",))
