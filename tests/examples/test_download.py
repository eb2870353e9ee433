"""`mt_survey` against a server on the loopback address, which offers synthetic files."""

import hashlib
import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pooch
import pytest

import geonb
from geonb.errors import GeonbError
from geonb.examples import download, gabbs_valley, mt_survey


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/data/")
        self.server.asked.append(name)
        content, fault = self.server.files[name], self.server.faults.get(name)
        if fault == "silent":
            self.server.ended.wait(60)
        elif fault == "missing":
            self.send_error(404)
        else:
            content = b"<html>Sign in</html>" if fault == "replaced" else content
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:2000] if fault == "cut" else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(_clean_line, monkeypatch, tmp_path_factory):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files = {path.name: path.read_bytes() for path in sorted(_clean_line.iterdir())}
    server.asked, server.faults, server.ended = [], {}, threading.Event()
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in server.files.items()}
    monkeypatch.setattr(gabbs_valley, "ADDRESS", f"http://127.0.0.1:{server.server_port}/data/")
    monkeypatch.setattr(gabbs_valley, "DIGESTS", digests)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("scratch")))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("NETRC", os.devnull)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.ended.set()
    server.shutdown()
    server.server_close()


def edi_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.edi")}


def left_behind():
    return [*Path().iterdir(), *Path(tempfile.gettempdir()).iterdir()]


def test_the_survey_arrives_with_a_credit_that_reading_does_not_remark_on(server, _clean_line):
    folder = mt_survey()
    assert folder == Path("gabbs_valley") and edi_files(folder) == server.files
    credit = (folder / "credit/README.txt").read_text()
    assert "Peacock" in credit and "10.5066/P9GZ9Z56" in credit and "public domain" in credit
    assert geonb.read(folder).findings == geonb.read(_clean_line).findings


def test_it_announces_nothing_and_leaves_the_logging_of_pooch_as_it_was(server, caplog):
    logger = pooch.get_logger()
    logger.addHandler(caplog.handler)
    try:
        mt_survey()
        logger.log(logging.INFO, "another download")
    finally:
        logger.removeHandler(caplog.handler)
    assert [r.message for r in caplog.records if r.name == "pooch"] == ["another download"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_only_missing_files_are_downloaded(server):
    folder = mt_survey("a/b")
    server.asked.clear()
    assert mt_survey("a/b") == folder and server.asked == []
    (folder / "SYN03.edi").unlink()
    assert edi_files(mt_survey("a/b")) == server.files and server.asked == ["SYN03.edi"]


def test_changed_files_are_kept(server):
    folder = mt_survey()
    for name in ("SYN02.edi", "credit/README.txt"):
        (folder / name).write_text("mine")
    with pytest.warns(UserWarning, match="holds SYN02.edi with other content") as caught:
        mt_survey()
    assert caught[0].filename == __file__
    assert all((folder / name).read_text() == "mine" for name in ("SYN02.edi", "credit/README.txt"))


@pytest.mark.parametrize(
    ("fault", "cause", "remedy"),
    [
        ("missing", "HTTP 404 Not Found", "Try again later"),
        ("replaced", "SHA-256 differs", "sign-in page"),
        ("cut", "cannot be downloaded", "Check the network"),
        ("silent", "Timeout", "Check the network"),
    ],
)
def test_a_failed_file_leaves_no_part_of_the_survey(server, monkeypatch, fault, cause, remedy):
    server.faults["SYN03.edi"] = fault
    with monkeypatch.context() as patch, pytest.raises(GeonbError) as caught:
        patch.setattr(download, "TIMEOUT_SECONDS", 2 if fault == "silent" else 60)
        mt_survey()
    assert "SYN03.edi" in caught.value.cause and cause in caught.value.cause
    assert remedy in caught.value.remedy and left_behind() == []
    server.faults.clear()
    assert edi_files(mt_survey()) == server.files


def test_with_no_network_it_points_to_the_synthetic_survey(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(GeonbError, match=r"ConnectionError.*Check the network.*mt_profile"):
        mt_survey()
    assert left_behind() == []


def test_a_folder_that_cannot_be_written_is_named(server):
    Path("taken").write_text("a file")
    with pytest.raises(GeonbError, match=r"cannot be written to taken.*Name another folder"):
        mt_survey("taken")
    assert left_behind() == [Path("taken")]


def test_an_unusable_temporary_folder_is_not_blamed_on_the_network(server, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "absent")
    with pytest.raises(GeonbError, match=r"temporary folder.*TMPDIR"):
        mt_survey()


def test_the_real_files_are_pinned_by_commit_and_hash():
    assert re.fullmatch(r"https://.*/[0-9a-f]{40}/.*/", gabbs_valley.ADDRESS)
    digests = {d for d in gabbs_valley.DIGESTS.values() if re.fullmatch("[0-9a-f]{64}", d)}
    assert len(digests) == 8


def test_a_real_file_has_its_pinned_hash(field_data):
    content = (field_data / "mt/edi/gv100.edi").read_bytes()
    assert hashlib.sha256(content).hexdigest() == gabbs_valley.DIGESTS["gv100.edi"]


def test_pooch_is_imported_only_for_a_download():
    code = "import sys, geonb.examples; sys.exit('pooch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
