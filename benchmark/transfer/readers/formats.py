"""Tells the formats apart by their content."""

from benchmark.transfer.readers import exported, tau, tb_infer, totals_table, trial_table
from benchmark.transfer.readers.json_stream import JsonStream
from benchmark.transfer.readers.table import Table
from benchmark.transfer.records import Reading
from benchmark.transfer.upload import FileError, Upload

_READERS = (
    ({"uid"}, tb_infer.read),
    ({"task_id", "reward"}, tau.read_tau),
    ({"task", "outcome"}, exported.read),
)


def recognise(upload: Upload) -> Reading | Table:
    """Trials that are yet to be read, or a table of published totals."""
    if not upload.head.strip():
        raise FileError(None, "the file is empty")
    if upload.is_json:
        return _json(upload)
    table = Table(upload, lambda row: trial_table.is_header(row) or totals_table.is_header(row))
    if not table.columns:
        raise FileError(
            None,
            "it is not JSON, and no row at its top names the columns task, trial and passed "
            "(or, for published totals, model and pass_at_1_pct)",
        )
    return trial_table.read(table) if trial_table.is_header(set(table.columns)) else table


def _json(upload: Upload) -> Reading:
    stream, keys = JsonStream(upload), set()
    if stream.peek() == "[":
        line, first = next(stream.items(), (0, None))
        if not line:
            raise FileError(None, "there are no trials in it")
        keys = set(first) if isinstance(first, dict) else set()
    else:
        line = stream.line
        # One object may be the whole file, so only its keys are kept.
        for key in stream.fields():
            if key == "simulations":
                return tau.read_tau2(upload)
            if key == "simulation_index":
                raise FileError(
                    None, "this only lists a tau2-bench run; save the run as one JSON file"
                )
            keys |= {key} if any(key in marks for marks, _ in _READERS) else set()
            stream.skip()
    for marks, read in _READERS:
        if marks <= keys:
            return read(JsonStream(upload).records())
    raise FileError(line, "this JSON is not from tb infer, tau-bench, tau2-bench or results export")
