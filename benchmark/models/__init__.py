# ruff: noqa: F401
from benchmark.models import erasure
from benchmark.models.campaign import ORIGINS, Board, Campaign, Source, Tally
from benchmark.models.diagnosis import BranchRun, BranchSearch, JournalRemainder, StoredExplanation
from benchmark.models.heartbeat import WorkerHeartbeat
from benchmark.models.job import Claim, Job
from benchmark.models.judge_answer import JudgeAnswer
from benchmark.models.material import TaskMaterial
from benchmark.models.origins import Import, Reported, Run
from benchmark.models.pause import Pause, PauseCause
from benchmark.models.race import Race
from benchmark.models.secret import Secret
from benchmark.models.stored_scores import StoredScores
from benchmark.models.submission import Submission
from benchmark.models.suite import Finding, Suite, Task
from benchmark.models.trial import Attempt, Blob, JournalRow, OutcomeChoice, Spend, Trial, Verdict
from benchmark.models.verification import TrialCheck, Verification
