"""The page at /, in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from support import eventually, serving

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1120,900"


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
    return browser.execute_script(script, selector)


def ask(browser, word):
    box = browser.find_element("id", "word")
    box.clear()
    box.send_keys(word)
    eventually(lambda: word in texts(browser, "#status")[0], 20)


def test_exploring(browser, server, starter):
    browser.get(server.url)
    ask(browser, "recieve")
    assert "misspelling of “receive”" in texts(browser, "#status")[0]
    assert texts(browser, "#neighbors button") == [
        word for word, _ in starter.neighbors("recieve", 14)
    ]
    assert texts(browser, "#ngrams span") == [piece.ngram for piece in starter.explain("recieve")]
    assert len(texts(browser, "#map text")) == 25
    assert "queen" in eventually(lambda: texts(browser, "#answers button"), 20)
    browser.find_element("css selector", "#neighbors button").click()
    eventually(lambda: "“receive” is in the vocabulary" in texts(browser, "#status")[0], 20)
    fetched = browser.execute_script(
        "return performance.getEntriesByType('resource').map(r => r.name)"
    )
    assert all(url.startswith(server.url) for url in fetched)


def test_words_stay_text_and_a_key_unlocks(browser, quick):
    words = ["<script>document.title='x'</script>", "<img/src=x>", "<b>bold</b>"]
    model = quick([words] * 9, tokenizer="whitespace")
    with serving("-m", model.path, "--api-key", "sesame") as server:
        browser.get(server.url)
        key = browser.find_element("id", "key")
        eventually(key.is_displayed, 20)
        key.send_keys("sesame\n")
        ask(browser, words[2])
        assert sorted(texts(browser, "#neighbors button")) == sorted(words[:2])
        assert sorted(texts(browser, "#map text")) == sorted(words)
        assert not texts(browser, "main script, main img, b")
