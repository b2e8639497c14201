"""Asks Crossref about references. Nothing else in the package sends a user's text anywhere."""

import hashlib
import json
import logging
import os
import re
import sqlite3
import threading
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import httpx
import tenacity
from platformdirs import user_cache_path

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.libraries.items import date_of, record_of, text_of
from elcrf_allennlp.references.matching import agreement, comparison
from elcrf_allennlp.references.matching.contradictions import contradiction
from elcrf_allennlp.references.matching.matches import (
    Candidate,
    Match,
    found,
    judged,
    near_misses,
    unmatched,
)
from elcrf_allennlp.references.matching.works import Work, work_in, work_of
from elcrf_allennlp.references.shapes import Reference

logger = logging.getLogger(__name__)

ADDRESS = "https://api.crossref.org"
LACKS_BOOKS = "Crossref lacks many books, theses and reports, so the work may still exist"
TIMEOUT, ATTEMPTS, FIRST_WAIT, LONGEST_WAIT = 30.0, 4, 1.0, 60.0  # all but one are seconds
_FAILURES = 3  # look-ups in a row, after which it rests
_REST, _FRESH = 120, 7 * 24 * 3600  # seconds; a kept reply must not hide a retraction for long
_LONGEST_QUERY, _LONGEST_DOI = 1500, 300  # characters once they are escaped; servers refuse more
_TYPES = {
    **{"journal-article": "article-journal", "proceedings-article": "paper-conference"},
    **{"book-chapter": "chapter", "dissertation": "thesis", "posted-content": "article"},
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book"),
    **{name: name for name in ("dataset", "report", "standard")},
}
_YEARS = ("published-print", "published-online", "issued")
_MARKED_RETRACTED = re.compile(r"^(?:RETRACTED(?: ARTICLE)?\W+|(?i:retracted(?: article)?): )")
# By the kind of notice: the key that the match gains, and what is said of the work.
_ALARMS = {
    "retraction": ("retracted", "has been retracted"),
    "withdrawal": ("retracted", "has been withdrawn"),
    "removal": ("retracted", "has been removed"),
    "partial_retraction": ("retracted", "has been retracted in part"),
    "expression_of_concern": ("concern", "is under an expression of concern"),
}


class Unanswered(Exception):
    """The service gave no answer that can be used."""

    def __init__(self, cause: str, may_pass: bool = True, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.may_pass, self.wait = may_pass, wait


class Crossref:
    """It sends one request at a time. With `keep`, replies go to a file in the user's cache."""

    def __init__(self, address: str | None = None, mailto: str | None = None, keep: bool = True):
        self.address = (address or os.environ.get("ELCRF_CROSSREF_URL") or ADDRESS).rstrip("/")
        if not re.fullmatch(r"https?://[^\s/]+\S*", self.address):
            raise InputError("Crossref's address must start with http:// or https://", self.address)
        self._client = httpx.Client(
            params={"mailto": mailto} if mailto else {},
            headers={"user-agent": "elcrf_allennlp"},
            timeout=TIMEOUT,
            follow_redirects=True,  # as for a DOI that is an alias
        )
        path = user_cache_path("elcrf", ensure_exists=True) / "crossref.sqlite" if keep else ""
        self._cache = sqlite3.connect(
            path or ":memory:", isolation_level=None, check_same_thread=False
        )
        self._cache.execute("create table if not exists replies (key primary key, time, body)")
        self._cache.execute("delete from replies where time < ?", [time.time() - _FRESH])
        logger.warning("each reference's DOI or text is sent to Crossref, at %s", self.address)
        self._lock, self._keeps = threading.Lock(), keep
        self._pause, self._next = 0.2, 0.0  # until the headers say otherwise: five a second
        self._failures, self._resting_until, self._cause = 0, 0.0, ""

    def look_up(self, result: Reference) -> Match:
        with self._lock:
            try:
                return self._matched(result)
            except Unanswered as error:
                return unmatched("failed", f"Crossref could not be asked: {error}")

    def _matched(self, result: Reference) -> Match:
        doi = result["record"].get("DOI")
        if not doi or len(quote(doi, errors="replace")) > _LONGEST_DOI:
            return _with_notes(self._searched(result), [])
        if item := self._message(f"/works/{quote(doi)}"):
            ours, owner = work_in(result), _candidate(item)
            if not _is_another_work(ours, owner.work):
                if not contradiction(ours, owner.beside(ours)):
                    return _with_notes(_as_named(result, owner), [])
                searched = self._searched(result)
                is_absent = searched["status"] == "not-found"
                return _with_notes(near_misses(ours, [owner]) if is_absent else searched, [])
            note = f"its DOI belongs to another work, “{owner.record.get('title', '')}”"
            return _with_notes(self._searched(result) | {"doi_belongs_to": owner.record}, [note])
        agency = (self._message(f"/works/{quote(doi)}/agency") or {}).get("agency")
        name = text_of(agency.get("label")) if isinstance(agency, dict) else ""
        note = f"its DOI is registered with {name}" if name else "its DOI is not registered"
        return _with_notes(self._searched(result), [note])

    def _searched(self, result: Reference) -> Match:
        """Any DOI that it has is no guide here."""
        query = _fitted(result.get("refers_to") or result["text"])
        items = (self._message("/works", query) or {}).get("items")
        if not isinstance(items, list):
            raise Unanswered("its reply has no list of works")
        ours = work_in(result)
        ours = ours._replace(identifiers=ours.identifiers._replace(doi=frozenset()))
        return judged(result, list(map(_candidate, _objects(items))), ours)

    def _message(self, path: str, query: str = "") -> dict[str, Any] | None:
        """None if there is no such thing."""
        key = hashlib.sha256(ascii((self.address, path, query)).encode()).hexdigest()
        for (body,) in self._cache.execute("select body from replies where key = ?", [key]):
            return json.loads(body)
        if time.monotonic() < self._resting_until:
            raise Unanswered(self._cause)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: getattr(error, "may_pass", False)),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_back_off,
            reraise=True,
        )
        try:
            message = retrying(self._ask, path, query)
        except Unanswered as error:
            self._count(error)
            raise
        self._failures = 0
        if self._keeps:
            row = key, time.time(), json.dumps(message)
            self._cache.execute("insert or replace into replies values (?, ?, ?)", row)
        return message

    def _count(self, error: Unanswered) -> None:
        is_unreachable = isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout)
        self._failures += _FAILURES if is_unreachable else error.may_pass
        if self._failures >= _FAILURES:
            if not self._cause:
                logger.warning("%s can't be reached (%s), so look-ups fail", self.address, error)
            self._cause, self._resting_until = str(error), time.monotonic() + _REST

    def _ask(self, path: str, query: str) -> dict[str, Any] | None:
        time.sleep(max(0.0, self._next - time.monotonic()))
        search = {"query.bibliographic": query.encode("utf-8", "replace").decode(), "rows": "5"}
        try:
            reply = self._client.get(self.address + path, params=search if query else {})
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unanswered(str(error) or type(error).__name__) from error
        limit, interval, wait = (
            _number(reply.headers.get(name, ""))
            for name in ("x-rate-limit-limit", "x-rate-limit-interval", "retry-after")
        )
        self._pause = min(interval / limit, LONGEST_WAIT) if limit and interval else self._pause
        self._next = time.monotonic() + self._pause
        if reply.status_code == 404 and not query:
            return None
        if reply.status_code != 200:
            may_pass = reply.status_code == 429 or reply.status_code >= 500
            raise Unanswered(f"it answered with status {reply.status_code}", may_pass, wait)
        try:
            return _less_the_bulk(dict(reply.json()["message"]))
        except (ValueError, KeyError, TypeError):
            raise Unanswered("its reply is not the JSON that was expected") from None


def _fitted(text: str) -> str:
    """A long one loses its middle, which is mostly names, and keeps its title and source."""
    length = _LONGEST_QUERY
    while True:
        query = text if len(text) <= length else f"{text[: length // 4]} {text[-length // 2 :]}"
        if len(quote(query, errors="replace")) <= _LONGEST_QUERY:
            return query
        length = length * 3 // 4


def _number(header: str) -> float:
    seconds = re.fullmatch(r"(\d+(?:\.\d+)?)s?", header.strip())
    return float(seconds[1]) if seconds else 0.0


def _back_off(state: Any) -> float:
    asked = state.outcome.exception().wait
    return min(max(asked, FIRST_WAIT * 2 ** (state.attempt_number - 1)), LONGEST_WAIT)


def _less_the_bulk(message: dict[str, Any]) -> dict[str, Any]:
    """A work's own references are most of a reply."""
    for item in (message, *_objects(message.get("items"))):
        item.pop("reference", None)
    return message


def _objects(value: object) -> Iterator[dict[str, Any]]:
    return (one for one in (value if isinstance(value, list) else ()) if isinstance(one, dict))


def _candidate(item: dict[str, Any]) -> Candidate:
    title = ": ".join(filter(None, (text_of(item.get(key)) for key in ("title", "subtitle"))))
    kind = _TYPES.get(text_of(item.get("type")), "document")
    page = item.get("page") or item.get("article-number")
    changes = {"title": title, "type": kind, "page": page, "URL": ""}
    containers = item.get("container-title")
    if kind != "article-journal" and isinstance(containers, list) and len(containers) > 1:
        changes |= {"collection-title": containers[0], "container-title": containers[-1]}
    if isinstance(item.get("ISBN"), list):  # of the print and the online edition
        changes["ISBN"] = " ".join(map(text_of, item["ISBN"]))
    record = record_of(item | changes)
    if kind == "article-journal":  # which no style prints
        record.pop("publisher", None)
    years = [date[0] for key in _YEARS if (date := date_of(item.get(key)))]
    updates = (text_of(update.get("type")) for update in _objects(item.get("updated-by")))
    notices = [re.sub("[ -]", "_", update.lower()) for update in updates]
    notices += ["retraction"] * bool(_MARKED_RETRACTED.match(title))
    work = work_of(record | {"title": _MARKED_RETRACTED.sub("", title)})
    return Candidate(record, work, years, sorted(set(filter(None, notices))))


def _is_another_work(ours: Work, theirs: Work) -> bool:
    """By the title, or where there is none, by the first author."""
    title = agreement.of_titles(ours, theirs)
    if agreement.title_is_in_the_text(ours, theirs):
        return False
    is_by_others = agreement.of_first_authors(ours, theirs) == "other"
    return title == "other" or (title in ("akin", "once", "absent") and is_by_others)


def _as_named(result: Reference, owner: Candidate) -> Match:
    """The DOI settles which work it is."""
    differences = comparison.differences(result["record"], owner.record, owner.years)
    differences.pop("DOI", None)
    ours = work_in(result)
    chance = max(0.5, comparison.probability(ours, owner.beside(ours)))
    return found(owner, differences, chance)


def _with_notes(match: Match, notes: list[str]) -> Match:
    subject = "the work" if match["record"] else "an entry that is like it"
    for notice in match.get("notices", ()):
        if notice in _ALARMS:
            key, said = _ALARMS[notice]
            match[key], notes = True, [f"{subject} {said}", *notes]
    notes = [*notes, *filter(None, [match.get("note")])]
    notes = [*notes, *[LACKS_BOOKS] * (match["status"] == "not-found")]
    return match | ({"note": "; ".join(notes)} if notes else {})
