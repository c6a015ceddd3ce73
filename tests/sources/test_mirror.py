import pytest
from helpers import assert_refused, bulk_file, invented, md5_file, run

import pubsift

FIRST, UPDATE = "baseline/pubmed26n0001.xml.gz", "updatefiles/pubmed26n0002.xml.gz"


@pytest.fixture
def publish(server):
    def add(name, seed):
        folder, _, file = name.partition("/")
        content = server.files[f"/{name}"] = bulk_file(invented(20, 20, seed))
        server.files[f"/{name}.md5"] = md5_file(file, content)
        listing = "".join(f'<a href="{link}">{link}</a>\n' for link in (file, f"{file}.md5"))
        server.files[f"/{folder}/"] = server.files.get(f"/{folder}/", "") + listing

    add(FIRST, 1)
    add(UPDATE, 2)
    return add


def assert_mirrored(server, folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    found = {f"/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in files}
    assert found == {path: content for path, content in server.files.items() if path[-1] != "/"}


def test_a_mirror_can_be_scanned(server, publish, model, tmp_path):
    result = run("mirror", tmp_path / "pubmed", "--url", server.address)
    assert "Downloaded 2 of 2 files" in result.stderr
    assert_mirrored(server, tmp_path / "pubmed")
    assert pubsift.scan_files(model, tmp_path / "pubmed", tmp_path / "out.csv").records == 80


def test_a_refresh_fetches_only_what_is_new_changed_or_damaged(server, publish, tmp_path):
    publish("updatefiles/pubmed26n0003.xml.gz", 3)
    pubsift.mirror(tmp_path)
    assert pubsift.mirror(tmp_path).downloaded == 0
    publish(UPDATE, 4)
    publish("updatefiles/pubmed26n0004.xml.gz", 5)
    (tmp_path / FIRST).write_bytes(b"damaged")
    result = pubsift.mirror(tmp_path)
    assert (result.files, result.downloaded) == (4, 3)
    assert_mirrored(server, tmp_path)


@pytest.mark.parametrize("serves_ranges", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(server, publish, tmp_path, serves_ranges):
    server.breaks[f"/{FIRST}"] = 100
    with pytest.raises(pubsift.PubsiftError, match="can't be reached"):
        pubsift.mirror(tmp_path)
    assert not (tmp_path / FIRST).exists()
    server.breaks, server.ranges, server.serves_ranges = {}, [], serves_ranges
    pubsift.mirror(tmp_path)
    assert server.ranges == [600] * serves_ranges
    assert_mirrored(server, tmp_path)


def test_the_start_of_an_older_version_is_not_built_on(server, publish, tmp_path):
    server.breaks[f"/{FIRST}"] = 100
    with pytest.raises(pubsift.PubsiftError):
        pubsift.mirror(tmp_path)
    server.breaks = {}
    publish(FIRST, 9)
    pubsift.mirror(tmp_path)
    assert_mirrored(server, tmp_path)


def test_a_file_that_fails_its_checksum_is_named_and_the_rest_are_fetched(
    server, publish, tmp_path
):
    server.files[f"/{FIRST}"] = b"something else"
    assert_refused(run("mirror", tmp_path), FIRST, "does not match its checksum")
    assert (tmp_path / UPDATE).exists()
    assert list((tmp_path / "baseline").iterdir()) == []


def test_earlier_years_go_once_the_new_baseline_is_whole(server, publish, tmp_path):
    pubsift.mirror(tmp_path)
    server.files = {"/updatefiles/": ""}
    publish(new := "baseline/pubmed27n0001.xml.gz", 3)
    content = server.files.pop(f"/{new}")
    assert pubsift.mirror(tmp_path).failed
    assert (tmp_path / FIRST).exists()
    server.files[f"/{new}"] = content
    assert pubsift.mirror(tmp_path).removed == 2
    assert_mirrored(server, tmp_path)


def new_year(server, publish, baseline, updates=()):
    server.files = {"/updatefiles/": ""}
    for folder, numbers in (("baseline", baseline), ("updatefiles", updates)):
        for number in numbers:
            publish(f"{folder}/pubmed27n{number:04}.xml.gz", number)


@pytest.fixture
def last_year(server, publish, tmp_path):
    """A copy with a baseline of four files, and one update."""
    server.files = {}
    for number in range(1, 6):
        publish(f"{'baseline' if number < 5 else 'updatefiles'}/pubmed26n{number:04}.xml.gz", 1)
    pubsift.mirror(tmp_path)
    return set(tmp_path.rglob("*.gz"))


@pytest.mark.parametrize(
    ("baseline", "updates"), [([1, 2], []), ([1, 2, 4, 5, 6], []), ([1, 2, 3, 4, 5], [7])]
)
def test_a_half_published_baseline_deletes_nothing(
    server, publish, last_year, tmp_path, baseline, updates
):
    new_year(server, publish, baseline, updates)
    result = run("mirror", tmp_path)
    assert "only partly published" in result.stderr and "up to date" not in result.stderr
    assert set(tmp_path.rglob("*.gz")) == last_year


def test_two_baselines_never_need_room_at_once(server, publish, last_year, tmp_path):
    new_year(server, publish, [1, 2, 3, 4, 5], [6])
    held = []

    def look(*_):
        numbers = [path.name[9:13] for path in (tmp_path / "baseline").glob("*.gz")]
        assert {"0001", "0002", "0003", "0004"} <= set(numbers)
        held.append(len(numbers))

    assert pubsift.mirror(tmp_path, progress=look).removed == 5
    assert max(held) == 5
    assert_mirrored(server, tmp_path)


def test_an_old_file_stays_until_its_successor_is_here(server, publish, last_year, tmp_path):
    new_year(server, publish, [1, 2, 3, 4, 5], [6])
    content = server.files.pop(third := "/baseline/pubmed27n0003.xml.gz")
    assert pubsift.mirror(tmp_path).removed == 2
    assert sorted(path.name[9:13] for path in last_year if path.exists()) == [
        "0003",
        "0004",
        "0005",
    ]
    server.files[third] = content
    assert pubsift.mirror(tmp_path).removed == 3
    assert_mirrored(server, tmp_path)


def test_a_server_with_no_such_files_leaves_no_folder(server, tmp_path):
    server.files["/baseline/"] = "<html>Please sign in</html>"
    with pytest.raises(pubsift.PubsiftError, match="lists no PubMed file"):
        pubsift.mirror(tmp_path / "pubmed")
    assert not (tmp_path / "pubmed").exists()
