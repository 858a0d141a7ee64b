"""Tells the formats apart by their content."""

from benchmark.imports.readers import (
    exported,
    inspect_log,
    tau,
    tau2,
    tau_submission,
    tb_infer,
    totals_table,
    trial_table,
)
from benchmark.imports.readers.json_stream import MAX_LARGE_RECORD, MAX_RECORD, JsonStream
from benchmark.imports.readers.table import Sheet, sheet_text
from benchmark.imports.records import Reading
from benchmark.imports.reported import PublishedTotals
from benchmark.imports.upload import FileError, Upload
from benchmark.imports.zipped import ZippedFiles

# The keys that mark each format of one record a trial, its reader, and its longest record.
_READERS = (
    ({"uid"}, tb_infer.read, MAX_RECORD),
    ({"task_id", "reward"}, tau.read_tau, MAX_RECORD),
    # Each line holds its trial's three states.
    ({"task", "outcome"}, exported.read, MAX_LARGE_RECORD),
)
# Inspect's logs and tau2-bench's runs and submissions, which are one object each.
_INSPECT, _TAU2_FOLDER = {"eval", "status"}, {"simulation_index"}
_SUBMISSION = {"model_name", "results"}
_MARKS = set().union(_INSPECT, _TAU2_FOLDER, _SUBMISSION, *(each[0] for each in _READERS))
LFS_POINTER = "it only points to a file in Git LFS; fetch that with git lfs pull"


def recognise(upload: Upload) -> Reading | Sheet | PublishedTotals:
    """Trials that are yet to be read, or published totals."""
    if not upload.head.strip():
        raise FileError(None, "the file is empty")
    if upload.is_lfs_pointer:
        raise FileError(None, LFS_POINTER)
    if upload.is_json:
        return _json(upload)
    if upload.head.startswith(b"PK\x03\x04") and any(
        name.encode() in upload.head for name in (*inspect_log.HEADERS, "samples/")
    ):
        files = ZippedFiles(upload)
        if set(inspect_log.HEADERS) & set(files.names):
            return inspect_log.read_eval(files)
    text = sheet_text(upload)
    table = Sheet(text, lambda row: trial_table.is_header(row) or totals_table.is_header(row))
    if not table.columns:
        raise FileError(
            None,
            "it is not JSON, and no row at its top names the columns task, trial and passed "
            "(or, for published totals, model and pass_at_1_pct)",
        )
    return trial_table.read(table) if trial_table.is_header(set(table.columns)) else table


def _json(upload: Upload) -> Reading | PublishedTotals:
    stream, keys = JsonStream(upload), set()
    if listed := stream.peek() == "[":
        line, first = next(stream.items(), (0, None))
        if not line:
            raise FileError(None, "there are no trials in it")
        keys = set(first) if isinstance(first, dict) else set()
    else:
        line = stream.line
        # One object may be the whole file, so only its keys are kept.
        for key in stream.fields():
            keys |= {key} & _MARKS
            if key == "simulations":
                return tau2.read(upload)
            if keys >= _INSPECT:
                return inspect_log.read_json(upload)
            stream.limit = MAX_LARGE_RECORD if key in ("evidence", "samples") else MAX_RECORD
            stream.skip()
    if not listed and keys >= _TAU2_FOLDER:
        return tau2.read_folder(upload)
    if not listed and keys >= _SUBMISSION:
        stream = JsonStream(upload)
        totals = tau_submission.read(line, stream.value())
        if stream.peek():
            raise FileError(stream.line, "more follows the submission; import one from each file")
        return totals
    # A record with only some of a format's keys goes to its reader, which names the missing one.
    complete = [each for each in _READERS if each[0] <= keys]
    for _, read, limit in complete or [each for each in _READERS[::-1] if each[0] & keys]:
        return read(JsonStream(upload, limit).records())
    raise FileError(
        line, "this JSON is not from tb infer, tau-bench, tau2-bench, Inspect or results export"
    )
