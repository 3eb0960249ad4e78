"""Free text as a few numbers: its main TF-IDF directions, and what a linear model makes of all of its words."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from halvard_tasks.tabular.scores import Array

MOST_ROWS = 20_000
DIRECTIONS = 16


class Text:
    def fit_transform(self, column: pd.Series, signals: Array) -> Array:
        head, signals = _words(column.iloc[:MOST_ROWS]), signals[:MOST_ROWS]
        self._tfidf = TfidfVectorizer(
            token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), max_features=10_000, sublinear_tf=True, dtype=np.float32
        )
        terms = self._tfidf.fit_transform(head)
        self._svd = TruncatedSVD(min(DIRECTIONS, *terms.shape), n_iter=2, random_state=0).fit(terms)
        self._ridge = Ridge().fit(terms, signals)
        unseen = cross_val_predict(Ridge(), terms, signals, cv=KFold(min(4, len(head))))  # never a row's own target
        made = np.column_stack([self._svd.transform(terms), unseen])
        return np.vstack([made, self.transform(column.iloc[MOST_ROWS:])]) if len(column) > MOST_ROWS else made

    def transform(self, column: pd.Series) -> Array:
        terms = self._tfidf.transform(_words(column))
        return np.column_stack([self._svd.transform(terms), self._ridge.predict(terms)])


def _words(column: pd.Series) -> pd.Series:
    """The mark gives even an empty column some terms."""
    return "^ ^ " + column.fillna("")
