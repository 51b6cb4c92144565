"""A merger whose cash and shares are on two rows."""

from orchestrator import ledger
from orchestrator.ledger import imports

ROWS = b"""Date,Action,Symbol,Description,Quantity,Price,Amount
10/14/2024,Cash Merger,ELM,ELM CORP,,,$720.00
10/14/2024,Cash Merger Adj,ELM,ELM CORP,-12,,
03/15/2023,Buy,ELM,ELM CORP,12,$50.00,-$600.00
"""


async def test_the_row_of_a_mergers_cash_is_counted_and_not_set_aside():
    result = await imports.commit("portfolio", ROWS, "history.csv")
    (sale,) = (await ledger.investments()).disposals
    assert (sale.proceeds, sale.lot.cost, result.set_aside) == (720, 600, [])
