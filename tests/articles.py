"""Invented articles as PDF, JATS and BioC, and their records."""

import io
import json

from PIL import Image

from pubsift import Record

TEA = Record(
    pmid="99000011",
    doi="10.5555/inv.11",
    title="Barley tea for night cramps in older swimmers: a randomised trial",
    authors=["Varnholt, Ida", "Quessim, Tor"],
)
WOOL = Record(
    pmid="99000012",
    doi="10.5555/inv.12",
    title="Wool mittens and finger stiffness after gardening in winter",
    authors=["Oblatt, Rena"],
)
HUMMING = Record(title="Humming before a blood draw: a crossover study", authors=["Tessarine P"])
SECTIONS = {
    "Introduction": ["Cramps trouble many people at night, and remedies for them are few."],
    "Methods": [
        "We recruited sixty swimmers aged over 65 years from three clubs. None had diabetes.",
        "Allocation was randomized in blocks of four, with sealed envelopes. Nobody was blinded.",
    ],
    "Results": ["Cramps fell by a fifth with the tea, and sleep was unchanged in both groups."],
}


def pdf(*pages, title="", extra="", trailer=""):
    """Each page is a list of lines: a text, or a text and its size. An empty one leaves a gap."""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {extra} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids ["
        + " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        + "] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for lines in pages:
        stream, y = "", 800
        for line in lines:
            text, size = (line, 10) if isinstance(line, str) else line
            text, y = text.replace("(", r"\(").replace(")", r"\)"), y - 1.2 * size
            stream += f"BT /F {size} Tf 50 {y:.1f} Td ({text}) Tj ET\n"
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}endstream",
        ]
    body, places = "%PDF-1.4\n", []
    for number, content in enumerate(objects, start=1):
        places.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return (
        f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(places)}trailer\n"
        f"<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {trailer} >>\n"
        f"startxref\n{len(body)}\n%%EOF\n"
    ).encode("latin-1")


def as_pdf(title, *front, size=15):
    lines = [(title, size), "", *front]
    for heading, paragraphs in SECTIONS.items():
        lines += ["", (heading, 12 if size > 10 else 10)]
        lines += [line for paragraph in paragraphs for line in (paragraph, "")]
    return pdf(lines)


def locked():
    key = "<" + "ab" * 32 + ">"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /O {key} /U {key} /P -1 >> /ID [<01> <01>]"
    return pdf(["Secret"], trailer=lock)


def scanned():
    Image.new("L", (60, 80), 200).save(file := io.BytesIO(), "PDF", creationDate=None, modDate=None)
    return file.getvalue()


def as_jats(title, doi="", pmid="", surname="", has_body=True):
    ids = "".join(
        f'<article-id pub-id-type="{kind}">{value}</article-id>'
        for kind, value in (("doi", doi), ("pmid", pmid))
        if value
    )
    author = f"<contrib><name><surname>{surname}</surname></name></contrib>" if surname else ""
    body = "".join(
        f"<sec><title>{heading}</title>{''.join(f'<p>{p}</p>' for p in paragraphs)}</sec>"
        for heading, paragraphs in SECTIONS.items()
    )
    return (
        f"<article><front><article-meta>{ids}<title-group><article-title>{title}</article-title>"
        f"</title-group>{author}<abstract><p>In short.</p></abstract></article-meta></front>"
        f"{f'<body>{body}</body>' if has_body else '<!-- withheld -->'}</article>"
    ).encode()


def as_bioc(title, **front):
    passages = [({"type": "front", "section_type": "TITLE"} | front, title)]
    for heading, paragraphs in SECTIONS.items():
        passages += [({"type": "title_1"}, heading)]
        passages += [({"type": "paragraph"}, paragraph) for paragraph in paragraphs]
    document = {"id": "1", "passages": [{"infons": i, "text": text} for i, text in passages]}
    return json.dumps({"source": "invented", "documents": [document]}).encode()
