"""The four-layer network that turns 25 flow maps into a gait signature."""

from torch import Tensor, nn

from mupeg_eval.tracks import WINDOW_FRAMES

SIGNATURE, DROPOUT = 2048, 0.4


class FlowNetwork(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            nn.Conv2d(2 * WINDOW_FRAMES, 96, 7),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
            nn.Conv2d(96, 192, 5),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
            nn.Conv2d(192, 512, 3),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
            nn.Conv2d(512, 512, 2),
            nn.ReLU(inplace=True),
            nn.Flatten(),
            nn.Dropout(DROPOUT),
            nn.Linear(512 * 3 * 3, SIGNATURE),
            nn.ReLU(inplace=True),
        )
        for part in self:
            if isinstance(part, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(part.weight)


class Classifier(nn.Module):
    """The network, and a last layer that names one of `subjects`."""

    def __init__(self, subjects: int) -> None:
        super().__init__()
        self.signature, self.dropout = FlowNetwork(), nn.Dropout(DROPOUT)
        self.names = nn.Linear(SIGNATURE, subjects)

    def forward(self, stacks: Tensor) -> Tensor:
        logits: Tensor = self.names(self.dropout(self.signature(stacks)))
        return logits


def mirrored(stacks: Tensor) -> Tensor:
    """Flow as it would be in a mirror: sideways motion changes its sign."""
    flipped = stacks.flip(-1)
    flipped[:, ::2] *= -1
    return flipped
