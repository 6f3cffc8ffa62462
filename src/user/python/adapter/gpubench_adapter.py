"""Loads gpubench into this interpreter, and runs the user's code when it asks. It times and checks nothing."""
from __future__ import annotations

import ctypes
import gc
import itertools
import json
import os
import sys
import threading
import time
from dataclasses import dataclass, field
from typing import Any, Callable

from gpubench_file import Statement, UserFile, seed_all
from gpubench_values import Found, Place, Rebuilder, free_caches, other_objects, spoil_free_memory, take_apart


@dataclass
class Module:
    """One import of a file."""

    file: UserFile
    names: dict[str, Any]
    seed: int
    set_up_for: object = None


@dataclass
class Job:
    """An import with its sizes. Its data and answer are kept with a Form in place of each array."""

    module: Module
    sizes: dict[str, int]
    # For each of the two checked sets of inputs, since objects such as a model may have been made from its arrays.
    data: dict[int, dict[str, Any]] = field(default_factory=dict)
    answer: Any = None

    def data_names(self) -> list[str]:
        return [statement.name for statement in self.module.file.flags("--data", "--scratch")]


@dataclass
class Call:
    """A --call or --cpu statement, on one set of gpubench's arrays."""

    job: Job
    statement: Statement
    places: list[Place]
    function: Callable[..., Any]
    input_set: int = 0
    data: Rebuilder = field(default_factory=lambda: Rebuilder([]))
    arguments: tuple[Any, ...] = ()
    value: Any = None
    returned_sizes: list[tuple[str, bool, int]] = field(default_factory=list)
    earlier_threads: list[threading.Thread] = field(default_factory=threading.enumerate)

    def names(self, arrays: Rebuilder) -> dict[str, Any]:
        data = self.job.data[self.input_set]
        return {**self.job.sizes, **{name: arrays.rebuilt(value, name) for name, value in data.items()}}


def do_nothing(*arguments: Any) -> None:
    pass


def failure_kind(error: BaseException) -> str:
    """By name, since each library has classes of its own. PyTorch on the CPU has only a message."""
    names = {kind.__name__ for kind in type(error).__mro__}
    if names & {"MemoryError", "OutOfMemoryError"} or "DefaultCPUAllocator" in str(error):
        return "memory"
    return "launch" if "OutOfResources" in names else "error"


class Adapter:
    """gpubench calls the public methods by name. Files, modules, jobs and calls go by their numbers."""

    def __init__(self) -> None:
        self.files: list[UserFile] = []
        self.modules: list[Module] = []
        self.jobs: list[Job] = []
        self.calls: dict[int, Call] = {}
        self.call_numbers = itertools.count()
        self.arrays: dict[str, Found] = {}  # those that gpubench is reading
        self.error: BaseException = RuntimeError()
        self.reply = ctypes.create_string_buffer(0)
        self.first_folder = os.open(".", os.O_PATH)

    def ask(self, request: bytes) -> int:
        method, arguments = json.loads(request)
        try:
            reply = {"value": getattr(self, method)(**arguments)}
        except BaseException as error:  # sys.exit() too
            assert UserFile.active
            reply = {"failure": {"kind": failure_kind(error), "text": UserFile.active.explain(error)}}
            error.__traceback__ = None  # its frames hold the call's arrays
        os.fchdir(self.first_folder)  # the names of gpubench's outputs are relative to it
        self.reply = ctypes.create_string_buffer(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
        return ctypes.addressof(self.reply)

    def run(self, number: int, is_rehearsal: bool) -> bool:
        call = self.calls[number]
        function = call.function
        if is_rehearsal:
            function = do_nothing
        try:
            call.value = function(*call.arguments)
        except BaseException as error:
            self.error = error
            return False
        return True

    def raise_again(self) -> None:
        raise self.error

    def open(self, path: list[int], statements: list[dict[str, Any]]) -> int:
        self.files.append(UserFile(os.fsdecode(bytes(path))))
        self.files[-1].statements = [Statement(**statement) for statement in statements]
        return len(self.files) - 1

    def load(self, file: int, macros: dict[str, str], seed: int) -> int:
        self.modules.append(Module(self.files[file], vars(self.files[file].load(macros, seed)), seed))
        gc.freeze()  # so that later collections need not look through the libraries
        return len(self.modules) - 1

    def facts(self, file: int) -> dict[str, Any]:
        versions = [f"{name} {getattr(sys.modules[name], '__version__', '')}"
                    for name in ("numpy", "torch", "triton", "cupy") if name in sys.modules]
        return {"names": self.files[file].names(), "modules": self.files[file].own_files(),
                "versions": ", ".join([sys.version.split()[0], *versions])}

    def begin(self, module: int, sizes: dict[str, int]) -> dict[str, float]:
        self.free_caches()
        job = Job(self.modules[module], sizes)
        job.module.file.activate()
        reply: dict[str, float] = {"job": len(self.jobs)}
        for statement in job.module.file.flags("--flops", "--bytes"):
            reply[statement.flag] = amount = float(eval(statement.code, {**job.module.names, **sizes}))
            if not 0 <= amount < 2**63:
                raise ValueError(f"{statement.flag} '{statement.text}' is {amount}; expected a number from 0 up")
        self.jobs.append(job)
        return reply

    def draw(self, job: int, input_set: int, seeds: list[int]) -> list[dict[str, Any]]:
        self.evaluate(self.jobs[job], input_set, seeds)
        return self.array_facts()

    def evaluate(self, job: Job, input_set: int, seeds: list[int]) -> None:
        for other in self.jobs:
            if other.sizes != job.sizes:
                other.data.clear()
        job.module.file.activate()
        names = {**job.module.names, **job.sizes}
        for statement, seed in zip(job.module.file.flags("--data", "--scratch"), seeds):
            seed_all(seed)
            names["seed"] = seed
            names[statement.name] = eval(statement.code, names)
        self.arrays, data = {}, {}
        for name in job.data_names():
            data[name], arrays = take_apart(names[name], name)
            self.arrays.update(arrays)
        if input_set < 2:
            job.data.setdefault(input_set, data)

    def array_facts(self) -> list[dict[str, Any]]:
        return [found.facts(name) for name, found in self.arrays.items()]

    def drop_drawn(self) -> None:
        self.arrays = {}

    def free_caches(self) -> None:
        self.arrays = {}
        gc.collect()
        free_caches()

    def bind(self, job: int, variant: int, places: list[dict[str, Any]]) -> int:
        own = self.jobs[job]
        statement = own.module.file.flags("--call", "--cpu")[variant]
        function = statement.as_function([*own.sizes, *own.data_names()], own.module.names)
        number = next(self.call_numbers)
        self.calls[number] = Call(own, statement, [Place(**place) for place in places], function)
        return number

    def unbind(self, call: int) -> None:
        """Gives the call's threads a second to end, since the arrays that they use may be freed next."""
        self.arrays = {}
        earlier = self.calls.pop(call).earlier_threads
        deadline = time.monotonic() + 1  # a pool's threads never end
        for thread in threading.enumerate():
            if thread not in earlier and not thread.daemon and thread.is_alive():
                thread.join(max(0, deadline - time.monotonic()))

    def choose_inputs(self, call: int, input_set: int, seeds: list[int]) -> None:
        own = self.calls[call]
        own.input_set = input_set
        if input_set not in own.job.data:
            self.evaluate(own.job, input_set, seeds)

    def set_up(self, call: int, inputs: int) -> bool:
        """Runs --setup if the call needs it and what it reads has changed. The names that it sets become globals."""
        own = self.calls[call]
        job, module = own.job, own.job.module
        module.file.activate()
        statements = module.file.flags("--setup")
        is_needed = (own.statement.flag == "--call" or not module.file.flags("--call")
                     or any(statement.assigns & own.statement.reads for statement in statements))
        reads_data = any(statement.reads & set(job.data_names()) for statement in statements)
        wanted = (job.sizes, inputs if reads_data else None)
        if not statements or not is_needed or module.set_up_for == wanted:
            return False
        before = {**module.names, **own.names(Rebuilder(own.places))}
        names = dict(before)
        seed_all(module.seed)  # so that a model gets the same weights each time
        for statement in statements:
            exec(statement.code, names)
        module.names.update({name: value for name, value in names.items()
                             if name not in before or before[name] is not value})
        module.set_up_for = wanted
        return True

    def prepare(self, call: int, is_timed: bool) -> None:
        """Frees the last answer and makes new arguments, so that the timed call does neither."""
        own = self.calls[call]
        own.value, self.arrays = None, {}
        gc.collect(0)
        (gc.disable if is_timed else gc.enable)()
        spoil_free_memory(own.returned_sizes)
        own.data = Rebuilder(own.places)
        own.arguments = tuple(own.names(own.data).values())

    def held_arrays(self, call: int) -> list[dict[str, Any]]:
        """What the data's lists and dicts hold after a run, which may have put new arrays in them."""
        own = self.calls[call]
        self.arrays = {}
        for name, value in zip(own.job.data_names(), own.arguments[len(own.job.sizes):]):
            self.arrays.update({path: found for path, found in take_apart(value, name)[1].items() if path != name})
        return self.array_facts()

    def objects_in_answer(self, job: int) -> list[str]:
        return other_objects(self.jobs[job].answer, "answer")

    def returned(self, call: int, is_reference: bool) -> list[dict[str, Any]]:
        own = self.calls[call]
        own.data.write_back()
        answer, self.arrays = take_apart(own.value, "answer", is_answer=True)
        for found in self.arrays.values():
            own.data.locate(found)
        if is_reference:
            own.job.answer = answer
        own.returned_sizes[:] = [(found.form.library, found.on_gpu, found.nbytes) for found in self.arrays.values()]
        return self.array_facts()

    def before_check(self, call: int, data: list[dict[str, Any]], answer: list[dict[str, Any]]) -> list[dict[str, Any]]:
        job = self.calls[call].job
        job.module.file.activate()
        copies = Rebuilder([Place(**place) for place in data])
        names = {**job.module.names, **self.calls[call].names(copies)}
        names["answer"] = Rebuilder([Place(**place) for place in answer]).rebuilt(job.answer, "answer")
        for statement in job.module.file.flags("--before-check"):
            exec(statement.code, names)
        copies.write_back()
        self.arrays = take_apart(names["answer"], "answer", is_answer=True)[1]
        return self.array_facts()


def main() -> None:
    if sys.hexversion < 0x03090000:
        sys.exit(f"gpubench: {sys.executable} is Python {sys.version.split()[0]}, and 3.9 or later is needed")
    library, exit_code_path, *words = map(os.fsencode, sys.argv[1:])
    try:
        gpubench = ctypes.PyDLL(os.fsdecode(library))  # unlike CDLL, it keeps the interpreter's lock
    except OSError as error:
        sys.exit(f"gpubench: {error}. TMPDIR must allow programs")
    adapter = Adapter()
    gpubench.gpubench_main(len(words), (ctypes.c_char_p * len(words))(*words), exit_code_path,
                           ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(adapter.ask),
                           ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_int, ctypes.c_bool)(adapter.run))


if __name__ == "__main__":
    main()
