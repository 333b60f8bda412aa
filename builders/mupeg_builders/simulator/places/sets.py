"""The furnished sets. Each belongs to one pool, so no test set is seen in training or tuning."""

from typing import NamedTuple

from mupeg_builders.simulator.places.facades import (
    blank,
    bright_window,
    door,
    glazing,
    lockers,
    poster,
    shelves,
    shopfront,
    shutter,
    window,
)
from mupeg_builders.simulator.places.props import (
    Prop,
    bench,
    bollard,
    bush,
    crates,
    lamp_post,
    litter_bin,
    machine,
    notice_stand,
    pillar,
    planter,
    signpost,
    table,
    tree,
    van,
)
from mupeg_builders.simulator.places.surfaces import (
    FOLIAGE,
    GRASS,
    Surface,
    bricks,
    gravel,
    planks,
    slabs,
    tiles,
)


class FurnishedSet(NamedTuple):
    """A kind of place. Each camera sees a corner of it, which is laid out anew."""

    name: str
    outdoors: bool
    ground: Surface
    verge: Surface  # the strip of floor along the walls
    walls: tuple[Surface, ...]
    bays: tuple[Prop, ...]  # what is set into the walls
    lining: tuple[Prop, ...]  # what stands on the verge
    standing: tuple[Prop, ...]  # what stands among the walkers
    storeys: tuple[int, ...] = (3,)


_TRAINING = (
    FurnishedSet(
        "high street",
        outdoors=True,
        ground=slabs((168, 162, 152), 0.9, 0.6),
        verge=slabs((128, 124, 122), 0.3, 0.3),
        walls=(bricks((150, 84, 64)), Surface((214, 200, 170)), bricks((112, 78, 68))),
        bays=(shopfront, shopfront, door, window),
        lining=(bench, litter_bin, tree, lamp_post),
        standing=(bollard, signpost, litter_bin, notice_stand),
        storeys=(2, 3),
    ),
    FurnishedSet(
        "school",
        outdoors=False,
        ground=tiles((150, 164, 152), 0.5),
        verge=tiles((104, 122, 116), 0.5),
        walls=(Surface((218, 208, 170)),),
        bays=(lockers, lockers, door, bright_window, poster),
        lining=(bench, litter_bin),
        standing=(pillar, litter_bin, notice_stand),
    ),
    FurnishedSet(
        "park",
        outdoors=True,
        ground=gravel((184, 168, 138)),
        verge=GRASS,
        walls=FOLIAGE[:3],
        bays=(blank,),
        lining=(tree, tree, bush, bench),
        standing=(lamp_post, bench, litter_bin, bush),
        storeys=(1,),
    ),
    FurnishedSet(
        "warehouse",
        outdoors=False,
        ground=Surface((142, 142, 138), 0.08, 0.3, (3, 3), tones=0.03),
        verge=gravel((164, 148, 84)),
        walls=(slabs((176, 178, 176), 0.45, 0.22),),
        bays=(shutter, shelves, door, blank),
        lining=(crates, crates, machine),
        standing=(crates, pillar, bollard),
    ),
    FurnishedSet(
        "car park",
        outdoors=True,
        ground=gravel((104, 104, 108)),
        verge=Surface((92, 92, 96), 0.1, 0.05, (3.6, 9), joint=-1.2, tones=0.02),
        walls=(slabs((178, 174, 164), 2.4, 1.1), bricks((170, 132, 96))),
        bays=(shutter, window, door, blank),
        lining=(van, van, lamp_post),
        standing=(signpost, bollard, lamp_post),
        storeys=(1, 2),
    ),
    FurnishedSet(
        "canteen",
        outdoors=False,
        ground=planks((176, 134, 92)),
        verge=planks((150, 110, 76)),
        walls=(Surface((196, 206, 204)),),
        bays=(bright_window, bright_window, poster, door),
        lining=(table, machine, planter),
        standing=(table, planter, pillar),
    ),
)

_TUNING = (
    FurnishedSet(
        "campus",
        outdoors=True,
        ground=slabs((162, 128, 112), 0.4, 0.2),
        verge=GRASS,
        walls=(bricks((186, 160, 116)), slabs((192, 190, 184), 1.6, 0.8)),
        bays=(glazing, window, window, door),
        lining=(tree, bush, bench),
        standing=(lamp_post, litter_bin, bench, bollard),
        storeys=(2, 3),
    ),
    FurnishedSet(
        "mall",
        outdoors=False,
        ground=tiles((204, 194, 178), 0.8),
        verge=tiles((140, 122, 108), 0.4),
        walls=(Surface((222, 218, 210)),),
        bays=(shopfront, shopfront, glazing, poster),
        lining=(planter, bench, machine),
        standing=(pillar, planter, notice_stand),
    ),
    FurnishedSet(
        "quay",
        outdoors=True,
        ground=slabs((134, 134, 132), 0.26, 0.18),
        verge=planks((136, 120, 100)),
        walls=(planks((140, 62, 52)), planks((92, 112, 128)), bricks((126, 92, 78))),
        bays=(shutter, window, door),
        lining=(crates, van, lamp_post),
        standing=(bollard, crates, signpost),
        storeys=(1, 2),
    ),
    FurnishedSet(
        "library",
        outdoors=False,
        ground=gravel((104, 116, 138)),
        verge=gravel((86, 94, 114)),
        walls=(Surface((208, 196, 180)),),
        bays=(shelves, shelves, bright_window, door),
        lining=(table, planter),
        standing=(table, pillar, notice_stand),
    ),
)

_TEST = (
    FurnishedSet(
        "square",
        outdoors=True,
        ground=slabs((182, 170, 148), 0.7, 0.45),
        verge=slabs((140, 130, 120), 0.2, 0.2),
        walls=(
            Surface((206, 170, 124)),
            Surface((192, 146, 132)),
            slabs((196, 186, 166), 0.9, 0.4),
        ),
        bays=(shopfront, window, door),
        lining=(tree, table, planter, bench),
        standing=(lamp_post, planter, table, bollard),
        storeys=(2, 3),
    ),
    FurnishedSet(
        "station",
        outdoors=False,
        ground=tiles((160, 160, 164), 0.6),
        verge=tiles((98, 100, 108), 0.3),
        walls=(tiles((200, 208, 200), 0.3),),
        bays=(poster, glazing, shopfront, lockers),
        lining=(machine, bench, litter_bin),
        standing=(pillar, litter_bin, notice_stand),
    ),
    FurnishedSet(
        "forecourt",
        outdoors=True,
        ground=gravel((132, 128, 124)),
        verge=GRASS,
        walls=(bricks((134, 72, 60)), tiles((150, 160, 170), 1.1)),
        bays=(window, glazing, door, window),
        lining=(bush, tree, signpost, bush),
        standing=(signpost, bollard, litter_bin, planter),
        storeys=(1, 2, 3),
    ),
    FurnishedSet(
        "museum",
        outdoors=False,
        ground=planks((138, 104, 78)),
        verge=tiles((186, 180, 170), 0.7),
        walls=(Surface((150, 104, 98)), Surface((206, 204, 196))),
        bays=(poster, poster, door, bright_window),
        lining=(bench, planter, notice_stand),
        standing=(bench, pillar, notice_stand),
    ),
)

SETS = {"train": _TRAINING, "dev": _TUNING, "test": _TEST}
