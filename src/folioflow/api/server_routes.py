"""The routes for the server's health, readiness, limits and metrics."""

from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from folioflow.api.access import KEYED, problems
from folioflow.api.context import Caller, Server, caller
from folioflow.api.jobs.queue import unfinished
from folioflow.api.jobs.wire import Limits
from folioflow.api.readiness import Readiness, probe

router = APIRouter()


class Health(BaseModel):
    status: str = "healthy"
    vllm_url: str | None


@router.get("/health")
async def health(server: Server) -> Health:
    """Check that the server is running. No API key is needed."""
    url = urlsplit(str(server.settings.vlm_url or ""))
    # Remove any user name and password from the URL.
    return Health(vllm_url=url._replace(netloc=url.netloc.rpartition("@")[2]).geturl() or None)


@router.get("/ready", responses={**problems(KEYED), 503: {"model": Readiness, "description": "Something is down"}})
async def ready(server: Server, tree: Caller, response: Response) -> Readiness:
    """Check that the server can run jobs.

    The store must accept a write, the job runner must reach Prefect, and each model service must answer.
    """
    readiness = await probe(tree.out, server.settings, server.runner.problem)
    response.status_code = 200 if readiness.status == "ready" else 503
    return readiness


@router.get("/limits", dependencies=[Depends(caller)], responses=problems(KEYED))
async def limits(server: Server) -> Limits:
    """Get this server's limits, and whether it has a VLM."""
    return Limits(**server.api.model_dump(include=set(Limits.model_fields)), vlm=server.has_vlm)


@router.get(
    "/metrics",
    dependencies=[Depends(caller)],
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, **problems(KEYED)},
)
def metrics(server: Server) -> Response:
    """Get metrics in Prometheus's text format."""
    server.metrics.unfinished.set(len(unfinished(server.out)))
    return Response(generate_latest(server.metrics.registry), media_type=CONTENT_TYPE_LATEST)
