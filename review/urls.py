from django.urls import path

from review.views import audit, desk

urlpatterns = [
    path("review/", desk.queue, name="review-queue"),
    path("review/next/", desk.take, name="review-next"),
    path("review/<int:id>/", desk.desk, name="review-desk"),
    path("audit/", audit.audit_log, name="audit"),
    path("audit/rulings.jsonl", audit.export, name="audit-export"),
    path("audit/agreement/", audit.agreement, name="agreement"),
    path("audit/<int:id>/", audit.item, name="audit-item"),
    path("audit/<int:id>/reopen/", audit.reopen, name="reopen"),
    path("disputes/", audit.own_disputes, name="disputes"),
    path("trials/<int:id>/dispute/", audit.dispute, name="dispute"),
    path("tasks/<int:id>/retire/", audit.retire, name="retire"),
]
