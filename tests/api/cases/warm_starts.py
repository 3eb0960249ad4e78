"""Studies with warm starts, to accept and to refuse."""

from tests.api.manifests import Bad, Changes

SETTINGS = [{"lr": 0.1, "optimizer": "sgd", "depth": 4}, {"lr": 7, "gone": True}]
FIRST = "warmStart[0]"

GOOD: dict[str, Changes] = {
    "written-settings": {"warmStart": [{"settings": SETTINGS}, {"study": "earlier"}]},
    "most-written-settings": {"warmStart": [{"settings": SETTINGS * 32}] * 16},
}
BAD: dict[str, Bad] = {
    "settings-and-study": Bad({"warmStart": [{"settings": SETTINGS, "study": "a"}]}, f"{FIRST}.study", "exactly one"),
    "settings-and-folder": Bad({"warmStart": [{"settings": SETTINGS, "folder": "a"}]}, f"{FIRST}.study", "exactly one"),
    "no-settings": Bad({"warmStart": [{"settings": []}]}, f"{FIRST}.settings", "empty"),
    "empty-setting": Bad({"warmStart": [{"settings": [{}]}]}, f"{FIRST}.settings[0]", "empty"),
    "too-many-settings": Bad({"warmStart": [{"settings": [{"lr": 1}] * 65}]}, f"{FIRST}.settings", "64"),
}
