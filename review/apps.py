from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from benchmark.trials.signals import graded
        from review.settling import on_graded

        graded.connect(on_graded)
