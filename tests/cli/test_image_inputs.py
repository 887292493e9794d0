"""Images, boxes and lists as people have them, and the ones that must be refused."""

import shutil
import struct
import xml.etree.ElementTree as ElementTree
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from pictures import annotation, concept_folders, striped
from support import data, datasets, refusal, run, summary


@pytest.fixture
def images(tmp_path):
    return concept_folders(tmp_path / "images", each=2)


@pytest.fixture
def words(tmp_path):
    np.save(tmp_path / "codebook.npy", np.random.default_rng(0).integers(0, 80, (12, 384)))
    return "image-model", "--codebook", tmp_path / "codebook.npy", "--out", tmp_path / "out"


def model(words, *more):
    run(*words, *more, "--force")
    return datasets(words[-1])


def as_a_viewer_shows(file):
    image = ImageOps.exif_transpose(Image.open(file))
    if image.mode == "I;16":
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"))


def test_every_kind_of_image_is_read_as_pillow_shows_it(tmp_path, words):
    folder = tmp_path / "kinds"
    folder.mkdir()
    picture = striped(1, 0)
    for mode in ("RGB", "L", "CMYK"):
        picture.convert(mode).save(folder / f"jpeg-{mode}.JPG", progressive=mode == "RGB")
    for mode in ("1", "L", "P"):
        picture.convert(mode).save(folder / f"png-{mode}.png")
    alpha = striped(2, 1).convert("L")
    Image.merge("RGBA", [*picture.split(), alpha]).save(folder / "alpha.png")
    Image.merge("LA", [picture.convert("L"), alpha]).save(folder / "grey-alpha.png")
    Image.merge("CMYK", [*picture.split(), alpha]).save(folder / "black-ink.jpg")
    picture.convert("P").save(folder / "keyed.png", transparency=picture.convert("P").getpixel((5, 5)))
    Image.fromarray(np.asarray(alpha).astype(np.uint16) * 256).save(folder / "deep.png")
    picture.save(folder / "misnamed.jpeg", "PNG")
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        for kind in ("jpg", "png"):
            picture.save(folder / f"turned-{orientation}-{kind}.{kind}", exif=exif)
    result = model(words, "--images", folder)
    assert len(result["concepts"]) == 28
    for name, thumbnail in zip(result["images/names"], result["views/most_typical"], strict=True):
        expected = as_a_viewer_shows(folder / name)
        top, left = (256 - np.array(expected.shape[:2])) // 2
        np.testing.assert_allclose(
            thumbnail[top:-top, left:-left].astype(int), expected, atol=1, err_msg=name
        )


def test_a_table_in_any_order_and_a_cluttered_folder_give_the_same_vectors(images, words):
    expected = model(words, "--images", images)["vectors"]
    rows = [f"{file.parent.name};{file.relative_to(images)}" for file in sorted(images.glob("*/*"))]
    (images / "list.csv").write_text("\r\n".join(["Concept;File", *reversed(rows)]))
    np.testing.assert_array_equal(model(words, "--images", images / "list.csv")["vectors"], expected)
    for clutter in ("ant/._0.png", "ant/Thumbs.db", "bee/notes.txt"):
        (images / clutter).write_text("not an image")
    (images / "cow" / "more").mkdir()
    (images / "cow" / "1.png").rename(images / "cow" / "more" / "1.png")
    (images / "cow" / "more" / "back").symlink_to(images / "cow")
    np.testing.assert_array_equal(model(words, "--images", images)["vectors"], expected)


def test_max_side_equals_shrinking_first(images, tmp_path, words):
    expected = model(words, "--images", images)["vectors"]
    for file in images.glob("*/*"):
        Image.open(file).resize((270, 210), Image.NEAREST).save(file)
    np.testing.assert_array_equal(model(words, "--images", images, "--max-side", 90)["vectors"], expected)


def test_damaged_images_are_all_named_and_can_be_skipped(images, words):
    expected = model(words, "--images", images)["vectors"]
    shutil.rmtree(words[-1])
    for kind in ("jpg", "png"):
        file = images / "bee" / f"short.{kind}"
        striped(0, 0).save(file)
        file.write_bytes(file.read_bytes()[:-400])
    (images / "ant" / "page.jpg").write_text("<html>Not found</html>")
    (images / "ant" / "empty.png").touch()
    striped(0, 0).save(images / "cow" / "scan.tif")
    message = refusal(*words, "--images", images)
    for name in (
        "bee/short.jpg",
        "bee/short.png",
        "ant/page.jpg",
        "ant/empty.png",
        "cow/scan.tif",
        "--skip-bad-images",
    ):
        assert name in message
    run(*words, "--images", images, "--skip-bad-images")
    np.testing.assert_array_equal(datasets(words[-1])["vectors"], expected)
    assert len((words[-1] / "skipped.tsv").read_text().splitlines()) == 1 + 5


def claim_size(file, side):
    content = bytearray(file.read_bytes())
    if file.suffix == ".png":
        content[16:24] = struct.pack(">II", side, side)
        content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    else:
        frame = content.index(b"\xff\xc0")
        content[frame + 5 : frame + 9] = struct.pack(">HH", side, side)
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "side"), [("huge.jpg", 65000), ("huge.png", 20000), ("huge.png", 2**31 - 1)]
)
def test_absurd_dimensions_are_refused_from_the_header(images, words, name, side):
    striped(0, 0).save(images / "ant" / name)
    claim_size(images / "ant" / name, side)
    assert f"{name}: the image claims {side} x {side}" in refusal(*words, "--images", images)


def test_blank_images_add_nothing_and_a_blank_concept_is_refused(images, words):
    expected = model(words, "--images", images)["vectors"]
    Image.new("RGB", (80, 80), "red").save(images / "ant" / "plain.png")
    striped(0, 0, (1, 1)).save(images / "bee" / "tiny.png")
    np.testing.assert_array_equal(model(words, "--images", images)["vectors"], expected)
    assert "ant/plain.png, bee/tiny.png" in summary(words[-1])["warnings"][0]
    (images / "dog").mkdir()
    (images / "ant" / "plain.png").rename(images / "dog" / "plain.png")
    assert "concept dog" in refusal(*words, "--images", images, "--force")


def test_a_changed_image_makes_a_result_stale(images, words):
    model(words, "--images", images)
    striped(0, 50).save(images / "ant" / "0.png")
    assert "images has changed" in refusal(*words, "--images", images)


@pytest.fixture
def boxes(images, tmp_path):
    """Each object is at x 31 to 60 and y 21 to 45, written in three ways."""
    texts = {
        "ant": annotation((90, 70), Ant=(31, 21, 60, 45), leaf=(1, 1, 90, 70)),
        "bee": annotation((90, 70), n02206856=(31, 21, 60, 45)),
        "cow": annotation((180, 140), cow=(61, 41, 120, 90)),
    }
    for concept, text in texts.items():
        (tmp_path / "boxes" / concept).mkdir(parents=True)
        for number in range(2):
            (tmp_path / "boxes" / concept / f"{number}.xml").write_text(text)
    return tmp_path / "boxes"


@pytest.mark.parametrize("part", ["object", "context"])
def test_boxes_keep_the_object_or_its_context(images, boxes, words, part):
    result = model(words, "--images", images, "--boxes", boxes, "--part", part, "--save-descriptors")
    x, y, _ = result["patches/sites"].T
    inside = (30 <= x) & (x < 60) & (20 <= y) & (y < 45)
    np.testing.assert_array_equal(result["patches/words"] >= 0, inside == (part == "object"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (annotation((90, 70), leaf=(1, 1, 9, 9)), "no box called ant, only leaf"),
        (annotation((70, 90), ant=(1, 1, 9, 9)), "for 70 x 90 pixels"),
        (annotation((90, 70), ant=(100, 1, 120, 9)), "covers no pixel"),
        (annotation((90, 70), ant=(1, "", 9, 9)), "<ymin>"),
        ("<annotation><object>", "cannot read this XML"),
    ],
)
def test_a_faulty_annotation_is_named(images, boxes, words, text, cause):
    (boxes / "ant" / "1.xml").write_text(text)
    message = refusal(*words, "--images", images, "--boxes", boxes)
    assert "ant/1.xml" in message
    assert cause in message


def test_boxes_of_coco_divide_its_photographs(tmp_path, words):
    rows, corners = ["file\tconcept\tboxes"], {}
    for file in sorted(data("coco_boxes").glob("Annotations/*.xml")):
        cars = [
            item.find("bndbox")
            for item in ElementTree.parse(file).iter("object")
            if item.findtext("name") == "car"
        ]
        if cars:
            image = file.parents[1] / "JPEGImages" / f"{file.stem}.jpg"
            rows.append(f"{image}\tcar\t{file}")
            corners[str(image)] = [
                [int(car.findtext(tag)) for tag in ("xmin", "ymin", "xmax", "ymax")] for car in cars
            ]
    (tmp_path / "cars.tsv").write_text("\n".join(rows))
    whole, cars, context = (
        model(words, "--images", tmp_path / "cars.tsv", "--part", part, "--save-image-vectors", *more)
        for part, *more in (("whole", "--save-descriptors"), ("object",), ("context",))
    )
    np.testing.assert_array_equal(cars["images/vectors"] + context["images/vectors"], whole["images/vectors"])
    for image, name in enumerate(whole["images/names"]):
        span = slice(*whole["images/first_patch"][image : image + 2])
        centres = whole["patches/sites"][span][whole["patches/words"][span] >= 0, None, :2] + 1
        box = np.array(corners[name])
        assert (
            cars["images/vectors"][image, -12:].sum()
            == ((box[:, :2] <= centres) & (centres <= box[:, 2:])).all(2).any(1).sum()
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "25000 codewords need as many descriptors"),
        (("--encoding", "fisher", "--weighting", "ppmi"), "signed"),
        (("--part", "context"), "needs boxes"),
        (("--codebook-size", 9, "--show-features", 9), "from 0 to 8"),
        (("--codebook-size", 9, "--show-images", "dog.png"), "no image is called dog.png"),
    ],
)
def test_settings_that_cannot_work_are_refused_by_check(images, tmp_path, options, cause):
    assert cause in refusal("image-model", "--images", images, *options, "--check", "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("table", "cause"), [(np.ones((5, 128)), "5 x 128"), (np.full((5, 384), 0.1), "0 to 255")]
)
def test_an_unsuitable_codebook_is_refused(images, words, table, cause):
    np.save(words[2], table)
    assert cause in refusal(*words, "--images", images)


@pytest.mark.parametrize(
    ("row", "cause"), [("ant/1.png\tAnt", '"Ant" and "ant"'), ("./ant/0.png\tant", "a second time")]
)
def test_slips_in_a_table_are_refused(images, words, row, cause):
    (images / "list.tsv").write_text(f"file\tconcept\nant/0.png\tant\n{row}\n")
    assert cause in refusal(*words, "--images", images / "list.tsv")
