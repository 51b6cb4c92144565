"""`advisor sec-contact`."""

from typing import Annotated

import typer

from advisor_core.console import run_async

app = typer.Typer()


@app.command("sec-contact", short_help="Show or set the contact that is sent to the SEC.")
def sec_contact(
    words: Annotated[list[str] | None, typer.Argument(metavar="[CONTACT]", help="Your name and e-mail.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Send none, and do not ask again.")] = False,
) -> None:
    """Show or set the name and e-mail address that go to the SEC only. Its main site refuses callers with none."""
    from advisor_core.errors import BadInput
    from advisor_core.market.sec_contact import SecSettings, contact, keep_contact

    if words and clear:
        raise typer.BadParameter("give a contact or --clear, and not both.")
    if (words or clear) and SecSettings.current().sec_contact:
        raise BadInput("ADVISOR_SEC_CONTACT is set, and wins over a kept contact. Change it, or unset it first.")
    sent = run_async(keep_contact(" ".join(words or ())) if words or clear else contact())
    print(
        f"The SEC is sent: {sent}" if sent else "The SEC is sent no contact. Set one: advisor sec-contact NAME E-MAIL"
    )
