"""What the guided dialogue says to a message that no tool answers. `phrases.toml` has the words that ask for each."""

from advisor_core.agents.settings import chosen_model
from advisor_core.messages import ByScreen, Message, sentences
from orchestrator.language.phrases import best_match, says

HOW_TO_ADD_A_MODEL = (
    "No model is set, so this is a guided dialogue. For free conversation, set OPENAI_API_KEY, ANTHROPIC_API_KEY or "
    "GEMINI_API_KEY, or ADVISOR_MODEL for a local model."
)
WHAT_THE_CHOICES_MEAN = (
    "Growth seeks a rising price, income seeks dividends, and trading seeks quick gains. The more conservative you "
    "are, the more a stock must offer to be a BUY. The horizon is how long you can leave the money invested. "
    "You can change your answers later."
)
WHAT_CAN_BE_TRIED = sentences(
    "I can try one assumption about a stock at a time, given as a percentage: growth, terminal growth, the margin, the "
    "discount rate, the cost of equity, the tax rate or the return on equity.",
    ByScreen(Message("`advisor advise --set` takes several.")),
)
_WHAT_I_CAN_DO = (
    'Ask for advice ("Is NVDA a good buy?"), a fact ("Apple\'s P/E?") or news. Then follow up: "and its debt?", '
    '"compare it with AMD", "why not BUY?", "what if growth is 5%?", "show last month\'s report". '
    'I can also plan: "can I retire at 60?", "analyze my portfolio", "my budget", "make a complete financial plan".'
)


def _by_screen(terminal: str, page: str) -> Message:
    return sentences(ByScreen(Message(terminal), Message(page)))


_REPLIES = {
    "meaning_of_ratings": "BUY means that the expected return over the next year is well above what you should "
    'require, SELL that it is well below, and HOLD that it is neither. Ask "why?" after a rating to see its figures.',
    "meaning_of_a_term": "Without a model I cannot explain terms. I can give a company's figures, each with its "
    'source or formula: ask, for example, "Apple\'s P/E?".',
    "watchlist": _by_screen(
        "The watchlist is kept outside the chat. Use `advisor watch add TICKER`, or the web app.",
        "The watchlist is kept outside the chat, on its own page.",
    ),
    "importing": _by_screen(
        "Import a broker's file with `advisor portfolio import FILE`, and a bank's with "
        "`advisor budget import FILE`. The web app takes both.",
        "Import a broker's file on the Portfolio page, and a bank's on the Budget page.",
    ),
    "track_record": _by_screen(
        "A rating can be wrong. `advisor track` scores the calls made for you, and `advisor backtest` "
        "tries the rating at past dates.",
        "A rating can be wrong. The track record scores the calls made for you.",
    ),
    "list_of_reports": _by_screen(
        '`advisor reports list` names your saved reports. To see one here, say "show the AAPL report".',
        'The Reports page lists your saved reports. To see one here, say "show the AAPL report".',
    ),
}


def help_paragraphs() -> list[str]:
    """What the advisor can do."""
    return [_WHAT_I_CAN_DO, *([] if chosen_model() else [HOW_TO_ADD_A_MODEL])]


def fixed_reply(text: str) -> list[str]:
    """The answer to a question about the advisor itself, or about what is done outside the chat."""
    if says(text, "help"):
        return help_paragraphs()
    return [_REPLIES[name]] if (name := best_match(text, "fixed_replies")) else []
