from django.urls import include, path

from accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("link/<slug:secret>/", views.follow_link, name="sign-in-link"),
    path("", include("allauth.urls")),
]
