"""A client of the workbench that runs no script: it fetches pages, and sends their forms."""

import re
from html.parser import HTMLParser

import httpx

from tests.support.people import PASSWORD


class Page(HTMLParser):
    """A response's text, links, forms and tags."""

    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.tags, self.links, self.forms, self.marked, self._words = [], [], [], [], []
        self.refusal, self._area = "", None
        if "content-disposition" not in response.headers:
            self.feed(response.text)
        self.text = re.sub(r"\s+", " ", " ".join(self._words))

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        self.tags.append((tag, own))
        if tag == "a" and own.get("href", "").startswith("/"):
            self.links.append(own["href"])
        elif tag == "form":
            self.forms.append((own, []))
        elif tag == "main":
            self.refusal = own.get("data-refusal", "")
        if "aria-invalid" in own:
            self.marked.append(own["name"])
        is_sent = own.get("type") not in ("checkbox", "radio", "file") or "checked" in own
        if tag == "input" and "name" in own and is_sent:
            self.forms[-1][1].append((own["name"], own.get("value") or ""))
        self._area = own["name"] if tag == "textarea" else None

    def handle_endtag(self, tag):
        self._area = None

    def handle_data(self, data):
        self._words.append(data)
        if self._area:
            self.forms[-1][1].append((self._area, data.removeprefix("\n")))

    @property
    def posts(self):
        return [form for form in self.forms if form[0].get("method") == "post"]

    def form(self, number=-1):
        """The address of one of the page's forms that post, and what its inputs hold."""
        own, inputs = self.posts[number]
        return own["action"], inputs


class Visitor:
    def __init__(self, server, user=None, password=PASSWORD):
        self.http = httpx.Client(
            base_url=server.url, trust_env=False, timeout=90, headers={"accept": "text/html"}
        )
        if user:
            page = self.get("/sign-in")
            signed_in = self.send(page, follow=False, user=user, password=password)
            if signed_in.status != 303:
                raise RuntimeError(signed_in.text)

    def get(self, address, follow=True):
        return Page(self.http.get(address, follow_redirects=follow))

    def send(self, page, number=-1, /, follow=True, files=None, **typed):
        """Send a page's form, with what is typed in place of what it holds."""
        address, inputs = page.form(number)
        data = {}
        for name, value in inputs:
            data.setdefault(name, []).append(value)
        data |= typed
        return Page(self.http.post(address, data=data, files=files, follow_redirects=follow))

    def sign(self, review):
        return self.send(review, step="sign", password=PASSWORD)
