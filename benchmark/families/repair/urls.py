from django.urls import path

from benchmark.families.repair import views
from benchmark.families.repair.mining import views as mining

app_name = "repair"
urlpatterns = [
    path("episodes/<int:episode_id>/", views.review_page, name="review"),
    path("episodes/<int:episode_id>/dom/<str:viewport>", views.dom, name="dom"),
    path("tasks/<int:task_id>/approve", mining.decide, name="approve"),
    path("caches/", views.caches_page, name="caches"),
    path("mining/<int:mining_id>/", mining.mining_page, name="mining"),
    path("mining/<int:mining_id>/<int:number>/", mining.candidate_page, name="candidate"),
    path("suites/<str:suite_name>/drafts/", mining.queue_page, name="drafts"),
]
