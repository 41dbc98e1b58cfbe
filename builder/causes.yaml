# The registry of cause ids: this file, and the causes that logs/signatures/ defines.
# Users' scripts and `ignore_checks` rely on an id, so never change one.
# tests/unit/logs/test_cause_registry.py holds the source, this file and the docs to each other.
version: 1

# Why a command or a build failed, or an entry was skipped. docs/reference/causes.md lists these.
commands:
  bad-input: The matrix file, an option or a file that they name is not valid.
  ambiguous-gpu: The GPU's name covers chips of more than one arch.
  lock-stale: The lock file or the bundle lacks the entry, or is out of date for it.
  bundle-damaged: The file is not a bundle, or is damaged.
  package-unavailable: No release of a needed PyPI, conda or Debian package fits the entry.
  download-missing: The server answers, but does not have the file.
  hash-mismatch: A download does not have the expected hash.
  bad-signature: Debian's keys do not sign a mirror's package list.
  no-apt: Choosing Debian packages needs apt, and neither this machine's nor that of Debian's image can be had.
  no-debian-keyring: This machine has no Debian archive keyring to check signatures with.
  no-debian-mirror: This machine's settings name no Debian mirror.
  registry-login: The registry wants credentials for the image.
  image-failed: The toolchain's image did not build, or the locked wheels did not unpack.
  gcc-missing: The image lacks the gcc version of the entry.
  audit-failed: auditwheel could not repair the wheel.
  wrong-device-code: The wheel's device code does not match the entry's archs.
  interrupted: The entry was skipped, since the run was interrupted.
  torch-build-failed: The entry was skipped, since the build of its torch failed.
  torch-not-built: A rehearsal skipped the extension, since its torch has no wheel yet.

# What the checks of an entry find. docs/reference/checks.md lists these.
checks:
  arch-list-ignored: A variable under `env` sets an arch list, which only `arch` can choose.
  arch-too-new: The package does not run on an arch this new.
  arch-too-old-for-torch: This torch is not known to compile for an arch this old.
  companion-version: torchvision or torchaudio is not pinned to the release for this torch.
  credential-in-env: A value under `env` looks like a token or a password.
  cuda-too-new: The toolkit is newer than torch or the package is known to build with.
  gcc-not-found: No package source has this gcc version for the toolkit.
  library-lacks-arch: A CUDA library has no code for an arch.
  newer-than-data: The torch, CUDA or cuDNN was released after this torchbuild.
  no-official-wheel: No official torch wheel of this variant is on record.
  python-too-old: Python is older than torch or torchbuild accepts.
  torch-too-old: The package needs a newer torch.
  unknown-check: An item of `ignore_checks` is no cause that a check reports.
  unknown-fix: An item of `known_fixes.skip` is no known fix.
  unknown-version: The torch or CUDA version was never released, or is not in the data.
  wrong-results: The package is reported to compute wrong values on an arch.
