"""Runs a workflow's own commands on this machine, with folders in place of GitHub's services."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

REPOSITORY = Path(__file__).parents[2]


def load(path):
    return YAML(typ="safe").load(REPOSITORY / path)


def evaluate(expression, context):
    """Knows the few forms that the steps use, and fails on any other."""
    expression = expression.strip()
    if group := re.search(r"(?<!\w)\(([^()]+)\)", expression):
        inner = "always()" if evaluate(group[1], context) else "''"
        return evaluate(expression.replace(group[0], inner), context)
    if "||" in expression:
        left, right = expression.split("||", 1)
        return evaluate(left, context) or evaluate(right, context)
    if "&&" in expression:
        return all(evaluate(part, context) for part in expression.split("&&"))
    if "==" in expression:
        left, right = expression.split("==")
        return evaluate(left, context) == evaluate(right, context)
    if expression in ("always()", "!cancelled()"):
        return True
    if call := re.fullmatch(r"fromJSON\((.*)\)", expression):
        return json.loads(evaluate(call[1], context))
    if text := re.fullmatch(r"'([^']*)'", expression):
        return text[1]
    assert re.fullmatch(r"[\w.-]+", expression), expression
    return context.get(expression, "")


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: evaluate(found[1], context), str(text))


def _starts(job, passed, context):
    """As on GitHub, a job is skipped after one that failed or was skipped, unless it says not."""
    condition, needs = job.get("if", ""), job.get("needs", [])
    if "!cancelled()" in condition:
        return True
    ready = all(map(passed.get, [needs] if isinstance(needs, str) else needs))
    return ready and (not condition or evaluate(condition, context))


class Runner:
    def __init__(self, project, scratch, environment):
        self.project, self.scratch, self.environment = project, scratch, environment
        self.artifacts = scratch / "artifacts"
        self.cache = scratch / "cache"
        self.output = ""

    def workflow(self, path, inputs):
        """Runs every job but the one that deploys. Returns whether each passed."""
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        # Not `github-hosted`: those steps delete toolchains of the machine.
        context |= {"runner.environment": "self-hosted", "runner.temp": str(self.scratch / "temp")}
        passed = {}
        for name, job in load(path)["jobs"].items():
            if "environment" in job or not _starts(job, passed, context):
                continue
            matrix = job.get("strategy", {}).get("matrix")
            for row in evaluate(matrix[3:-2], context)["include"] if matrix else [{}]:
                own = context | {f"matrix.{key}": value for key, value in row.items()}
                passed[name] = self.job(job, own) and passed.get(name, True)
            for key, value in job.get("outputs", {}).items():
                context[f"needs.{name}.outputs.{key}"] = expand(value, own)
            assert passed["plan"], self.output
        return passed

    def job(self, job, context):
        self.workspace = self.scratch / "workspace"
        for folder in (self.workspace, self.scratch / "temp/compiler-cache"):
            shutil.rmtree(folder, ignore_errors=True)
        (self.scratch / "temp").mkdir(parents=True, exist_ok=True)
        (self.scratch / "path").write_text("")
        return self._steps(job["steps"], context, "")

    def _steps(self, steps, context, action_path):
        passed = True
        for step in steps:
            condition = step.get("if", "")
            wanted = not condition or evaluate(condition, context)
            if not wanted or not (passed or "always()" in condition):
                continue
            if "run" in step:
                passed &= self._run(step, context, action_path)
            else:
                passed &= self._use(step, context)
        return passed

    def _run(self, step, context, action_path):
        outputs = self.scratch / "output"
        outputs.write_text("")
        path = [*(self.scratch / "path").read_text().splitlines(), self.environment["PATH"]]
        environment = self.environment | {
            "PATH": os.pathsep.join(path),
            "PYTHON": sys.executable,
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": action_path,
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_PATH": str(self.scratch / "path"),
            "GITHUB_STEP_SUMMARY": str(self.scratch / "summary.md"),
            "RUNNER_TEMP": context["runner.temp"],
        }
        environment |= {key: expand(value, context) for key, value in step.get("env", {}).items()}
        # The project stands in for the checkout, whose own scripts are in this repository.
        script = re.sub(r"^\.github/", f"'{REPOSITORY}'/.github/", step["run"])
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.workspace,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.output += result.stdout
        for line in outputs.read_text().splitlines():
            key, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{key}"] = value
        return result.returncode == 0

    def _use(self, step, context):
        given = {key: expand(value, context) for key, value in step.get("with", {}).items()}
        place = self.workspace / given.get("path", "")
        match step["uses"].partition("@")[0]:
            case "actions/checkout":
                shutil.copytree(self.project, self.workspace)
            case "actions/setup-python":
                context[f"steps.{step['id']}.outputs.python-path"] = sys.executable
            case "actions/cache/restore":
                _copy(self.cache, place)
            case "actions/cache/save":
                _copy(place, self.cache)
            case "actions/upload-artifact":
                _copy(place, self.artifacts / given["name"])
            case "actions/upload-pages-artifact":
                _copy(place, self.artifacts / "github-pages")
            case "actions/download-artifact":
                for artifact in self.artifacts.glob(given["pattern"]):
                    _copy(artifact, place if "merge-multiple" in given else place / artifact.name)
            case folder:
                action = load(f"{folder}/action.yml")
                defaults = {name: about["default"] for name, about in action["inputs"].items()}
                assert set(given) <= set(defaults)
                inputs = {f"inputs.{name}": value for name, value in (defaults | given).items()}
                steps = action["runs"]["steps"]
                return self._steps(steps, context | inputs, str(REPOSITORY / folder))
        return True


def _copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
