"""What `import gramvec` offers."""

import inspect
import typing

import gramvec


def our_classes(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("gramvec"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from our_classes(argument)


def test_every_type_that_a_model_returns_is_exported():
    methods = [
        m for name, m in inspect.getmembers(gramvec.Model, inspect.isfunction) if name[0] != "_"
    ]
    waiting, returned = [typing.get_type_hints(method)["return"] for method in methods], set()
    while waiting:
        for class_ in set(our_classes(waiting.pop())) - returned:
            returned.add(class_)
            waiting += [
                *typing.get_type_hints(class_).values(),
                *getattr(class_, "__orig_bases__", ()),
            ]
    assert {gramvec.Lookups, gramvec.Piece} < returned
    assert returned <= {getattr(gramvec, name) for name in gramvec.__all__}


def test_every_listed_name_is_there():
    assert {"shrink", "align", "evaluate", "import_model", "export_model"} < set(dir(gramvec))
    for name in gramvec.__all__:
        assert getattr(gramvec, name).__name__ == name
