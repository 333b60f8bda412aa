"""Who walks: what people wear, and how they change from one day to the next."""

from pydantic import Field, StrictBool, StrictFloat

from mupeg_builders.simulator.body.wardrobe import Wardrobe
from mupeg_builders.simulator.motion.variation import Drift
from mupeg_builders.simulator.world.value import Value

# The recorded repeats are of one sitting, so `open-v1` adds this much to each walk.
WALK_STYLE_DRIFT = 0.25


class Population(Value):
    """The people from whom subjects are drawn.

    The defaults are the people of `open-v1`, whose days are all alike. `EVERYDAY` has a wide
    wardrobe, and the drift that real people show. `replace(...)` gives a changed copy.

    Attributes:
        wardrobe: What may be worn. Each walk draws its own outfit, whoever is walking.
        gait_spread: How far subjects' usual gaits differ, as a share of the spread in the
            recordings. That spread includes drift, so more drift calls for a smaller share.
        between_days: How one subject's gait drifts from day to day.
        between_walks: How it drifts within a day, beyond the recorded repeats.
        weight_drift: The deviation of a day's body mass, as a share of the subject's usual one.
        posture_drift: The deviation of a day's curve of the back and tilt of the head, as a share
            of that between subjects.
        new_haircut: The share of days on which a subject has another haircut than their usual one.
        one_body: Whether everyone has the same body, usual haircut and usual posture, so that
            only their gait tells them apart.

    Raises:
        InputError: A field is unknown, of the wrong type or out of its range.

    Example:
        >>> from mupeg_builders.simulator.population import EVERYDAY
        >>> from mupeg_builders.simulator.subject import draw_subject
        >>> lookalikes = EVERYDAY.replace(one_body=True)
        >>> ada, ben = (draw_subject(7, name, lookalikes) for name in ("ada", "ben"))
        >>> print(ada.body.height == ben.body.height)
        True
        >>> ada.on_day("monday").preferred_speed == ada.on_day("friday").preferred_speed
        False
    """

    wardrobe: Wardrobe = Field(default_factory=Wardrobe, description="a table of shares")
    gait_spread: StrictFloat = Field(default=1.0, ge=0, le=1, description="from 0 to 1")
    between_days: Drift = Field(default_factory=Drift, description="a table of deviations")
    between_walks: Drift = Field(
        default_factory=lambda: Drift(style=WALK_STYLE_DRIFT), description="a table of deviations"
    )
    weight_drift: StrictFloat = Field(default=0.0, ge=0, le=0.05, description="from 0 to 0.05")
    posture_drift: StrictFloat = Field(default=0.0, ge=0, le=1, description="from 0 to 1")
    new_haircut: StrictFloat = Field(default=0.0, ge=0, le=1, description="from 0 to 1")
    one_body: StrictBool = Field(default=False, description="true or false")


UNCHANGING = Population()
# docs/reference/simulator.md says which of these sizes are fitted, and which are judgements.
EVERYDAY = Population(
    wardrobe=Wardrobe(
        jackets=0.15, hoods=0.35, hats=0.2, skirts=0.04, loose_fits=0.08, boots=0.1, buns=0.4
    ),
    gait_spread=0.78,
    between_days=Drift(style=0.12, speed=0.096, step_length=0.04),
    between_walks=Drift(form=0.5, speed=0.056, step_length=0.038),
    weight_drift=0.015,
    posture_drift=0.5,
    new_haircut=0.4,
)
