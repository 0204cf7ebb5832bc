"""MLflow's autologging, into a store in the working directory. Traces are read back as its JSON."""

import json

import mlflow

from ..loopback import Loopback
from ..tracing import Tracing

FLAVOURS = ("openai", "anthropic", "gemini", "bedrock", "langchain", "llama_index")


def start(server: Loopback, packages: list[str]) -> Tracing:
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    experiment = mlflow.set_experiment("shop").experiment_id
    for flavour in FLAVOURS:
        getattr(mlflow, flavour).autolog()

    def logs() -> list:
        mlflow.flush_trace_async_logging()
        traces = mlflow.search_traces(return_type="list", order_by=["timestamp_ms ASC"])
        if traces:
            mlflow.MlflowClient().delete_traces(
                experiment, trace_ids=[trace.info.trace_id for trace in traces]
            )
        return [json.loads(trace.to_json()) for trace in traces]

    return Tracing(server.url, logs)
