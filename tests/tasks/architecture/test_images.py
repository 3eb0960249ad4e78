import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from halvard_tasks.architecture import images
from halvard_tasks.architecture.images import arrays, files, folders, pixels, splits
from halvard_tasks.contract import TaskError

X = np.random.default_rng(0).integers(0, 256, (40, 8, 6, 3), np.uint8)
Y = np.arange(40) % 2


def put(path, values, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (values if isinstance(values, Image.Image) else Image.fromarray(values)).save(path, **options)
    return path


def fill(root, rows=range(40), names=("cat", "dog")):
    for row in rows:
        put(root / names[Y[row]] / f"{row}.png", X[row])
    return root


def read(path, size=None):
    return images.read(path, size, 0.2, 0)


def npz(folder, **content):
    np.savez(folder / "data.npz", **content)
    return folder / "data.npz"


def rows(*parts):
    """Which of X each image is, having checked its label."""
    known = {image.transpose(2, 0, 1).tobytes(): row for row, image in enumerate(X)}
    found = [known[image.numpy().tobytes()] for part in parts for image in part.images]
    assert Y[found].tolist() == [label for part in parts for label in part.labels.tolist()]
    return found


def everything(data):
    return sorted(rows(data.train, data.validation, data.test))


def test_a_folder_is_split_by_class_and_by_the_seed(tmp_path):
    data, notes = read(fill(tmp_path))
    assert (data.classes, data.shape, notes, everything(data)) == (["cat", "dog"], (3, 8, 6), [], list(range(40)))
    assert data.test.labels.bincount().tolist() == [4, 4] and data.validation.labels.bincount().tolist() == [3, 3]
    assert data.train.labels.tolist() != sorted(data.train.labels.tolist())
    assert rows(data.test) == rows(read(tmp_path)[0].test) != rows(images.read(tmp_path, None, 0.2, 1)[0].test)


def test_litter_is_ignored_and_what_cannot_be_read_is_named(tmp_path):
    root = fill(tmp_path / "unpacked", range(39), names=("train", "truck"))
    put(root / "truck" / "2020" / "may" / "A B.BMP", X[39])
    for litter in ["__MACOSX/a/b.png", "unpacked/.git/a.png", "unpacked/train/._0.png"]:
        put(tmp_path / litter, X[0] // 2)
    (root / "empty").mkdir()
    (root / "labels.csv").touch()
    (root / "train" / "loop").symlink_to(root / "train")
    (root / "train" / "gone.png").symlink_to(root / "nowhere")
    (root / "train" / "page.jpg").write_text("<html>")
    (root / "train" / "cut.png").write_bytes((root / "train" / "0.png").read_bytes()[:100])
    data, notes = read(tmp_path)
    assert data.classes == ["train", "truck"] and everything(data) == list(range(40))
    expected = [
        "only folder",
        "one class",
        "labels.csv",
        "is empty",
        "cut.png: image file is trunc",
        "gone.png: No such",
        "not an",
    ]
    assert all(words in note for words, note in zip(expected, notes, strict=True))


def test_the_users_split_is_kept_and_its_test_images_are_never_trained_on(tmp_path):
    fill(tmp_path / "Train", range(32))
    fill(tmp_path / "test", range(30, 40))
    put(tmp_path / "test" / "fox" / "a.png", X[0] // 2)
    data, notes = read(tmp_path)
    assert sorted(rows(data.test)) == list(range(30, 40)) and everything(data) == list(range(40))
    assert len(data.validation) == 4 and notes[0].endswith("copies of other images: 2.") and "fox" in notes[1]


def test_every_kind_of_file_gives_the_same_pixels(tmp_path):
    grey, exif = X[0, ..., 0], Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    plain = Image.fromarray(grey)
    for mode, suffix in [("L", "gif"), ("P", "png"), ("RGBA", "png"), ("LA", "png"), ("CMYK", "tif"), ("RGB", "bmp")]:
        put(tmp_path / f"{mode}.{suffix}", plain.convert(mode))
    for suffix in ["png", "tif", "pgm"]:
        put(tmp_path / f"deep.{suffix}", grey.astype(np.uint16) * 257)
    put(tmp_path / "float.tif", grey.astype(np.float32) / 255)
    for suffix in ["png", "tif", "webp"]:
        put(tmp_path / f"turned.{suffix}", np.rot90(grey), exif=exif, lossless=True)
    for channels in (1, 3):
        names, found, notes = images.read_new(tmp_path, (channels, 8, 6))
        assert [name for name, image in zip(names, found.numpy(), strict=True) if (image != grey).any()] == []
        assert len(names) == 13 and not notes
    clear = put(tmp_path / "clear.png", np.zeros((5, 5, 4), np.uint8))
    assert (images.read_new(clear, (3, 8, 6))[1] == 255).all()


def test_mixed_sizes_take_the_usual_shape_and_new_images_fare_the_same(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    for row in range(8):
        photo = Image.fromarray(X[row, ..., 0]).resize((600, 300) if row else (50, 70))
        put(tmp_path / str(Y[row]) / f"{row}.JPG", photo, exif=exif)
    data, _ = read(tmp_path)
    assert data.shape == (1, 64, 32) and read(tmp_path, 10)[0].shape == (1, 10, 10)
    names, new, _ = images.read_new(tmp_path, data.shape)
    assert names[0] == "0/0.JPG" and all((new == image).flatten(1).all(1).any() for image in data.train.images)


@pytest.mark.parametrize(
    "content",
    [
        {"x": X, "y": Y},
        {"arr_0": X.astype(np.int64), "arr_1": Y[:, None]},
        {"images": X.transpose(0, 3, 1, 2) / 255, "labels": np.eye(2)[Y]},
        {"data": X.astype(np.float32), "target": np.array(["a", "b"])[Y]},
        {"X": X.astype(np.uint16) * 257, "Y": np.array([b"9", b"10"])[Y]},
        {"x_train": X[:30], "y_train": Y[:30], "x_test": X[30:], "y_test": Y[30:].astype(float)},
        {"train_images": X[:30], "train_labels": Y[:30], "validX": X[30:], "validY": Y[30:]},
    ],
)
def test_arrays_in_the_usual_forms(tmp_path, content):
    data, notes = read(npz(tmp_path, **content))
    assert everything(data) == list(range(40)) and not notes
    if "x_test" in content:
        assert sorted(rows(data.test)) == list(range(30, 40))


@pytest.mark.parametrize("values", [X[0], X[:1] / 255, X[0].transpose(2, 0, 1), X[0, ..., 0], X[:1, ..., 0] * 1.0])
def test_a_new_array_is_read_as_its_image_file_is(tmp_path, values):
    np.save(tmp_path / "one.npy", values)
    file = put(tmp_path / "one.png", X[0] if 3 in values.shape else X[0, ..., 0])
    names, found, _ = images.read_new(tmp_path / "one.npy", (3, 8, 6))
    assert names == ["0"] and torch.equal(found, images.read_new(file, (3, 8, 6))[1])


def test_a_dim_batch_is_not_stretched(tmp_path):
    assert images.read_new(npz(tmp_path, x=np.full((2, 8, 8), 0.2)), (1, 5, 5))[1].unique().tolist() == [51]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"a": X, "b": Y}, "holds a, b; save"),
        ({"x": X, "images": X, "y": Y}, "both x and images"),
        ({"x": X, "y": Y.astype(object)}, "Python objects"),
        ({"x": X.reshape(40, -1), "y": Y}, r"\(40, 144\), which is not"),
        ({"x": X[:, :3], "y": Y}, "ambiguous"),
        ({"x": X / 127.5 - 1, "y": Y}, "from -1 to 1"),
        ({"x": X / 50, "y": Y}, "scale is unclear"),
        ({"x": X * np.nan, "y": Y}, "NaN"),
        ({"x": X, "y": Y[1:]}, "for 40 images"),
        ({"x": X, "y": Y / 2}, "0.5 at row 1"),
        ({"x": X, "y": np.ones((40, 2))}, "not one-hot"),
        ({"x": X, "y": Y * 0}, "Only the class 0"),
        ({"x": X[:4], "y": Y[:4]}, "too few"),
        ({"x": X * 0, "y": Y}, "in more than one class"),
    ],
)
def test_a_doubtful_array_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(TaskError, match=message):
        read(npz(tmp_path, **content))


def test_paths_that_hold_no_classes(tmp_path):
    def refused(path, message):
        with pytest.raises(TaskError, match=message):
            read(path)

    refused(tmp_path, "no folder with images")
    refused(tmp_path / "absent", "absent cannot be read")
    refused(put(tmp_path / "flat" / "a.png", X[0]), "not a folder")
    refused(tmp_path / "flat", r"no folder with images.*a\.png")
    refused(fill(tmp_path / "split", range(2), ("train", "test")), "give each of them a folder")
    refused(fill(tmp_path / "one", range(0, 8, 2)), "Only the class cat")
    (cut := npz(tmp_path, x=X, y=Y)).write_bytes(cut.read_bytes()[:500])
    refused(cut, "cannot be read")


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (pixels, "MOST_BYTES", "set a smaller size"),
        (folders, "MOST_FILES", "give a sample"),
        (files, "MOST_PIXELS", "No image can be read.*shrink it"),
        (splits, "MOST_CLASSES", "2 classes"),
        (arrays, "MOST_BYTES", "unpacks to"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(TaskError, match=message):
        read(npz(tmp_path, x=X, y=Y) if module is arrays else fill(tmp_path))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 2))), st.floats(0.01, 0.9), st.integers(0, 99))
def test_no_image_is_lost_or_on_two_sides_and_every_class_is_trained_on(extra, fraction, seed):
    base = X[:7] // 2  # three images of each of two classes, and one of a third
    stack = np.concatenate([base, X[[row for row, _ in extra]]]).transpose(0, 3, 1, 2)
    labels = [*"0101012", *(str(Y[row]) for row, _ in extra)]
    found = pixels.Labelled(stack, labels, [0] * 7 + [split for _, split in extra])
    data = splits.divide(found, fraction, seed, [])
    parts = data.train, data.validation, data.test
    kept = [image.numpy().tobytes() for part in parts for image in part.images]
    assert sorted(kept) == sorted({image.tobytes() for image in stack})
    assert all(map(len, parts)) and data.train.labels.unique().tolist() == [0, 1, 2]


def test_saved_data_comes_back_unless_its_format_differs(tmp_path, monkeypatch):
    data, _ = read(npz(tmp_path, x=X, y=Y))
    images.save(data, tmp_path / "kept")
    again = images.load(tmp_path / "kept")
    assert again.classes == data.classes and rows(again.train, again.test) == rows(data.train, data.test)
    monkeypatch.setattr(images.store, "FORMAT", 2)
    with pytest.raises(TaskError, match="another version"):
        images.load(tmp_path / "kept")
