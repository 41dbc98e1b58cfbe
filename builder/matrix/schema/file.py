"""The schema of the matrix file. The reference and the JSON schema are generated from it."""

from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema, model_validator

from builder.matrix.schema import fields, forms
from builder.matrix.schema.fields import Axis, Items
from builder.matrix.syntax import limits
from builder.matrix.syntax.refusal import RefusalError, shown


class Exclusion(forms.Form):
    """Drops the entries that have all of these values. A list means any of its items."""

    torch: Axis[forms.TorchForm] | None = Field(None, description="As in a build.")
    base: Axis[fields.Image] | None = Field(None, description="As in a build.")
    cuda: Axis[fields.Cuda] | None = Field(
        None, description="As in a build, or as read from `base`."
    )
    gcc: Axis[fields.Gcc] | None = Field(None, description="As in a build.")
    python: Axis[fields.Python] | None = Field(None, description="As in a build.")
    arch: fields.ArchAxis | None = Field(None, description="A wheel's whole list.")

    @model_validator(mode="after")
    def _refuse_no_values(self) -> "Exclusion":
        if not any(value for _, value in self):
            raise RefusalError("the rule names no value.", "Write {python: 3.9, cuda: 13.0}.")
        return self


class Settings(forms.Form):
    """What a build, or `defaults`, can set."""

    package: fields.Package | None = Field(
        None,
        description="What to build, as `NAME` or `NAME==VERSION`. "
        "Default: the project in the `source` folder, or else `torch`.",
    )
    torch: Axis[forms.TorchForm] | None = Field(
        None,
        description="Required. Building torch: its tag. Building an extension: an official version "
        "(`2.11.0`, `2.7.1+cu118`), a wheel's path, or `{build: NAME}`. `none` for a package that "
        "does not use torch. A list is an axis.",
    )
    base: Axis[fields.Image] | None = Field(
        None,
        description="The image that supplies CUDA. Default: a Debian root with a toolchain "
        "assembled from locked packages. A list is an axis.",
    )
    cuda: Axis[fields.Cuda] | None = Field(
        None,
        description="The CUDA version, or `none` for a CPU build. Default: the one in the name of "
        "`base` or `cuda_installer`, or else a known-good one. A list is an axis.",
    )
    cudnn: fields.Cudnn | None = Field(
        None,
        description="The cuDNN version, or `none`. Default: one that fits CUDA for torch, and "
        "`none` for an extension.",
    )
    gcc: Axis[fields.Gcc] | None = Field(
        None, description="The gcc version. Default: a known-good one. A list is an axis."
    )
    python: Axis[fields.Python] | None = Field(
        None,
        description="The Python version. Default: that of a torch wheel given by path, or else a "
        "known-good one. A list is an axis.",
    )
    arch: fields.ArchAxis | None = Field(
        None, description="The GPU architectures of one wheel. A list of lists is an axis."
    )
    source: forms.SourceForm | None = Field(
        None,
        description="A folder, an archive, `{path, exclude}`, `{git, ref}`, `{url, sha256}` or "
        "`{debian, suite}`. Default: upstream git for torch, and the sdist for other packages.",
    )
    subdirectory: fields.TreePath | None = Field(
        None,
        description="The folder of the source that holds the project, as pip's `#subdirectory=`. "
        "Default: the top of the tree.",
    )
    overlays: Items[forms.OverlayForm] | None = Field(
        None, description="Further sources, placed in the tree before patching."
    )
    patches: Items[forms.PatchForm] | None = Field(
        None, description="Paths of unified diffs, and anchored edits. They apply in order."
    )
    before_build: fields.Command | None = Field(
        None, description="A bash command, run at the top of the patched tree before the compile."
    )
    cuda_installer: forms.InstallerForm | None = Field(
        None, description="NVIDIA's runfile, as `{url, sha256}` or `{path}`."
    )
    profile: Annotated[Literal["full", "lean"], fields.AnyCase] | None = Field(
        None, description="`lean` leaves the optional parts of torch out. Default: `full`."
    )
    batch: fields.Switch | None = Field(
        None,
        description="`true` compiles files with the same flags in batches. "
        "Default: `true` for torch under `profile: lean`, and where a package's recipe says so.",
    )
    any_python: fields.Switch | None = Field(
        None,
        description="`true` compiles each file that does not use Python's API once for all "
        "Pythons. Default: `true` where a package's recipe says so.",
    )
    known_fixes: forms.FixesForm | None = Field(
        None,
        description="`false` turns off the source fixes that torchbuild ships, and "
        "`{skip: [NAME]}` some of them. Default: `true`.",
    )
    force_arch: fields.Switch | None = Field(
        None, description="`false` lets the package pick archs file by file. Default: `true`."
    )
    ignore_checks: Items[fields.Label] | None = Field(
        None, description="The causes that `matrix check` should not report."
    )
    timeout: fields.Duration | None = Field(
        None, description="The time limit of each entry, such as `5h30m`. Default: none."
    )
    env: fields.Variables | None = Field(
        None, description="Build variables. They override the recipe's."
    )
    apt: Items[fields.SystemPackage] | None = Field(None, description="Extra system packages.")
    requires: Items[fields.Requirement] | None = Field(
        None, description="Extra Python build requirements."
    )
    test: fields.Command | None = Field(
        None, description="A command that tests the installed wheel."
    )
    exclude: Items[Exclusion] | None = Field(
        None, description="Combinations of the axes to leave out."
    )

    @classmethod
    def hint(cls, key: str) -> str:
        if key == "name":
            return "Each build has its own name: move it under `builds`."
        if key in MatrixFile.model_fields:
            return "That key belongs at the top of the file, with no indentation."
        if key.isupper() and key.startswith(("USE_", "BUILD_", "NO_", "FORCE_", "MAX_")):
            return "Build variables go under `env`."
        return super().hint(key)


class Build(Settings):
    """One or more wheels: one entry for each combination of the axes."""

    name: fields.Name = Field(description="The start of the id of each of its entries.")


class MatrixFile(forms.Form):
    """A torchbuild matrix."""

    version: Annotated[str, WithJsonSchema({"enum": [1, "1"]})] = Field(
        "1", description="The version of this format."
    )
    build_by_default: Items[fields.Line] | None = Field(
        None,
        description="The names, ids or globs that a bare `matrix build` builds. "
        "Default: everything.",
    )
    defaults: Settings | None = Field(None, description="Any key of a build but `name`.")
    builds: tuple[Build, ...] = Field(
        min_length=1, max_length=limits.ENTRIES, description="The list of builds."
    )

    @model_validator(mode="before")
    @classmethod
    def _check_version_and_drop_anchors(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if (version := data.get("version", "1")) not in ("1", "1.0"):
            raise RefusalError(
                f"this torchbuild reads format 1, not {shown(str(version or ''))}.",
                "Write version: 1, or upgrade torchbuild.",
                "version",
            )
        return {key: value for key, value in data.items() if not key.startswith("x-")}

    @classmethod
    def hint(cls, key: str) -> str:
        if key in Build.model_fields:
            return "That key belongs to a build under `builds`, or to `defaults`."
        return f"{super().hint(key)} A key that only holds anchors starts with 'x-'."
