"""Features of DNA, RNA and protein sequences, after PyFeat: k-mers, gapped k-mers and composition, then selection."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from halvard_tasks.features.base import Transformer, prefixed
from halvard_tasks.features.evidence import Array, discoveries, sample, targets

PROTEIN = "ACDEFGHIKLMNPQRSTVWY"
# An x is a letter that counts, and a dot is any letter.
GAPPED = ("x.x", "x..x", "x...x", "x....x")
NUCLEIC_SHAPES = ("x", "xx", "xxx", "xxxx", "xxxxx", "xxxxxx", *GAPPED, "xx.xx", "xx..xx", "xx...xx")
PROTEIN_SHAPES = ("x", "xx", "xxx", *GAPPED)
NUCLEIC_GROUPS = {"GC content": "GC", "purines": "AG", "amino bases": "AC"}
PROTEIN_GROUPS = {"hydrophobic": "AVILMFWC", "positive": "KRH", "negative": "DE", "polar": "STNQ", "aromatic": "FWY"}
BATCH = 1_000_000  # letters; also the most to choose by, unless that is under LEAST_ROWS sequences
LEAST_ROWS = 200


class KmerFeatures(Transformer):
    """Each feature is a count over the sequence's length. Case is ignored, and so are k-mers with unknown letters."""

    def __init__(
        self, max_features: int = 64, false_discovery_rate: float = 0.05, classify: bool | None = None
    ) -> None:
        self.max_features = max_features
        self.false_discovery_rate = false_discovery_rate
        self.classify = classify

    def fit(self, X: Any, y: Any = None) -> KmerFeatures:
        texts = self._texts(X)
        rows = sample(len(texts), max(LEAST_ROWS, BATCH * len(texts) // max(1, sum(map(len, texts)))))
        texts = [texts[row] for row in rows]
        letters = "".join(texts)
        nucleic = sum(map(letters.count, "ACGTUN-")) >= 0.9 * len(letters)
        self.alphabet_ = ("ACGU" if letters.count("U") > letters.count("T") else "ACGT") if nucleic else PROTEIN
        self.shapes_: tuple[str, ...] = NUCLEIC_SHAPES if nucleic else PROTEIN_SHAPES
        self.groups_ = NUCLEIC_GROUPS if nucleic else PROTEIN_GROUPS
        self.kept_ = np.arange(len(self._names()))
        if y is not None:
            found = sparse.vstack(list(self._batches(texts)), format="csr").astype(float)
            target = targets(np.ravel(y)[rows], self.classify, ranked=True)
            self.kept_ = discoveries(found, target, self.false_discovery_rate)
        self.kept_ = np.sort(self.kept_[: self.max_features])
        return self

    def transform(self, X: Any) -> Array:
        return np.vstack([batch.toarray() for batch in self._batches(self._texts(X))])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return prefixed(np.array(self._names())[self.kept_].tolist(), input_features)

    def _names(self) -> list[str]:
        words = [product(*(self.alphabet_ if mark == "x" else "." for mark in shape)) for shape in self.shapes_]
        return ["log length", *self.groups_, *("".join(word) for each in words for word in each)]

    def _texts(self, X: Any) -> list[str]:
        return ["".join(cell.split()).upper() if isinstance(cell, str) else "" for cell in self._cells(X)]

    def _batches(self, texts: list[str]) -> Iterator[Any]:
        ends = np.cumsum([len(text) + 1 for text in texts]) // BATCH
        for rows in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(ends)) + 1):
            yield self._count([texts[row] for row in rows])

    def _count(self, texts: list[str]) -> Any:
        """The kept features, as a sparse matrix. All the sequences are scanned as one."""
        size, lengths = len(self.alphabet_), np.array([len(text) for text in texts], dtype=int)
        code = np.full(256, -1, np.int32)
        code[list(self.alphabet_.encode())] = np.arange(size)
        if size == 4:
            code[list(b"TU")] = 3
        letters = code[np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)]
        owner = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        scale = 1 / np.maximum(lengths, 1)
        groups = [np.isin(letters, code[list(group.encode())]) for group in self.groups_.values()]
        whole = np.column_stack([np.log1p(lengths), *(np.bincount(owner, g, len(texts)) * scale for g in groups)])
        first = whole.shape[1]
        blocks = [sparse.csr_array(whole[:, self.kept_[self.kept_ < first]])]
        for shape in self.shapes_:
            width, places = size ** shape.count("x"), max(0, len(letters) - len(shape) + 1)
            kept = self.kept_[(self.kept_ >= first) & (self.kept_ < first + width)] - first
            first += width
            if not len(kept):
                continue
            words, whole_word = np.zeros(places, np.int32), owner[:places] == owner[len(shape) - 1 :]
            for part in (letters[i : i + places] for i, mark in enumerate(shape) if mark == "x"):
                words, whole_word = words * size + part, whole_word & (part >= 0)
            hits = np.flatnonzero(whole_word & np.isin(words, kept))
            counts = sparse.csr_array((scale[owner[hits]], (owner[hits], words[hits])), (len(texts), width))
            blocks.append(counts[:, kept])
        return sparse.hstack(blocks, format="csr").astype(np.float32)
