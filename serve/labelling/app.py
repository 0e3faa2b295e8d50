"""The labelling page's routes. They are private to it, and all need the sitting's token."""

from dataclasses import asdict
from pathlib import Path
from threading import Lock
from typing import Any

from fastapi import FastAPI

from ..web.hosting import furnish
from .adviser import Adviser
from .retraining import Retraining
from .session import Session, Step


def create_app(session: Session, adviser: Adviser, retraining: Retraining, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    furnish(app, Path(__file__).parent / "static", token, set())
    one_at_a_time = Lock()

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        with one_at_a_time:
            return session.state()

    @app.post("/api/step")
    def step(step: Step) -> dict[str, Any]:
        with one_at_a_time:
            session.take(step)
            return session.state(step.showing)

    @app.get("/api/model")
    def model() -> dict[str, Any]:
        return {
            "training": asdict(retraining.report),
            "name": adviser.model and adviser.model.name,
            "generation": adviser.generation,
        }

    @app.post("/api/retrain")
    def retrain() -> dict[str, Any]:
        with one_at_a_time:
            retraining.start()
        return model()

    return app
