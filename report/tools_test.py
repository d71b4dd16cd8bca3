#!/usr/bin/env python3
"""Reads the exports with pprof and Graphviz, and uses the report in Chromium."""

import json
import os
import re
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser
from fixture import CALLS, HOSTILE, SELF, TOTAL, WithTraces
from fixture import export, forthsight, record, run


def pprof_top(trace: str) -> dict[str, tuple[str, str]]:
    """Each function's flat and cumulative cost, costliest first."""
    forthsight("export", "--format", "pprof", "-o", "pb.gz", trace)
    run("gzip", "--test", "pb.gz")
    os.environ["HOME"] = os.getcwd()
    text = run("go", "tool", "pprof", "-top", "-nodefraction=0", "pb.gz")
    rows = re.findall(r"^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.*)$", text, re.MULTILINE)
    return {name: (flat, cumulative) for flat, cumulative, name in rows}


def drawn_texts(trace: str) -> list[str | None]:
    Path("graph.dot").write_text(export("dot", trace), encoding="utf-8")
    picture = ElementTree.fromstring(run("dot", "-Tsvg", "graph.dot"))
    return [text.text for text in picture.iter("{http://www.w3.org/2000/svg}text")]


class ExportTest(WithTraces):
    def test_pprof(self) -> None:
        top = pprof_top("known")
        for word in SELF:
            self.assertEqual(top[word], (str(SELF[word]), str(TOTAL[word])))
        self.assertEqual(set(pprof_top("hostile")), {"(top level)", *HOSTILE.values()})
        first, (flat, _) = next(iter(pprof_top("timed").items()))
        self.assertEqual((first, flat[-1]), ("copy", "s"))

    def test_graphviz(self) -> None:
        texts = drawn_texts("known")
        at = texts.index("twice")
        self.assertRegex(f"{texts[at + 1]} {texts[at + 2]}", r"self 200 .* total 1,000 ")
        self.assertIn(" 200", texts)
        self.assertLess(set(HOSTILE.values()), set(drawn_texts("hostile")))
        self.assertIn("\\x1b[2J", drawn_texts("imported"))


class ReportTest(WithTraces):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, trace: str, *flags: str) -> Browser:
        self.page = Path(f"{self.id()}.{trace}.html").resolve()
        forthsight("report", "-o", str(self.page), trace, *flags)
        self.browser.requests.clear()
        self.browser.open(self.page)
        return self.browser

    def tearDown(self) -> None:
        problems, self.browser.problems = self.browser.problems, []
        self.assertEqual(problems, [])
        self.assertEqual(self.browser.requests, [self.page.as_uri()])

    def width(self, frame: str) -> float:
        return self.browser.box(".frame", frame)["width"]

    def test_zoom(self) -> None:
        page = self.open("known")
        self.assertAlmostEqual(self.width("twice") / self.width("main"), 1000 / 1605, places=2)
        page.click(".frame", "twice")
        self.assertEqual(self.width("twice"), self.width("(top level)"))
        self.assertAlmostEqual(self.width("leaf") / self.width("twice"), 0.8, places=2)
        page.click("button", "Reset zoom")
        self.assertLess(self.width("twice"), self.width("main"))

    def test_keyboard(self) -> None:
        page = self.open("known")
        page.press("/", "Tab", "Tab", "ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(self.width("twice"), self.width("(top level)"))
        page.press("Escape", "ArrowDown", "ArrowDown", "ArrowRight", "w")
        self.assertEqual(page.texts("h1"), ["leaf"])

    def test_search(self) -> None:
        page = self.open("known")
        page.press("/", *"LEA")
        self.assertEqual(page.texts(".frame.match"), ["leaf", "leaf"])
        events = int(page.texts(".figure strong")[0].replace(",", ""))
        self.assertEqual(page.texts("[role=status]"), [f"{1200 / events:.1%} matched"])

    def test_sort_and_filter(self) -> None:
        page = self.open("known")
        page.click("nav a", "Words")
        names = "main > .card td:first-child"
        self.assertEqual(page.texts(names), ["leaf", "main", "twice", "(top level)"])
        page.click("th button", "Calls")
        self.assertEqual(page.texts(names), ["leaf", "twice", "main", "(top level)"])
        page.click("th button", "Calls")
        self.assertEqual(page.texts(names), ["(top level)", "main", "twice", "leaf"])
        page.press("/", *"tw")
        self.assertEqual(page.texts(names), ["twice"])

    def test_a_word_and_its_source(self) -> None:
        page = self.open("known")
        page.click("td a", "leaf")
        self.assertEqual(
            page.texts(".figure strong"),
            [f"{CALLS['leaf']}", f"{SELF['leaf']:,}", f"{TOTAL['leaf']:,}", "(lit)", "300", "0"],
        )
        page.click("a", "known.fs:1")
        cost, _, number, text = page.texts("tr.chosen td")
        self.assertEqual((cost, number, text), ("900", "1", ": leaf 1 drop ;"))

    def test_predictions_are_those_of_evaluate(self) -> None:
        record("other", b": leaf 1 drop ; : main 50 0 do leaf loop ; main")
        forthsight("train", "-o", "profile", "other")
        scores = json.loads(forthsight("evaluate", "--profile", "profile", "known", "--json"))
        page = self.open("known", "--profile", "profile")
        page.click("nav a", "Prediction")
        self.assertIn(f"{scores['hits']:,} hits", page.texts(".figure")[0])
        self.assertIn(f"{scores['attempts']:,} attempts", page.texts(".figure")[1])
        self.assertEqual(page.texts(".warning"), [])

    def test_time_and_events(self) -> None:
        page = self.open("timed")
        self.assertEqual(page.texts(".figure a.name"), ["copy"])
        page.click("button", "Events")
        self.assertEqual(page.texts(".figure a.name"), ["spin"])
        page.click("nav a", "Source")
        page.click("a", "Go to the hottest line")
        self.assertIn(": spin", page.texts("tr.chosen td")[-1])

    def test_light_and_dark(self) -> None:
        page = self.open("known")
        background = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(background)
        page.prefer("dark")
        self.open("known")
        self.assertNotEqual(page.evaluate(background), light)
        page.click("button", "Light")
        self.assertEqual(page.evaluate(background), light)

    def test_names_stay_text(self) -> None:
        page = self.open("hostile")
        page.click("nav a", "Words")
        self.assertLess(set(HOSTILE.values()), set(page.texts("td a.name")))
        page.click("td a", "</script><img/src=x>")
        self.assertEqual(page.texts("h1"), ["</script><img/src=x>"])
        self.assertEqual(page.texts("img"), [])

    def test_every_page_of_every_kind_of_trace(self) -> None:
        record("empty", b"")
        for trace in ("known", "hostile", "timed", "imported", "empty"):
            page = self.open(trace)
            for name in ("words", "transitions", "prediction", "source", "word/999999", "nothing"):
                page.visit(name)
                self.assertNotRegex(page.texts("main")[0], r"^$|NaN|undefined|null|\[object")
            self.assertEqual(page.requests, [self.page.as_uri()])


if __name__ == "__main__":
    unittest.main()
