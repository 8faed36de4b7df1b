"""Hints to the compiler that Numba has no words for. They keep the processor's loop small."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _likely(typing_context: Any, condition: Any) -> Any:
    """Tell the compiler to keep the other path out of the way of this one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [arguments[0], bit(1)])

    return types.boolean(types.boolean), generate


def _never_inline(typing_context: Any) -> Any:
    """Keep the function that calls this from being copied into its own callers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.none(), generate


likely: Any = intrinsic(_likely)
never_inline: Any = intrinsic(_never_inline)
