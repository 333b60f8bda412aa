"""A scene's poster and clip, in forms that browsers show. None plays the stored codec."""

from pathlib import Path

import av

from mupeg_bench.editions.shard import StoredScene
from mupeg_bench.media.drawing import at_shown_size, shown_size, write_image
from mupeg_eval.outputs.atomic import atomic_write

# A quarter of the time of `veryfast`, and about the same size.
_FAST_H264 = {"qp": "25", "preset": "ultrafast", "g": "50"}


def write_poster(folder: Path, scene_and_frame: tuple[StoredScene, int]) -> None:
    """Write one frame of a scene as a JPEG."""
    scene, frame = scene_and_frame
    write_image(folder / f"{scene.id}.jpg", at_shown_size(scene.video(frame, frame + 1)[0]))


def write_clip(folder: Path, scene: StoredScene) -> None:
    """Write a scene as H.264. Frames are not converted to RGB, which would double the time."""
    with (
        scene.open_video() as video,
        av.open(video, "r", format="mp4") as source,
        atomic_write(folder / f"{scene.id}.mp4") as draft,
        av.open(str(draft), "w", format="mp4") as clip,
    ):
        stored = source.streams.video[0]
        stream = clip.add_stream("libx264", stored.average_rate, options=dict(_FAST_H264))
        stream.width, stream.height = shown_size(stored.width, stored.height)
        stored.codec_context.thread_count = stream.codec_context.thread_count = 1
        scaler = av.video.reformatter.VideoReformatter()
        for whole in source.decode(stored):
            frame = scaler.reformat(whole, stream.width, stream.height, threads=1)
            frame.pict_type = av.video.frame.PictureType.NONE  # or it would keep every key frame
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode())
