"""Films any number of actors in one place."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from mupeg_bench.compositing.compositor import Composite, Layer
from mupeg_bench.compositing.joints import COCO_NAMES
from mupeg_bench.compositing.scenery import Scenery
from mupeg_bench.compositing.segmented_walk import SegmentedWalk
from mupeg_bench.editions.scene_record import SceneRecord
from mupeg_bench.masks.patch import Image
from mupeg_builders.draws import Draws
from mupeg_builders.simulator.actor import Actor
from mupeg_builders.simulator.places.place import Place
from mupeg_builders.simulator.rendering.cutouts import Colourist, faded_off_stage, silhouettes
from mupeg_builders.simulator.rendering.noise import with_noise
from mupeg_builders.simulator.rendering.outline import Outline
from mupeg_builders.simulator.rendering.scenery import (
    floor_distances,
    render_scenery,
    thing_distances,
)
from mupeg_builders.simulator.world.lighting import Lighting
from mupeg_eval.errors import InputError

EXPOSURE_DRIFT = (0.88, 1.08)  # a factor on the camera's own, for each scene
HIPS = COCO_NAMES.index("left_hip"), COCO_NAMES.index("right_hip")


def film_scene(
    place: Place,
    actors: Mapping[int, Actor],
    draws: Draws,
    labels: Mapping[str, str] | None = None,
    *,
    length: int | None = None,
    masks_only: bool = False,
) -> SceneRecord:
    """Film people who share a place. In each frame, whoever or whatever is nearer hides the rest.

    Boxes, masks and joints are the same on any machine, and an actor's whole masks are the same
    in any company.

    Args:
        place: From `nth_place`.
        actors: By track id, which is a whole number from 1.
        draws: They decide the scene's exposure and its noise, and nothing else.
        labels: Text about the scene, which is stored with it.
        length: The number of frames. Without it, the scene ends with the last actor's last pose.
        masks_only: Draw people white on black, which takes a third of the time.

    Returns:
        The scene, ready for `write_scene`. Its frames are composited as they are read.

    Raises:
        InputError: There is no actor, or one is never in view, walks into the camera, or has
            poses outside the scene's frames.

    Example:
        >>> from mupeg_builders.draws import Draws
        >>> from mupeg_builders.simulator.places.place import nth_place
        >>> from mupeg_builders.simulator.scene_filming import film_scene
        >>> from mupeg_builders.simulator.staging import Role, stage
        >>> from mupeg_builders.simulator.subject import draw_subject
        >>> place = nth_place("train", 0, (96, 72))
        >>> role = Role(draw_subject(7, "ada"), Draws("ada-1"), "bag", "oblique")
        >>> (actor,) = stage(Draws("route"), place.floor, [role], "single")
        >>> scene = film_scene(place, {1: actor}, Draws("scene"), masks_only=True)
        >>> scene.track_ids, scene.size
        ([1], (96, 72))
    """
    if not actors:
        raise InputError("A scene needs at least one actor.")
    if masks_only:
        backdrop, shade, lighting = np.zeros((*place.camera.size[::-1], 3), np.uint8), None, None
    else:
        drift = draws.uniform(*EXPOSURE_DRIFT)
        picture, shade = render_scenery(place)
        backdrop = np.asarray(cv2.convertScaleAbs(picture, alpha=drift), np.uint8)
        lighting = replace(place.lighting, tint=drift * place.lighting.tint)

    layers = []
    for track, actor in actors.items():
        walk = _film_alone(place, actor, backdrop, lighting)
        if not any(mask.width for mask in walk.masks):
            raise InputError(f"The camera of {place.name} never sees track {track}.")
        layers.append(Layer(walk, actor.start))
    composite = Composite(layers, scenery=Scenery(thing_distances(place), shade), length=length)
    record = composite.record(list(actors), labels or {})
    if masks_only:
        return record
    return replace(record, frames=with_noise(record.frames, place.camera.noise, draws))


def _film_alone(
    place: Place, actor: Actor, backdrop: Image, lighting: Lighting | None
) -> SegmentedWalk:
    """Without `lighting`, the walk has no pixels and no shadows."""
    camera = place.camera
    joints = actor.keypoints.posed(actor.rotations, actor.translations)
    outline = Outline(actor.mesh.triangles)
    colourist = Colourist(place, actor, outline, lighting, joints) if lighting else None
    masks, pixels, shadows = [], [], []
    for frame, silhouette in enumerate(silhouettes(place, actor, outline)):
        masks.append(silhouette.mask())
        if colourist:
            pixels.append(colourist.pixels(frame, silhouette))
            shadows.append(colourist.shadow(silhouette))

    in_widths, _ = camera.project(joints.reshape(-1, 3))
    return SegmentedWalk(
        backdrop,
        masks,
        pixels or None,
        camera.fps,
        shadows=faded_off_stage(shadows, masks) if shadows else None,
        distances=floor_distances((joints[:, HIPS[0]] + joints[:, HIPS[1]]) / 2).tolist(),
        joints=(in_widths * camera.size[0]).astype(np.float32).reshape(len(masks), -1, 2),
    )
