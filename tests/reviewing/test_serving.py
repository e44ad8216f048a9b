"""What the server gives out, and to whom. Every request goes to the test's own server."""

import io
import json
import webbrowser
from queue import Queue
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from attrs import evolve

import facialscore
from facialscore.files import sha256


def with_video(talk, video, digest=None):
    score = facialscore.load(talk)
    named = {"path": str(video), "sha256": digest or sha256(video)}
    evolve(score, provenance={"video": named, "track": named}).save(talk)
    return talk


def test_only_the_page_is_let_in(talk, serve):
    server = serve(talk)
    root, own = server.address.path, f"http://{server.address.netloc}"
    assert server.address.hostname == "127.0.0.1"
    page = server.send(root)
    assert page.status == 200
    assert page.getheader("Content-Security-Policy").startswith("default-src 'none'")
    assert page.getheader("Cache-Control") == "no-store"
    for path in ("/", "/main.js", "/video/0", f"{root[:-2]}/", "/%C3%A9/"):
        assert server.send(path).status == 403
    assert server.send(root, Host=f"other.invalid:{server.address.port}").status == 403
    assert server.send(f"{root}api/start", "{}", Origin=own).status == 200
    for origin in (None, "null", "http://other.invalid", f"{own}0"):
        assert server.send(f"{root}api/start", "{}", Origin=origin).status == 403
    for path in ("../routes.py", "%2e%2e%2froutes.py", str(talk), talk.name):
        assert server.send(root + path).status == 404
    assert server.send(f"{root}api/close", "{}", Origin=own).status == 404
    for body in ("", "[]", "{}", '{"recording": -1}', '{"recording": "0"}', '{"path": "x"}'):
        answer = server.send(f"{root}api/sheet", body, Origin=own)
        assert (answer.status, "malformed" in json.loads(answer.data)["error"]) == (400, True)


def test_the_browser_is_started_with_a_link_that_works_once(talk, serve, monkeypatch):
    links = Queue()
    monkeypatch.setattr(webbrowser, "open", links.put)
    with facialscore.review(talk) as page:
        client, link = type(serve(talk))(page.url), links.get(timeout=10)
        assert client.address.path.strip("/") not in link
        assert client.send(urlsplit(link).path).getheader("Location") == client.address.path
        assert client.send(urlsplit(link).path).status == 403
        with pytest.raises(facialscore.FacialScoreError, match="cannot be used"):
            facialscore.review(talk, port=client.address.port, browser=False)


@pytest.mark.filterwarnings("ignore:The video of talk cannot be shown")
@pytest.mark.parametrize("digest", [None, "0" * 64])
def test_a_score_cannot_have_other_files_served(talk, serve, digest):
    (notes := talk.with_name("notes.txt")).write_text("private words\n" * 50)
    server = serve(with_video(talk, notes, digest))
    video = server.video()
    assert video["state"] == "none" and "private" not in video["why"]
    assert server.send(f"{server.address.path}video/0").status == 400
    assert server.ask("points", recording=0, begin=0, end=1) is None


def test_a_query_is_never_taken_for_a_file(talk, serve):
    (notes := talk.with_name("notes.txt")).write_text("private words")
    answer = serve(talk).ask("members", scope=0, coder="anna", query=str(notes))
    assert "private" not in answer["error"]


def test_a_merged_score_keeps_its_landmarks(talk, serve):
    merged = talk.with_name("merged.score.json")
    facialscore.merge([talk, talk], merged, prefixes=["a", "b"], offsets=[2, 0])
    plain = serve(talk).ask("points", recording=0, begin=1, end=2)
    moved = serve(merged).ask("points", recording=0, begin=3, end=4)
    assert moved["points"] == plain["points"] and len(plain["points"]) > 30


def test_mpeg_is_converted_with_its_times_and_sound(talk, serve, data):
    original = data / "video" / "speech_blinks.mpg"
    server = serve(with_video(talk, original))
    frames = [(each.time, each.image()) for each in facialscore.Video(original).frames()]
    assert server.video()["times"] == pytest.approx([time for time, _ in frames], abs=1e-6)
    address = f"{server.address.path}video/0"
    assert server.send(address, Range="bytes=4-7").data == b"ftyp"
    assert server.send(address, Range="bytes=999999999-").status == 416
    converted = server.send(address).data
    with av.open(io.BytesIO(converted)) as file:
        shown = [(each.time, each.to_ndarray(format="rgb24")) for each in file.decode(video=0)]
    for (time, image), (new_time, new_image) in zip(frames[1:], shown[1:], strict=True):
        assert new_time == pytest.approx(time, abs=1e-4)
        assert np.abs(image.astype(int) - new_image).mean() < 4

    def loudest(source):
        with av.open(source) as file:
            sound = [(abs(each.to_ndarray()[0]), each) for each in file.decode(audio=0)]
            level, frame = max(sound, key=lambda each: each[0].max())
            return frame.time + level.argmax() / frame.rate - file.start_time / av.time_base

    assert loudest(io.BytesIO(converted)) == pytest.approx(loudest(str(original)), abs=0.03)
