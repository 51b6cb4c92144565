"""Push notifications: sent in order, in the background, and only to addresses that pass the guard."""

import asyncio
import logging
import re
from collections.abc import Sequence
from contextlib import suppress

import httpx
from a2a.types import TaskPushNotificationConfig
from a2a.utils.constants import A2A_JSON_MEDIA_TYPE
from a2a.utils.errors import InvalidParamsError
from a2a.utils.proto_utils import to_stream_response
from google.protobuf.json_format import MessageToJson

from advisor_core.public_web import NoAddress, NotPublic, PublicWeb
from advisor_core.serving.outages import DATABASE_FAULTS, outlasting_restart
from advisor_core.serving.settings import ServerSettings
from advisor_core.serving.tasks.store import Event, TaskStore

ATTEMPT_SECONDS = 10
"""The shortest timeout that the A2A specification recommends."""
PAUSES = (0, 0.5, 2)
"""Before each attempt."""
LOOKUP_SECONDS = 3

_HEADER_VALUE = re.compile(r"[ -~]*")

log = logging.getLogger(__name__)


class Pusher:
    """A receiver that is slow or down never holds up a task."""

    def __init__(self, store: TaskStore) -> None:
        hosts = ServerSettings.current().push_hosts.lower().replace(",", " ").split()
        self._web = PublicWeb(trusted_hosts=hosts)
        self._store = store
        self._latest: dict[str, asyncio.Task[None]] = {}

    async def check(self, config: TaskPushNotificationConfig) -> None:
        """Refuse a receiver that could never be sent to."""
        if not all(_HEADER_VALUE.fullmatch(value) for value in _headers(config).values()):
            raise InvalidParamsError("A push token and its credentials must be printable ASCII.")
        # A name may get its address later. That is safe, since every delivery is checked again.
        try:
            with suppress(NoAddress, TimeoutError):
                await asyncio.wait_for(self._web.check(config.url), LOOKUP_SECONDS)
        except NotPublic as error:
            raise InvalidParamsError(f"The push address is refused. {error}") from None

    def send(self, task_id: str, events: Sequence[Event]) -> None:
        """Deliver events to the task's receivers, after those that were sent before."""
        delivery = asyncio.create_task(self._deliver(task_id, events, self._latest.get(task_id)))
        self._latest[task_id] = delivery
        delivery.add_done_callback(lambda _: self._latest.get(task_id) is delivery and self._latest.pop(task_id))

    async def drain(self, seconds: float) -> None:
        """Let deliveries finish, then give up on them."""
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*self._latest.values(), return_exceptions=True), seconds)

    async def _deliver(self, task_id: str, events: Sequence[Event], after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        try:
            configs = await outlasting_restart(lambda: self._store.push_configs.get_info_for_dispatch(task_id))
        except DATABASE_FAULTS:
            log.warning("A task's push receivers could not be read.", extra={"task_id": task_id})
            return
        for event in events if configs else ():
            body = MessageToJson(to_stream_response(event), indent=None)
            await asyncio.gather(*(self._post(config, body) for config in configs))

    async def _post(self, config: TaskPushNotificationConfig, body: str) -> None:
        async with httpx.AsyncClient(transport=self._web.transport(), timeout=None) as client:
            for pause in PAUSES:
                await asyncio.sleep(pause)
                with suppress(httpx.HTTPError, NotPublic, OSError):
                    async with (
                        asyncio.timeout(ATTEMPT_SECONDS),
                        client.stream("POST", config.url, content=body, headers=_headers(config)) as response,
                    ):
                        if response.is_success:
                            return
        # The address stays out of the log: it often holds a secret.
        log.warning("A push notification was not delivered.", extra={"task_id": config.task_id})


def _headers(config: TaskPushNotificationConfig) -> dict[str, str]:
    headers = {"Content-Type": A2A_JSON_MEDIA_TYPE}
    if config.token:
        headers["X-A2A-Notification-Token"] = config.token
    if config.authentication.credentials:
        headers["Authorization"] = f"{config.authentication.scheme} {config.authentication.credentials}".strip()
    return headers
