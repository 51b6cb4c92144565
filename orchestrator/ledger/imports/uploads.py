"""A file that came in a request. It is decoded, and its result is encoded, as part of the heavy work."""

import base64

from advisor_core.errors import BadInput
from orchestrator.heavy import heavy
from orchestrator.ledger.imports import importing
from orchestrator.ledger.imports.options import Options
from orchestrator.ledger.store import Kind


@heavy
async def import_upload(kind: Kind, content: str, file_name: str, options: Options, *, save: bool) -> bytes:
    """The JSON of `commit`, or of `preview`, for a file in base64."""
    try:
        data = base64.b64decode(content)
    except ValueError:
        raise BadInput("content: this is not base64. Encode the file's bytes as that.") from None
    result = await (importing.commit if save else importing.preview)(kind, data, file_name, options)
    return result.model_dump_json().encode()
