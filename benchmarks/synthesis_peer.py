"""Featuretools's side of synthesis.py, which runs this in another environment: FOLDER CUTOFFS STATISTIC..."""

import json
import sys
import time
from pathlib import Path

import pandas as pd


def main(folder: Path, cutoffs: bool, statistics: list[str]) -> None:
    import featuretools

    frames = {path.stem: pd.read_parquet(path) for path in folder.glob("*.parquet")}
    times = frames["main"].pop("at").astype("datetime64[ns]")
    began = time.perf_counter()
    entities = featuretools.EntitySet()
    entities.add_dataframe(frames["planes"], "planes", index="tailnum")
    entities.add_dataframe(frames["weather"][["origin"]].drop_duplicates(), "origins", index="origin")
    for name in ("main", "past", "weather"):
        timed = cutoffs and name != "main"
        entities.add_dataframe(frames[name], name, index="id", make_index=True, time_index="at" if timed else None)
    for parent, key, child in (("planes", "tailnum", "past"), ("origins", "origin", "weather")):
        entities.add_relationship(parent, key, child, key).add_relationship(parent, key, "main", key)
    wanted = featuretools.dfs(
        entityset=entities,
        target_dataframe_name="main",
        agg_primitives=statistics,
        trans_primitives=[],
        max_depth=2,
        features_only=True,
    )
    wanted = [feature for feature in wanted if "." in feature.get_name() and "(main" not in feature.get_name()]
    ready = time.perf_counter()
    found = featuretools.calculate_feature_matrix(
        wanted,
        entities,
        cutoff_time=pd.DataFrame({"id": times.index, "time": times}) if cutoffs else None,
        include_cutoff_time=False,
    )
    print(json.dumps({"setup": ready - began, "features": time.perf_counter() - ready}))
    found.sort_index().astype(float).to_parquet(folder / "features.parquet")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "1", sys.argv[3:])
