"""The oldest Pythons have headers and tools of their own."""


def test_python_3_7_builds_with_the_compiler_from_conda(locked_plain, torchbuild):
    locked_plain.add("python: 3.7", "test: python -c 'import plain; assert plain.answer == 42'")
    torchbuild.build(locked_plain)
    assert "-cp37-cp37m-" in locked_plain.output("*.whl").name
