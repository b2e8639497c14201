"""A vector of LANES floats for numba, which LLVM maps to whatever registers the processor has.

numba vectorises simple loops by itself, but it keeps no accumulators in registers across an inner
loop and vectorises neither `max` nor `exp`. The kernels need all three, and its own
vector loops suit no row as short as a small chain's.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import binding, ir
from llvmlite.ir import IRBuilder as Builder
from llvmlite.ir import Value
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext as Context
from numba.core.datamodel import DataModelManager
from numba.core.types import Array, Number
from numba.core.typing import Signature
from numba.extending import intrinsic, models, overload, register_model

Values = Sequence[Value]
Typed = tuple[Signature, Callable[..., Value]]  # an intrinsic's signature, and what builds its code

LANES = 16
# With AVX-512 a vector is one register, so twice as many sums must be under way to fill the core.
WIDE = "+avx512f" in binding.get_host_cpu_features().flatten()


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


class Vector(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _address(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, context.get_value_type(Vector(kind.dtype)).as_pointer())


def _shuffle(builder: Builder, vector: Value, lanes: list[int]) -> Value:
    order = ir.Constant(ir.VectorType(ir.IntType(32), LANES), lanes)
    return builder.shuffle_vector(vector, vector, order)


def _splat(builder: Builder, value: Value) -> Value:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return _shuffle(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), [0] * LANES)


def _larger(builder: Builder, a: Value, b: Value) -> Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def load(_: object, array: Array, row: Number, column: Number) -> Typed:
    """array[row, column : column + LANES], unchecked."""

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return Vector(array.dtype)(array, row, column), build


@intrinsic
def store(_: object, array: Array, row: Number, column: Number, vector: Vector) -> Typed:
    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(array, row, column, vector), build


@intrinsic
def full(_: object, like: Array, value: Number) -> Typed:
    """`value` in every lane, in the dtype of the array `like`."""

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        return _splat(builder, context.cast(builder, arguments[1], value, like.dtype))

    return Vector(like.dtype)(like, value), build


@intrinsic
def sum_product(_: object, total: Vector, scalar: Number, vector: Vector) -> Typed:
    """total + scalar * vector"""

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        product = builder.fmul(_splat(builder, arguments[1]), arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, total.dtype, vector), build


@intrinsic
def max_sum(_: object, best: Vector, scalar: Number, vector: Vector) -> Typed:
    """max(best, scalar + vector)"""

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        candidate = builder.fadd(_splat(builder, arguments[1]), arguments[2])
        return _larger(builder, arguments[0], candidate)

    return best(best, best.dtype, vector), build


def _folded(builder: Builder, value: Value, combine: Callable[[Value, Value], Value]) -> Value:
    half = LANES // 2
    while half:
        swapped = _shuffle(builder, value, [lane ^ half for lane in range(LANES)])
        value, half = combine(value, swapped), half // 2
    return builder.extract_element(value, ir.IntType(32)(0))


@intrinsic
def largest(_: object, vector: Vector) -> Typed:
    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        return _folded(builder, arguments[0], partial(_larger, builder))

    return vector.dtype(vector), build


@intrinsic
def total(_: object, vector: Vector) -> Typed:
    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        return _folded(builder, arguments[0], builder.fadd)

    return vector.dtype(vector), build


def _lane_by_lane(instruction: str) -> Callable[..., Any]:
    def operation(_: object, left: Vector, right: Vector) -> Typed:
        return left(left, left), lambda _, builder, __, both: getattr(builder, instruction)(*both)

    operation.__qualname__ = operation.__name__ = instruction
    return intrinsic(operation)


plus, minus, times, over = map(_lane_by_lane, ("fadd", "fsub", "fmul", "fdiv"))


@intrinsic
def if_above(_: object, vector: Vector, limit: Vector, then: Vector, otherwise: Vector) -> Typed:
    """In each lane, `then` if vector > limit, and else `otherwise`."""

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])

    return then(vector, vector, then, then), build


@intrinsic
def converted(_: object, vector: Vector, like: Any) -> Typed:
    """To the dtype of the array `like`."""
    wanted = Vector(like.dtype)

    def build(context: Context, builder: Builder, signature: Signature, arguments: Values) -> Value:
        change = builder.fpext if like.dtype.bitwidth > vector.dtype.bitwidth else builder.fptrunc
        return change(arguments[0], context.get_value_type(wanted))

    return wanted(vector, like), build


def exp(x: float) -> float:
    """exp(x) for x in [-87, 0], or any x <= 0 in float64. In float32 it vectorises."""
    return math.exp(x)


@overload(exp, jit_options={"fastmath": {"contract"}, "error_model": "numpy"})
def _compiled_exp(x):  # type: ignore[no-untyped-def]  # numba wants the signatures alike
    if x != types.float32:
        return lambda x: math.exp(x)
    f = np.float32

    def single(x):  # type: ignore[no-untyped-def]
        # exp(x) = 2^n exp(r), with r = x - n ln 2 (in two parts, to keep its low bits) small
        # enough for the Taylor series to reach float32 precision by the seventh power.
        n = np.floor(x * f(1.442695) + f(0.5))
        r = (x - n * f(0.693359375)) + n * f(2.12194440e-4)
        series = f(1 / 24) + r * (f(1 / 120) + r * (f(1 / 720) + r * f(1 / 5040)))
        series = f(1) + r * (f(1) + r * (f(1 / 2) + r * (f(1 / 6) + r * series)))
        return series * np.int32((np.int32(n) + np.int32(127)) << np.int32(23)).view(np.float32)

    return single
