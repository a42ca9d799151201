"""The routes that save, undo, list and discard corrections."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from folioflow.api.access import Problem, problems
from folioflow.api.jobs.corrected import update_job
from folioflow.api.library.context import REVIEWED, Library, Reviewed, StoredDocument
from folioflow.core.errors import UsageError
from folioflow.export.chunking.budget import Budget
from folioflow.store.corrections.blocks import ConflictError, CorrectionList, Edit, Seen, VersionedBlock
from folioflow.store.corrections.records import read_corrections
from folioflow.store.corrections.saving import NotFoundError, Review, reviewing

M = TypeVar("M", bound=BaseModel)
router = APIRouter(prefix="/library/{collection}/documents/{doc_id}", responses=problems(REVIEWED))


class Conflict(Problem):
    current: VersionedBlock | None


class Invalid(BaseModel):
    detail: str | list[dict[str, Any]]


def _body(model: type[M]) -> Any:
    """A dependency that reads the JSON body. FastAPI's own way would read it before the key is checked."""

    async def read(request: Request, _: Reviewed) -> M:
        try:
            return model.model_validate_json(await request.body())
        except ValidationError as error:
            problem = error.errors()[0]
            raise HTTPException(422, f"{'.'.join(map(str, problem['loc'])) or 'the body'}: {problem['msg']}") from None

    return Depends(read)


def _block_route(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
    schema.pop("$defs", None)
    conflict = {"model": Conflict, "description": "The block has changed, or is gone. Nothing was saved"}
    invalid = {"model": Invalid, "description": "The edit makes no sense, or a parameter is wrong"}
    return {
        "response_model": VersionedBlock,
        "responses": {409: conflict, 422: invalid, **problems({413: "The body is too large"})},
        "openapi_extra": {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}},
    }


@router.put("/pages/{number}/blocks/{index}", **_block_route(Edit))
def correct_block(
    library: Reviewed, stored: StoredDocument, number: int, index: int, edit: Annotated[Edit, _body(Edit)]
) -> Response:
    """Correct or accept a block, and publish its document again. `index` counts the page's blocks from 0."""
    return _answer(library, stored, lambda review: review.save(number, index, edit))


@router.post("/pages/{number}/blocks/{index}/undo", **_block_route(Seen))
def undo_correction(
    library: Reviewed, stored: StoredDocument, number: int, index: int, seen: Annotated[Seen, _body(Seen)]
) -> Response:
    """Take back the last save of a block."""
    return _answer(library, stored, lambda review: review.undo(number, index, seen.version))


@router.get("/corrections")
def corrections(stored: StoredDocument) -> CorrectionList:
    """List the document's corrections, with those that no longer apply."""
    return CorrectionList(corrections=read_corrections(stored[0], stored[1].doc_id))


@router.delete("/corrections/{correction_id}", status_code=204, responses=problems({409: "It still applies"}))
def discard_correction(library: Reviewed, stored: StoredDocument, correction_id: str) -> Response:
    """Delete a correction that no longer applies."""
    return _answer(library, stored, lambda review: review.discard(correction_id))


def _answer(library: Library, stored: StoredDocument, act: Callable[[Review], VersionedBlock | None]) -> Response:
    tree, row = stored
    budget = Budget.of(library.settings.chunk_size, library.settings.chunk_tokenizer)
    try:
        with reviewing(tree, row.doc_id, budget, partial(update_job, tree)) as review:
            block = act(review)
        answer = JSONResponse(block.model_dump(mode="json")) if block else Response(status_code=204)
    except ConflictError as error:
        answer = JSONResponse(Conflict(detail=str(error), current=error.current).model_dump(mode="json"), 409)
    except NotFoundError as error:
        raise HTTPException(404, str(error)) from None
    except UsageError as error:
        raise HTTPException(422, str(error)) from None
    library.changed(tree, row.doc_id)
    return answer
