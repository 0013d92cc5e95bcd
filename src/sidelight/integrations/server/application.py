"""The routes."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI, HTTPException, Response, Security
from fastapi.security import HTTPBearer

from sidelight.integrations.server.admission import AdmissionMiddleware
from sidelight.integrations.server.errors import add_error_handlers, describe_errors
from sidelight.integrations.server.page import render_page
from sidelight.integrations.server.schemas import DocumentsReply, HealthReply, RedactRequest, TagRequest
from sidelight.integrations.server.service import TaggingService, TagOptions
from sidelight.integrations.server.settings import ServerSettings
from sidelight.redaction import RedactionSettings


def create_application(service: TaggingService, settings: ServerSettings) -> FastAPI:
    """FastAPI's documentation pages are disabled, because they load scripts from other sites."""
    application = FastAPI(
        title="Sidelight",
        version=version("sidelight"),
        docs_url=None,
        redoc_url=None,
        lifespan=lambda application: service.run_tasks(),
    )
    application.add_middleware(AdmissionMiddleware, settings=settings)
    add_error_handlers(application)
    application.include_router(_create_model_router(service, settings))
    page = render_page(settings, service.has_corpus)

    @application.get("/", include_in_schema=False)
    async def get_page() -> Response:
        return page

    @application.get("/health", operation_id="health", responses=describe_errors(403))
    async def get_health() -> HealthReply:
        """Report that the model is loaded."""
        return HealthReply(reload_count=service.reload_count, is_stale=service.is_stale)

    return application


def _create_model_router(service: TaggingService, settings: ServerSettings) -> APIRouter:
    # The middleware checks the token. This dependency only declares it in the OpenAPI document.
    dependencies = [Security(HTTPBearer(auto_error=False))] if settings.token else []
    router = APIRouter(responses=describe_errors(), dependencies=dependencies)

    async def build_reply(options: TagOptions | RedactionSettings, texts: list[str]) -> Response:
        content = await service.process_texts(options, texts)
        return Response(content, media_type="application/json", headers={"Cache-Control": "no-store"})

    @router.post("/tag", operation_id="tag", response_model=DocumentsReply)
    async def tag_texts(request: TagRequest) -> Response:
        """Find the entities in each text."""
        if request.include_contexts and not settings.include_contexts:
            raise HTTPException(403, "Contexts are not served. The operator can enable them with --include-contexts.")
        labels = tuple(request.labels) if request.labels else None
        options = TagOptions(labels, request.threshold, request.retrieval, request.include_contexts)
        return await build_reply(options, request.texts)

    @router.post("/redact", operation_id="redact", response_model=DocumentsReply)
    async def redact_texts(request: RedactRequest) -> Response:
        """Replace the names in each text. The entities of the reply are the placeholders."""
        labels = tuple(request.labels) if request.labels else None
        return await build_reply(RedactionSettings(request.style, labels, request.threshold), request.texts)

    return router
