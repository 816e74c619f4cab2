"""The routes. A client sends content, never a path or an address."""

import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel

from chemner import __version__
from chemner.errors import ChemnerError, InputError
from chemner.extraction import Extractor
from chemner.image.recognizer import shared_recognizer
from chemner.output.report import SCRIPT_HASH, STYLE
from chemner.output.writing import chunks
from chemner.results import Extraction, Mention, Structure, Table
from chemner.server.guards import Guards
from chemner.text.tagger import shared_tagger

Result = TypeVar("Result")

_FOLDER = Path(__file__).parent
_POLICY = (
    f"default-src 'none'; script-src 'self' {SCRIPT_HASH}; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; frame-ancestors 'none'"
)
_MEDIA_TYPES = {
    "jsonl": "application/json",
    "csv": "text/csv",
    "sdf": "chemical/x-mdl-sdfile",
    "html": "text/html",
    "pubtator": "text/plain",
}
_FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
_LONG_BYTES = 300_000


class TagRequest(BaseModel):
    text: str
    resolve: bool = False


class TagManyRequest(BaseModel):
    texts: list[str]
    resolve: bool = False


class Problem(BaseModel):
    detail: str


class Tagged(BaseModel):
    mentions: list[Mention]


class TaggedMany(BaseModel):
    results: list[Tagged]


class Recognized(BaseModel):
    structure: Structure | None


async def _upload(
    request: Request, name: Annotated[str, Query(max_length=255)] = "upload"
) -> io.BytesIO:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as curl --data-binary does")
    upload = io.BytesIO(await request.body())
    upload.name = name
    return upload


Upload = Annotated[io.BytesIO, Depends(_upload)]


class _Lanes:
    """Long work has threads of its own, so that it cannot take those of the small requests."""

    def __init__(self) -> None:
        self._short, self._long = CapacityLimiter(4), CapacityLimiter(3)

    async def run(self, work: Callable[[], Result], *, is_long: bool) -> Result:
        return await to_thread.run_sync(work, limiter=self._long if is_long else self._short)

    async def run_on(self, upload: io.BytesIO, work: Callable[[], Result]) -> Result:
        content = upload.getvalue()
        may_have_pages = b"%PDF" in content[:1024] or content.startswith((b"II", b"MM", b"PK"))
        return await self.run(work, is_long=may_have_pages or len(content) > _LONG_BYTES)


def create_app(
    text_model: str = "fast",
    image_model: str = "graph",
    *,
    host: str = "127.0.0.1",
    max_upload: int = 50 << 20,
) -> FastAPI:
    tagger, recognizer = shared_tagger(text_model), shared_recognizer(image_model)
    extractor, lanes = Extractor(tagger, recognizer), _Lanes()
    problems: dict[int | str, dict[str, Any]] = {code: {"model": Problem} for code in (413, 422)}
    # The usual documentation pages load their scripts from the internet.
    app = FastAPI(
        title="chemner", version=__version__, docs_url=None, redoc_url=None, responses=problems
    )
    app.add_middleware(Guards, host=host, max_upload=max_upload)

    @app.exception_handler(ChemnerError)
    def refuse(_: Request, error: ChemnerError) -> Response:
        return JSONResponse({"detail": str(error)}, 422 if isinstance(error, InputError) else 500)

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}" for cause in error.errors())
        return JSONResponse({"detail": "; ".join(causes)}, 422)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        html = (
            (_FOLDER / "page.html").read_text(encoding="utf-8").replace("/* shared style */", STYLE)
        )
        return HTMLResponse(html, headers={"Content-Security-Policy": _POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def script() -> Response:
        return Response((_FOLDER / "page.js").read_bytes(), media_type="text/javascript")

    @app.post("/api/tag", response_model=Tagged)
    async def tag(body: TagRequest) -> Response:
        """Find the chemical names in a text. Offsets count Unicode code points."""

        def work() -> Response:
            return _json(_tagged(tagger.tag(body.text, resolve=body.resolve)))

        return await lanes.run(work, is_long=len(body.text) > _LONG_BYTES)

    @app.post("/api/tag_many", response_model=TaggedMany)
    async def tag_many(body: TagManyRequest) -> Response:
        """Tag each text, in order and on every core."""

        def work() -> Response:
            results = tagger.tag_many(body.texts, resolve=body.resolve)
            return _json({"results": [_tagged(cast(list[Mention], found)) for found in results]})

        return await lanes.run(work, is_long=sum(len(t) + 100 for t in body.texts) > _LONG_BYTES)

    @app.post("/api/recognize", response_model=Recognized, openapi_extra=_FILE_BODY)
    async def recognize(upload: Upload) -> Response:
        """Read the drawing in an image. `structure` is null where it holds none."""
        structure = await lanes.run_on(upload, partial(recognizer.recognize, upload))
        return _json({"structure": structure and structure.to_dict()})

    @app.post("/api/extract", openapi_extra=_FILE_BODY, responses={200: {"model": Extraction}})
    async def extract(
        upload: Upload,
        format: Literal["jsonl", "csv", "sdf", "html", "pubtator"] = "jsonl",
        table: Table = "compounds",
    ) -> Response:
        """Find the compounds that a document names or draws."""

        def work() -> bytes:
            return "".join(chunks([extractor.extract(upload)], format, table)).encode(
                errors="replace"
            )

        return Response(await lanes.run_on(upload, work), media_type=_MEDIA_TYPES[format])

    @app.post("/api/review", openapi_extra=_FILE_BODY, response_model=dict[str, str])
    async def review(upload: Upload) -> Response:
        """Extract once, and give the result in every format. The review page uses this."""

        def work() -> Response:
            result = extractor.extract(upload)
            return _json(
                {name: "".join(chunks([result], name, "compounds")) for name in _MEDIA_TYPES}
            )

        return await lanes.run_on(upload, work)

    return app


def _tagged(mentions: list[Mention]) -> dict[str, Any]:
    return {"mentions": [mention.to_dict() for mention in mentions]}


def _json(content: object) -> Response:
    return Response(json.dumps(content), media_type="application/json")
