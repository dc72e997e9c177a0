"""Compiling the functions that only kernels call no further than is needed.

Numba optimises every function fully and makes machine code of it, then does both again inside each
caller, which is most of the time that a first query takes. A helper needs only to be LLVM IR that
its kernel can link. Saying so takes Numba's internals, so other versions than those that were
tried compile in the usual way.
"""

import types
from typing import Any

import numba
from numba.core import codegen, compiler

_TRIED = (0, 61) <= numba.version_info.short <= (0, 68)


class _Unassembled(codegen.JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        """Numba asks it to link the function to Python objects, and a helper uses none."""
        return types.SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unassembled(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


HELPER_PIPELINE = _HelperCompiler if _TRIED else compiler.Compiler
