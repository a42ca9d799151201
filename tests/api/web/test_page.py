"""The web page, in a real browser."""

import base64
import io
import re
from email.message import EmailMessage
from typing import get_args

import openpyxl
import PIL.Image
import pypdfium2
import pytest
from playwright.sync_api import expect

from folioflow.core.document import NOTES, Flag
from tests.support.browser import completed, photograph, shown_job
from tests.support.documents import CROPS, EXAMPLES, PROSE, Pdf, letter, otsl
from tests.support.served import KEY, post, post_any
from tests.support.waiting import wait_until

pytestmark = pytest.mark.browser
SCRIPT = "<img src=x onerror=alert(1)>"
GIVE_FILE = """([kind, bytes, name]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name));
    // Firefox lets no script put files into a ClipboardEvent.
    const event = new Event(kind, { bubbles: true, cancelable: true });
    document.body.dispatchEvent(Object.assign(event, { [kind === "drop" ? "dataTransfer" : "clipboardData"]: data }));
}"""


@pytest.mark.firefox
def test_signing_in_dropping_a_file_and_taking_the_result_away(visit, served, ledger):
    page = visit(key=None)
    for key, seen in (("wrong", "#key-problem:not(:empty)"), (KEY, "#drop-zone")):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator(seen)).to_be_visible()

    page.evaluate(GIVE_FILE, ["paste", list(b"just words"), "notes.bin"])
    expect(page.locator("#uploads")).to_contain_text("not a PDF")
    page.evaluate(GIVE_FILE, ["drop", list(ledger().read_bytes()), "harvest.pdf"])
    completed(page)
    expect(page.locator(".block th")).to_have_text(CROPS[0])
    for pointed, other in ((".region.table", ".block.table"), (".block.paragraph", ".region.paragraph")):
        page.hover(pointed)
        expect(page.locator(".pointed")).to_have_count(2)
        expect(page.locator(other)).to_contain_class("pointed")

    markdown = served.client.markdown(shown_job(served, page))
    page.get_by_role("button", name="Copy Markdown").click()
    expect(page.locator("#toast")).to_have_text("Markdown copied.")
    assert page.evaluate("navigator.clipboard.readText()") == markdown
    # Firefox saves the file too, but its event has no id, so Playwright does not pass it on.
    if page.context.browser.browser_type.name == "chromium":
        page.get_by_role("button", name="Download").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Markdown", exact=True).click()
        assert (download.value.suggested_filename, download.value.path().read_text()) == ("harvest.md", markdown)

    page.goto(served.url)
    page.get_by_role("link", name="harvest.pdf").click()
    page.locator("#erase").click()
    page.locator("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_role("link", name="harvest.pdf")).to_have_count(0)
    assert "harvest.pdf" not in {job.filename for job in served.client.jobs()}


def test_a_fast_result_is_rerun_in_full_watched_page_by_page_and_cancelled(visit, served, vlm, ledger):
    page = visit()
    page.get_by_label("Fast").check()
    page.set_input_files("#files", ledger(2))
    completed(page)
    assert not vlm.seen

    vlm.hold = lambda seen: seen is not vlm.seen[0]
    page.get_by_role("button", name="Rerun in full").click()
    expect(page.locator("#job-state")).to_have_text("Reading, 1 of 2 pages done")
    expect(page.locator(".block.table .about")).to_contain_text("VLM")
    expect(page.get_by_text("Not read yet")).to_have_count(1)

    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-state")).to_have_text("Cancelled, 1 of 2 pages read")
    wait_until(lambda: not vlm.running)


def test_maths_is_typeset_and_no_text_or_name_becomes_markup(visit, served, vlm, tmp_path):
    link = r"\href{javascript:alert(1)}{x}"
    rows = [CROPS[0], *([row[0], cell, row[2]] for row, cell in zip(CROPS[1:], (SCRIPT, link, "x^2"), strict=True))]
    vlm.answer = lambda seen: otsl(rows).replace(link, rf"\({link}\)").replace("x^2", r"\(x^2\)")
    data = Pdf(size=(800, 595)).text(f"<script>alert(1)</script> {SCRIPT}").table(rows, width=220).bytes()

    page = visit(served.client.wait(post(served.http, data, f"{SCRIPT}.pdf").json()["job_id"]))

    expect(page.locator("#job-name")).to_have_text(f"{SCRIPT}.pdf")
    expect(page.locator(".block.paragraph p")).to_have_text(f"<script>alert(1)</script> {SCRIPT}")
    expect(page.locator("td .katex msup")).to_have_count(1)
    expect(page.locator("td", has_text=SCRIPT)).to_have_count(1)
    expect(page.locator(".result :is(script, img, a)")).to_have_count(0)
    # In a tab of its own, since the browser logs the refusal and `visit` allows no such message.
    bare = page.context.new_page()
    bare.goto(served.url)
    assert bare.evaluate("() => { try { document.body.innerHTML = '<b>' } catch { return 'refused' } }") == "refused"


def test_one_key_steps_through_the_flagged_blocks_and_every_flag_has_its_reason(visit, served, tmp_path):
    garden, twice = pypdfium2.PdfDocument(EXAMPLES / "rain-garden.pdf"), pypdfium2.PdfDocument.new()
    twice.import_pages(garden, [0, 1, 1, 1, 0])
    twice.save(tmp_path / "twice.pdf")
    page = visit(served.client.wait(served.client.submit(tmp_path / "twice.pdf", read="fast")))
    expect(page.locator("#review")).to_contain_text("2 to review")

    for key, position, number in (("n", 1, 1), ("n", 2, 5), ("n", 1, 1), ("p", 2, 5)):
        page.keyboard.press(key)
        expect(page.locator("#review")).to_contain_text(f"{position} of 2")
        spread = page.locator(".spread").nth(number - 1)
        expect(spread.locator(".block.flagged:focus .reason")).to_contain_text("formula read as plain text")
        for side in (".block.chosen", ".region.chosen"):
            expect(spread.locator(side)).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator(".block.flagged + .block")).to_have_count(2)
    expect(spread.locator(".block.flagged + .block")).to_be_focused()

    explain = "async (flags) => { const w = await import('./web/js/words.js'); "
    told = page.evaluate(
        explain + "return flags.map((f) => [w.needsReview(f), w.reason(f)]) }", flags := get_args(Flag)
    )
    assert [(review, reason[-1]) for review, reason in told] == [(flag not in NOTES, ".") for flag in flags]


def test_a_large_photo_is_shrunk_and_still_reads_unless_the_original_is_asked_for(visit, served, tmp_path):
    photo = photograph(Pdf(size=(595, 793)).text(PROSE, size=9).image(300), tmp_path / "photo.jpg")
    page = visit()

    def sent_size():
        page.get_by_role("link", name="folioflow").click()
        page.set_input_files("#files", photo)
        page.wait_for_url(lambda url: "/jobs/" in url)
        return (served.out / ".folioflow/jobs/files" / shown_job(served, page).job_id / "upload").stat().st_size

    assert sent_size() < 600_000 < 3_000_000 < photo.stat().st_size
    expect(page.locator(".block p").first).to_have_text(PROSE)
    page.get_by_label("original size").check()
    assert sent_size() == photo.stat().st_size
    served.client.cancel(shown_job(served, page))


def test_a_long_job_loads_only_what_is_near_and_thumbnails_first(visit, served, vlm, tmp_path):
    job = served.client.submit(letter(tmp_path / "long.pdf", *["The same again."] * 500), read="fast")
    served.client.cancel(job)
    page, asked = visit(), []
    page.on("request", lambda request: asked.extend(re.findall(r"pages/(\d+)/image\?size=(\w+)", request.url)))
    page.goto(f"{served.url}/#{job.status_url}")
    wait_until(lambda: page.wait_for_timeout(50) or ("1", "full") in asked)

    page.get_by_label("Go to page").click()
    page.keyboard.type("400\n")
    wait_until(lambda: page.wait_for_timeout(50) or ("400", "full") in asked)

    expect(page.get_by_alt_text("Page 400")).to_be_in_viewport()
    assert len(asked) < 50
    assert all(asked.index((number, "thumbnail")) < asked.index((number, "full")) for number in ("1", "400"))


def test_it_fits_a_phone_and_follows_the_theme(visit, served, ledger):
    job = served.client.wait(served.client.submit(ledger(name=f"{'long' * 40}.pdf")))
    page = visit(viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True, color_scheme="dark")

    page.locator(f"a[href$='{job.job_id}']").tap()
    page.tap(".region.table")

    for side in (".block.table.chosen", ".region.table.chosen"):
        expect(page.locator(side)).to_be_in_viewport()
    assert page.evaluate("[document.documentElement.scrollWidth, spreads.scrollWidth]") == [360, 360]
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 25)")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 244, 246)")
    page.get_by_label("All jobs").tap()
    page.get_by_role("link", name="API", exact=True).tap()
    expect(page.get_by_role("heading", name="POST /parse/pdf")).to_be_visible()


def test_a_file_with_no_page_image_is_one_column_with_its_links_pictures_and_properties(visit, served):
    PIL.Image.new("RGB", (120, 80), "teal").save(picture := io.BytesIO(), "WEBP")
    html = f"""<!doctype html><title>Planting plan</title><meta name="author" content="Parks team">
    <h2 id="beds">Beds</h2><p>🌱 See <a href="https://example.org/a">the <b>list</b></a>, <s>not</s>
    <a href="javascript:alert(1)">this</a> &lt;img src=x onerror=alert(1)&gt;</p><ol><li>Dig</ol>
    <img alt="The beds" src="data:image/webp;base64,{base64.b64encode(picture.getvalue()).decode()}">"""
    job = post_any(served.http, html.encode(), "plan.html", '{"owner": "<b>parks</b>"}').json()
    page = visit(served.client.wait(job["job_id"]), viewport={"width": 360, "height": 700})

    text = page.locator(".block.paragraph p")
    expect(text).to_have_text(f"🌱 See the list, not this {SCRIPT}")
    assert text.locator("a").evaluate_all("all => all.map((a) => [a.href, a.textContent])") == [
        ["https://example.org/a", "the "],
        ["https://example.org/a", "list"],
    ]
    expect(text.locator("strong, del")).to_have_text(["list", "not"])
    expect(page.locator(".block.list_item .marker")).to_have_text("1.")
    expect(page.locator(".picture")).to_have_js_property("naturalWidth", 120)
    expect(page.locator("#facts dd")).to_have_text(["Planting plan", "Parks team", "<b>parks</b>"])
    expect(page.locator(".sheet, .problem:not(:empty)")).to_have_count(0)
    page.keyboard.press("j")
    expect(page.locator(".block.chosen .about")).to_contain_text("#beds")
    assert page.evaluate("[document.documentElement.scrollWidth, spreads.scrollWidth]") == [360, 360]

    # A stored link that could run code is not followed either.
    draw = """async () => (await import("./web/js/marks.js")).marked(
        { text: "x", spans: [{ start: 0, end: 1, style: "link", target: "javascript:alert(1)" }] }, "native")"""
    assert page.evaluate(draw) == ["x"]


def test_a_mail_lists_its_attachments_and_each_opens_with_a_way_back(visit, served, ledger):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "accounts@example.org", "Harvest", "Tue, 03 Mar 2026 12:00:00 +0000"
    mail.set_content("Both are attached.")
    for name, data in (("ledger.pdf", ledger().read_bytes()), (f"{SCRIPT}.py", b"print(1)")):
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    page = visit()

    page.evaluate(GIVE_FILE, ["drop", list(mail.as_bytes()), "harvest.eml"])

    expect(page.locator("#job-state")).to_have_text("Completed, 1 of 2 files read")
    expect(page.locator(".result")).to_contain_text("Both are attached.")
    expect(page.locator("#members li").last).to_have_text(
        f"{SCRIPT}.pyRefused: It is source code. Save or print it as a PDF, and add that."
    )
    page.locator("#members").get_by_role("link", name="ledger.pdf").click()
    expect(page.locator(".block th")).to_have_text(CROPS[0])
    expect(page.get_by_alt_text("Page 1")).to_be_visible()
    expect(page.locator("#erase")).to_be_hidden()
    page.get_by_role("link", name="In harvest.eml").click()
    expect(page.locator("#members li")).to_have_count(2)


def test_a_long_table_is_drawn_in_parts_and_a_formula_with_no_result_is_explained(visit, served, tmp_path):
    # Just enough cells to be stored in pieces.
    book = openpyxl.Workbook()
    for row in [("Bed", *"ABCDE"), *((f"Bed {number}", *[number] * 5) for number in range(1, 9_000))]:
        book.active.append(row)
    for row in (("Item", "Cost"), ("Seeds", 5), ("Total", "=B2*2")):
        (book["Costs"] if "Costs" in book else book.create_sheet("Costs")).append(row)
    book.save(tmp_path / "beds.xlsx")
    page = visit()

    page.set_input_files("#files", tmp_path / "beds.xlsx")

    expect(page.locator(".rest")).to_contain_text("334 of 9,000 rows")
    expect(page.locator(".block.table .about").first).to_contain_text("Sheet!A1:F9000")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".spread").first.locator("tr")).to_have_count(1168)
    page.keyboard.press("n")
    expect(page.locator(".block.flagged:focus .reason")).to_contain_text("no saved result")
    expect(page.locator(".block.flagged .about")).to_contain_text("Costs!A1:B3")
