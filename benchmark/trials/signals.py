from django.dispatch import Signal

# With `trial` and `evidence`, after a verdict that no person made. It is sent within that verdict's
# transaction, which holds the suite's lock.
graded = Signal()
