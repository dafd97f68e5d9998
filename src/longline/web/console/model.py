"""The console's page for the home's embedding model."""

from fastapi import APIRouter, Response

from longline.embedding.installed import DEFAULT_MODEL, check_libraries
from longline.errors import ModelError
from longline.service.model_jobs import ModelJobs
from longline.web.access import Admin, PostedForm, text_in
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

router = APIRouter()


def _show(visitor: Visitor, problem: Problem = None, typed: dict[str, str] | None = None) -> Response:
    job, lacking = ModelJobs(visitor.engine).latest(), None
    try:
        check_libraries()
    except ModelError as error:
        lacking = error
    return render(
        visitor,
        "console/model.html",
        400 if problem else 200,
        model=visitor.engine.model.show(),
        job=job,
        default=DEFAULT_MODEL,
        lacking=lacking,
        typed=typed or (job.options if job else {}),
        problem=problem,
    )


@router.get("/model")
def model_page(visitor: Admin) -> Response:
    return _show(visitor)


@router.post("/model")
def change(visitor: Admin, form: PostedForm) -> Response:
    """Get a model, make the vectors that wait, stop either, or turn the model off, as the posted form asks."""
    jobs, typed = ModelJobs(visitor.engine), {key: text_in(form, key) for key in ("source", "mirror")}
    try:
        match text_in(form, "action"):
            case "get":
                jobs.get_model(**typed)
            case "default":
                jobs.get_model("", typed["mirror"])
            case "vectors":
                jobs.make_vectors()
            case "stop":
                jobs.cancel()
            case "off":
                jobs.turn_off()
    except ModelError as error:
        return _show(visitor, error, typed)
    return visitor.redirect("/admin/model")
