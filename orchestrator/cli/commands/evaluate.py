"""`advisor eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from advisor_core.console import run_async
from orchestrator.cli.common_flags import Json

if TYPE_CHECKING:
    from orchestrator.evaluation.run import Outcome

app = typer.Typer()


@app.command("eval")
def evaluate(
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Run the conversations whose ID starts so, such as `gate`. Repeatable."),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="An ADK evaluation set of your own.")] = None,
    as_json: Json = False,
) -> None:
    """Score your model on the evaluation set. It uses the fictional companies, and none of your data."""
    from orchestrator.cli.terminal import print_aside, print_json, print_markdown
    from orchestrator.evaluation.run import load_cases, score_model

    cases = load_cases(file)
    for start in only or ():
        if not any(case.id.startswith(start) for case in cases):
            groups = ", ".join(dict.fromkeys(case.group for case in cases))
            raise typer.BadParameter(f"no conversation's ID starts with {start!r}. Try {groups}.", param_hint="--only")

    def tell(outcome: "Outcome") -> None:
        print_aside(f"{'FAIL' if outcome.faults else 'pass'}  {outcome.id}")

    score = run_async(score_model([case for case in cases if case.id.startswith(tuple(only or [""]))], tell))
    if as_json:
        print_json(score.model_dump(mode="json"))
    else:
        print_markdown(score.text())
