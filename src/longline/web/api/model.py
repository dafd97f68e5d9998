"""The API's routes for the home's embedding model."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from longline.maintenance.models.home_model import ModelState
from longline.service.model_jobs import ModelJobs
from longline.store.jobs import Job
from longline.web.access import Admin

router = APIRouter(tags=["Model"])


class ModelOrder(BaseModel):
    """A model to get."""

    source: str = Field(
        "", description="A name on Hugging Face, or a folder on the server; else the default."
    )
    mirror: str = Field("", description="An address that stands in for Hugging Face.")


@router.get("/model")
def show_model(visitor: Admin) -> ModelState:
    """Get the embedding model's state, and how far each topic's vectors are."""
    return visitor.engine.model.show()


@router.post("/model", status_code=202)
def get_model(visitor: Admin, order: ModelOrder) -> Job:
    """Start a job that gets a model, turns it on and makes the vectors."""
    return ModelJobs(visitor.engine).get_model(order.source, order.mirror)


@router.get("/model/job")
def model_job(visitor: Admin) -> Job | None:
    """Get the latest such job, with its progress or its error."""
    return ModelJobs(visitor.engine).latest()


@router.delete("/model", status_code=204)
def turn_model_off(visitor: Admin) -> None:
    """Turn the model off, and delete its files."""
    ModelJobs(visitor.engine).turn_off()
