"""The four networks that Wang and others compare their capsule network with."""

from typing import ClassVar

from pubsift.models.shared.convolutional import (
    AttendedSentences,
    AttendedWords,
    Convolutional,
    ConvolutionalSettings,
    Words,
    with_paper_preset,
)


class CNN(Convolutional):
    name = "cnn"
    context = Words
    cost = 60
    presets: ClassVar = with_paper_preset(ConvolutionalSettings(widths=(3, 8), maps=64))


class CNNCapsule(Convolutional):
    name = "cnn-capsule"
    context = Words
    has_capsules = True
    presets: ClassVar = with_paper_preset(ConvolutionalSettings(maps=64, primary_capsules=1))
    space: ClassVar = Convolutional.space | {"capsules": [2, 4, 8], "routing_rounds": [1, 2, 3]}


class AttentionCNN(Convolutional):
    name = "attention-cnn"
    context = AttendedWords
    presets: ClassVar = with_paper_preset(
        ConvolutionalSettings(maps=64, heads=4, head_size=16), head_size=64
    )
    space: ClassVar = Convolutional.space | {"heads": [2, 4, 8], "head_size": [16, 32]}


class HierarchicalCNN(Convolutional):
    name = "hierarchical-cnn"
    context = AttendedSentences
    presets: ClassVar = with_paper_preset(ConvolutionalSettings())
    space: ClassVar = Convolutional.space | {"hidden": [32, 64, 100], "head_size": [8, 16, 32]}
