"""Turning each A2A call into progress for the user, and a line of the turn's trace."""

from weakref import WeakKeyDictionary

from advisor_core.messages import Caveat
from advisor_core.models.turn import Turn
from advisor_core.models.usage import Step
from orchestrator.analysts.caveats import flag_of
from orchestrator.analysts.client import Call
from orchestrator.conversation.updates import Progress, Status

_faults: WeakKeyDictionary[Turn, dict[str, list[Caveat]]] = WeakKeyDictionary()
"""By analyst, for a whole turn, so that a later answer on good data does not earn back the tick."""


class ProgressWatch:
    """Listens to the analysts' client for one tool call."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._running: dict[tuple[str, str], list[Step]] = {}

    def __call__(self, call: Call) -> None:
        running = self._running.setdefault((call.analyst, call.skill), [])
        if call.status == "started":
            request = f"{call.skill}, context {call.context_id}"
            running.append(Step(kind="a2a", name=call.analyst, request=request, started=self._turn.elapsed))
            self._turn.steps.append(running[-1])
            self._turn.listener(Progress(analyst=call.analyst, status="working"))
            return
        step, message = running.pop(0), call.message or " ".join(each.text for each in call.caveats if flag_of([each]))
        step.seconds, step.reply = self._turn.elapsed - step.started, message or call.status
        if call.status == "cancelled":
            return
        faults = _faults.setdefault(self._turn, {}).setdefault(call.analyst, [])
        faults += call.caveats
        status: Status = "failed" if call.status == "failed" else flag_of(faults) or "done"
        self._turn.listener(Progress(analyst=call.analyst, status=status, message=message))
