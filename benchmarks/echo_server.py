"""The yardstick for `benchmarks.load`: a2a-sdk's stock server, echoing each message, on the analysts' task store."""

import socket

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import TaskUpdater
from a2a.types import AgentCard
from starlette.applications import Starlette

from advisor_core.console import run_async, run_command
from advisor_core.db import database
from advisor_core.serving.tasks.store import TaskStore


class Echo(AgentExecutor):
    async def execute(self, context, event_queue):
        task = new_task_from_user_message(context.message)
        task.status.timestamp.GetCurrentTime()
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.add_artifact(list(context.message.parts))
        await updater.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def serve():
    store = TaskStore("echo", await database.engine())
    handler = DefaultRequestHandler(Echo(), store.tasks, AgentCard(name="echo"), event_stream=store.events)
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"echo is listening at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(Starlette(routes=create_jsonrpc_routes(handler, "/")), log_config=None, access_log=False)
    await uvicorn.Server(config).serve([listener])


if __name__ == "__main__":
    run_command(lambda: run_async(serve()))
