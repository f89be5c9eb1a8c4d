"""What the window is made of. Each entry is a module of `nsica_gui` with `install(window)`.

They are all imported at start-up, so one that is slow to import builds its dock on demand.
"""

FEATURES = (
    "file_menu",
    "toolbar",
    "sound.controls",
    "status",
    "runs_dock",
    "geometry",
    "inside",
    "scene_editor",
    "diagnosis.findings",
    "diagnosis.excerpt",
    "saving.exports",
    "live.feature",
    "explore",
    "view_menu",
    "keys",
    "help_menu",
)
