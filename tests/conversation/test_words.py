"""Reading a profile, a language and a tool's arguments from what people type."""

import pytest

from orchestrator.language.phrases import language_of, says
from orchestrator.tools.arguments import Read, read_arguments, read_value
from orchestrator.tools.profile import FIELDS, mentioned, stated
from orchestrator.tools.registry import TOOLS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("growth, neutral, long", "growth neutral long"),
        ("Growth. Medium risk, about 10 years", "growth neutral long"),
        ("income, low, 3 years", "income conservative medium"),
        ("growth, medium, long", "growth neutral long"),
        ("growth medium medium", "growth neutral medium"),
        ("trading, high risk, 6 months", "trading aggressive short"),
        ("I want dividends and I'm cautious, not aggressive", "income conservative"),
        ("medium", "medium"),
        ("I'm 40 years old", ""),
        ("crecimiento, moderado, a largo plazo", "growth neutral long"),
        ("성장, 중립, 장기", "growth neutral long"),
        ("配当重視、保守的、長期です", "income conservative long"),
        ("成长，激进，10年", "growth aggressive long"),
        ("what does aggressive mean?", ""),
        ("not too risky", "conservative"),
        ("dividends for the next 10 years", "income long"),
        ("52 week high", ""),
    ],
)
def test_an_answer_to_the_three_questions_is_read(text, expected):
    assert sorted(stated(text, FIELDS).values()) == sorted(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My goal is growth, my risk tolerance is neutral and my horizon is long.", "growth neutral long"),
        ("I'm a conservative income investor with a long-term horizon. Should I buy KO?", "income conservative long"),
        ("Change my risk tolerance from neutral to aggressive", "aggressive"),
        ("My horizon is now 2 years", "medium"),
        ("I'm cautious. Is Tesla a buy?", "conservative"),
        ("Soy conservador", "conservative"),
        ("what if growth is 5%?", ""),
        ("How is Apple's revenue growth and net income?", ""),
        ("Show me its long-term debt and income statement", ""),
        ("Is NVDA a good long-term growth stock?", ""),
        ("Is Tesla high risk?", ""),
        ("Tesla is high risk", ""),
        ("I want the dividend yield of KO", ""),
        ("I want to know how long it has been trading", ""),
        ("I'm 35 and my income is 90k", ""),
        ("Give me investment advice for AAPL stock", ""),
    ],
)
def test_unasked_only_what_people_say_of_themselves_counts(text, expected):
    assert sorted(stated(text).values()) == sorted(expected.split())


def test_a_value_that_is_denied_or_belongs_to_a_company_is_not_mentioned():
    assert mentioned("I am not aggressive. How is its growth?") == {}


@pytest.mark.parametrize(
    ("text", "so_far", "expected"),
    [
        ("¿Debería comprar NVDA?", "en", "es"),
        ("엔비디아 살까요?", "en", "ko"),
        ("NVDAは買いですか", "en", "ja"),
        ("英伟达值得买吗", "ja", "zh"),
        ("成長、中立、長期", "ja", "ja"),
        ("AMD", "es", "es"),
        ("Is it a buy?", "ko", "en"),
    ],
)
def test_the_language_follows_the_user(text, so_far, expected):
    assert language_of(text, so_far) == expected


@pytest.mark.parametrize(
    ("text", "intent", "expected"),
    [("Hello!", "help", True), ("history", "help", False), ("Is it safe?", "a_question", True)],
)
def test_an_escape_in_capitals_keeps_its_meaning_in_a_phrase(text, intent, expected):
    assert says(text, intent) == expected


@pytest.mark.parametrize(
    ("tool", "text", "expected"),
    [
        (
            "plan_retirement",
            "I'm 45, have 300k in my 401k, contribute 12k a year and will spend 5k a month",
            {"current_age": 45, "current_savings": 300_000, "monthly_contribution": 1000, "annual_spending": 60_000},
        ),
        (
            "plan_home_purchase",
            "a £450,000 house with 10% down at 6.5%",
            {"home_price": 450_000, "down_payment_rate": 0.1, "mortgage_rate": 0.065, "currency": "GBP"},
        ),
        ("plan_retirement", "60세에 은퇴할 수 있을까요?", {"retirement_age": 60}),
        ("plan_retirement", "私は45歳です。60歳で退職できますか", {"current_age": 45, "retirement_age": 60}),
        ("plan_retirement", "我60岁能退休吗？", {"retirement_age": 60}),
        ("optimize_tax_strategy", "How much tax will I pay on $120k?", {"annual_income": 120_000}),
        ("build_financial_profile", "I make 4,000 a month", {"annual_income": 48_000}),
        ("build_financial_profile", "My monthly income is 4,000", {"annual_income": 48_000}),
        ("build_financial_profile", "Each month I earn 4,000", {"annual_income": 48_000}),
        ("build_financial_profile", "I earn 2,000 twice a month", {"annual_income": 48_000}),
        ("build_financial_profile", "I earn 2,000 biweekly", {"annual_income": 52_000}),
        ("plan_home_purchase", "I make 3000 every two weeks", {"annual_income": 78_000}),
        ("build_financial_profile", "My annual expenses are 36,000", {"monthly_expenses": 3000}),
        (
            "build_financial_profile",
            "income 90000 monthly savings 400",
            {"annual_income": 90_000, "monthly_savings": 400},
        ),
        (
            "build_financial_profile",
            "4000 monthly income 400 monthly savings",
            {"annual_income": 48_000, "monthly_savings": 400},
        ),
        (
            "build_financial_profile",
            "I save 400 monthly and earn 90000",
            {"annual_income": 90_000, "monthly_savings": 400},
        ),
    ],
)
def test_figures_are_read_in_the_arguments_own_period_and_currency(tool, text, expected):
    assert read_arguments(text, TOOLS[tool].schema, "en") == Read(expected)


@pytest.mark.parametrize(
    ("tool", "text"), [("optimize_tax_strategy", "I earn 25 an hour"), ("plan_home_purchase", "it took 3 weeks")]
)
def test_a_figure_that_has_no_arguments_unit_is_left_unplaced(tool, text):
    read = read_arguments(text, TOOLS[tool].schema, "en")
    assert (read.arguments, len(read.unsure + read.unused)) == ({}, 1)


@pytest.mark.parametrize(
    ("tool", "name", "text", "expected"),
    [
        ("plan_retirement", "annual_spending", "5k a month", 60_000),
        ("optimize_tax_strategy", "annual_income", "3000 every 2 weeks", 78_000),
        ("optimize_tax_strategy", "annual_income", "$25/hr", None),
        ("plan_retirement", "annual_spending", "50k", 50_000),
        ("plan_retirement", "monthly_contribution", "$300 per week", 1300),
        (
            "analyze_budget",
            "expenses",
            "rent 1,500, $600 on food and fuel 30 a week",
            {"rent": 1500, "food": 600, "fuel": 130},
        ),
        ("analyze_budget", "expenses", "am I saving enough", None),
        ("analyze_budget", "expenses", "6000", None),
        ("plan_retirement", "current_age", "what if growth is 5%", None),
    ],
)
def test_the_answer_to_a_question_is_read_in_its_unit(tool, name, text, expected):
    assert read_value(text, TOOLS[tool].schema["properties"][name], "en", name) == expected


@pytest.mark.parametrize(
    ("tool", "text", "name", "expected"),
    [
        ("optimize_tax_strategy", "Joint return, 240k in wages", "filing_status", "married_joint"),
        ("optimize_tax_strategy", "married, but we send separate returns", "filing_status", "married_separate"),
        ("optimize_tax_strategy", "I'm single", "filing_status", "single"),
        ("optimize_tax_strategy", "I sold a single stock", "filing_status", None),
        ("optimize_tax_strategy", "we have a family HDHP", "hsa_coverage", "family"),
        ("optimize_tax_strategy", "my job has no 401k", "has_workplace_plan", False),
        ("calculate_emergency_fund", "I have a steady job", "income_stability", "stable"),
        ("calculate_emergency_fund", "my income fluctuates", "income_stability", "variable"),
        ("calculate_emergency_fund", "my job isn't secure", "income_stability", "uncertain"),
        ("assess_risk_profile", "in a crash I'd sell everything", "loss_reaction", "sell_all"),
        ("assess_risk_profile", "I'm new to investing", "experience", "beginner"),
        ("rebalance_portfolio", "rebalance without selling", "allow_sales", False),
        ("rebalance_portfolio", "sell the oldest lots", "lot_method", "fifo"),
        ("get_index_fund_recommendations", "index funds, I live in the UK", "market", "uk"),
        ("get_index_fund_recommendations", "emerging markets funds", "roles", ["emerging_markets"]),
        ("generate_personalized_portfolio", "a moderate portfolio", "risk_tolerance", "neutral"),
        ("generate_personalized_portfolio", "an 80/20 portfolio", "stock_share", 0.8),
    ],
)
def test_a_choice_is_read_from_its_ordinary_wording(tool, text, name, expected):
    assert read_arguments(text, TOOLS[tool].schema, "en").arguments.get(name) == expected
