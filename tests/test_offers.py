"""Reading an offer's zip."""

import zipfile

import pytest

from armnorm import Refusal
from armnorm.reading.offers import open_offer


def write(*entries, method=zipfile.ZIP_DEFLATED, size=None):
    with zipfile.ZipFile("offer.zip", "w", method) as archive:
        for name in entries:
            archive.writestr(name, '{"a": 1}')
            archive.getinfo(name).file_size = size or 8
    return "offer.zip"


def test_names_are_the_same_however_it_was_zipped(folder):
    offer = open_offer(write("./MAINTEMPLATE.json", "nested/", "nested\\a.json"))
    assert (offer.names, offer.main()) == (["MAINTEMPLATE.json", "nested/a.json"], "MAINTEMPLATE.json")
    source = offer.input("nested/a.json")
    assert (source.load(), source.name) == ({"a": 1}, "offer.zip/nested/a.json")


@pytest.mark.parametrize(
    ("entries", "options", "code"),
    [
        *(([name], {}, "ARM510") for name in ("../a", "a/../../b", "..\\a", "/a", "C:a", ".. /a")),
        (["a/b", "a\\b"], {}, "ARM505"),
        (["a"], {"method": zipfile.ZIP_BZIP2}, "ARM001"),
        (["a.json"], {"size": 2**28 + 1}, "ARM005"),
        (["a", "b", "c"], {"size": 2**31 - 1}, "ARM005"),
    ],
)
def test_an_unsafe_zip_is_refused(folder, entries, options, code):
    with pytest.raises(Refusal, match=code):
        open_offer(write(*entries, **options))


def test_a_damaged_zip_is_refused(folder, save):
    data = (folder / write("a.json", method=zipfile.ZIP_STORED)).read_bytes()
    with pytest.raises(Refusal, match="damaged"):
        open_offer(save(data[:-30], "cut.zip"))
    with pytest.raises(Refusal, match="damaged"):
        open_offer(save(data.replace(b'"a"', b'"b"'), "changed.zip")).input("a.json").load()
