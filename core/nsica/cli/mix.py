"""nsica mix: a scene's mixture and its true sources as WAV."""

import argparse

from nsica.cli.common import add_output_options
from nsica.cli.flags import add_setting_flags, given_settings
from nsica.errors import refusing_invalid
from nsica.explore.scene_files import find_scene
from nsica.export.atomic import all_or_none
from nsica.export.sound import common_gain, write_sound
from nsica.scenes import PRESETS, Scene, render


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scene", metavar="SCENE", help=f"a scene or session file, or one of: {', '.join(PRESETS)}"
    )
    add_output_options(parser)
    add_setting_flags(parser, "changes to the scene, which otherwise keeps its own values", Scene)


def execute(args: argparse.Namespace) -> None:
    with refusing_invalid("Bad scene"):
        scene = Scene.model_validate(dict(find_scene(args.scene)) | given_settings(args))
    names = ["mixture.wav", *(f"true_{k + 1}.wav" for k in range(len(scene.sources)))]
    with all_or_none([args.out / name for name in names], args.overwrite) as drafts:
        recording = render(scene)
        assert recording.truth
        signals = [recording.samples, *(source[:, None] for source in recording.truth.sources.T)]
        gain = common_gain(*signals)
        for draft, signal in zip(drafts, signals, strict=True):
            write_sound(draft, signal, recording.rate, gain)
    print(f"Wrote {', '.join(names)} in {args.out}")
