"""The jump from an opcode to its code. Python has no way to say it, so it is written in the compiler's own terms."""

from typing import Any

from numba import types
from numba.core.cgutils import alloca_once_value
from numba.extending import intrinsic

from padmimic.console.opcodes import FOLLOWERS, OPCODES


def dispatcher(execute: Any, jam: Any, peek: Any) -> Any:
    """Make `dispatch(nes, rom, registers, opcode, operand)`, which runs an instruction or more and gives registers.

    Each case of its jump table calls `execute` with the opcode's row as constants, so the compiler keeps only that
    opcode's code. A case then goes straight on to its usual followers: a comparison is cheaper than the table's jump.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def call(function: Any, *numbers: Any) -> tuple[Any, Any]:
            kind = context.typing_context.resolve_value_type(function)
            form = kind.get_call_type(context.typing_context, signature.args[:3] + (types.int64,) * len(numbers), {})
            result = context.get_function(kind, form)(builder, [nes, rom, builder.load(registers), *numbers])
            return result, form.return_type

        def run(function: Any, row: tuple[int, ...] = ()) -> None:
            after = call(function, builder.load(operand), *(opcode.type(int(number)) for number in row))
            builder.store(context.cast(builder, *after, signature.return_type), registers)

        nes, rom, _, opcode, _ = arguments
        registers, operand = alloca_once_value(builder, arguments[2]), alloca_once_value(builder, arguments[4])
        unofficial, done = builder.append_basic_block(), builder.append_basic_block()
        cases = {number: builder.append_basic_block() for number in OPCODES}
        table = builder.switch(opcode, unofficial)
        for number, row in OPCODES.items():
            table.add_case(number, cases[number])
            builder.position_at_end(cases[number])
            run(execute, row)
            following, _ = call(peek)
            builder.store(builder.extract_value(following, 1), operand)
            shortcuts = builder.switch(builder.extract_value(following, 0), done)
            for follower in FOLLOWERS.get(number, b""):
                shortcuts.add_case(follower, cases[follower])
        builder.position_at_end(unofficial)
        run(jam)
        builder.branch(done)
        builder.position_at_end(done)
        return builder.load(registers)

    @intrinsic
    def dispatch(typing_context: Any, nes: Any, rom: Any, registers: Any, opcode: Any, operand: Any) -> Any:
        return registers(nes, rom, registers, types.int64, types.int64), generate

    return dispatch
