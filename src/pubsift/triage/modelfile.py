"""A model as one safetensors file. `docs/model-file.md` describes the layout."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from pubsift.errors import ModelError
from pubsift.models import MODELS, model_class
from pubsift.models.shared.base import Arrays, Model
from pubsift.text import TEXT_VERSION
from pubsift.text.vectors import DEFAULT_VECTORS, FIRST_VECTORS
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.body import BodyModel
from pubsift.triage.drift import Profile
from pubsift.triage.model import Member, Provenance, TitleCalibration, Triage
from pubsift.triage.topics import NO_TOPIC, Card, TopicModels

FORMAT_VERSION = 2
FEATURES_VERSION = 2  # of how members turn word ids into their input
_VERSIONS = {"format_version": FORMAT_VERSION, "text": TEXT_VERSION, "features": FEATURES_VERSION}
_KEY = "pubsift"
_VECTORS = {"vocabulary/codes", "vocabulary/scales"}
_OPTIONAL = ("untagged", "from_fields", "from_title")  # of a member
_PER_PAPER = ("labels", "background", "counted")


def to_bytes(models: TopicModels, with_vectors: bool = True) -> bytes:
    """The ready-made models leave out their vectors, which are shipped beside them."""
    arrays = _under("vocabulary", models.vocabulary.arrays())
    header: dict[str, Any] = _VERSIONS | {"card": asdict(models.card)}
    families: dict[object, int] = {}
    if models.names:
        header |= {"topics": [], "left_out": models.left_out}
        for place, (name, model) in enumerate(models.by_name.items()):
            header["topics"].append({"name": name} | _entry(model, families))
            arrays |= _under(f"topics/{place}", _arrays(model))
        arrays, header["same"] = _without_copies(arrays)
    else:
        header |= _entry(models.triages[0], families)
        arrays |= _arrays(models.triages[0])
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header["sha256"] = _digest(header, arrays)
    stored = {name: array for name, array in arrays.items() if with_vectors or name not in _VECTORS}
    return save(stored, {_KEY: json.dumps(header)})


def _entry(model: Triage, families: dict[object, int]) -> dict[str, Any]:
    members = [
        {
            "name": member.name,
            "weight": member.weight,
            "models": len(member.models),
            "families": [families.setdefault(part.family, len(families)) for part in member.models],
            "settings": asdict(member.models[0].settings),
        }
        for member in model.members
    ]
    return {
        "members": members,
        "bias": model.bias,
        "titles": model.titles and asdict(model.titles),
        "provenance": asdict(model.provenance),
    }


def _arrays(model: Triage) -> Arrays:
    arrays = _under("training", {n: getattr(model, n) for n in (*_PER_PAPER, "fingerprints")})
    arrays |= _under("profile", model.profile.arrays() if model.profile else {})
    arrays |= _under("body", model.body.arrays() if model.body else {})
    for member in model.members:
        arrays[f"{member.name}/held_out"] = member.held_out
        for name in _OPTIONAL:
            if (scores := getattr(member, name)) is not None:
                arrays[f"{member.name}/{name}"] = scores
        for place, part in enumerate(member.models):
            arrays |= _under(f"{member.name}/{place}", part.arrays())
    return arrays


def _without_copies(arrays: Arrays) -> tuple[Arrays, dict[str, str]]:
    """Keep once what the topics share. Also give, for each array left out, the one that it is."""
    firsts: dict[str, str] = {}
    same = {}
    for name, array in arrays.items():
        if (first := firsts.setdefault(_digest({}, {"": array}), name)) != name:
            same[name] = first
    return {name: array for name, array in arrays.items() if name not in same}, same


def from_file(path: Path) -> TopicModels:
    try:
        with path.open("rb"):  # for the system's own word on why it can't be read
            pass
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[_KEY])
            _check_versions(header, path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if _VECTORS.isdisjoint(arrays):
            shipped = FIRST_VECTORS if header["format_version"] == 1 else DEFAULT_VECTORS
            arrays = _under("vocabulary", load_file(shipped)) | arrays
        if header.pop("sha256") != _digest(header, arrays):
            raise ValueError("its checksum is wrong")
        return _assemble(header, arrays)
    except OSError as error:
        cause = error.strerror or error
        raise ModelError(f"{path}: can't read the model: {cause}. Check the path.") from None
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{path}: this is not a pubsift model, or it is damaged. "
            "Copy the file again, or train a new one with 'pubsift train'."
        ) from error


def from_bytes(content: bytes, name: str) -> TopicModels:
    with TemporaryDirectory() as folder:  # safetensors gives metadata only from a file
        (path := Path(folder, name)).write_bytes(content)
        return from_file(path)


def _check_versions(header: dict[str, Any], path: Path) -> None:
    if any(header[part] > known for part, known in _VERSIONS.items()) or any(
        member["name"] not in MODELS
        for entry in header.get("topics", [header])
        for member in entry["members"]
    ):
        raise ModelError(
            f"{path}: this model was made by a newer version of pubsift "
            f"(format {header['format_version']}; this version reads up to {FORMAT_VERSION}). "
            "Upgrade pubsift to open it."
        )


def _assemble(header: dict[str, Any], arrays: Arrays) -> TopicModels:
    arrays = arrays | {name: arrays[first] for name, first in header.get("same", {}).items()}
    vocabulary = Vocabulary.from_arrays(_within("vocabulary", arrays))
    families: dict[int, Model[Any]] = {}
    by_name = {
        entry["name"]: _triage(entry, _within(f"topics/{place}", arrays), vocabulary, families)
        for place, entry in enumerate(header.get("topics", []))
    } or {NO_TOPIC: _triage(header, arrays, vocabulary, families)}
    return TopicModels(by_name, header.get("left_out", {}), Card(**header.get("card", {})))


def _triage(
    header: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary, families: dict[int, Model[Any]]
) -> Triage:
    training, profile = _within("training", arrays), _within("profile", arrays)
    members = []
    for entry in header["members"]:
        name = entry["name"]
        architecture = model_class(name)
        settings = type(architecture.presets["default"])(**entry["settings"])
        models = []
        for place in range(entry["models"]):
            own = _within(f"{name}/{place}", arrays)
            family = entry["families"][place] if "families" in entry else len(families)
            if family in families:
                models.append(families[family].sibling(own))
            else:
                models.append(families.setdefault(family, architecture(settings, vocabulary)))
                models[-1].restore(own)
        optional = (arrays.get(f"{name}/{part}") for part in _OPTIONAL)
        members.append(Member(name, entry["weight"], models, arrays[f"{name}/held_out"], *optional))
    return Triage(
        vocabulary=vocabulary,
        members=members,
        bias=header["bias"],
        provenance=Provenance(**header["provenance"]),
        profile=Profile(**profile) if profile else None,
        titles=TitleCalibration(**header["titles"]) if header.get("titles") else None,
        body=BodyModel.from_arrays(body) if (body := _within("body", arrays)) else None,
        **training,
    )


def _digest(header: dict[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _under(folder: str, arrays: Arrays) -> Arrays:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def _within(folder: str, arrays: Arrays) -> Arrays:
    prefix = f"{folder}/"
    return {n.removeprefix(prefix): array for n, array in arrays.items() if n.startswith(prefix)}
