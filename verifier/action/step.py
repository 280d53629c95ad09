"""One run of the Action: find the change, judge it, and publish the result."""

import tempfile
import traceback
from functools import partial
from pathlib import Path

from verifier.action import runner
from verifier.action.annotations import annotate_findings
from verifier.action.api import Api, ApiError
from verifier.action.checkout import Checkout
from verifier.action.comment import COMMENT_LIMIT, keep_comment
from verifier.action.event import Event
from verifier.action.inputs import Inputs
from verifier.action.label import acceptance
from verifier.action.quarantine import quarantined
from verifier.action.ranges import range_of
from verifier.action.renumber import renumbered
from verifier.change.kinds import Range
from verifier.cli.edge import NO_VERDICT
from verifier.errors import VerifyError
from verifier.report import json, markdown, sarif, text
from verifier.report.model import Report
from verifier.report.policy import ExitStatus, FailOn, Policy
from verifier.report.printable import printable

_ROOM_FOR_REMARKS = 8000
_LONGEST_ERROR = 4000


class Step:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._event = Event.current()
        self._api = Api(runner.variable("GITHUB_API_URL"), runner.variable("GITHUB_REPOSITORY"), inputs.token)
        self._checkout = Checkout(inputs.working_directory, inputs.token)
        self._outputs = {"verdict": "", "report": ""}
        self._summary = ""

    def run(self) -> int:
        try:
            return self._run_shard() if self._inputs.shard else self._judge()
        except Exception as error:
            # Not left to the usual edge: it would print test output where the runner reads commands.
            self._publish_failure(error)
            return NO_VERDICT
        finally:
            runner.conclude(self._outputs, self._summary)

    def _run_shard(self) -> ExitStatus:
        change = range_of(self._event, self._checkout)
        with runner.commands_stopped():
            evidence = quarantined(partial(self._inputs.run_shard, change))
        name = f"shard-{self._inputs.shard}.json".replace("/", "-of-")
        self._outputs["evidence"] = _temporary_file(name, evidence.decode())
        return ExitStatus.PASSED

    def _judge(self) -> ExitStatus:
        policy = Policy.of(self._inputs.fail_on, [self._inputs.accept])
        change = range_of(self._event, self._checkout)
        with runner.commands_stopped():
            report = quarantined(partial(self._inputs.verify, change, self._event.name == "push"))
            shown = self._on_branch(report, change)
            status, remarks = self._rule_on(report, policy)
            print(text.render(shown) + printable("\n".join(remarks), keep="\n"))
        self._write_files(report)
        annotate_findings(shown)
        self._publish(shown, remarks)
        return status

    def _on_branch(self, report: Report, change: Range) -> Report:
        if pull_request := self._event.pull_request:
            return renumbered(report, self._checkout, change.head, pull_request["head"]["sha"])
        return report

    def _rule_on(self, report: Report, policy: Policy) -> tuple[ExitStatus, list[str]]:
        """The step's status, and remarks on what was accepted."""
        status, remarks = policy.exit_status(report), [policy.remark(report)]
        if policy.fail_on is FailOn.UNPROVEN:
            # Asked whatever the verdict, so that a push takes an old label off.
            label = acceptance(self._api, self._event, self._inputs.accept_label)
            if status is ExitStatus.UNPROVEN:
                status = ExitStatus.PASSED if label.granted else status
                remarks.append(label.remark)
        return status, list(filter(None, remarks))

    def _write_files(self, report: Report) -> None:
        if self._inputs.sarif:
            runner.write_anew(self._inputs.sarif, sarif.render(report))
        self._outputs = {
            "verdict": report.verdict,
            "report": _temporary_file("report.json", json.render(report)),
        }

    def _publish(self, report: Report, remarks: list[str]) -> None:
        ending = "".join(f"\n{markdown.text(remark)}\n" for remark in remarks)
        trouble = self._comment(markdown.render(report, COMMENT_LIMIT - _ROOM_FOR_REMARKS) + ending)
        self._summary = markdown.render(report, runner.SUMMARY_LIMIT - _ROOM_FOR_REMARKS) + ending + trouble

    def _publish_failure(self, error: Exception) -> None:
        """Also in the comment, where an earlier verdict would otherwise stand."""
        said = str(error) if isinstance(error, VerifyError) else "".join(traceback.format_exception(error))
        said = said[-_LONGEST_ERROR:]
        runner.annotate("error", said, title="verify-diff: no verdict")
        body = f"## verify-diff: no verdict\n\n{markdown.block(said)}\n"
        self._summary = body + self._comment(body)

    def _comment(self, body: str) -> str:
        """Returns what the summary should say of it."""
        if not (self._inputs.comment and (pull_request := self._event.pull_request)):
            return ""
        footer = f"\nCommit {markdown.code(pull_request['head']['sha'][:12])}.\n"
        try:
            keep_comment(self._api, pull_request, self._inputs.working_directory.as_posix(), body + footer)
        except ApiError as error:
            said = f"No comment was written: {error}. That takes `pull-requests: write`, which forks lack."
            return f"\n{markdown.text(said)}\n"
        return ""


def _temporary_file(name: str, content: str) -> str:
    path = Path(tempfile.mkdtemp(prefix="verify-diff-", dir=runner.variable("RUNNER_TEMP")), name)
    runner.write_anew(path, content)
    return str(path)
