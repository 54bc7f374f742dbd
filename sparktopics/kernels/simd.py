"""Explicit SIMD for kernels: a vector of `WIDTH` float32 values, its lanes, on which one instruction works at once.

LLVM maps a vector onto whatever registers the CPU has. Its automatic vectoriser does poorly on loops as short as a
document, spending most of the time in scalar remainders.

Vectors exist only inside compiled code. They have `+`, `-`, `*` and `/`, lane by lane, and the operations listed
at the end of this module. Arrays are flat float32, and bounds are not checked.

Each operation is a numba intrinsic: a function that takes the types of the arguments, and returns a signature and an
`emit` function that writes the LLVM instructions. It returns None to refuse those types.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, overload, register_model

#: The lanes of a vector. Sixteen float32 values fill a 64-byte cache line.
WIDTH = 16

_LLVM_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT32 = ir.IntType(32)
_FAST = ("fast",)


class _VectorType(types.Type):
    """A vector's type in numba."""


_VECTOR = _VectorType("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    """Tells numba which LLVM type holds a vector."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LLVM_VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a pointer to the vector at array[start], which are an intrinsic's first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _LLVM_VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4, typ=_LLVM_VECTOR)

    return (_VECTOR(array, types.intp), emit) if array.dtype == types.float32 else None


@intrinsic
def _store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return (types.void(array, types.intp, _VECTOR), emit) if array.dtype == types.float32 else None


@intrinsic
def _prefetch(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, _INT32(0), _INT32(3), _INT32(1)])  # to read, into every cache, as data

    return types.void(array, types.intp), emit


@intrinsic
def _gather(_: Any, array: Any, start: Any, offsets: Any) -> Any:
    """Gather by scalar loads, which are faster than the gather instruction on many CPUs."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array_data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset_data = context.make_array(signature.args[2])(context, builder, arguments[2]).data
        source = builder.gep(array_data, [arguments[1]])
        result = _LLVM_VECTOR(ir.Undefined)
        for lane in map(_INT32, range(WIDTH)):
            offset = builder.load(builder.gep(offset_data, [lane]))
            value = builder.load(builder.gep(source, [offset]))
            result = builder.insert_element(result, value, lane)
        return result

    return (_VECTOR(array, types.intp, offsets), emit) if array.dtype == types.float32 else None


@intrinsic
def _splat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_LLVM_VECTOR(ir.Undefined), arguments[0], _INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)([0] * WIDTH))

    return _VECTOR(types.float32), emit


@intrinsic
def _reduce_add(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _LLVM_VECTOR])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f32")
        return builder.call(add_up, [ir.FloatType()(0), arguments[0]], fastmath=_FAST)

    return types.float32(_VECTOR), emit


@intrinsic
def _mask_at_least_one(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">=", arguments[0], _LLVM_VECTOR([1.0] * WIDTH))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(_VECTOR), emit


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    """Make an intrinsic on two vectors from `instruction(builder, left, right)`, which emits its code."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, *arguments)

        return _VECTOR(_VECTOR, _VECTOR), emit

    return apply


def _overload_operator(python_operator: Any, instruction: str) -> None:
    """Make `python_operator` on two vectors compile to the LLVM `instruction`."""
    apply = _lanewise(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FAST))

    @overload(python_operator)
    def implementation(left, right):  # type: ignore[no-untyped-def]  # numba wants the lambda's very signature
        return (lambda left, right: apply(left, right)) if left == _VECTOR else None


def _emit_maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right, flags=_FAST), left, right)


_overload_operator(operator.add, "fadd")
_overload_operator(operator.iadd, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")

# The operations are typed as Any: a type checker would take an intrinsic's typing context for its first argument.

#: `load(array, start)` returns the vector array[start : start + WIDTH].
load: Any = _load
#: `store(array, start, vector)` writes array[start : start + WIDTH].
store: Any = _store
#: `prefetch(array, start)` asks the CPU to bring array[start] into its caches.
prefetch: Any = _prefetch
#: `gather(array, start, offsets)` returns the vector whose lane i is array[start + offsets[i]].
gather: Any = _gather
#: `splat(value)` returns the vector with `value` in every lane.
splat: Any = _splat
#: `reduce_add(vector)` returns the sum of the lanes.
reduce_add: Any = _reduce_add
#: `maximum(left, right)` returns the larger of two vectors' values in each lane.
maximum: Any = _lanewise(_emit_maximum)
#: `mask_at_least_one(vector)` returns an integer whose bit i is set if lane i holds 1 or more.
mask_at_least_one: Any = _mask_at_least_one
#: `lowest_set_bit(mask)` returns the first lane that is set in a mask, which must not be 0.
lowest_set_bit: Any = trailing_zeros
