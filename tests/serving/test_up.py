"""`advisor up`, and what its four processes report of their work."""

import json
import re

import psutil
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from advisor_core.serving.access.keys import create_key
from tests.support.servers import PATIENCE, running
from tests.support.wire import Refused, Wire, calls, parts, says, state

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
PRIVATE = "734219"


async def test_four_processes_share_one_trace_keep_secrets_out_of_it_and_stop_cleanly(receiver):
    _, key = await create_key("red")
    with running("advisor", "up", "--port", 0, OTEL_EXPORTER_OTLP_ENDPOINT=receiver.url) as up:
        addresses = up.addresses(4)
        children = psutil.Process(up.process.pid).children()
        advisor = Wire(addresses["orchestrator"], key, headers={"traceparent": f"00-{TRACE_ID}-b7ad6b7169203331-01"})
        task = await advisor.send(says(f"I have {PRIVATE} USD. Is NIMB.DEMO a good buy?"))
        assert state(task) == "input_required"
        task = await advisor.send(says("growth, neutral, long", taskId=task["id"]))
        assert parts(task, "data")[0]["rating"]
        await advisor.send(calls("plan_retirement", {"current_age": PRIVATE}))
        with pytest.raises(Refused):
            await advisor.call("GetTask", id=PRIVATE, historyLength=f"x{PRIVATE}")
        async with Wire(addresses["data_analyst"]).http() as http:
            metrics = (await http.get("/metrics")).text
        assert up.stop() == 0
        log = up.log

    assert (len(children), [child for child in children if child.is_running()]) == (4, [])
    assert re.search(r'advisor_task_seconds_count\{service="data_analyst",state="completed"\} [1-9]', metrics)
    lines = [json.loads(line) for line in log.splitlines() if line != "Press Ctrl-C to stop."]
    assert {line["service"] for line in lines if line.get("trace_id") == TRACE_ID} == addresses.keys()
    assert {line["severity"] for line in lines} == {"INFO"}
    traced = {
        attribute.value.string_value
        for _, body in receiver.posts
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans
        if any(span.trace_id.hex() == TRACE_ID for scope in batch.scope_spans for span in scope.spans)
        for attribute in batch.resource.attributes
        if attribute.key == "service.name"
    }
    assert traced == addresses.keys()
    told = log.encode() + metrics.encode() + b"".join(body for _, body in receiver.posts)
    assert not re.search(rf"(?<![\da-f.]){PRIVATE}(?![\da-f])|{key}|NIMB".encode(), told)


async def test_a_bug_is_logged_with_its_stack_and_without_its_words(puppet_process):
    with puppet_process() as server:
        await Wire(server.url).send(calls("crash", {"words": "my salary"}))
        (error,) = [line for line in map(json.loads, server.log.splitlines()) if line["severity"] == "ERROR"]
        assert (error["error"], "salary" in server.log) == ("RuntimeError", False)
        assert error["stack"][-1].startswith("__main__:")


def test_a_wrong_setting_is_one_line_and_starts_nothing():
    with running("advisor", "up", "--port", 0, ADVISOR_AUTH="maybe") as up:
        assert up.process.wait(PATIENCE) == 1
        assert re.fullmatch(r"ADVISOR_AUTH is not valid: .*\n", up.log)
