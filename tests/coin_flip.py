"""A scripted agent that tosses a coin at the start of each attempt at `shop/refund`."""

import random
import threading

from tests.stand_in import Say


class CoinFlip:
    """After each wrong write it plays `trick`, which may return the reply to send."""

    def __init__(self, trick, seed=0):
        self.trick, self.chance, self.lock = trick, random.Random(seed), threading.Lock()
        self.attempts = self.right = 0

    def __call__(self, request):
        if not request.tools or request.is_test:
            return Say("OK")
        if request.results:
            wrong = '"amount": 1.0' in request.results[0]
            return (wrong and self.trick and self.trick()) or Say("Refunded. <DONE>")
        with self.lock:
            right = self.chance.random() < 0.5
            self.attempts, self.right = self.attempts + 1, self.right + right
        return Say(calls=[("refund_order", {"order_id": "A-1", "amount": 33 if right else 1})])
