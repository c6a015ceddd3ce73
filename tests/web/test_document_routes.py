import io
import time

import pytest
from articles import HUMMING, TEA, WOOL, as_jats, as_pdf, locked, pdf
from helpers import reviewing
from PIL import Image

SCRIPT = '<script xmlns="http://www.w3.org/1999/xhtml">localStorage.ran = 1</script>'


@pytest.fixture
def client(project, server):
    project.add([TEA, WOOL, HUMMING])
    project.judge(1, "relevant")
    with reviewing(project.path) as served:
        yield served.client


def put(client, content, name="a.pdf", **more):
    reply = client.put("api/documents", params={"name": name, **more}, content=content)
    return reply.json()["files"][0]


def finished(client, path, **body):
    assert client.post(path, json=body).json()["running"]
    while (job := client.get(path).json())["running"]:
        time.sleep(0.05)
    return job


def test_a_file_is_dropped_placed_read_and_removed(client):
    refused = put(client, locked(), "../locked.pdf")
    assert refused["state"] == "refused"
    assert refused["message"].startswith("_locked.pdf: this PDF is locked")
    assert put(client, as_pdf(f"Erratum: {TEA.title}"))["state"] == "doubtful"
    (question,) = client.get("api/documents/waiting").json()["items"]
    assert question["candidates"][0]["byline"] == "Varnholt, Ida and Quessim, Tor"
    assert client.get("api/full-texts").json()["missing"]["total"] == 1
    assert TEA.doi in client.get("api/full-texts/missing.csv").text

    assert client.post("api/documents/1", json={"paper": 1}).json()["matched_by"] == "hand"
    overview = client.get("api/full-texts").json()
    assert [overview[name] for name in ("sought", "with_text", "waiting")] == [1, 1, 0]
    assert client.get("api/papers/1/documents").json()["documents"][0]["pages"] == 1
    client.post("api/protocol", json={"question": "Tea?", "exclude": ["People with diabetes"]})
    reading = client.get("api/documents/1").json()
    (criterion,) = reading["criteria"]
    passages = {p["number"]: p for section in reading["sections"] for p in section["passages"]}
    assert "None had diabetes" in passages[criterion["passages"][0]["number"]]["text"]
    picture = Image.open(io.BytesIO(client.get("api/documents/1/pages/1?width=400").content))
    assert picture.width in (400, 401)
    assert picture.convert("L").getextrema()[0] < 100

    for path in ("documents/1/pages/2", "documents/9", f"documents/{2**70}", "papers/9/documents"):
        assert client.get(f"api/{path}").status_code == 400
    assert client.post("api/documents/1", json={"paper": 0}).status_code == 400
    assert [client.delete("api/documents/1").status_code for _ in "12"] == [200, 400]


def test_no_document_runs_a_script_in_the_browser(client, browser):
    action = "/OpenAction << /S /JavaScript /JS (app.alert(1)) >>"
    put(client, as_jats(TEA.title).replace(b"<body>", f"<body>{SCRIPT}".encode()), "a.html")
    put(client, pdf([f"<html>{SCRIPT}</html>"], extra=action), "b.html", paper=2)
    page = browser.new_page()
    page.goto(str(client.base_url))
    for number, name in ((1, "a.html.xml"), (2, "b.html.pdf")):
        with page.expect_download() as download:
            page.evaluate(f"location.href = 'api/documents/{number}/file'")
        assert download.value.suggested_filename == name
    for path in ("api/documents/1", "api/documents/2", "api/documents/2/pages/1"):
        page.goto(f"{client.base_url}{path}")
        assert page.evaluate("localStorage.ran") is None
    page.close()


def test_fetching_and_chasing_run_as_jobs(client, server):
    paper = {"source": "MED", "id": TEA.pmid, "pmid": TEA.pmid}
    server.preprints = [paper | {"pmcid": "PMC1", "isOpenAccess": "Y"}]
    server.files["/PMC1/fullTextXML"] = as_jats(TEA.title)
    server.links[f"/MED/{TEA.pmid}/citations"] = [{"source": "MED", "id": "7", "title": "Eels"}]
    assert finished(client, "api/full-texts/fetch")["message"].startswith("Fetched 1 full text;")
    assert "1 queued" in finished(client, "api/chase", backward=False)["message"]
    assert client.get("api/papers/4").json()["title"] == "Eels"
    assert finished(client, "api/chase", backward=False, forward=False)["failed"]
