"""Eight-wide vector steps for kernels.

Label sets are too short for the loop vectoriser, whose alias checks cost more than the arithmetic. Arrays
are flat and contiguous, and rows are padded to a multiple of `LANES`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8


def padded(size: int) -> int:
    return -(-size // LANES) * LANES


def _step(combine: Any) -> Any:
    def typer(context: Any, target: Any, at: Any, source: Any, start: Any, scalar: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = ir.VectorType(context.get_value_type(target.dtype), LANES)

            def address(position: int) -> Any:
                array = context.make_array(signature.args[position])(context, builder, arguments[position])
                return builder.bitcast(
                    builder.gep(array.data, [arguments[position + 1]]), vector.as_pointer()
                )

            spread = ir.Constant(vector, None)
            for lane in range(LANES):
                spread = builder.insert_element(spread, arguments[4], ir.IntType(32)(lane))
            old, new = builder.load(address(0), align=4), builder.load(address(2), align=4)
            builder.store(combine(builder, old, new, spread), address(0), align=4)
            return context.get_dummy_value()

        return types.void(target, types.intp, source, types.intp, target.dtype), generate

    return intrinsic(typer)


def _add_scaled(builder: Any, old: Any, new: Any, scalar: Any) -> Any:
    return builder.fadd(old, builder.fmul(new, scalar))


def _raise_to_sum(builder: Any, old: Any, new: Any, scalar: Any) -> Any:
    total = builder.fadd(new, scalar)
    return builder.select(builder.fcmp_ordered(">", total, old), total, old)


add_scaled = _step(_add_scaled)  # target[at:] += source[start:] * scalar
raise_to_sum = _step(_raise_to_sum)  # target[at:] = max(target[at:], source[start:] + scalar)
