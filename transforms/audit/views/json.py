"""The audit as one JSON object."""

import json
from dataclasses import asdict
from typing import Any

from transforms.audit.model import AUDIT_VERSION, Audit, Finding


def render(audit: Audit) -> str:
    whole = {
        "audit_version": AUDIT_VERSION,
        "root": audit.root,
        "figures": audit.figures,
        "findings": [plain(each) for each in audit.findings],
        "modules": [asdict(each) for each in audit.modules],
        "silenced": audit.silenced,
        "notes": audit.notes,
    }
    return json.dumps(whole, indent=2) + "\n"


def plain(finding: Finding) -> dict[str, Any]:
    """Its steps are those of a plan file."""
    steps = [{"op": each.op, **each.model_dump(exclude_defaults=True)} for each in finding.steps]
    return vars(finding) | {"steps": steps, "others": [asdict(each) for each in finding.others]}
