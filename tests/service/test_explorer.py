"""The pages at / and /docs, in a real browser."""

import itertools
import os
import signal

import pytest
from browsing import browsing, free_port, proxying
from support import eventually, serving, words_of

LABELS = """
const box = node => node.getBoundingClientRect().toJSON(), map = document.getElementById("map");
const labels = [...map.children];
const sizes = labels.map(label => parseFloat(getComputedStyle(label).fontSize));
return [box(map), labels.map(box), Math.min(...sizes), document.documentElement.scrollWidth];
"""
# Holds back replies about one word, whether or not the page cancels them.
DELAY = """
const [word] = arguments, real = fetch, held = [];
window.release = () => held.map(resolve => resolve()).length;
window.fetch = async (url, request) => {
  const reply = await real(url, {...request, signal: null});
  if (request.body?.includes(word)) await new Promise(resolve => held.push(resolve));
  return reply;
};
"""


@pytest.fixture(scope="module")
def page():
    with browsing() as opened:
        yield opened


def test_exploring(page, server, starter):
    page.open(server.url, "“king” is in the vocabulary")
    page.type("recieve")  # the first word is selected, so this replaces it
    page.wait("#status", "“recieve” is unseen, and is read as a misspelling of “receive”")
    assert page.texts("#neighbors button") == words_of(starter.neighbors("recieve", 14))
    assert page.texts("#ngrams span") == [piece.ngram for piece in starter.explain("recieve")]
    assert page.texts("#map button") == ["recieve", *words_of(starter.neighbors("recieve", 24))]
    page.wait("#answers button", "queen")
    assert all(url.startswith(server.url) for url in page.fetched())
    assert not page.find("#model").is_displayed() and not page.find("#item-query").is_displayed()


def test_the_address_holds_the_word(page, server, starter):
    page.open(server.url)
    page.type("piano")
    page.wait("#status", "“piano”")
    page.find("#neighbors button").click()
    clicked = f"“{starter.neighbors('piano')[0].word}”"
    page.wait("#status", clicked)
    shared = page.chrome.current_url
    page.chrome.refresh()
    page.wait("#status", clicked)
    for earlier in ("piano", "king"):  # the keystrokes made one entry
        page.chrome.back()
        page.wait("#status", f"“{earlier}”")
        assert page.find("#word").get_property("value") == earlier
    page.open(shared, clicked)


def test_each_of_several_words_is_described(page, server):
    page.open(server.url)
    assert page.ask("recieve mail").splitlines() == [
        "“recieve mail” is pooled from its words:",
        "“recieve” is unseen, and is read as a misspelling of “receive”.",
        "“mail” is in the vocabulary.",
    ]
    assert "“жжж” has no vector" in page.ask("mail жжж")


def test_the_analogy_follows_its_words(page, server, starter):
    def answers(word):
        return words_of(starter.neighbors(positive=[word, "woman"], negative=["man"], k=4))

    page.open(server.url)
    page.run(DELAY, "uncle")
    page.fill("#b", "uncle")
    page.wait("#analogy-status", "Waiting")
    assert not page.texts("#answers button")
    page.fill("#b", "recieve")
    page.wait("#analogy-status", "“recieve” is unseen")
    eventually(lambda: page.run("return release()") == 2, 20)
    page.ask("queen")  # by now the late replies have been read
    assert page.texts("#answers button") == answers("recieve") != answers("uncle")
    page.fill("#b", "")
    eventually(lambda: not page.texts("#answers button"), 20)


def test_examples_teach_it_a_word(page, server, starter):
    examples = ["we drank a glass of жжж with dinner", "red жжж is made from grapes"]
    page.open(server.url)
    assert not page.find("#teaching").is_displayed()
    page.fill("#word", "жжж")
    page.wait("#status", "No vector for")
    page.find("#teaching summary").click()
    page.fill("#examples", "\n\n".join(examples))
    page.wait("#status", "is built from your sentences")
    expected = starter.neighbors("жжж", 14, examples=examples)
    assert page.texts("#neighbors button") == words_of(expected)
    page.find("#neighbors button").click()
    page.wait("#status", f"“{expected[0].word}” is in the vocabulary")


def test_correcting_a_query(page, server):
    page.open(server.url)
    page.fill("#typed", "the hisotry of <b>art</b>")
    page.wait("#correction-status", "“hisotry” became “history”, with a confidence of")
    assert page.texts("#corrected") == ["the history of <b>art</b>"]
    page.fill("#typed", "the world")
    page.wait("#correction-status", "Nothing was changed")


def test_searching_items(page, shop_server, shop):
    page.open(shop_server.url)
    page.fill("#item-query", "bold sd crad")
    page.wait("#items", "sd card")
    expected = [f"{hit.text} {hit.id}" for hit in shop.search("bold sd crad")]
    assert page.texts("#items span") == expected and not page.texts("#items b")
    page.fill("#item-query", "жжж")
    page.wait("#items-status", "No item matches")


@pytest.mark.parametrize("width", [320, 1120])
def test_every_label_of_the_map_is_readable(page, server, width):
    with page.on_a_screen(width, 800):
        page.open(server.url)
        for word in ("computer", "internationalization", "1984", "paris", "anti" * 20):
            page.ask(word)
            frame, labels, smallest_font, page_width = page.run(LABELS)
            assert len(labels) == 25 and smallest_font >= 14 and page_width <= width
            for label in labels:
                assert all(label[edge] >= frame[edge] - 0.1 for edge in ("left", "top"))
                assert all(label[edge] <= frame[edge] + 0.1 for edge in ("right", "bottom"))
            for a, b in itertools.combinations(labels, 2):
                across = min(a["right"], b["right"]) - max(a["left"], b["left"])
                down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert min(across, down) < 0.1


def test_a_key_a_choice_of_models_and_low_limits(page, quick):
    marked = ["<script>document.title='x'</script>", "<img/src=x>", "<b>bold</b>"]
    russian = quick([["король", "и", "королева", "живут", "в", "замке"]] * 9, "ru.gramvec")
    html = quick([marked] * 9, tokenizer="whitespace")
    models = ["-m", f"ru={russian.path}", "-m", f"html={html.path}"]
    with serving(*models, "--max-k", 2, "--api-key", "сезам") as server:
        page.open(server.url, None)
        page.wait("#notice", "needs a key")
        page.type("wrong\n")
        page.wait("#notice", "not accepted")
        page.type("сезам\n")
        assert page.wait("#status", "is in the vocabulary").split("”")[0][1:] in russian
        eventually(lambda: page.texts("#answers button"), 20)
        assert len(page.texts("#neighbors button")) == 2 and not page.texts(".fault")
        assert not any("wrong" in url for url in [*page.fetched(), page.chrome.current_url])

        page.find("#model").send_keys("html")
        page.wait("#facts", "3 words")
        page.ask(marked[2])
        page.chrome.refresh()  # which keeps the key, the model and the word
        page.wait("#status", marked[2])
        assert sorted(page.texts("#neighbors button")) == sorted(marked[:2])
        assert sorted(page.texts("#map button")) == sorted(marked)
        assert not page.texts("main script, main img, b")

        page.open(f"{server.url}/?model=gone")
        assert "No model is called 'gone'" in page.texts("#notice")[0]


def test_behind_a_proxy_it_outlasts_a_hung_and_a_stopped_service(page, tmp_path):
    port = free_port()
    with proxying(f"http://127.0.0.1:{port}", tmp_path) as url:
        with serving("--port", port) as server:
            page.open(url.rstrip("/"), "“king”")
            os.kill(worker := server.workers()[0], signal.SIGSTOP)
            try:
                page.fill("#word", "piano")
                page.wait("#status", "Waiting for the service")
                assert not page.texts("#neighbors button, #map button, #ngrams span")
                page.wait("#status", "The service is not answering. Trying again")
            finally:
                os.kill(worker, signal.SIGCONT)
            page.wait("#status", "“piano” is in the vocabulary")
        page.fill("#word", "violin")
        page.wait("#status", "The service is not available (502). Trying again")
        with serving("--port", port, "--root-path", "/words"):
            page.wait("#status", "“violin” is in the vocabulary")
            assert all(fetched.startswith(url) for fetched in page.fetched())
            page.find("header a").click()
            assert execute_example(page, "get", "/neighbors") == "200"
            page.open(url)
    page.fill("#word", "cello")
    page.wait("#status", "The service cannot be reached. Trying again")


def execute_example(page, method, path):
    """Open a route on the API's page, press Execute, and return the status that it shows."""
    block = f'.opblock-{method}:has([data-path="{path}"])'
    heading, button = f"{block} .opblock-summary-control", f"{block} .execute"
    status = f"{block} .live-responses-table tbody .response-col_status"
    eventually(lambda: page.texts(heading), 30)
    page.run("arguments[0].click()", page.find(heading))

    def press():
        """The button shows before the examples are filled in, and does nothing until they are."""
        if not page.texts(status):
            page.run("document.querySelector(arguments[0])?.click()", button)
        return page.texts(status)

    return eventually(press, 30)[0]


def test_the_api_page_runs_its_examples_with_no_internet(page, shop_server):
    server = shop_server
    page.open(f"{server.url}/docs", None)
    for path, operations in server.http.get("/openapi.json").json()["paths"].items():
        for method in operations:
            assert execute_example(page, method, path) == "200", (method, path)
    assert all(url.startswith(server.url) for url in page.fetched())
