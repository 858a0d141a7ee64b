from django.urls import include, path

from accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("link/<slug:secret>/", views.follow_link, name="sign-in-link"),
    path("tokens/<int:id>/revoke/", views.revoke_token, name="revoke-token"),
    path("correct-email/", views.correct_email, name="correct-email"),
    path("", include("allauth.urls")),
]
