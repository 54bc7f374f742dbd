"""Sixteen float32 values that kernels compute with at once.

LLVM maps them onto whatever vector registers the CPU has. Its automatic vectoriser does poorly on loops as short as
a document, spending most of the time in scalar remainders. Arrays are flat float32, and bounds are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FAST = ("fast",)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_VECTOR)

    return (_LANES(array, types.intp), emit) if array.dtype == types.float32 else None


@intrinsic
def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, _LANES), emit) if array.dtype == types.float32 else None


@intrinsic
def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = _address(context, builder, signature, arguments), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, number(0), number(3), number(1)])  # to read, into every cache, as data

    return types.void(array, types.intp), emit


@intrinsic
def _pick(_: Any, array: Any, at: Any, offsets: Any) -> Any:
    """array[at + offsets], by scalar loads: the gather instruction is slower than those on many CPUs."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, places = (context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in (0, 2))
        source, result = builder.gep(source, [arguments[1]]), _VECTOR(ir.Undefined)
        for lane in map(ir.IntType(32), range(WIDTH)):
            value = builder.load(builder.gep(source, [builder.load(builder.gep(places, [lane]))]))
            result = builder.insert_element(result, value, lane)
        return result

    return (_LANES(array, types.intp, offsets), emit) if array.dtype == types.float32 else None


@intrinsic
def _spread(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH))

    return _LANES(types.float32), emit


@intrinsic
def _total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f32")
        return builder.call(add_up, [ir.FloatType()(0), arguments[0]], fastmath=_FAST)

    return types.float32(_LANES), emit


@intrinsic
def _reaching_one(_: Any, lanes: Any) -> Any:
    """A bit for each lane that holds 1 or more."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">=", arguments[0], _VECTOR([1.0] * WIDTH))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_LANES), emit


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, signature, arguments: instruction(builder, *arguments)

    return apply


def _define(symbols: tuple[Any, ...], instruction: str) -> None:
    apply = _lanewise(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FAST))
    for symbol in symbols:
        overload(symbol)(lambda left, right: (lambda left, right: apply(left, right)) if left == _LANES else None)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")

# Typed as Any: a type checker would take an intrinsic's typing context for its first argument.
load: Any = _load
store: Any = _store
prefetch: Any = _prefetch
pick: Any = _pick
spread: Any = _spread
total: Any = _total
reaching_one: Any = _reaching_one
lowest_bit: Any = trailing_zeros
larger: Any = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b, flags=_FAST), a, b))
