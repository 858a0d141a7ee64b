from django.urls import path

from benchmark.submissions import views

urlpatterns = [
    path("submit/", views.submit),
    path("submit/prices/", views.prices),
    path("submissions/", views.listing),
    path("submissions/<int:id>/", views.detail, name="submission"),
    path("submissions/<int:id>/<slug:name>/", views.step),
]
