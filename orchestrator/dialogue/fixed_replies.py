"""What the guided dialogue says to a message that no tool answers."""

from typing import NamedTuple

from advisor_core.agents.settings import chosen_model
from advisor_core.messages import ByScreen, Message, sentences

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


class Reply(NamedTuple):
    """What is said, and examples of what it answers."""

    text: str
    examples: tuple[str, ...]


_EXAMPLES = {
    "orders": (
        "Buy 10 shares of KO for me",
        "Sell 10 shares of KO for me",
        "Sell all my KO shares",
        "Can you place an order?",
    ),
    "meaning_of_ratings": (
        "What does HOLD mean?",
        "What does BUY mean?",
        "What does SELL mean?",
        "What do your ratings mean?",
    ),
    "importing": (
        "How do I import my portfolio?",
        "How do I upload a bank statement or a file?",
        "Import my transactions",
        "Can I connect my bank or brokerage account?",
    ),
    "track_record": (
        "How accurate are your ratings?",
        "Can I trust you?",
        "What is your track record?",
        "How reliable are your ratings?",
    ),
    "list_of_reports": ("Which reports do I have?",),
    "credit_score": ("How do I improve my credit score?",),
    "employer_match": ("How much should I contribute to get my employer's match?",),
    "early_withdrawal": ("What happens if I take money out of my 401k early?",),
    "market_timing": ("Should I invest now or wait for a crash?",),
    "live_rates": ("What are mortgage rates today?", "What is the inflation rate?"),
    "unscreened": ("What are the best performing stocks?", "Find growth stocks"),
}
_TEXTS = {
    "orders": "I cannot place orders, and have no access to your accounts. Your broker does that.",
    "meaning_of_ratings": "BUY means that a stock scores well for your profile on value, quality, trend and risk, SELL "
    'that it scores poorly, and HOLD that it is neither. Ask "why?" after a rating to see its figures.',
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
    "credit_score": "I cannot see or predict a credit score. It rises most when you pay every bill on time, use little "
    "of your cards' limits, keep old accounts open and seldom apply for credit.",
    "employer_match": "Contribute at least the share of your pay that your employer matches, since any less leaves "
    'part of the match unpaid. To see whether you need more, ask "am I on track to retire?".',
    "early_withdrawal": "In the US, money taken from a 401(k) or a traditional IRA before age 59½ is taxed as income, "
    "and usually bears a further 10% tax. Exceptions include disability and, for a 401(k), leaving that job in or "
    "after the year you turn 55. Roth IRA contributions come out free of both. I cannot work out your own bill.",
    "market_timing": "I cannot predict the market. For money that can stay invested for many years, investing at once "
    "has usually beaten waiting for a fall. Investing in equal monthly parts spreads the risk of bad timing.",
    "live_rates": "I have no data on lenders' or banks' rates, or on the economy. For Treasury yields, ask "
    '"how is the market doing?".',
    "unscreened": "I cannot screen stocks on that. I can by country, sector, size, P/E, dividend yield and beta.",
}
REPLIES = {name: Reply(text, _EXAMPLES[name]) for name, text in _TEXTS.items()}


def help_paragraphs() -> list[str]:
    """What the advisor can do."""
    return [_WHAT_I_CAN_DO, *([] if chosen_model() else [HOW_TO_ADD_A_MODEL])]
