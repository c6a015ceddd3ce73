"""The hierarchical attention capsule network of Wang and others (BMC Bioinformatics, 2020)."""

from typing import ClassVar

from pubsift.models.shared.convolutional import (
    AttendedSentences,
    Convolutional,
    ConvolutionalSettings,
    with_paper_preset,
)


class AttentionCapsule(Convolutional):
    name = "capsule"
    context = AttendedSentences
    has_capsules = True
    presets: ClassVar = with_paper_preset(ConvolutionalSettings(shortcut=True))
    space: ClassVar = Convolutional.space | {
        "hidden": [32, 64, 100],
        "head_size": [8, 16, 32],
        "capsules": [2, 4, 8],
        "routing_rounds": [1, 2, 3],
    }
