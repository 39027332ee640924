"""Local servers that answer as each service's documentation says that it does."""

import asyncio
import io
import re
import time
from contextlib import asynccontextmanager
from email import message_from_bytes
from urllib.parse import quote

import brotli
from aiohttp import web as server
from PIL import Image

from cutline import Picture

KEY = "k3y-That+Must/Stay=secret"
CHENNAI = "Floodwater covers a market square in Chennai in December 2015."
STORY = (
    "<p>Rain has fallen on the city for three days, and the river has left its banks in many places.</p>" * 6
)


def copy_of(picture, width=520):
    """The picture as a news site would serve it."""
    image = Image.open(io.BytesIO(picture.data)).convert("RGB")
    buffer = io.BytesIO()
    image.resize((width, width * image.height // image.width)).save(buffer, "JPEG", quality=70)
    return Picture(buffer.getvalue())


def article(src, caption=CHENNAI, *, title="Floods reach Chennai", head="", after=""):
    return f"""<!doctype html><html lang="en"><head><title>{title}</title>
        <meta property="article:published_time" content="2015-12-02T09:00:00Z">{head}</head>
        <body><main><article><h1>{title}</h1><figure><img src="{src}" width="640" height="480">
        <figcaption>{caption} <span class="credit">Photo: R. Example/Wire</span></figcaption></figure>
        {STORY}</article></main>{after}</body></html>"""


def publish(web, picture):
    """Put a story with a copy of the picture on the stand-in. Returns both addresses."""
    web.reply("/photos/market-square.jpg", copy_of(picture).data)
    web.reply("/2015/floods", article("/photos/market-square.jpg"))
    return web.url("/2015/floods"), web.url("/photos/market-square.jpg")


def in_turn(*replies):
    """A handler that gives these (status, headers) in turn, and then stays with the last."""
    waiting = list(replies)

    async def handler(_):
        status, headers = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return server.json_response({"status": status}, status=status, headers=headers)

    return handler


def brotli_bomb():
    """256 MB of zeros in a few hundred bytes."""
    packer, zeros = brotli.Compressor(quality=2, lgwin=24), bytes(2**24)
    return b"".join(packer.process(zeros) for _ in range(16)) + packer.finish()


class Crowd:
    """Counts the requests that are under way at once."""

    now = most = 0

    @asynccontextmanager
    async def joined(self):
        self.now += 1
        self.most = max(self.most, self.now)
        try:
            await asyncio.sleep(0.03)
            yield
        finally:
            self.now -= 1


def _google_error(code, status, message):
    return server.json_response({"error": {"code": code, "message": message, "status": status}}, status=code)


class Service:
    """`mode`: results, none, bad-key, rate-limit, hang, malformed (not JSON) or wrong-shape."""

    name = ""
    paths = ()
    bad_key = ""
    """What the user should be told."""

    def __init__(self, web, picture):
        self.web = web
        self.mode = "results"
        self.page, self.picture = publish(web, picture)
        self.thumbnail = web.url("/th/0a1b")
        web.reply("/th/0a1b", copy_of(picture, 300).data)
        self.crowd = Crowd()
        for path in self.paths:
            web.route(path, self._handle)

    @property
    def settings(self):
        return {"url": self.web.url()}

    @property
    def requests(self):
        return [request for request in self.web.requests if request.path in self.paths]

    async def _handle(self, request):
        if self.mode == "hang":
            await asyncio.sleep(600)
        if self.mode == "malformed":
            return server.Response(text='{"results": [{"url": "htt', content_type="application/json")
        if self.mode == "wrong-shape":
            return server.json_response({"unexpected": [1, 2]})
        if self.mode == "rate-limit":
            return self.limited()
        if self.mode == "bad-key" or not await self.allows(request):
            return self.refused()
        async with self.crowd.joined():
            reply = await self.answer(request, self.mode == "results")
        return reply if isinstance(reply, server.Response) else server.json_response(reply)

    async def allows(self, request):
        return True

    def refused(self):
        return server.Response(status=403, text="Forbidden")

    def limited(self):
        return server.Response(status=429, text="Too Many Requests")


class _Google(Service):
    bad_key = "API key not valid"

    @property
    def settings(self):
        return {"url": self.web.url(), "api_key": KEY}

    async def allows(self, request):
        return request.headers.get("X-Goog-Api-Key") == KEY

    def refused(self):
        return _google_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")

    def limited(self):
        return _google_error(429, "RESOURCE_EXHAUSTED", "Quota exceeded for quota metric 'Requests'.")


class Vision(_Google):
    name = "google-vision"
    paths = ("/v1/images:annotate",)

    async def answer(self, request, found):
        (asked,) = (await request.json())["requests"]
        assert asked["features"][0]["type"] == "WEB_DETECTION"
        detection = {
            "webEntities": [{"entityId": "/m/0c8tk", "score": 0.9, "description": "Chennai"}, {"score": 0.2}],
            "visuallySimilarImages": [{"url": self.web.url("/similar.jpg")}],
            "bestGuessLabels": [{"label": "chennai floods", "languageCode": "en"}],
        }
        if found:
            matches = [{"url": "x-raw-image:///0a1b"}, {"url": self.picture}]
            page = {"url": self.page, "pageTitle": "<b>Floods</b> &amp; rain", "fullMatchingImages": matches}
            detection |= {"fullMatchingImages": matches, "pagesWithMatchingImages": [page]}
        return {"responses": [{"webDetection": detection}]}


class FactCheck(_Google):
    name = "google-factcheck"
    paths = ("/v1alpha1/claims:search", "/v1alpha1/claims:imageSearch")

    async def answer(self, request, found):
        if not found:
            return {}
        second = request.query.get("pageToken") == "CAo"
        review = {
            "publisher": {"name": "Example Checks", "site": "checks.example"},
            "url": self.web.url("/second-check") if second else self.page,
            "title": "This flood was not in Valencia",
            "reviewDate": "2015-12-02T00:00:00Z",
            "textualRating": "Miscaptioned",
            "languageCode": "en",
        }
        claim = {"text": "A photo shows floods in Valencia.", "claimant": "Posts", "claimReview": [review]}
        if "imageUri" in request.query:
            return {"results": [{"claim": claim}]}
        return {"claims": [claim]} | ({} if second else {"nextPageToken": "CAo"})


class SerpApi(Service):
    name = "serpapi"
    paths = ("/image", "/search.json")
    bad_key = "Invalid API key"
    similar = ()

    @property
    def settings(self):
        return {"url": self.web.url(), "api_key": KEY}

    async def allows(self, request):
        if request.method == "POST":
            return KEY.encode() in await request.read()
        return request.query.get("api_key") == KEY

    def refused(self):
        return server.json_response({"error": f"Invalid API key {KEY}."}, status=401)

    def limited(self):
        return server.json_response({"error": "Your account has run out of searches."}, status=429)

    async def answer(self, request, found):
        if request.path == "/image":
            body = await request.read()
            if len(body) > 501_000 or not re.search(rb'name="image"; filename=', body):
                return {"error": "Invalid image format. Supported format: jpg, jpeg, png, webp"}
            return {"message": "Image uploaded successfully.", "image_id": "xokJFnic22"}
        assert (request.query["engine"], request.query["image_id"]) == ("google_lens", "xokJFnic22")
        reply = {
            "search_metadata": {"id": "677d", "status": "Success"},
            "search_parameters": dict(request.query),
        }
        if not found:
            return reply | {"error": "Google Lens hasn't returned any results for this query."}
        if request.query["type"] == "all":
            return reply | {"visual_matches": list(self.similar), "related_content": [{"query": "Chennai"}]}
        # Lens gives its own thumbnail, and not the address that the page uses.
        hit = {"position": 1, "title": "Floods reach ...", "source": "News", "link": self.page}
        return reply | {"exact_matches": [hit | {"thumbnail": self.thumbnail, "date": "2 years ago"}]}


class TinEye(Service):
    name = "tineye"
    paths = ("/rest/search/", "/rest/remaining_searches/")
    bad_key = "valid API key"
    searches = 5_000
    detail = True
    """Whether the upload has enough of it to search by."""

    def __init__(self, web, picture):
        super().__init__(web, picture)
        self.matches = [self.match(("/2015/floods", "2015-12-04"), file="/photos/market-square.jpg")]

    @property
    def settings(self):
        return {"url": self.web.url("/rest/"), "api_key": KEY}

    def match(self, *crawls, file="/gone.jpg"):
        """One file, with the path and the day (or None) of each page that it was seen on."""
        links = [
            {"url": self.web.url(file), "backlink": self.web.url(page)} | ({"crawl_date": day} if day else {})
            for page, day in crawls
        ]
        about = {"domain": "news.example", "score": 97.2, "width": 520, "height": 390, "tags": []}
        return about | {"image_url": self.thumbnail, "format": "JPEG", "backlinks": links}

    async def allows(self, request):
        return request.headers.get("x-api-key") == KEY and "api_key" not in request.query

    def reply(self, code, *messages, results=()):
        body = {
            "code": code,
            "messages": messages,
            "stats": {"timestamp": "1449046800.0"},
            "results": results,
        }
        return server.json_response(body, status=code)

    def refused(self):
        return self.reply(401, "AUTHORIZATION_ERROR", "Please provide a valid API key.")

    def limited(self):
        return self.reply(429, "Too many requests.")

    async def answer(self, request, found):
        if request.path == "/rest/remaining_searches/":
            return self.reply(200, results={"bundles": [], "total_remaining_searches": self.searches})
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + await request.read()).get_payload()
        }
        if not self.searches:
            return self.reply(402, "You have no more searches available.")
        if not self.detail or not form["image_upload"].startswith(b"\xff\xd8"):
            return self.reply(400, "NO_SIGNATURE_ERROR", "The image is too small or too simple.")
        self.searches -= 1
        matches = list(self.matches) * found
        if form.get("sort") == b"crawl_date":
            matches.sort(
                key=lambda match: min(link.get("crawl_date", "") for link in match["backlinks"]),
                reverse=form.get("order") != b"asc",
            )
        return self.reply(200, results={"matches": matches[: int(form.get("limit", 100))]})


class SearXNG(Service):
    name = "searxng"
    paths = ("/search",)
    bad_key = "search.formats"

    async def answer(self, request, found):
        assert request.query["format"] == "json"
        hit = {
            "url": self.page,
            "title": "Floods reach ...",
            "content": "Rain has ...",
            "publishedDate": None,
        }
        if request.query["categories"] == "images":
            hit |= {"template": "images.html", "img_src": self.picture.removeprefix("http:")}
            hit["thumbnail_src"] = self.thumbnail
        results = [hit] if found and request.query["pageno"] == "1" else []
        return {"query": request.query["q"], "results": results, "answers": [], "unresponsive_engines": []}


class Commons(Service):
    name = "commons"
    paths = ("/w/api.php",)
    bad_key = "contact"
    uploaded = "2015-12-02T10:11:12Z"

    def __init__(self, web, picture):
        super().__init__(web, picture)
        self.anonymous = []

    @property
    def settings(self):
        return {"url": self.web.url("/w/api.php")}

    def limited(self):
        return server.Response(
            status=429, text="You are making too many requests.", headers={"Retry-After": "1"}
        )

    async def answer(self, request, found):
        if not re.search("@|https?://", request.headers["User-Agent"]):
            self.anonymous.append(now := time.monotonic())
            if sum(now - then < 60 for then in self.anonymous) > 10:
                return self.limited()
        assert (request.query["action"], request.query["formatversion"]) == ("query", "2")
        if not found or request.query["generator"] == "allimages":
            return {"batchcomplete": True}
        return {"batchcomplete": True, "query": {"pages": [self.file()]}}

    def file(self, name="Chennai floods"):
        about = {
            "ImageDescription": {"value": f'<div lang="en">{CHENNAI}</div>', "source": "commons-desc-page"},
            "DateTimeOriginal": {"value": '<time datetime="2015-12-01">2015-12-01 16:20:00</time>'},
            "Artist": {"value": '<a href="//commons.example/wiki/User:Example">R. Example</a>'},
            "GPSLatitude": {"value": "13.08", "hidden": ""},
            "GPSLongitude": {"value": "80.27", "hidden": ""},
        }
        info = {"timestamp": self.uploaded, "thumburl": self.picture, "url": self.web.url("/full.jpg")}
        info |= {"descriptionurl": self.web.url(f"/wiki/File:{name}.jpg"), "extmetadata": about}
        return {"pageid": 4520, "ns": 6, "title": f"File:{name}.jpg", "index": 1, "imageinfo": [info]}


class Wayback(Service):
    name = "wayback"
    paths = ("/cdx/search/cdx",)
    bad_key = "refused"

    def __init__(self, web, picture):
        super().__init__(web, picture)
        self.captured = set()
        self.capture(self.picture, copy_of(picture).data)

    def capture(self, url, body):
        """A capture is served as the site once sent it, whatever encodings the client accepts."""
        self.captured.add(url)
        packed = brotli.compress(body.encode() if isinstance(body, str) else body, quality=1)
        self.web.reply(f"/web/20151203040506id_/{url}", packed, headers={"Content-Encoding": "br"})

    async def answer(self, request, found):
        assert (request.query["output"], request.query["filter"]) == ("json", "statuscode:200")
        if not found or request.query["url"] not in self.captured:
            return []
        row = {"timestamp": "20151203040506", "original": request.query["url"]}
        fields = request.query["fl"].split(",")
        return [fields, [row[field] for field in fields]]


class DuckDuckGo(Service):
    """What the real ddgs library asks of DuckDuckGo. The `duckduckgo` fixture routes it here."""

    name = "ddgs"
    paths = ("/ddg/", "/ddg/html/", "/ddg/i.js", "/ddg/news.js")
    bad_key = "block|refused"
    advertisements = ()

    @property
    def settings(self):
        engines = {f"{category}_engines": "duckduckgo" for category in ("text", "news", "images")}
        return {"proxy": self.web.url(), "wait": 60, **engines}

    def limited(self):
        return server.Response(status=202, text="<html>anomaly</html>", content_type="text/html")

    async def answer(self, request, found):
        if request.path == "/ddg/":
            return server.Response(text='<script>vqd="4-1234"</script>', content_type="text/html")
        if request.path == "/ddg/html/":
            hits = "".join(
                f'<div class="result__body"><h2>Floods reach ...</h2>'
                f'<a href="//duckduckgo.com/l/?uddg={quote(page, safe="")}&amp;rut=7f">Rain</a></div>'
                for page in [*self.advertisements, *[self.page] * found]
            )
            return server.Response(text=f"<html><body>{hits}</body></html>", content_type="text/html")
        assert request.query["vqd"] == "4-1234"
        hit = {"title": "Floods reach ...", "url": self.page, "image": self.picture, "source": "Bing"}
        if request.path == "/ddg/i.js":
            hit["thumbnail"] = self.thumbnail
        return {"results": [hit | {"date": 1449046800, "excerpt": "Rain has ..."}] * found}
