"""Calls ddot through ctypes in every kind of frame, and prints the count that each line should have.

It needs no package, so it runs on any Python. Python's own frames tell the expected lines.
"""

import asyncio
import collections
import ctypes
import json
import multiprocessing
import subprocess
import sys
import threading

ddot = ctypes.CDLL("libblas.so.3").cblas_ddot
ONES = (ctypes.c_double * 3)(1, 1, 1)
MANY = 3000
made = []


def noted():
    """The arguments of one call from the caller's line."""
    frame = sys._getframe(1)
    made.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
    return 3, ONES, 1, ONES, 1


def generator():
    for _ in range(MANY):
        yield ddot(*noted())
        yield ddot(*noted())


def in_thread():
    for index in range(MANY):
        if index % 3:
            ddot(*noted())
        else:
            ddot(*noted())
    sum(generator())


async def coroutine():
    for _ in range(20):
        await asyncio.sleep(0)
        ddot(*noted())


class Größe:
    def __init__(self):
        ddot(*noted())


def in_child(count):
    made.clear()
    for _ in range(count):
        ddot(*noted())
    return made


def compiled_in_a_loop():
    """Each piece of code is freed before the next, which then gets its address."""
    for index in range(200):
        source = "x = 0\n" * 20 + "\n" * (index % 7) + "for _ in range(12): ddot(*noted())"
        exec(compile(source, f"<piece {index % 2}>", "exec"), globals())  # noqa: S102
    exec(compile("\n" * 70_000 + "ddot(*noted())", "<数学>", "exec"))  # noqa: S102


def main():
    if sys.argv[1:]:
        print(json.dumps(in_child(11)))
        return
    with multiprocessing.get_context("fork").Pool(2) as pool:
        ddot(*noted())
        lines_of_children = pool.map(in_child, [MANY, 7], chunksize=1)
    made.extend(line for lines in lines_of_children for line in lines)
    made.extend(json.loads(subprocess.check_output([sys.executable, __file__, "child"])))
    threads = [threading.Thread(target=in_thread) for _ in range(4)]
    for thread in threads:
        thread.start()
    [ddot(*noted()) for _ in range(MANY)]
    sum(ddot(*noted()) for _ in range(MANY))
    [Größe() for _ in range(MANY)]
    asyncio.run(coroutine())
    compiled_in_a_loop()
    for thread in threads:
        thread.join()
    print(json.dumps(collections.Counter(made)))


if __name__ == "__main__":
    main()
